#include "cloth/state/layout.h"

void layout_clear(IslandLayout *layout) {
    layout->garments.count = layout->patches.count = layout->slot.count = layout->garment_of_row.count = 0;
    layout->blocks.count = layout->used_lanes.count = 0;
    layout->batch_count = 0;
}

static int32_t add_row(IslandLayout *layout, int32_t slot) {
    ARRAY_PUSH(layout->slot, slot);
    ARRAY_PUSH(layout->garment_of_row, (int32_t)layout->garments.count - 1);
    return (int32_t)layout->slot.count - 1;
}

static void fill_last_batch(IslandLayout *layout) {
    while (layout->slot.count % BATCH) add_row(layout, NONE);
    if (layout->garments.count)
        layout->garments.items[layout->garments.count - 1].end_row = (int32_t)layout->slot.count;
}

void layout_add_garment(IslandLayout *layout, IslandGarment garment) {
    fill_last_batch(layout);
    int32_t owned_rows = garment.local ? garment.local->first_ghost : 0;
    garment.first_row = (int32_t)layout->slot.count;
    garment.first_ghost = garment.first_row + owned_rows;
    garment.first_batch = layout->batch_count;
    garment.first_patch = (int32_t)layout->patches.count;
    layout->batch_count += owned_rows / BATCH;
    ARRAY_PUSH(layout->garments, garment);
    if (!garment.local) return;
    /* Growing patch by patch would copy a large garment's blocks many times. */
    const Topology *topology = garment.model->topology;
    ARRAY_RESERVE(layout->blocks, layout->blocks.count + topology->blocks.count * garment.local->owned_count /
                                                             MAX(topology->slot_count, 1));
    ARRAY_RESIZE(layout->slot, garment.first_row + garment.local->slots.count);
    ARRAY_RESIZE(layout->garment_of_row, layout->slot.count);
    COPY(layout->slot.items + garment.first_row, garment.local->slots.items, garment.local->slots.count);
    int32_t *garment_of_row = layout->garment_of_row.items, index = (int32_t)layout->garments.count - 1;
    for (int64_t row = garment.first_row; row < layout->slot.count; row++) garment_of_row[row] = index;
}

/* Returns whether it has a ghost row. */
static bool add_block(IslandLayout *layout, const FeatureBlock *of_slots, int size, int32_t *row_of_slot) {
    ARRAY_RESIZE(layout->blocks, layout->blocks.count + 1);
    FeatureBlock *block = &layout->blocks.items[layout->blocks.count - 1];
    int32_t last_row = 0;
    for (int k = 0; k < 4; k++)
        for (int lane = 0; lane < BATCH; lane++) {
            int32_t slot = of_slots->corner[k][lane];
            if (!row_of_slot[slot]) row_of_slot[slot] = add_row(layout, slot) + 1;
            block->corner[k][lane] = row_of_slot[slot] - 1;
            last_row = MAX(last_row, block->corner[k][lane]);
        }
    ARRAY_PUSH(layout->used_lanes, (uint16_t)((1U << size) - 1));
    return !layout_owns(layout, last_row);
}

static bool is_whole(const IslandGarment *garment) {
    return garment->local && garment->local->owned_count == garment->model->topology->slot_count;
}

/* Where a rank owns the whole garment, its rows are its slots in order. */
static void add_blocks_of_whole(IslandLayout *layout, const IslandGarment *garment, int32_t first, int32_t count) {
    const Topology *topology = garment->model->topology;
    ARRAY_RESIZE(layout->blocks, layout->blocks.count + count);
    Quad *to = (Quad *)(layout->blocks.items + layout->blocks.count - count);
    const Quad *from = (const Quad *)(topology->blocks.items + first);
    const uint32_t first_row = (uint32_t)garment->first_row;
    for (size_t i = 0; i < (size_t)count * sizeof(FeatureBlock) / sizeof(Quad); i++) to[i] = from[i] + first_row;
    for (int32_t block = first; block < first + count; block++)
        ARRAY_PUSH(layout->used_lanes, (uint16_t)((1U << topology->block_sizes.items[block]) - 1));
}

void layout_add_patch(IslandLayout *layout, int64_t id, int32_t index, FixedPoint anchor, int32_t *row_of_slot) {
    IslandPatch added = {id, (int32_t)layout->garments.count - 1, index, .anchor = anchor};
    const Topology *topology = layout->garments.items[added.garment].model->topology;
    const Patch *source = &topology->patches.items[index];
    for (int kind = 0; kind <= FEATURE_KINDS; kind++)
        added.first_block[kind] = (int32_t)layout->blocks.count + source->first_block[kind] - source->first_block[0];
    int32_t first = source->first_block[0], end = source->first_block[FEATURE_KINDS];
    if (is_whole(&layout->garments.items[added.garment]))
        add_blocks_of_whole(layout, &layout->garments.items[added.garment], first, end - first);
    else
        for (int32_t block = first; block < end; block++)
            added.has_ghost |=
                add_block(layout, &topology->blocks.items[block], topology->block_sizes.items[block], row_of_slot);
    added.first_row = row_of_slot[source->first_slot] - 1;
    added.row_count = layout_owns(layout, added.first_row) ? source->slot_count : 0;
    ARRAY_PUSH(layout->patches, added);
}

static Row rest_row(const IslandGarment *garment, int32_t slot) {
    const ClothModel *model = garment->model;
    if (slot == NONE) return (Row){0};
    return row_of(vec_scale(vec_sub(model->rest[slot], model->centre), garment->scale), model->friction[slot]);
}

void layout_finish(IslandLayout *layout) {
    /* One more batch of rows lets a patch be read in whole batches from any row. */
    if (layout->garments.count) add_row(layout, NONE);
    fill_last_batch(layout);
    ARRAY_RENEW(layout->rest, layout_rows(layout));
    for (int32_t row = 0; row < layout_rows(layout); row++)
        layout->rest.items[row] = rest_row(layout_garment_of(layout, row), layout->slot.items[row]);
}

void layout_free(IslandLayout *layout) {
    ARRAY_FREE(layout->garments);
    ARRAY_FREE(layout->patches);
    ARRAY_FREE(layout->slot);
    ARRAY_FREE(layout->garment_of_row);
    ARRAY_FREE(layout->rest);
    ARRAY_FREE(layout->blocks);
    ARRAY_FREE(layout->used_lanes);
}
