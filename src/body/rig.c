#include "body/rig.h"

#include "core/hash.h"
#include "core/sort.h"

int32_t rig_heaviest_bone(const Rig *rig, int64_t point) {
    Influence heaviest = {0, 0};
    EACH_INFLUENCE (influence, rig, point)
        if (influence->weight > heaviest.weight) heaviest = *influence;
    return heaviest.bone;
}

/* Keeps those from `first` on in ascending order of bone, each bone once. */
static void insert_influence(Influences *all, int64_t first, Influence added) {
    int64_t at = all->count;
    while (at > first && all->items[at - 1].bone > added.bone) at--;
    if (at > first && all->items[at - 1].bone == added.bone) {
        all->items[at - 1].weight += added.weight;
        return;
    }
    ARRAY_PUSH(*all, added);
    COPY(all->items + at + 1, all->items + at, all->count - 1 - at);
    all->items[at] = added;
}

void rig_add_point(Rig *rig, Vec3 point, const Influence *influences, int64_t count, int32_t spare_bone) {
    int64_t first = rig->influences.count;
    double total = 0;
    for (int64_t i = 0; i < count; i++) total += MAX(influences[i].weight, 0);
    for (int64_t i = 0; i < count; i++) {
        if (influences[i].weight <= 0) continue;
        insert_influence(&rig->influences, first,
                         (Influence){influences[i].bone, (float)(influences[i].weight / total)});
    }
    if (rig->influences.count == first) ARRAY_PUSH(rig->influences, (Influence){spare_bone, 1});
    if (!rig->first_influence.count) ARRAY_PUSH(rig->first_influence, 0);
    ARRAY_PUSH(rig->first_influence, (int32_t)rig->influences.count);
    ARRAY_PUSH(rig->points, point);
}

/* Equal for points in one place with the same weights: the copies that files make along seams of normals and UVs. */
static uint64_t identity_of(const Rig *rig, int64_t point) {
    Vec3 place = vec_add(rig->points.items[point], vec_all(0)); /* turns -0 into 0 */
    uint64_t hash = hash_bytes(0, &place, sizeof place);
    EACH_INFLUENCE (influence, rig, point) hash = hash_bytes(hash, influence, sizeof *influence);
    return hash;
}

static void weld(Rig *rig) {
    int64_t count = rig->points.count, kept = 0;
    Keyed *order = NEW(Keyed, count);
    int32_t *welded = NEW(int32_t, count);
    for (int64_t p = 0; p < count; p++) order[p] = (Keyed){identity_of(rig, p), p};
    sort_keyed(order, count);
    for (int64_t i = 0; i < count; i++)
        welded[order[i].value] =
            i && order[i].key == order[i - 1].key ? welded[order[i - 1].value] : (int32_t)order[i].value;
    ARRAY_EACH (triangle, rig->triangles) {
        int32_t a = welded[triangle->corner[0]], b = welded[triangle->corner[1]], c = welded[triangle->corner[2]];
        if (a != b && b != c && c != a) rig->triangles.items[kept++] = (Triangle){{a, b, c}};
    }
    rig->triangles.count = kept;
    free(order);
    free(welded);
}

/* Orders by the heaviest bone, then by the first few bones. */
static uint64_t bones_key(const Rig *rig, int64_t point) {
    enum { BITS = 10, MASK = (1 << BITS) - 1 };
    int shift = 5 * BITS;
    uint64_t key = (uint64_t)rig_heaviest_bone(rig, point) << shift;
    EACH_INFLUENCE (influence, rig, point)
        if (shift > 0) key |= (uint64_t)((influence->bone + 1) & MASK) << (shift -= BITS);
    return key;
}

static void free_points(Rig *rig) {
    ARRAY_FREE(rig->points);
    ARRAY_FREE(rig->first_influence);
    ARRAY_FREE(rig->influences);
}

static void group_by_bones(Rig *rig) {
    Rig old = *rig;
    int32_t *renamed = NEW(int32_t, old.points.count);
    Keyed *order = NEW(Keyed, old.points.count);
    int64_t count = 0;
    ARRAY_EACH (triangle, rig->triangles)
        for (int c = 0; c < 3; c++) renamed[triangle->corner[c]] = 1;
    for (int64_t p = 0; p < old.points.count; p++)
        if (renamed[p]) order[count++] = (Keyed){bones_key(&old, p), p};
    sort_keyed(order, count);
    rig->points = (Points){0};
    rig->first_influence = (Indices){0};
    rig->influences = (Influences){0};
    for (int64_t i = 0; i < count; i++) {
        const int32_t *first = &old.first_influence.items[order[i].value];
        rig_add_point(rig, old.points.items[order[i].value], old.influences.items + first[0], first[1] - first[0], 0);
        renamed[order[i].value] = (int32_t)i;
    }
    ARRAY_EACH (triangle, rig->triangles)
        for (int c = 0; c < 3; c++) triangle->corner[c] = renamed[triangle->corner[c]];
    free_points(&old);
    free(order);
    free(renamed);
}

void rig_finish(Rig *rig) {
    weld(rig);
    group_by_bones(rig);
}

void rig_free(Rig *rig) {
    if (!rig) return;
    ARRAY_EACH (clip, rig->clips) {
        ARRAY_EACH (channel, clip->channels) {
            ARRAY_FREE(channel->times);
            ARRAY_FREE(channel->values);
        }
        ARRAY_FREE(clip->channels);
        free(clip->name);
    }
    free_points(rig);
    ARRAY_FREE(rig->triangles);
    ARRAY_FREE(rig->joints);
    ARRAY_FREE(rig->bones);
    ARRAY_FREE(rig->clips);
    free(rig);
}
