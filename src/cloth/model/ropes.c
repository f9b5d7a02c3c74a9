#include "cloth/model/ropes.h"

/* So many ropes get their colours before the next ones do, so that a sweep over them stays in the cache. */
enum { ROPES_TOGETHER = 16384 };

typedef struct {
    int32_t rope; /* in the topology */
    int32_t colour;
    Part part;
} ChosenRope;

typedef ARRAY(ChosenRope) ChosenRopes;

static bool *owned_slots(const Topology *topology, Indices patches) {
    bool *owned = NEW(bool, topology->slot_count);
    ARRAY_EACH (index, patches) {
        const Patch *patch = &topology->patches.items[*index];
        for (int32_t i = 0; i < patch->slot_count; i++) owned[patch->first_slot + i] = true;
    }
    return owned;
}

/* Walks the ropes on patch boundaries backward. One matters if it moves a vertex that is owned, or that a later one
 * which matters reads. */
static void add_needed_boundary(const Topology *topology, Indices patches, ChosenRopes *chosen) {
    const EdgeOrder *order = &topology->ropes;
    bool *needed = owned_slots(topology, patches), *matters = NEW(bool, order->first[0]);
    for (int32_t i = order->first[0] - 1; i >= 0; i--) {
        for (int k = 0; k < 2; k++) matters[i] |= needed[order->items[i].slot[k]];
        for (int k = 0; matters[i] && k < 2; k++) needed[order->items[i].slot[k]] = true;
    }
    for (int32_t i = 0; i < order->first[0]; i++)
        if (matters[i]) ARRAY_PUSH(*chosen, (ChosenRope){.rope = i});
    free(needed);
    free(matters);
}

/* The border is the ropes that read a ghost, and those that wait for one of them. */
static void find_border(const Topology *topology, Indices patches, ChosenRopes chosen) {
    bool *inner = owned_slots(topology, patches);
    ARRAY_EACH (each, chosen) {
        const int32_t *slot = topology->ropes.items[each->rope].slot;
        each->part = inner[slot[0]] && inner[slot[1]] ? PART_INNER : PART_BORDER;
        inner[slot[0]] = inner[slot[1]] = each->part == PART_INNER;
    }
    free(inner);
}

static ChosenRopes choose_ropes(const Topology *topology, Indices patches) {
    ChosenRopes chosen = {0};
    add_needed_boundary(topology, patches, &chosen);
    ARRAY_EACH (patch, patches)
        for (int32_t i = topology->ropes.first[*patch]; i < topology->ropes.first[*patch + 1]; i++)
            ARRAY_PUSH(chosen, (ChosenRope){.rope = i});
    find_border(topology, patches, chosen);
    return chosen;
}

/* Gives each rope of a part the first colour after all that it waits for, and counts the ropes of each. */
static void colour_part(const Topology *topology, ChosenRopes chosen, Part part, Indices *sizes) {
    int32_t *ready = NEW(int32_t, topology->slot_count), first = 0, coloured = 0;
    ARRAY_EACH (each, chosen) {
        if (each->part != part) continue;
        if (coloured++ % ROPES_TOGETHER == 0) first = (int32_t)sizes->count;
        const int32_t *slot = topology->ropes.items[each->rope].slot;
        each->colour = MAX(first, MAX(ready[slot[0]], ready[slot[1]]));
        if (each->colour == sizes->count) ARRAY_PUSH(*sizes, 0);
        sizes->items[each->colour]++;
        ready[slot[0]] = ready[slot[1]] = each->colour + 1;
    }
    free(ready);
}

static void make_spare_batches(Ropes *ropes, Indices sizes, RowSource rows) {
    int32_t count = 0;
    ARRAY_EACH (size, sizes) {
        ARRAY_PUSH(ropes->first_batch, count);
        count += (*size + BATCH - 1) / BATCH;
    }
    ARRAY_PUSH(ropes->first_batch, count);
    ARRAY_RENEW(ropes->batches, count);
    ARRAY_EACH (batch, ropes->batches)
        for (int lane = 0; lane < BATCH; lane++) {
            batch->offset[0][lane] = batch->offset[1][lane] = offset_of_row(rows.spare_row);
            batch->length[lane] = batch->longest[lane] = 1;
        }
}

Ropes ropes_create(const ClothModel *model, Indices patches, RowSource rows) {
    Ropes ropes = {0};
    ChosenRopes chosen = choose_ropes(model->topology, patches);
    Indices sizes = {0};
    for (Part part = 0; part < PARTS; part++) {
        colour_part(model->topology, chosen, part, &sizes);
        ropes.first_colour[part + 1] = (int32_t)sizes.count;
    }
    make_spare_batches(&ropes, sizes, rows);
    int32_t *filled = NEW(int32_t, sizes.count);
    ARRAY_EACH (each, chosen) {
        const Edge *edge = &model->topology->ropes.items[each->rope];
        int32_t index = filled[each->colour]++, lane = index % BATCH;
        RopeBatch *batch = &ropes.batches.items[ropes.first_batch.items[each->colour] + index / BATCH];
        Rope rope = model_rope(model, edge);
        for (int k = 0; k < 2; k++) batch->offset[k][lane] = offset_of_slot(rows, edge->slot[k]);
        batch->length[lane] = rope.length;
        batch->longest[lane] = rope.longest;
    }
    free(filled);
    ARRAY_FREE(sizes);
    ARRAY_FREE(chosen);
    return ropes;
}

void ropes_free(Ropes *ropes) {
    ARRAY_FREE(ropes->batches);
    ARRAY_FREE(ropes->first_batch);
}
