#include "grains/grain.h"

#include "core/simd.h"

void grips_resize(Grips *grips, int64_t count) {
    ARRAY_RESIZE(grips->rows, count);
    ARRAY_RESERVE(grips->tags, count + BATCH);
    grips->tags.count = count;
}

void grips_free(Grips *grips) {
    ARRAY_FREE(grips->tags);
    ARRAY_FREE(grips->rows);
}

void grain_set_free(GrainSet *set) {
    ARRAY_FREE(set->grains);
    grips_free(&set->grips);
}

static void add_with_grips(GrainSet *set, Grain grain, const void *tags, const void *rows) {
    grain.first_grip = (int32_t)set->grips.rows.count;
    ARRAY_PUSH(set->grains, grain);
    if (!grain.grip_count) return;
    grips_resize(&set->grips, grain.first_grip + grain.grip_count);
    memcpy(set->grips.tags.items + grain.first_grip, tags, grain.grip_count * sizeof(int32_t));
    memcpy(set->grips.rows.items + grain.first_grip, rows, grain.grip_count * sizeof(Row));
}

void grain_set_add(GrainSet *set, const GrainSet *from, const Grain *grain) {
    if (grain->grip_count)
        add_with_grips(set, *grain, from->grips.tags.items + grain->first_grip,
                       from->grips.rows.items + grain->first_grip);
    else
        add_with_grips(set, *grain, NULL, NULL);
}

/* In place, cycle by cycle: a second copy of the particles would be the largest thing in memory. */
void grain_set_permute(GrainSet *set, int32_t *order) {
    Grain *grains = set->grains.items;
    for (int32_t first = 0; first < set->grains.count; first++) {
        if (order[first] == first) continue;
        Grain displaced = grains[first];
        int32_t at = first;
        for (int32_t next = order[at]; next != first; at = next, next = order[at]) {
            grains[at] = grains[next];
            order[at] = at;
        }
        grains[at] = displaced;
        order[at] = at;
    }
}

void grain_pack(const GrainSet *set, const Grain *grain, Bytes *bytes) {
    bytes_append(bytes, grain, sizeof *grain);
    if (!grain->grip_count) return;
    bytes_append(bytes, set->grips.tags.items + grain->first_grip, grain->grip_count * sizeof(int32_t));
    bytes_append(bytes, set->grips.rows.items + grain->first_grip, grain->grip_count * sizeof(Row));
}

void grain_set_unpack(GrainSet *set, Bytes bytes) {
    for (int64_t at = 0; at < bytes.count;) {
        Grain grain;
        memcpy(&grain, bytes.items + at, sizeof grain);
        const unsigned char *tags = bytes.items + at + sizeof grain, *rows = tags + grain.grip_count * sizeof(int32_t);
        add_with_grips(set, grain, tags, rows);
        at = rows + grain.grip_count * sizeof(Row) - bytes.items;
    }
}
