#include "cloth/island.h"

/* Under this, the least correction would call for a new search. */
static const double LEAST_REACH = 0.0005;

/* Coarse boxes count quarter millimetres, and so wrap every 16 m, unless the cloth has edges longer than this. */
enum { LEAST_COARSE_SHIFT = 12, MOST_COARSE_SHIFT = 16 };
static const float LONGEST_FINE_EDGE = 0.1f;

float island_reach(const Island *island, const IslandGarment *garment) {
    double diameter = island->settings->query_diameter;
    return (float)fmax(garment->fabric->garment->thickness * fmax(diameter / 2, 1 + diameter / 20), LEAST_REACH);
}

void island_clear(Island *island) {
    island->garments.count = island->patches.count = island->slot.count = island->garment_of_row.count = 0;
    island->blocks.count = island->block_states.count = island->groups.count = 0;
    bvh_free(&island->patch_tree);
    island->coarse_shift = 0;
}

static int32_t add_row(Island *island, int32_t slot) {
    ARRAY_PUSH(island->slot, slot);
    ARRAY_PUSH(island->garment_of_row, (int32_t)island->garments.count - 1);
    return (int32_t)island->slot.count - 1;
}

static void fill_last_batch(Island *island) {
    while (island->slot.count % BATCH) add_row(island, NONE);
    if (island->garments.count)
        island->garments.items[island->garments.count - 1].end_row = (int32_t)island->slot.count;
}

void island_add_garment(Island *island, IslandGarment garment) {
    fill_last_batch(island);
    garment.first_row = (int32_t)island->slot.count;
    garment.first_ghost = garment.first_row + (garment.piece ? garment.piece->first_ghost : 0);
    garment.first_patch = (int32_t)island->patches.count;
    ARRAY_PUSH(island->garments, garment);
    if (garment.piece)
        ARRAY_EACH (slot, garment.piece->slots) add_row(island, *slot);
}

/* Returns whether it has a ghost row. */
static bool add_block(Island *island, const FeatureBlock *of_slots, int size, int32_t *row_of_slot) {
    ARRAY_RESIZE(island->blocks, island->blocks.count + 1);
    FeatureBlock *block = &island->blocks.items[island->blocks.count - 1];
    int32_t last_row = 0;
    for (int k = 0; k < 4; k++)
        for (int lane = 0; lane < BATCH; lane++) {
            int32_t slot = of_slots->corner[k][lane];
            if (!row_of_slot[slot]) row_of_slot[slot] = add_row(island, slot) + 1;
            block->corner[k][lane] = row_of_slot[slot] - 1;
            last_row = MAX(last_row, block->corner[k][lane]);
        }
    ARRAY_PUSH(island->block_states, (BlockState){.used = (uint16_t)((1U << size) - 1)});
    return !island_owns(island, last_row);
}

static void add_groups(Island *island, IslandPatch *patch) {
    for (int kind = 0; kind < FEATURE_KINDS; kind++) {
        patch->first_group[kind] = (int32_t)island->groups.count;
        int32_t end = patch->first_block[kind + 1];
        for (int32_t block = patch->first_block[kind]; block < end; block += BATCH)
            ARRAY_PUSH(island->groups,
                       (BlockGroup){.first_block = block, .used = (uint16_t)((1U << MIN(end - block, BATCH)) - 1)});
    }
    patch->first_group[FEATURE_KINDS] = (int32_t)island->groups.count;
}

static void coarsen_for(Island *island, float longest_edge) {
    island->coarse_shift = MAX(island->coarse_shift, LEAST_COARSE_SHIFT);
    while (island->coarse_shift < MOST_COARSE_SHIFT &&
           longest_edge > LONGEST_FINE_EDGE * (float)(1 << (island->coarse_shift - LEAST_COARSE_SHIFT)))
        island->coarse_shift++;
}

void island_add_patch(Island *island, int64_t id, int32_t patch, int32_t *row_of_slot) {
    IslandPatch added = {.id = id, .garment = (int32_t)island->garments.count - 1, .observed = box_empty()};
    const IslandGarment *garment = &island->garments.items[added.garment];
    const Pattern *pattern = garment->fabric->pattern;
    const Patch *source = &pattern->patches.items[patch];
    for (int kind = 0; kind <= FEATURE_KINDS; kind++)
        added.first_block[kind] = (int32_t)island->blocks.count + source->first_block[kind] - source->first_block[0];
    for (int32_t block = source->first_block[0]; block < source->first_block[FEATURE_KINDS]; block++)
        added.has_ghost |=
            add_block(island, &pattern->blocks.items[block], pattern->block_sizes.items[block], row_of_slot);
    add_groups(island, &added);
    coarsen_for(island, garment->fabric->reach[patch] * garment->scale);
    added.first_row = row_of_slot[source->first_slot] - 1;
    added.row_count = island_owns(island, added.first_row) ? source->slot_count : 0;
    ARRAY_PUSH(island->patches, added);
}

static void make_rows(Island *island) {
    int64_t rows = island->slot.count;
    ARRAY_RENEW(island->start, rows);
    ARRAY_RENEW(island->move, rows);
    ARRAY_RENEW(island->end, rows);
    ARRAY_RENEW(island->sums, rows);
    ARRAY_RENEW(island->rest, rows);
    ARRAY_RENEW(island->slack, rows);
    ARRAY_RENEW(island->flags, rows);
    ARRAY_RENEW(island->in_contact, rows);
    CLEAR(island->start.items, rows);
    CLEAR(island->move.items, rows);
    CLEAR(island->sums.items, rows);
    CLEAR(island->flags.items, rows);
    float slack = 0;
    for (int32_t row = 0; row < rows; row++) {
        const IslandGarment *garment = island_garment_of(island, row);
        const Fabric *fabric = garment->fabric;
        int32_t slot = island->slot.items[row];
        if (row == garment->first_row) slack = 0.85f * island_reach(island, garment);
        island->slack.items[row] = slack;
        island->rest.items[row] = slot == NONE
                                      ? (Row){0}
                                      : row_of(vec_scale(vec_sub(fabric->rest[slot], fabric->centre), garment->scale),
                                               fabric->friction[slot]);
    }
}

static void make_batches(Island *island) {
    int32_t count = 0;
    ARRAY_EACH (garment, island->garments) {
        garment->first_batch = count;
        count += garment->piece ? garment->piece->first_ghost / BATCH : 0;
    }
    ARRAY_RENEW(island->batches, count);
    CLEAR(island->batches.items, count);
    ARRAY_EACH (garment, island->garments)
        for (int32_t row = 0; garment->piece && row < garment->piece->first_ghost; row += BATCH)
            island_batch(island, garment, row)->first_row = garment->first_row + row;
}

void island_finish(Island *island) {
    /* One more batch of rows lets a patch be read in whole batches from any row. */
    if (island->garments.count) add_row(island, NONE);
    fill_last_batch(island);
    make_rows(island);
    make_batches(island);
    island->marked = island->ghosts_marked = true;
    ARRAY_RENEW(island->feature_boxes, island->settings->enabled ? island->blocks.count : 0);
}

void island_add_sums(Island *island, RowReports sums) {
    ARRAY_EACH (report, sums) {
        FixedRow *sum = &island->sums.items[report->row], more = reported_row(report);
        *sum = (FixedRow){sum->x + more.x, sum->y + more.y, sum->z + more.z, sum->w + more.w};
    }
}

void island_note_marks(Island *island) {
    uint32_t marks = 0;
    ARRAY_EACH (garment, island->garments)
        for (int32_t row = garment->first_row; row < garment->first_ghost; row++) marks |= island->start.items[row].w;
    island->marked = marks;
}

void island_set_marks(Island *island, RowReports starts) {
    ARRAY_EACH (garment, island->garments)
        for (int32_t row = garment->first_ghost; island->ghosts_marked && row < garment->end_row; row++)
            island->start.items[row].w = 0;
    island->ghosts_marked = starts.count;
    ARRAY_EACH (report, starts) island->start.items[report->row] = reported_row(report);
}

void island_free(Island *island) {
    void *arrays[] = {island->garments.items,     island->patches.items,        island->batches.items,
                      island->start.items,        island->move.items,           island->end.items,
                      island->sums.items,         island->rest.items,           island->slack.items,
                      island->slot.items,         island->garment_of_row.items, island->blocks.items,
                      island->block_states.items, island->flags.items,          island->feature_boxes.items,
                      island->groups.items,       island->in_contact.items};
    for (int i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) {
        columns_free(&island->watched[kind]);
        for (Part part = 0; part < PARTS; part++) columns_free(&island->contacts[part][kind]);
    }
    bvh_free(&island->patch_tree);
    columns_free(&island->candidates);
    columns_free(&island->near);
    columns_free(&island->unsure);
    *island = (Island){.settings = island->settings, .simd = island->simd};
}
