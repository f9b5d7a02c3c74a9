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
        memset(island->flags.items + row, all, WIDE_LANES);
        EACH_BIT (lane, all ? 0 : mask_bits(strayed)) island->flags.items[row + lane] = 1;
    }
    return any;
}

bool WIDE_NAME(search_flag_rows)(Island *island, bool all) {
    bool any = false;
    ARRAY_EACH (garment, island->garments) any |= flag_rows(island, garment->first_row, garment->first_ghost, all);
    return any;
}

WIDE_INLINE unsigned blocks_with_flagged_row(const Island *island, const BlockGroup *group, FeatureKind kind) {
    unsigned lanes = 0;
    EACH_BIT (lane, group->used) {
        const int32_t *rows = (const int32_t *)island->blocks.items[group->first_block + (int32_t)lane].corner;
        uint8_t flags = 0;
#pragma GCC unroll 48
        for (int i = 0; i < feature_corners(kind) * BATCH; i++) flags |= island->flags.items[rows[i]];
        lanes |= (unsigned)(flags != 0) << lane;
    }
    return lanes;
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
    Quad origin, motion;
} BlockFrame;

WIDE_INLINE BlockFrame frame_of(const Island *island, const FeatureBlock *block) {
    Quad from = ((const Quad *)island->start.items)[block->corner[0][0]],
         to = ((const Quad *)island->end.items)[block->corner[0][0]];
    return (BlockFrame){from, (to - from) & ~0U << island->coarse_shift};
}

/* Of a vector of features, as packed rows. */
typedef struct {
    WideInt low[4], high[4], flags[4];
} Extents;

WIDE_INLINE Extents fit_features(const Island *island, const FeatureBlock *block, int corners, int at,
                                 BlockFrame frame) {
    Extents extents;
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++) {
        WideInt from = wide_part_all(frame.origin, part), to = wide_part_all(frame.origin + frame.motion, part);
#pragma GCC unroll 3
        for (int k = 0; k < corners; k++) {
            WideInt start = wide_bits(wide_gather_part(island->start.items, block->corner[k] + at, sizeof(Row), part)),
                    end = wide_bits(wide_gather_part(island->end.items, block->corner[k] + at, sizeof(Row), part));
            WideInt low = wide_int_min(start - from, end - to), high = wide_int_max(start - from, end - to);
            extents.low[part] = k ? wide_int_min(extents.low[part], low) : low;
            extents.high[part] = k ? wide_int_max(extents.high[part], high) : high;
            extents.flags[part] = k ? extents.flags[part] | end : end;
        }
    }
    return extents;
}

WIDE_INLINE WideRow unpacked(const WideInt parts[4]) {
    return wide_transposed(
        (WideRow){wide_of_bits(parts[0]), wide_of_bits(parts[1]), wide_of_bits(parts[2]), wide_of_bits(parts[3])});
}

WIDE_INLINE void store_boxes(FeatureBoxes *boxes, int at, const Extents *extents, Quad below, Quad above, int shift) {
    WideInt spans[4];
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++)
        spans[part] = COARSE_SPAN(extents->low[part] + wide_part_all(below, part),
                                  extents->high[part] + wide_part_all(above, part), wide_int_all(shift));
    WideRow axes = unpacked(spans);
    wide_store(boxes->spans[0] + at, axes.x);
    wide_store(boxes->spans[1] + at, axes.y);
    wide_store(boxes->spans[2] + at, axes.z);
}

/* Fits the features' boxes, and returns the block's. */
WIDE_INLINE MovingBox fit_block(Island *island, int32_t block, FeatureKind kind, uint32_t reach) {
    BlockFrame frame = frame_of(island, &island->blocks.items[block]);
    Quad below = frame.origin - reach, above = frame.origin + reach;
    WideInt low[4], not_high[4]; /* the complement turns the order round, so the least of it is the highest */
    unsigned flagged = 0;
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        Extents own = fit_features(island, &island->blocks.items[block], feature_corners(kind), at, frame);
        flagged |= mask_bits(wide_int_negative(wide_bits(unpacked(own.flags).w))) << at;
        store_boxes(&island->feature_boxes.items[block], at, &own, below, above, island->coarse_shift);
#pragma GCC unroll 4
        for (int part = 0; part < 4; part++) {
            low[part] = at ? wide_int_min(low[part], own.low[part]) : own.low[part];
            not_high[part] = at ? wide_int_min(not_high[part], ~own.high[part]) : ~own.high[part];
        }
    }
    island->block_states.items[block].flagged = (uint16_t)(flagged & island->block_states.items[block].used);
    below += wide_least_row(low);
    above += ~wide_least_row(not_high);
    return (MovingBox){{below, below + frame.motion}, {above, above + frame.motion}};
}

typedef int32_t SignedQuad __attribute__((vector_size(16)));

WIDE_INLINE Quad at_least_zero(Quad a) { return a & ~(Quad)((SignedQuad)a >> 31); }

/* Coarse boxes wrap, so two can be compared while each sweeps less than an eighth of that way. */
WIDE_INLINE bool is_too_large(const MovingBox *box, int coarse_shift) {
    Quad rise = box->high[1] - box->high[0], fall = box->low[0] - box->low[1];
    Quad swept = box->high[0] - box->low[0] + at_least_zero(rise) + at_least_zero(fall);
    return (swept[0] | swept[1] | swept[2]) >> (coarse_shift + 13);
}

WIDE_INLINE void note_block(BlockState *state, BlockGroup *group, unsigned lane, const MovingBox *box, int shift) {
    Quad motion = box->low[1] - box->low[0];
    Quad first = COARSE_SPAN(box->low[0], box->high[0], shift), last = COARSE_SPAN(box->low[1], box->high[1], shift);
    motion = COARSE_SPAN(motion, motion, shift);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        state->spans[axis] = group->spans[0][axis][lane] = first[axis];
        group->spans[1][axis][lane] = last[axis];
        state->motion[axis] = motion[axis];
    }
    bool too_large = is_too_large(box, shift);
    state->signs = too_large ? 0 : SPAN_SIGNS;
    group->too_large = (uint16_t)((group->too_large & ~(1U << lane)) | (unsigned)too_large << lane);
    group->flagged |= (uint16_t)((unsigned)(state->flagged != 0) << lane);
}

WIDE_INLINE void widen(MovingBox *box, const MovingBox *by) {
#pragma GCC unroll 2
    for (int time = 0; time < 2; time++) {
        box->low[time] -= at_least_zero(box->low[time] - by->low[time]);
        box->high[time] += at_least_zero(by->high[time] - box->high[time]);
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
        EACH_BIT (lane, all_blocks ? group->used : blocks_with_flagged_row(island, group, kind)) {
            int32_t block = group->first_block + (int32_t)lane;
            MovingBox box = fit_block(island, block, kind, reach);
            note_block(&island->block_states.items[block], group, lane, &box, island->coarse_shift);
            if (kind == FEATURE_VERTEX && all_blocks && block == patch->first_block[kind]) patch->box = box;
            if (feature_corners(kind) == 1) widen(&patch->box, &box);
        }
        flagged |= group->flagged;
    }
    return flagged;
}

static Vec3 corner_of(Quad corner, FixedPoint anchor) {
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
