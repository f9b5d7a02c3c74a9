/* Fits the boxes that search.simd.c tests. */
#include "cloth/search.h"

#include "cloth/lanes_wide.h"

bool WIDE_NAME(search_flag_rows)(Island *island, bool all) {
    unsigned any = 0;
    for (int64_t row = 0; row < island->start.count; row += WIDE_LANES) {
        WideRow now = wide_fixed_moved(wide_load_rows(island->start.items + row),
                                       wide3_of(wide_load_rows(island->move.items + row)));
        WideMask strayed = mask_from_bits(~0U);
        if (!all) {
            WideRow searched = wide_load_rows(island->end.items + row);
            Wide3 stray = wide_fixed_difference(now, searched);
            Wide slack = wide_load(island->slack.items + row);
            strayed = wide_less(slack * slack, wide3_dot(stray, stray));
            now = wide3_row(wide3_select(strayed, wide3_of(now), wide3_of(searched)), now.w);
        }
        now.w = wide_or_zero(strayed, wide_of_bits(wide_int_all(-1)));
        wide_store_rows(island->end.items + row, now);
        any |= mask_bits(strayed);
        CLEAR(island->flags.items + row, WIDE_LANES);
        EACH_BIT (lane, mask_bits(strayed)) island->flags.items[row + lane] = 1;
    }
    return any;
}

static bool has_flagged_row(const Island *island, const IslandPatch *patch, FeatureKind kind) {
    uint8_t flags = 0;
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1] && !flags; block++)
#pragma GCC unroll 16
        for (int lane = 0; lane < BATCH; lane++)
            flags |= island->flags.items[island->blocks.items[block].corner[0][lane]];
    return flags;
}

static uint32_t marks_of(const Island *island, const IslandPatch *patch, FeatureKind kind) {
    uint32_t marks = 0;
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++)
        for (int lane = 0; lane < BATCH; lane++)
            marks |= island->start.items[island->blocks.items[block].corner[0][lane]].w;
    return marks;
}

/* Extents are taken from the first corner, so that they are right across the wrap of the integers. */
WIDE_INLINE WideInt fit_features(const FixedRow *rows, const FeatureBlock *block, int corners, int at, WideInt reach,
                                 BoxLanes *boxes, int time) {
    WideRow first = wide_gather_rows(rows, block->corner[0] + at);
    WideInt origin[3] = {wide_bits(first.x), wide_bits(first.y), wide_bits(first.z)}, flags = wide_bits(first.w);
    WideInt low[3] = {0}, high[3] = {0};
#pragma GCC unroll 2
    for (int k = 1; k < corners; k++) {
        WideRow row = wide_gather_rows(rows, block->corner[k] + at);
        WideInt offset[3] = {wide_bits(row.x) - origin[0], wide_bits(row.y) - origin[1], wide_bits(row.z) - origin[2]};
        flags |= wide_bits(row.w);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = wide_int_min(low[axis], offset[axis]);
            high[axis] = wide_int_max(high[axis], offset[axis]);
        }
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        wide_int_store(boxes->low[time][axis] + at, origin[axis] + low[axis] - reach);
        wide_int_store(boxes->high[time][axis] + at, origin[axis] + high[axis] + reach);
    }
    return flags;
}

/* The box around all lanes of `boxes` goes into one lane of `into`. */
WIDE_INLINE void enclose_lanes(const BoxLanes *boxes, BoxLanes *into, int lane) {
    for (int time = 0; time < 2; time++)
        for (int axis = 0; axis < 3; axis++) {
            uint32_t origin = boxes->low[time][axis][0];
            WideInt below = wide_int_all(0), above = wide_int_all(0);
            for (int at = 0; at < BATCH; at += WIDE_LANES) {
                below = wide_int_min(below, wide_int_load(boxes->low[time][axis] + at) - origin);
                above = wide_int_min(above, origin - wide_int_load(boxes->high[time][axis] + at));
            }
            into->low[time][axis][lane] = origin + (uint32_t)wide_int_least(below);
            into->high[time][axis][lane] = origin - (uint32_t)wide_int_least(above);
        }
}

/* Coarse boxes wrap every 16 m, so two can be compared while each sweeps less than a quarter of that. */
enum { COARSE_SHIFT = 12, LARGEST_SWEEP = (1 << (COARSE_SHIFT + 14)) - (4 << COARSE_SHIFT) };

WIDE_INLINE void coarsen(const BoxLanes *boxes, CoarseBoxLanes *coarse) {
    for (int k = 0; k < 6; k++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            wide_int_store_halves(coarse->low[k / 3][k % 3] + at,
                                  wide_int_load(boxes->low[k / 3][k % 3] + at) >> COARSE_SHIFT);
            wide_int_store_halves(coarse->high[k / 3][k % 3] + at,
                                  wide_int_load(boxes->high[k / 3][k % 3] + at) >> COARSE_SHIFT);
        }
}

static bool sweeps_too_far(const BoxLanes *boxes, int lane) {
    bool too_far = false;
    for (int k = 0; k < 12; k++)
        too_far |= (int32_t)(boxes->high[k & 1][k / 4][lane] - boxes->low[k >> 1 & 1][k / 4][lane]) > LARGEST_SWEEP;
    return too_far;
}

WIDE_INLINE void fit_blocks(Island *island, const IslandPatch *patch, FeatureKind kind, WideInt reach) {
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++) {
        _Alignas(64) BoxLanes boxes;
        unsigned flagged = 0;
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            fit_features(island->start.items, &island->blocks.items[block], feature_corners(kind), at, reach, &boxes,
                         0);
            WideInt flags = fit_features(island->end.items, &island->blocks.items[block], feature_corners(kind), at,
                                         reach, &boxes, 1);
            flagged |= mask_bits(wide_int_negative(flags)) << at;
        }
        island->block_states.items[block].flagged = (uint16_t)(flagged & island->block_states.items[block].used);
        enclose_lanes(&boxes, &island->block_boxes.items[block / BATCH], block % BATCH);
        coarsen(&boxes, &island->feature_boxes.items[block]);
    }
}

static void finish_blocks(Island *island, int32_t index) {
    const IslandPatch *patch = &island->patches.items[index];
    int32_t first = patch->first_block[0], end = patch->first_block[FEATURE_KINDS];
    for (int32_t batch = first / BATCH; batch * BATCH < end; batch++)
        coarsen(&island->block_boxes.items[batch], &island->coarse_block_boxes.items[batch]);
    bool large = sweeps_too_far(&island->patch_boxes.items[index / BATCH], index % BATCH);
    for (int32_t block = first; block < end; block++)
        island->block_states.items[block].too_large =
            large && sweeps_too_far(&island->block_boxes.items[block / BATCH], block % BATCH);
}

static void widen_by_blocks(Island *island, int32_t index, FeatureKind kind) {
    const IslandPatch *patch = &island->patches.items[index];
    BoxLanes *into = &island->patch_boxes.items[index / BATCH];
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++)
        for (int time = 0; time < 2; time++)
            for (int axis = 0; axis < 3; axis++) {
                const BoxLanes *from = &island->block_boxes.items[block / BATCH];
                uint32_t low = from->low[time][axis][block % BATCH], high = from->high[time][axis][block % BATCH];
                uint32_t *least = &into->low[time][axis][index % BATCH], *most = &into->high[time][axis][index % BATCH];
                bool first = block == patch->first_block[0];
                *least = first || (int32_t)(low - *least) < 0 ? low : *least;
                *most = first || (int32_t)(high - *most) > 0 ? high : *most;
            }
}

static Vec3 corner_of(const uint32_t (*corner)[BATCH], int lane, FixedPoint anchor) {
    return fixed_vec(fixed_unwrap((FixedRow){corner[0][lane], corner[1][lane], corner[2][lane], 0}, anchor));
}

static void fit_patch(Island *island, int32_t index) {
    IslandPatch *patch = &island->patches.items[index];
    widen_by_blocks(island, index, FEATURE_VERTEX);
    widen_by_blocks(island, index, FEATURE_RIM);
    const BoxLanes *boxes = &island->patch_boxes.items[index / BATCH];
    patch->bounds = box_empty();
    for (int time = 0; time < 2; time++)
        patch->bounds = box_union(patch->bounds, (Box){corner_of(boxes->low[time], index % BATCH, patch->anchor),
                                                       corner_of(boxes->high[time], index % BATCH, patch->anchor)});
    patch->observed = box_union(patch->observed, patch->bounds);
}

void WIDE_NAME(search_refit)(Island *island, int32_t index, bool anyway) {
    IslandPatch *patch = &island->patches.items[index];
    patch->flagged = has_flagged_row(island, patch, FEATURE_VERTEX) || has_flagged_row(island, patch, FEATURE_RIM);
    if (!patch->flagged && !anyway) {
        for (int32_t block = patch->first_block[0]; block < patch->first_block[FEATURE_KINDS]; block++)
            island->block_states.items[block].flagged = 0;
        return;
    }
    patch->marks = marks_of(island, patch, FEATURE_VERTEX) | marks_of(island, patch, FEATURE_RIM);
    WideInt reach =
        wide_int_all((int32_t)(island_reach(island, &island->garments.items[patch->garment]) * FIXED_PER_METRE));
    fit_blocks(island, patch, FEATURE_VERTEX, reach);
    fit_blocks(island, patch, FEATURE_EDGE, reach);
    fit_blocks(island, patch, FEATURE_TRIANGLE, reach);
    fit_blocks(island, patch, FEATURE_RIM, reach);
    fit_patch(island, index);
    finish_blocks(island, index);
}
