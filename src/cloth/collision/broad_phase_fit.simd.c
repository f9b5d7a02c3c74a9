/* Fits the boxes of a patch's blocks and features, and the slants of its rows. */
#include "cloth/collision/broad_phase.h"

#include "cloth/collision/coarse_wide.h"
#include "cloth/collision/rules.h"

WIDE_INLINE WideInt along_slant(WideRow at, int axis) {
    const WideInt parts[] = {wide_bits(at.x), wide_bits(at.y), wide_bits(at.z)};
    WideInt sum = wide_int_all(0);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        if (SLANTED_AXIS[axis][k]) sum = SLANTED_AXIS[axis][k] > 0 ? sum + parts[k] : sum - parts[k];
    return sum;
}

WIDE_INLINE void fit_slants(BroadPhase *broad, const FixedRow *start, const int32_t *rows) {
    WideRows at = wide_gather_both(start, broad->end.items, rows, sizeof(Row));
    int shift = slant_shift(broad);
    Wide along[SLANTED_AXES];
#pragma GCC unroll 8
    for (int axis = 0; axis < SLANTED_AXES; axis++)
        along[axis] = wide_of_bits((along_slant(at.first, axis) >> shift & 0xffff) |
                                   (along_slant(at.second, axis) << (16 - shift) & 0xffff0000U));
#pragma GCC unroll 2
    for (int axis = 0; axis < SLANTED_AXES; axis += 4)
        wide_scatter_spaced((int32_t *)broad->slants.items + axis, rows, sizeof(SlantRow),
                            (WideRow){along[axis], along[axis + 1], along[axis + 2], along[axis + 3]});
}

/* One patch that is being fitted. */
typedef struct {
    BroadPhase *broad;
    const FeatureBlock *blocks;
    const FixedRow *start;
    const IslandPatch *patch;
    PatchBounds *bounds;
    uint32_t radius; /* of the search, in fixed point */
} Fit;

WIDE_INLINE Fit fit_of(BroadPhase *broad, const IslandLayout *layout, const IslandState *state, int32_t patch) {
    float radius = search_radius(layout->settings, layout_patch_garment(layout, patch));
    return (Fit){broad,
                 layout->blocks.items,
                 state->start.items,
                 &layout->patches.items[patch],
                 &broad->patches.items[patch],
                 (uint32_t)(radius * FIXED_PER_METRE)};
}

/* The rows of a block's corners, a batch each. */
WIDE_INLINE const int32_t *rows_of(const Fit *fit, int32_t block, FeatureKind kind) {
    if (kind != FEATURE_VERTEX) return (const int32_t *)fit->blocks[block].corner;
    return fit->broad->points.items[fit->bounds->first_points + block - fit->patch->first_block[kind]].row;
}

WIDE_INLINE unsigned stale_blocks(const Fit *fit, const BlockGroup *group, FeatureKind kind) {
    int32_t first = group->first_block - fit->patch->first_block[kind];
    if (kind == FEATURE_VERTEX) return (unsigned)(fit->bounds->stale_points >> first % 64) & group->used;
    return (unsigned)(fit->bounds->stale_faces >> (first % 32 + (kind == FEATURE_EDGE ? 0 : 32))) & group->used;
}

/* A block's frame starts at its first corner and moves as that does, in whole coarse units. Extents are taken from
 * there, so that they are right across the wrap of the integers. */
typedef struct {
    Quad origin, motion;
} BlockFrame;

WIDE_INLINE BlockFrame frame_of(const Fit *fit, int32_t row) {
    Quad from = ((const Quad *)fit->start)[row], to = ((const Quad *)fit->broad->end.items)[row];
    return (BlockFrame){from, (to - from) & ~0U << fit->broad->coarse_shift};
}

/* Of a vector of features, as packed rows. */
typedef struct {
    WideInt low[4], high[4], flags[4];
} Extents;

WIDE_INLINE Extents fit_features(const Fit *fit, const int32_t *rows, int corners, BlockFrame frame) {
    Extents extents;
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++) {
        WideInt from = wide_part_all(frame.origin, part), to = wide_part_all(frame.origin + frame.motion, part);
#pragma GCC unroll 3
        for (int k = 0; k < corners; k++) {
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

WIDE_INLINE void store_boxes(FeatureBoxes *boxes, int at, const Extents *extents, Quad below, Quad above, int shift) {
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

/* Fits the features' boxes, and returns the block's. */
WIDE_INLINE MovingBox fit_block(const Fit *fit, int32_t block, FeatureKind kind) {
    const int32_t *rows = rows_of(fit, block, kind);
    BlockFrame frame = frame_of(fit, rows[0]);
    Quad below = frame.origin - fit->radius, above = frame.origin + fit->radius;
    WideInt low[4], not_high[4]; /* the complement turns the order round, so the least of it is the highest */
    unsigned flagged = 0;
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        Extents own = fit_features(fit, rows + at, feature_corners(kind), frame);
        flagged |= mask_bits(wide_int_negative(wide_bits(unpacked(own.flags).w))) << at;
        store_boxes(&fit->broad->feature_boxes.items[block], at, &own, below, above, fit->broad->coarse_shift);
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

/* The blocks of a few garments are already too many for the nearest caches. */
WIDE_INLINE void fetch_block(const Fit *fit, int32_t block, FeatureKind kind) {
    if (kind != FEATURE_VERTEX)
        wide_fetch((const char *)&fit->blocks[block], (size_t)feature_corners(kind) * sizeof(PointRows));
    wide_fetch((const char *)&fit->broad->feature_boxes.items[block], sizeof(FeatureBoxes));
}

WIDE_INLINE void fit_stale_blocks(const Fit *fit, FeatureKind kind) {
    PatchBounds *patch = fit->bounds;
    BroadPhase *broad = fit->broad;
    bool any_flagged = false;
    for (int32_t index = patch->first_group[kind]; index < patch->first_group[kind + 1]; index++) {
        BlockGroup *group = &broad->groups.items[index];
        unsigned stale = stale_blocks(fit, group, kind);
        EACH_BIT (lane, stale) fetch_block(fit, group->first_block + (int32_t)lane, kind);
        EACH_BIT (lane, stale) {
            int32_t block = group->first_block + (int32_t)lane;
            MovingBox box = fit_block(fit, block, kind);
            note_block(&broad->blocks.items[block], group, lane, &box, broad->coarse_shift);
            if (broad->fitted_all || !broad->blocks.items[block].flagged) continue;
            if (!any_flagged) patch->flagged_box[kind] = box;
            widen(&patch->flagged_box[kind], &box);
            any_flagged = true;
        }
    }
}

void WIDE_NAME(broad_phase_fit_blocks)(BroadPhase *broad, const IslandLayout *layout, const IslandState *state,
                                       int32_t index) {
    PatchBounds *patch = &broad->patches.items[index];
    if (!patch->stale_points) return;
    const Fit fit = fit_of(broad, layout, state, index);
    for (int32_t block = 0; block < patch->point_blocks; block++)
        for (int at = 0; at < BATCH && patch->stale_points >> block % 64 & 1; at += WIDE_LANES)
            fit_slants(broad, fit.start, broad->points.items[patch->first_points + block].row + at);
    fit_stale_blocks(&fit, FEATURE_VERTEX);
    fit_stale_blocks(&fit, FEATURE_EDGE);
    fit_stale_blocks(&fit, FEATURE_TRIANGLE);
    patch->stale_points = patch->stale_faces = 0;
    patch->has_flagged_blocks = patch->flagged;
}
