#include "cloth/model/local_partition.h"

typedef struct {
    const ClothModel *model;
    LocalPartition *local;
    int32_t *row_of_slot; /* one more than the row, or 0; so only the pages that are used take memory */
} Builder;

static int32_t row_for(void *context, int32_t slot) {
    Builder *builder = context;
    if (!builder->row_of_slot[slot]) {
        ARRAY_PUSH(builder->local->slots, slot);
        builder->row_of_slot[slot] = (int32_t)builder->local->slots.count;
    }
    return builder->row_of_slot[slot] - 1;
}

static RowSource row_source(Builder *builder) { return (RowSource){row_for, builder, builder->local->owned_count}; }

/* A whole garment in one tile has no border, and needs no rings. */
static void pack_tiles(Builder *builder, int depth) {
    LocalPartition *local = builder->local;
    local->tiles = lattice_tiles_create(builder->model, local->patches, depth, row_source(builder));
    local->depth =
        local->tiles.count == 1 && local->owned_count == builder->model->topology->slot_count ? INT32_MAX : depth;
    local->lattice_rows = (int32_t)local->slots.count;
}

static void pack_stencils(Builder *builder) {
    LocalPartition *local = builder->local;
    ARRAY_RENEW(local->stencil, local->first_ghost / BATCH);
    CLEAR(local->stencil.items, local->stencil.count);
    for (int32_t row = local->owned_count; row < local->first_ghost; row++)
        for (int k = 0; k < 4; k++)
            local->stencil.items[row / BATCH].offset[k][row % BATCH] = offset_of_row(local->owned_count);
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
    builder.local->ropes = ropes_create(model, builder.local->patches, row_source(&builder));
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
    ropes_free(&local->ropes);
    ARRAY_FREE(local->stencil);
    free(local->pinned_rows);
    free(local);
}
