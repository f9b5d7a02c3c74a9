#include "cloth/model/local_partition.h"

typedef struct {
    const ClothModel *model;
    LocalPartition *local;
    int32_t *row_of_slot; /* one more than the row, or 0; so only the pages that are used take memory */
} Builder;

typedef struct {
    const Edge *edge;
    Part part;
    int32_t batch, lane;
} LaneAssignment;

typedef ARRAY(LaneAssignment) LaneAssignments;

static int32_t row_for(Builder *builder, int32_t slot) {
    if (!builder->row_of_slot[slot]) {
        ARRAY_PUSH(builder->local->slots, slot);
        builder->row_of_slot[slot] = (int32_t)builder->local->slots.count;
    }
    return builder->row_of_slot[slot] - 1;
}

/* Walks the constraints on patch boundaries backward. One matters if it moves a vertex that is owned, or
 * that a later one which matters reads. */
static void add_needed_boundary(const Builder *builder, const EdgeOrder *order, LaneAssignments *assigned) {
    bool *needed = NEW(bool, builder->model->topology->slot_count), *matters = NEW(bool, order->first[0]);
    for (int32_t row = 0; row < builder->local->owned_count; row++) needed[builder->local->slots.items[row]] = true;
    for (int32_t i = order->first[0] - 1; i >= 0; i--) {
        for (int k = 0; k < 2; k++) matters[i] |= needed[order->items[i].slot[k]];
        for (int k = 0; matters[i] && k < 2; k++) needed[order->items[i].slot[k]] = true;
    }
    for (int32_t i = 0; i < order->first[0]; i++)
        if (matters[i]) ARRAY_PUSH(*assigned, (LaneAssignment){.edge = &order->items[i]});
    free(needed);
    free(matters);
}

typedef struct {
    int32_t size, skip_to; /* a full batch points on toward one that is not */
} Filling;

typedef ARRAY(Filling) Fillings;

static int32_t first_with_room(Fillings *batches, int32_t earliest) {
    int32_t found = earliest;
    while (found < batches->count && batches->items[found].size == BATCH) found = batches->items[found].skip_to;
    while (batches->count <= found) ARRAY_PUSH(*batches, (Filling){0, (int32_t)batches->count});
    for (int32_t at = earliest, next; at != found; at = next) {
        next = batches->items[at].skip_to;
        batches->items[at].skip_to = found;
    }
    batches->items[found].skip_to = found + 1;
    return found;
}

/* Gives each rope the first free lane in a batch after all that it waits for. The part's batches come after `used`
 * others; returns the count with them. */
static int32_t assign_part(const Builder *builder, LaneAssignments assigned, Part part, int32_t used) {
    int32_t *ready = NEW(int32_t, builder->model->topology->slot_count);
    Fillings batches = {0};
    ARRAY_EACH (place, assigned) {
        if (place->part != part) continue;
        const int32_t *slot = place->edge->slot;
        int32_t batch = first_with_room(&batches, MAX(ready[slot[0]], ready[slot[1]]));
        place->batch = used + batch;
        place->lane = batches.items[batch].size++;
        ready[slot[0]] = ready[slot[1]] = batch + 1;
    }
    used += (int32_t)batches.count;
    ARRAY_FREE(batches);
    free(ready);
    return used;
}

/* The border is the constraints that read a ghost, and those that wait for one of them. */
static void find_border(const Builder *builder, LaneAssignments assigned) {
    bool *inner = NEW(bool, builder->model->topology->slot_count);
    for (int32_t row = 0; row < builder->local->owned_count; row++) inner[builder->local->slots.items[row]] = true;
    ARRAY_EACH (place, assigned) {
        for (int k = 0; k < 2; k++)
            if (!inner[place->edge->slot[k]]) place->part = PART_BORDER;
        for (int k = 0; k < 2; k++) inner[place->edge->slot[k]] = place->part == PART_INNER;
    }
    free(inner);
}

static LaneAssignments needed_constraints(const Builder *builder, const EdgeOrder *order) {
    LaneAssignments assigned = {0};
    add_needed_boundary(builder, order, &assigned);
    ARRAY_EACH (patch, builder->local->patches)
        for (int32_t i = order->first[*patch]; i < order->first[*patch + 1]; i++)
            ARRAY_PUSH(assigned, (LaneAssignment){.edge = &order->items[i]});
    return assigned;
}

static void point_at_spare_row(int32_t (*offsets)[BATCH], int vertices, const LocalPartition *local) {
    for (int k = 0; k < vertices; k++)
        for (int lane = 0; lane < BATCH; lane++) offsets[k][lane] = offset_of_row(local->owned_count);
}

static void pack_limits(Builder *builder) {
    LocalPartition *local = builder->local;
    LaneAssignments assigned = needed_constraints(builder, &builder->model->topology->ropes);
    find_border(builder, assigned);
    for (Part part = 0; part < PARTS; part++)
        local->first_limit[part + 1] = assign_part(builder, assigned, part, local->first_limit[part]);
    ARRAY_RENEW(local->limits, local->first_limit[PARTS]);
    ARRAY_EACH (batch, local->limits) {
        point_at_spare_row(batch->offset, 2, local);
        for (int lane = 0; lane < BATCH; lane++) batch->length[lane] = batch->longest[lane] = 1;
    }
    ARRAY_EACH (place, assigned) {
        LimitBatch *batch = &local->limits.items[place->batch];
        Rope rope = model_rope(builder->model, place->edge);
        for (int k = 0; k < 2; k++)
            batch->offset[k][place->lane] = offset_of_row(row_for(builder, place->edge->slot[k]));
        batch->length[place->lane] = rope.length;
        batch->longest[place->lane] = rope.longest;
    }
    ARRAY_FREE(assigned);
}

static int32_t row_for_tile(void *builder, int32_t slot) { return row_for(builder, slot); }

/* A whole garment in one tile has no border, and needs no rings. */
static void pack_tiles(Builder *builder, int depth) {
    LocalPartition *local = builder->local;
    local->tiles = lattice_tiles_create(builder->model, local->patches, depth,
                                        (RowSource){row_for_tile, builder, local->owned_count});
    local->depth =
        local->tiles.count == 1 && local->owned_count == builder->model->topology->slot_count ? INT32_MAX : depth;
    local->lattice_rows = (int32_t)local->slots.count;
}

static void pack_stencils(Builder *builder) {
    LocalPartition *local = builder->local;
    ARRAY_RENEW(local->stencil, local->first_ghost / BATCH);
    CLEAR(local->stencil.items, local->stencil.count);
    ARRAY_EACH (batch, local->stencil) point_at_spare_row(batch->offset, 4, local);
    for (int32_t row = 0; row < local->owned_count; row++) {
        StencilBatch *batch = &local->stencil.items[row / BATCH];
        int32_t slot = local->slots.items[row];
        for (int k = 0; k < 4; k++)
            batch->offset[k][row % BATCH] = offset_of_row(row_for(builder, builder->model->topology->stencil[slot][k]));
        batch->mass[row % BATCH] = builder->model->mass[slot];
        batch->drag[row % BATCH] = builder->model->drag[slot];
    }
}

static void number_owned_rows(Builder *builder) {
    const ClothModel *model = builder->model;
    LocalPartition *local = builder->local;
    ARRAY_EACH (index, local->patches) {
        const Patch *patch = &model->topology->patches.items[*index];
        for (int32_t i = 0; i < patch->slot_count; i++) row_for(builder, patch->first_slot + i);
    }
    local->owned_count = (int32_t)local->slots.count;
    local->first_ghost = (local->owned_count / BATCH + 1) * BATCH;
    while (local->slots.count < local->first_ghost) ARRAY_PUSH(local->slots, NONE);
    local->pinned_rows = NEW(int32_t, model->pinned.count);
    for (int64_t i = 0; i < model->pinned.count; i++)
        local->pinned_rows[i] = builder->row_of_slot[model->pinned.items[i].slot] - 1;
}

LocalPartition *local_partition_create(const ClothModel *model, const int32_t *patches, int32_t patch_count,
                                       int depth) {
    Builder builder = {model, NEW(LocalPartition, 1), NEW(int32_t, model->topology->slot_count)};
    builder.local->patches =
        (Indices){memory_duplicate(patches, patch_count, sizeof *patches), patch_count, patch_count};
    number_owned_rows(&builder);
    pack_limits(&builder);
    builder.local->rope_rows = (int32_t)builder.local->slots.count;
    pack_tiles(&builder, depth);
    pack_stencils(&builder);
    free(builder.row_of_slot);
    return builder.local;
}

void local_partition_destroy(LocalPartition *local) {
    if (!local) return;
    ARRAY_FREE(local->patches);
    ARRAY_FREE(local->slots);
    lattice_tiles_free(&local->tiles);
    ARRAY_FREE(local->limits);
    ARRAY_FREE(local->stencil);
    free(local->pinned_rows);
    free(local);
}
