/* Fits the boxes that search.simd.c tests. */
#include "cloth/search.h"

#include "cloth/coarse_wide.h"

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

/* A block's frame starts at its first corner and moves as that does, in whole coarse units. Extents are taken from
 * there, so that they are right across the wrap of the integers. */
typedef struct {
    uint32_t origin[3], motion[3];
} BlockFrame;

static BlockFrame frame_of(const Island *island, const FeatureBlock *block) {
    FixedRow from = island->start.items[block->corner[0][0]], to = island->end.items[block->corner[0][0]];
    const uint32_t whole = ~0U << island->coarse_shift;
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

/* Fits the features' boxes, and returns the block's. */
WIDE_INLINE MovingBox fit_block(Island *island, int32_t block, FeatureKind kind, uint32_t reach) {
    FeatureBoxes *boxes = &island->feature_boxes.items[block];
    BlockFrame frame = frame_of(island, &island->blocks.items[block]);
    Extents all = no_extents();
    unsigned flagged = 0;
    int shift = island->coarse_shift;
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        Extents own = no_extents();
        WideInt flags = fit_features(island, &island->blocks.items[block], feature_corners(kind), at, &frame, &own);
        flagged |= mask_bits(wide_int_negative(flags)) << at;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            wide_int_store(boxes->spans[axis] + at, COARSE_SPAN(own.low[axis] + (frame.origin[axis] - reach),
                                                                own.high[axis] + (frame.origin[axis] + reach), shift));
            extend(&all, axis, own.low[axis], own.high[axis]);
        }
    }
    island->block_states.items[block].flagged = (uint16_t)(flagged & island->block_states.items[block].used);
    MovingBox box;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        box.low[0][axis] = frame.origin[axis] + (uint32_t)wide_int_least(all.low[axis]) - reach;
        box.high[0][axis] = frame.origin[axis] - (uint32_t)wide_int_least(0 - all.high[axis]) + reach;
        box.low[1][axis] = box.low[0][axis] + frame.motion[axis];
        box.high[1][axis] = box.high[0][axis] + frame.motion[axis];
    }
    return box;
}

/* Coarse boxes wrap, so two can be compared while each sweeps less than an eighth of that way. */
WIDE_INLINE bool is_too_large(const MovingBox *box, int coarse_shift) {
    uint32_t beyond = 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        int32_t rise = (int32_t)(box->high[1][axis] - box->high[0][axis]),
                fall = (int32_t)(box->low[0][axis] - box->low[1][axis]);
        beyond |= box->high[0][axis] - box->low[0][axis] + (uint32_t)MAX(rise, 0) + (uint32_t)MAX(fall, 0);
    }
    return beyond >> (coarse_shift + 13);
}

WIDE_INLINE void note_block(BlockState *state, BlockGroup *group, unsigned lane, const MovingBox *box, int shift) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
#pragma GCC unroll 2
        for (int time = 0; time < 2; time++)
            group->spans[time][axis][lane] = COARSE_SPAN(box->low[time][axis], box->high[time][axis], shift);
        uint32_t motion = box->low[1][axis] - box->low[0][axis];
        state->spans[axis] = group->spans[0][axis][lane];
        state->motion[axis] = COARSE_SPAN(motion, motion, shift);
    }
    state->too_large = is_too_large(box, shift);
    group->too_large = (uint16_t)((group->too_large & ~(1U << lane)) | (unsigned)state->too_large << lane);
    group->flagged |= (uint16_t)((unsigned)(state->flagged != 0) << lane);
}

WIDE_INLINE void widen(MovingBox *box, const MovingBox *by) {
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++) {
        uint32_t *low = &box->low[k / 3][k % 3], *high = &box->high[k / 3][k % 3];
        *low += (uint32_t)MIN((int32_t)(by->low[k / 3][k % 3] - *low), 0);
        *high += (uint32_t)MAX((int32_t)(by->high[k / 3][k % 3] - *high), 0);
    }
}

static void clear_flags(Island *island, const IslandPatch *patch) {
    for (int32_t index = patch->first_group[0]; index < patch->first_group[FEATURE_KINDS]; index++) {
        BlockGroup *group = &island->groups.items[index];
        EACH_BIT (lane, group->flagged) island->block_states.items[group->first_block + (int32_t)lane].flagged = 0;
        group->flagged = 0;
    }
}

/* Fits all the blocks, or those with a flagged row. Returns whether there is one. Vertices widen the patch's box. */
WIDE_INLINE bool fit_blocks(Island *island, IslandPatch *patch, FeatureKind kind, bool all_blocks) {
    uint32_t reach = (uint32_t)(island_reach(island, &island->garments.items[patch->garment]) * FIXED_PER_METRE);
    unsigned flagged = 0;
    for (int32_t index = patch->first_group[kind]; index < patch->first_group[kind + 1]; index++) {
        BlockGroup *group = &island->groups.items[index];
        EACH_BIT (lane, group->used) {
            int32_t block = group->first_block + (int32_t)lane;
            if (!all_blocks && !has_flagged_row(island, block, kind)) continue;
            MovingBox box = fit_block(island, block, kind, reach);
            note_block(&island->block_states.items[block], group, lane, &box, island->coarse_shift);
            if (kind == FEATURE_VERTEX && all_blocks && block == patch->first_block[kind]) patch->box = box;
            if (feature_corners(kind) == 1) widen(&patch->box, &box);
        }
        flagged |= group->flagged;
    }
    return flagged;
}

static Vec3 corner_of(const uint32_t corner[3], FixedPoint anchor) {
    return fixed_vec(fixed_unwrap((FixedRow){corner[0], corner[1], corner[2], 0}, anchor));
}

static void measure_bounds(IslandPatch *patch) {
    patch->bounds = box_empty();
    for (int time = 0; time < 2; time++)
        patch->bounds = box_union(patch->bounds, (Box){corner_of(patch->box.low[time], patch->anchor),
                                                       corner_of(patch->box.high[time], patch->anchor)});
    patch->observed = box_union(patch->observed, patch->bounds);
}

void WIDE_NAME(search_refit)(Island *island, int32_t index, bool anyway) {
    IslandPatch *patch = &island->patches.items[index];
    if (patch->flagged) clear_flags(island, patch);
    patch->flagged = fit_blocks(island, patch, FEATURE_VERTEX, anyway);
    patch->flagged |= fit_blocks(island, patch, FEATURE_RIM, anyway);
    if (!patch->flagged && !anyway) return;
    bool marked = island->marked || island->ghosts_marked;
    patch->marks = marked ? marks_of(island, patch, FEATURE_VERTEX) | marks_of(island, patch, FEATURE_RIM) : 0;
    patch->stale = anyway ? 2 : patch->stale + 1;
    patch->too_large = is_too_large(&patch->box, island->coarse_shift);
    measure_bounds(patch);
}

void WIDE_NAME(search_refit_faces)(Island *island, int32_t index) {
    IslandPatch *patch = &island->patches.items[index];
    if (!patch->stale) return;
    bool all_blocks = patch->stale > 1 || !patch->flagged;
    patch->stale = 0;
    fit_blocks(island, patch, FEATURE_EDGE, all_blocks);
    fit_blocks(island, patch, FEATURE_TRIANGLE, all_blocks);
}
