/* Fits the boxes that search.simd.c tests. */
#include "cloth/search.h"

#include "cloth/lanes_wide.h"

WIDE_INLINE bool flag_rows(Island *island, int64_t first, int64_t end, bool all) {
    unsigned any = 0;
    for (int64_t row = first; row < end; row += WIDE_LANES) {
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

bool WIDE_NAME(search_flag_rows)(Island *island, bool all) {
    bool any = false;
    ARRAY_EACH (garment, island->garments) any |= flag_rows(island, garment->first_row, garment->first_ghost, all);
    return any;
}

WIDE_INLINE bool has_flagged_row(const Island *island, int32_t block, FeatureKind kind) {
    const int32_t *rows = (const int32_t *)island->blocks.items[block].corner;
    uint8_t flags = 0;
#pragma GCC unroll 48
    for (int i = 0; i < feature_corners(kind) * BATCH; i++) flags |= island->flags.items[rows[i]];
    return flags;
}

static uint32_t marks_of(const Island *island, const IslandPatch *patch, FeatureKind kind) {
    uint32_t marks = 0;
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++)
        for (int lane = 0; lane < BATCH; lane++)
            marks |= island->start.items[island->blocks.items[block].corner[0][lane]].w;
    return marks;
}

/* Coarse boxes wrap every 16 m, so two can be compared while each is under 2 m wide and moves less than that. */
enum { COARSE_SHIFT = 12, LARGEST_SWEEP = (1 << (COARSE_SHIFT + 13)) - (4 << COARSE_SHIFT) };

/* A block's frame starts at its first corner and moves as that does, in whole coarse units. Extents are taken from
 * there, so that they are right across the wrap of the integers. */
typedef struct {
    uint32_t origin[3], motion[3];
} BlockFrame;

static BlockFrame frame_of(const Island *island, const FeatureBlock *block) {
    FixedRow from = island->start.items[block->corner[0][0]], to = island->end.items[block->corner[0][0]];
    const uint32_t whole = ~0U << COARSE_SHIFT;
    return (BlockFrame){{from.x, from.y, from.z},
                        {(to.x - from.x) & whole, (to.y - from.y) & whole, (to.z - from.z) & whole}};
}

typedef struct {
    WideInt low[3], high[3];
} Extents;

WIDE_INLINE Extents no_extents(void) {
    WideInt most = wide_int_all(INT32_MAX), least = wide_int_all(-INT32_MAX);
    return (Extents){{most, most, most}, {least, least, least}};
}

WIDE_INLINE void extend(Extents *extents, int axis, WideInt low, WideInt high) {
    extents->low[axis] = wide_int_min(extents->low[axis], low);
    extents->high[axis] = wide_int_max(extents->high[axis], high);
}

/* Returns the features' flags. */
WIDE_INLINE WideInt fit_features(const Island *island, const FeatureBlock *block, int corners, int at,
                                 const BlockFrame *frame, Extents *extents) {
    WideInt flags = wide_int_all(0);
#pragma GCC unroll 6
    for (int k = 0; k < 2 * corners; k++) {
        WideRow row = wide_gather_rows(k % 2 ? island->end.items : island->start.items, block->corner[k / 2] + at);
        const Wide position[3] = {row.x, row.y, row.z};
        if (k % 2) flags |= wide_bits(row.w);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            WideInt offset = wide_bits(position[axis]) - (frame->origin[axis] + (k % 2 ? frame->motion[axis] : 0));
            extend(extents, axis, offset, offset);
        }
    }
    return flags;
}

WIDE_INLINE void fit_block(Island *island, int32_t block, const BlockFrame *frame, const Extents *all, uint32_t reach) {
    BoxLanes *boxes = &island->block_boxes.items[block / BATCH];
    BlockState *state = &island->block_states.items[block];
    state->too_large = false;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        uint32_t low = frame->origin[axis] + (uint32_t)wide_int_least(all->low[axis]) - reach;
        uint32_t high = frame->origin[axis] - (uint32_t)wide_int_least(0 - all->high[axis]) + reach,
                 motion = frame->motion[axis];
        for (uint32_t time = 0; time < 2; time++) {
            boxes->low[time][axis][block % BATCH] = low + time * motion;
            boxes->high[time][axis][block % BATCH] = high + time * motion;
        }
        state->low[axis] = (uint16_t)(low >> COARSE_SHIFT);
        state->high[axis] = (uint16_t)(high >> COARSE_SHIFT);
        state->motion[axis] = (uint16_t)(motion >> COARSE_SHIFT);
        state->too_large |= high - low > LARGEST_SWEEP || motion + LARGEST_SWEEP > 2 * LARGEST_SWEEP;
    }
}

/* Fits all the blocks, or those with a flagged row. Returns whether there is one. */
WIDE_INLINE bool fit_blocks(Island *island, const IslandPatch *patch, FeatureKind kind, bool all_blocks) {
    uint32_t reach = (uint32_t)(island_reach(island, &island->garments.items[patch->garment]) * FIXED_PER_METRE);
    bool any = false;
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++) {
        island->block_states.items[block].flagged = 0;
        if (!all_blocks && !has_flagged_row(island, block, kind)) continue;
        CoarseBoxLanes *boxes = &island->feature_boxes.items[block];
        BlockFrame frame = frame_of(island, &island->blocks.items[block]);
        Extents all = no_extents();
        unsigned flagged = 0;
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Extents own = no_extents();
            flagged |= mask_bits(wide_int_negative(
                           fit_features(island, &island->blocks.items[block], feature_corners(kind), at, &frame, &own)))
                       << at;
#pragma GCC unroll 3
            for (int axis = 0; axis < 3; axis++) {
                wide_int_store_halves(boxes->low[axis] + at,
                                      (own.low[axis] + (frame.origin[axis] - reach)) >> COARSE_SHIFT);
                wide_int_store_halves(boxes->high[axis] + at,
                                      (own.high[axis] + (frame.origin[axis] + reach)) >> COARSE_SHIFT);
                extend(&all, axis, own.low[axis], own.high[axis]);
            }
        }
        island->block_states.items[block].flagged = (uint16_t)(flagged & island->block_states.items[block].used);
        fit_block(island, block, &frame, &all, reach);
        any |= flagged != 0;
    }
    return any;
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
    bool was_flagged = patch->flagged;
    patch->flagged = fit_blocks(island, patch, FEATURE_VERTEX, anyway);
    patch->flagged |= fit_blocks(island, patch, FEATURE_RIM, anyway);
    for (int32_t block = patch->first_block[FEATURE_EDGE]; was_flagged && block < patch->first_block[FEATURE_RIM];
         block++)
        island->block_states.items[block].flagged = 0;
    if (!patch->flagged && !anyway) return;
    bool marked = island->marked || island->ghosts_marked;
    patch->marks = marked ? marks_of(island, patch, FEATURE_VERTEX) | marks_of(island, patch, FEATURE_RIM) : 0;
    patch->stale = anyway ? 2 : patch->stale + 1;
    fit_patch(island, index);
}

void WIDE_NAME(search_refit_faces)(Island *island, int32_t index) {
    IslandPatch *patch = &island->patches.items[index];
    if (!patch->stale) return;
    bool all_blocks = patch->stale > 1 || !patch->flagged;
    patch->stale = 0;
    fit_blocks(island, patch, FEATURE_EDGE, all_blocks);
    fit_blocks(island, patch, FEATURE_TRIANGLE, all_blocks);
}
