/* The broad phase's memory, and its top level: the pairs of patches. */
#include "cloth/collision/broad_phase.h"

#include "cloth/collision/rules.h"
#include "core/hash.h"

/* Coarse boxes count quarter millimetres, and so wrap every 16 m, unless the cloth has edges longer than this. */
enum { LEAST_COARSE_SHIFT = 12, MOST_COARSE_SHIFT = 15 };
static const float LONGEST_FINE_EDGE = 0.1f;

/* Among up to this many, trying all pairs is quicker than a tree. */
enum { FEW_PATCHES = 200 };

static void coarsen_for(BroadPhase *broad, float longest_edge) {
    while (broad->coarse_shift < MOST_COARSE_SHIFT &&
           longest_edge > LONGEST_FINE_EDGE * (float)(1 << (broad->coarse_shift - LEAST_COARSE_SHIFT)))
        broad->coarse_shift++;
}

static void add_points(BroadPhase *broad, const IslandLayout *layout, const IslandPatch *patch, FeatureKind kind) {
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++) {
        ARRAY_RESIZE(broad->points, broad->points.count + 1);
        COPY(broad->points.items[broad->points.count - 1].row, layout->blocks.items[block].corner[0], BATCH);
    }
}

static void add_leaves(BroadPhase *broad, const IslandLayout *layout, const IslandPatch *patch) {
    const Topology *topology = layout->garments.items[patch->garment].model->topology;
    const LeafTraits *traits = topology->leaf_traits.items + topology->patches.items[patch->index].first_traits;
    for (int32_t i = 0, first = patch->first_block[FEATURE_LEAF]; first + i < patch->first_block[FEATURE_LEAF + 1];
         i++) {
        if (i % BATCH == 0) ARRAY_PUSH(broad->groups, (BlockGroup){.first_block = (int32_t)broad->blocks.count});
        broad->groups.items[broad->groups.count - 1].used |= (uint16_t)(1U << i % BATCH);
        LeafBlock *leaves = &broad->leaves.items[broad->blocks.count];
        memcpy(leaves->corner, layout->blocks.items[first + i].corner, sizeof leaves->corner);
        memcpy(leaves->shape, traits[i].shape, sizeof leaves->shape);
        ARRAY_PUSH(broad->blocks, (BlockBounds){.used = layout->used_lanes.items[first + i],
                                                .wings = &layout->blocks.items[patch->first_block[FEATURE_WINGS] + i]});
    }
}

static void add_patch(BroadPhase *broad, const IslandLayout *layout, const IslandPatch *patch) {
    PatchBounds added = {.first_group = (int32_t)broad->groups.count,
                         .first_block = (int32_t)broad->blocks.count,
                         .first_points = (int32_t)broad->points.count,
                         .observed = box_empty()};
    if (layout->settings->enabled) {
        add_points(broad, layout, patch, FEATURE_VERTEX);
        add_points(broad, layout, patch, FEATURE_RIM);
        add_leaves(broad, layout, patch);
    }
    added.point_blocks = (int32_t)broad->points.count - added.first_points;
    added.end_block = (int32_t)broad->blocks.count;
    added.end_group = (int32_t)broad->groups.count;
    ARRAY_PUSH(broad->patches, added);
}

static void reset_rows(BroadPhase *broad, const IslandLayout *layout) {
    ARRAY_RENEW(broad->end, layout_rows(layout));
    ARRAY_RENEW(broad->flags, layout_rows(layout));
    ARRAY_RENEW(broad->searched_in, layout_rows(layout));
    ARRAY_RENEW(broad->stars, layout_rows(layout));
    ARRAY_RENEW(broad->slants, layout->settings->enabled ? layout_rows(layout) : 0);
    CLEAR(broad->flags.items, broad->flags.count);
}

static uint64_t key_of(const IslandLayout *layout) {
    uint64_t key = hash_with(1, (uint64_t)layout_rows(layout));
    ARRAY_EACH (garment, layout->garments) {
        key = hash_with(hash_with(key, (uint64_t)garment->id), (uint64_t)garment->first_ghost);
        key = hash_bytes(key, &garment->thickness, sizeof garment->thickness);
    }
    ARRAY_EACH (patch, layout->patches)
        key = hash_with(hash_with(key, (uint64_t)patch->id), (uint64_t)patch->first_row);
    return key;
}

void broad_phase_reset(BroadPhase *broad, const IslandLayout *layout) {
    reset_rows(broad, layout);
    broad->needs_tree = layout->patches.count > FEW_PATCHES;
    broad->layout_key = key_of(layout);
    bvh_free(&broad->patch_tree);
    broad->patches.count = broad->points.count = broad->groups.count = broad->blocks.count = 0;
    broad->coarse_shift = LEAST_COARSE_SHIFT;
    int64_t blocks = 0;
    ARRAY_EACH (patch, layout->patches)
        blocks += patch->first_block[FEATURE_LEAF + 1] - patch->first_block[FEATURE_LEAF];
    ARRAY_RENEW(broad->leaves, layout->settings->enabled ? blocks : 0);
    ARRAY_EACH (patch, layout->patches) {
        const IslandGarment *garment = &layout->garments.items[patch->garment];
        add_patch(broad, layout, patch);
        coarsen_for(broad, garment->model->longest_edge[patch->index] * garment->scale);
    }
}

void broad_phase_free(BroadPhase *broad) {
    ARRAY_FREE(broad->end);
    ARRAY_FREE(broad->flags);
    ARRAY_FREE(broad->searched_in);
    ARRAY_FREE(broad->stars);
    ARRAY_FREE(broad->slants);
    ARRAY_FREE(broad->patches);
    ARRAY_FREE(broad->points);
    ARRAY_FREE(broad->groups);
    ARRAY_FREE(broad->blocks);
    ARRAY_FREE(broad->leaves);
    bvh_free(&broad->patch_tree);
}

void broad_phase_flag_ghosts(BroadPhase *broad, const IslandLayout *layout, RowReports ends) {
    uint8_t *flags = broad->flags.items;
    ARRAY_EACH (garment, layout->garments)
        for (int32_t row = garment->first_ghost; row < garment->end_row; row += BATCH) {
            if (!batch_is_flagged(flags + row)) continue;
            CLEAR(flags + row, BATCH);
            for (int lane = 0; lane < BATCH; lane++) broad->end.items[row + lane].w = 0;
        }
    ARRAY_EACH (report, ends) {
        FixedRow end = reported_row(report);
        broad_phase_note_stray(broad, report->row,
                               (float)vec_length(fixed_difference(end, broad->end.items[report->row])));
        broad->end.items[report->row] = end;
    }
}

/* Both owners draw the same number for a pair of their patches. The first patch's owner takes the pair if it is low,
 * and the second's if it is high, each as often as is its share. */
static bool is_taken_here(const BroadPhase *broad, const IslandLayout *layout, BvhPair pair) {
    const IslandPatch *a = &layout->patches.items[pair.a], *b = &layout->patches.items[pair.b];
    if (!a->row_count == !b->row_count) return a->row_count;
    int32_t drawn = (int32_t)(hash_with(hash_with(0, (uint64_t)a->id), (uint64_t)b->id) % WHOLE_SHARE);
    return a->row_count ? drawn < broad->patches.items[pair.b].share
                        : drawn >= WHOLE_SHARE - broad->patches.items[pair.a].share;
}

static bool wanted(const BroadPhase *broad, const IslandLayout *layout, BvhPair pair) {
    const PatchBounds *a = &broad->patches.items[pair.a], *b = &broad->patches.items[pair.b];
    return (a->flagged || b->flagged) && moving_boxes_meet(&a->box, &b->box) && is_taken_here(broad, layout, pair) &&
           garments_meet(layout, layout_patch_garment(layout, pair.a), layout_patch_garment(layout, pair.b));
}

/* Every wanted pair has a patch that queries the tree: an owned one if all are flagged, else a flagged one. */
static bool queries(const BroadPhase *broad, const IslandLayout *layout, int32_t patch, bool all_flagged) {
    return all_flagged ? layout->patches.items[patch].row_count : broad->patches.items[patch].flagged;
}

static BvhPairs wanted_pairs(const BroadPhase *broad, const IslandLayout *layout, bool all_flagged) {
    BvhPairs pairs = {0};
    Indices found = {0};
    for (int32_t patch = 0; patch < layout->patches.count; patch++, found.count = 0) {
        if (queries(broad, layout, patch, all_flagged))
            bvh_overlaps(&broad->patch_tree, broad->patches.items[patch].bounds, &found);
        ARRAY_EACH (other, found) {
            BvhPair pair = {MIN(patch, *other), MAX(patch, *other)};
            if ((*other >= patch || !queries(broad, layout, *other, all_flagged)) && wanted(broad, layout, pair))
                ARRAY_PUSH(pairs, pair);
        }
    }
    ARRAY_FREE(found);
    return pairs;
}

float patch_pairs_range(const IslandLayout *layout, const PatchPairs *patches) {
    return search_radius(layout->settings, layout_patch_garment(layout, patches->items[0].a)) +
           search_radius(layout->settings, layout_patch_garment(layout, patches->items[0].b)) + patches->margin;
}

static BvhPairs wanted_among_few(const BroadPhase *broad, const IslandLayout *layout) {
    BvhPairs pairs = {0};
    const PatchBounds *patches = broad->patches.items;
    for (int32_t patch = 0; patch < broad->patches.count; patch++)
        for (int32_t other = 0; patches[patch].flagged && other < broad->patches.count; other++) {
            if (other < patch && patches[other].flagged) continue;
            BvhPair pair = {MIN(patch, other), MAX(patch, other)};
            if (moving_boxes_meet(&patches[patch].box, &patches[other].box) &&
                box_overlaps(patches[patch].bounds, patches[other].bounds) && wanted(broad, layout, pair))
                ARRAY_PUSH(pairs, pair);
        }
    return pairs;
}

static void fit_tree(BroadPhase *broad) {
    Box *bounds = NEW(Box, broad->patches.count);
    for (int32_t patch = 0; patch < broad->patches.count; patch++) bounds[patch] = broad->patches.items[patch].bounds;
    if (broad->patch_tree.item_count)
        bvh_refit(&broad->patch_tree, bounds);
    else
        broad->patch_tree = bvh_build(bounds, (int32_t)broad->patches.count);
    free(bounds);
}

BvhPairs broad_phase_pair_patches(BroadPhase *broad, const IslandLayout *layout, const IslandState *state, bool fit_all,
                                  const FixedRow *earlier) {
    bool all_flagged = true;
    broad->fitted_all = fit_all;
    if (fit_all) CLEAR(broad->stars.items, broad->stars.count);
    for (int32_t patch = 0; patch < layout->patches.count; patch++) {
        SIMD_PICK(layout->simd, broad_phase_fit_patch)(broad, layout, state, patch, earlier);
        all_flagged &= broad->patches.items[patch].flagged;
    }
    if (!broad->needs_tree) return wanted_among_few(broad, layout);
    fit_tree(broad);
    return wanted_pairs(broad, layout, all_flagged);
}
