/* Fits the boxes of a patch's blocks and leaves, and the slants of its rows. */
#include "cloth/collision/broad_phase.h"

#include "cloth/collision/coarse_wide.h"
#include "cloth/collision/rules.h"
#include "cloth/collision/slants_wide.h"

WIDE_INLINE void fit_slants(const BroadPhase *broad, const FixedRow *start, const int32_t *rows) {
    const FixedRow *end = broad->end.items;
    SlantRow *slants = broad->slants.items;
    int shift = slant_shift(broad);
#pragma GCC unroll 2
    for (int lane = 0; lane < BATCH; lane++) {
        int32_t row = rows[lane];
        slants_store(slants[row].start, &start[row], 1, shift);
        slants_store(slants[row].minus_end, &end[row], -1, shift);
    }
}

/* One patch that is being fitted. */
typedef struct {
    BroadPhase *broad;
    const FixedRow *start;
    PatchBounds *bounds;
    uint32_t radius; /* of the search, in fixed point */
} Fit;

/* A block's frame starts at its first corner and moves as that does, in whole coarse units. LeafBoxes are taken from
 * there, so that they are right across the wrap of the integers. */
typedef struct {
    Quad origin, motion;
} BlockFrame;

WIDE_INLINE BlockFrame frame_of(const Fit *fit, int32_t row) {
    Quad from = ((const Quad *)fit->start)[row], to = ((const Quad *)fit->broad->end.items)[row];
    return (BlockFrame){from, (to - from) & ~0U << fit->broad->coarse_shift};
}

/* Of a vector of leaves, as packed rows. */
typedef struct {
    WideInt low[4], high[4], flags[4];
} LeafBoxes;

WIDE_INLINE LeafBoxes fit_leaves(const Fit *fit, const int32_t *rows, BlockFrame frame) {
    LeafBoxes extents;
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++) {
        WideInt from = wide_part_all(frame.origin, part), to = wide_part_all(frame.origin + frame.motion, part);
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            WideInt start = wide_bits(wide_gather_part(fit->start, rows + k * BATCH, sizeof(Row), part)),
                    end = wide_bits(wide_gather_part(fit->broad->end.items, rows + k * BATCH, sizeof(Row), part));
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

WIDE_INLINE void store_boxes(LeafBlock *boxes, int at, const LeafBoxes *extents, Quad below, Quad above, int shift) {
    WideInt ranges[4];
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++)
        ranges[part] = COARSE_RANGE(extents->low[part] + wide_part_all(below, part),
                                    extents->high[part] + wide_part_all(above, part), wide_int_all(shift));
    WideRow axes = unpacked(ranges);
    wide_store(boxes->ranges[0] + at, axes.x);
    wide_store(boxes->ranges[1] + at, axes.y);
    wide_store(boxes->ranges[2] + at, axes.z);
}

WIDE_INLINE void find_open_corners(BlockBounds *bounds, const StarRow *stars, const int32_t *rows) {
    unsigned open[4] = {0}, unmoved = 0;
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        WideInt star[4], strayed = wide_int_all(0);
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            star[k] = wide_bits(wide_gather(stars, wide_int_load(rows + k * BATCH + at)));
            strayed = wide_int_max(strayed, star[k] & 0xffff);
        }
        unmoved |= mask_bits(wide_int_equal(strayed, wide_int_all(0))) << at;
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) open[k] |= mask_bits(wide_int_less(2 * strayed, star[k] >> 16)) << at;
    }
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) bounds->open[k] = (uint16_t)open[k];
    bounds->calm = (uint16_t)(unmoved | (open[0] & open[1] & open[2] & open[3]));
}

/* Fits the leaves' boxes, and returns the block's. */
WIDE_INLINE MovingBox fit_block(const Fit *fit, int32_t block) {
    const int32_t *rows = (const int32_t *)fit->broad->leaves.items[block].corner;
    find_open_corners(&fit->broad->blocks.items[block], fit->broad->stars.items, rows);
    BlockFrame frame = frame_of(fit, rows[0]);
    Quad below = frame.origin - fit->radius, above = frame.origin + fit->radius;
    WideInt low[4], not_high[4]; /* the complement turns the order round, so the least of it is the highest */
    unsigned flagged = 0;
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        LeafBoxes own = fit_leaves(fit, rows + at, frame);
        flagged |= mask_bits(wide_int_negative(wide_bits(unpacked(own.flags).w))) << at;
        store_boxes(&fit->broad->leaves.items[block], at, &own, below, above, fit->broad->coarse_shift);
#pragma GCC unroll 4
        for (int part = 0; part < 4; part++) {
            low[part] = at ? wide_int_min(low[part], own.low[part]) : own.low[part];
            not_high[part] = at ? wide_int_min(not_high[part], ~own.high[part]) : ~own.high[part];
        }
    }
    fit->broad->blocks.items[block].flagged = (uint16_t)(flagged & fit->broad->blocks.items[block].used);
    below += wide_least_row(low);
    above += ~wide_least_row(not_high);
    return (MovingBox){{below, below + frame.motion}, {above, above + frame.motion}};
}

WIDE_INLINE void note_block(BlockBounds *bounds, BlockGroup *group, unsigned lane, const MovingBox *box, int shift) {
    Quad motion = box->low[1] - box->low[0];
    Quad first = COARSE_RANGE(box->low[0], box->high[0], shift), last = COARSE_RANGE(box->low[1], box->high[1], shift);
    motion = COARSE_RANGE(motion, motion, shift);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        bounds->ranges[axis] = group->ranges[0][axis][lane] = first[axis];
        group->ranges[1][axis][lane] = last[axis];
        bounds->motion[axis] = motion[axis];
    }
    bool too_large = is_too_large(box, shift);
    bounds->signs = too_large ? 0 : RANGE_SIGNS;
    group->too_large = (uint16_t)((group->too_large & ~(1U << lane)) | (unsigned)too_large << lane);
    group->flagged |= (uint16_t)((unsigned)(bounds->flagged != 0) << lane);
}

WIDE_INLINE void widen(MovingBox *box, const MovingBox *by) {
#pragma GCC unroll 2
    for (int time = 0; time < 2; time++) {
        box->low[time] -= at_least_zero(box->low[time] - by->low[time]);
        box->high[time] += at_least_zero(by->high[time] - box->high[time]);
    }
}

WIDE_INLINE void fit_stale_blocks(const Fit *fit) {
    PatchBounds *patch = fit->bounds;
    BroadPhase *broad = fit->broad;
    for (int32_t index = patch->first_group; index < patch->end_group; index++) {
        BlockGroup *group = &broad->groups.items[index];
        unsigned stale = patch->stale_leaves >> (group->first_block - patch->first_block) % 32 & group->used;
        EACH_BIT (lane, broad->fitted_all ? 0 : stale)
            wide_fetch((const char *)&broad->leaves.items[group->first_block + (int32_t)lane], sizeof(LeafBlock));
        EACH_BIT (lane, stale) {
            int32_t block = group->first_block + (int32_t)lane;
            MovingBox box = fit_block(fit, block);
            note_block(&broad->blocks.items[block], group, lane, &box, broad->coarse_shift);
            if (!broad->blocks.items[block].flagged) continue;
            if (!patch->has_flagged_blocks) patch->flagged_box = box;
            if (!broad->fitted_all) widen(&patch->flagged_box, &box);
            patch->has_flagged_blocks = true;
        }
    }
}

void WIDE_NAME(broad_phase_fit_blocks)(BroadPhase *broad, const IslandLayout *layout, const IslandState *state,
                                       int32_t index) {
    PatchBounds *patch = &broad->patches.items[index];
    if (!patch->stale_points) return;
    float radius = search_radius(layout->settings, layout_patch_garment(layout, index));
    const Fit fit = {broad, state->start.items, patch, (uint32_t)(radius * FIXED_PER_METRE)};
    int32_t blocks = patch->end_block - patch->first_block;
    for (int32_t block = 0; block < patch->point_blocks; block++) {
        if (broad->fitted_all && block < blocks)
            wide_fetch((const char *)&broad->leaves.items[patch->first_block + block], sizeof(LeafBlock));
        if (patch->stale_points >> block % 32 & 1)
            fit_slants(broad, fit.start, broad->points.items[patch->first_points + block].row);
    }
    fit_stale_blocks(&fit);
    patch->stale_points = patch->stale_leaves = 0;
}
