/* Fits the boxes that the broad phase tests. */
#include "cloth/collision/broad_phase.h"

#include "cloth/collision/coarse_wide.h"
#include "cloth/collision/rules.h"

/* Returns whether it flags any. */
WIDE_INLINE bool flag_batch(BroadPhase *broad, const IslandState *state, int64_t first, Wide slack, bool all) {
    unsigned any = 0;
    bool was_flagged = all || batch_is_flagged(broad->flags.items + first);
    memset(broad->flags.items + first, all, BATCH);
    for (int64_t row = first; row < first + BATCH; row += WIDE_LANES) {
        WideRow now = wide_fixed_moved(wide_load_rows(state->start.items + row),
                                       wide3_of(wide_load_rows(state->move.items + row)));
        WideMask strayed = mask_from_bits(~0U);
        if (!all) {
            WideRow searched = wide_load_rows(broad->end.items + row);
            Wide3 stray = wide_fixed_difference(now, searched);
            strayed = wide_less(slack * slack, wide3_dot(stray, stray));
            if (!was_flagged && !mask_any(strayed)) continue;
            now = wide3_row(wide3_select(strayed, wide3_of(now), wide3_of(searched)), now.w);
        }
        now.w = wide_or_zero(strayed, wide_of_bits(wide_int_all(-1)));
        wide_store_rows(broad->end.items + row, now);
        any |= mask_bits(strayed);
        EACH_BIT (lane, all ? 0 : mask_bits(strayed)) broad->flags.items[row + lane] = 1;
    }
    return any;
}

void WIDE_NAME(broad_phase_flag_rows)(BroadPhase *broad, const IslandLayout *layout, const IslandState *state, bool all,
                                      float least_stray) {
    broad->flagged = false;
    ARRAY_EACH (garment, layout->garments) {
        Wide slack = wide_all(fmaxf(SLACK_SHARE * search_radius(layout->settings, garment), least_stray));
        for (int64_t row = garment->first_row; row < garment->first_ghost; row += BATCH)
            broad->flagged |= flag_batch(broad, state, row, slack, all);
    }
}

WIDE_INLINE WideInt along_slant(WideRow at, int axis) {
    const WideInt parts[] = {wide_bits(at.x), wide_bits(at.y), wide_bits(at.z)};
    WideInt sum = wide_int_all(0);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        if (SLANTED_AXIS[axis][k]) sum = SLANTED_AXIS[axis][k] > 0 ? sum + parts[k] : sum - parts[k];
    return sum;
}

WIDE_INLINE void fit_slants(SlantRow *rows, WideRow start, WideRow end, int shift) {
    static const int32_t in_order[BATCH] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Wide along[SLANTED_AXES];
#pragma GCC unroll 8
    for (int axis = 0; axis < SLANTED_AXES; axis++)
        along[axis] = wide_of_bits((along_slant(start, axis) >> shift & 0xffff) |
                                   (along_slant(end, axis) << (16 - shift) & 0xffff0000U));
#pragma GCC unroll 2
    for (int axis = 0; axis < SLANTED_AXES; axis += 4)
        wide_scatter_spaced(rows->along[axis], in_order, sizeof *rows,
                            (WideRow){along[axis], along[axis + 1], along[axis + 2], along[axis + 3]});
}

void WIDE_NAME(broad_phase_fit_slants)(BroadPhase *broad, const IslandState *state) {
    for (int64_t first = 0; first < broad->slants.count; first += BATCH) {
        if (!batch_is_flagged(broad->flags.items + first)) continue;
        for (int64_t row = first; row < first + BATCH; row += WIDE_LANES)
            fit_slants(broad->slants.items + row, wide_load_rows(state->start.items + row),
                       wide_load_rows(broad->end.items + row), slant_shift(broad));
    }
}

/* One patch that is being fitted. */
typedef struct {
    BroadPhase *broad;
    const FeatureBlock *blocks;
    const FixedRow *start;
    const IslandPatch *patch;
    PatchBounds *bounds;
    const uint64_t *faces_at;
    uint32_t radius; /* of the search, in fixed point */
} Fit;

WIDE_INLINE Fit fit_of(BroadPhase *broad, const IslandLayout *layout, const IslandState *state, int32_t patch) {
    float radius = search_radius(layout->settings, layout_patch_garment(layout, patch));
    const Topology *topology = layout_patch_garment(layout, patch)->model->topology;
    return (Fit){broad,
                 layout->blocks.items,
                 state->start.items,
                 &layout->patches.items[patch],
                 &broad->patches.items[patch],
                 topology->faces_at.items + topology->patches.items[layout->patches.items[patch].index].first_point,
                 (uint32_t)(radius * FIXED_PER_METRE)};
}

/* The place of a block of vertices or of the rim among those of its patch. */
WIDE_INLINE int32_t points_index(const Fit *fit, int32_t block, FeatureKind kind) {
    const int32_t *first = fit->patch->first_block;
    return block - first[kind] + (kind == FEATURE_RIM ? first[FEATURE_VERTEX + 1] - first[FEATURE_VERTEX] : 0);
}

/* The rows of a block's corners, a batch each. */
WIDE_INLINE const int32_t *rows_of(const Fit *fit, int32_t block, FeatureKind kind) {
    if (feature_corners(kind) > 1) return (const int32_t *)fit->blocks[block].corner;
    return fit->broad->points.items[fit->bounds->first_points + points_index(fit, block, kind)].row;
}

WIDE_INLINE unsigned blocks_with_flagged_row(const Fit *fit, const BlockGroup *group, FeatureKind kind) {
    if (feature_corners(kind) > 1) {
        int shift = (group->first_block - fit->patch->first_block[kind]) % 32 + (kind == FEATURE_EDGE ? 0 : 32);
        return (unsigned)(fit->bounds->stale_faces >> shift) & group->used;
    }
    unsigned lanes = 0;
    EACH_BIT (lane, group->used) {
        const int32_t *rows = rows_of(fit, group->first_block + (int32_t)lane, kind);
        uint8_t flags = 0;
#pragma GCC unroll 16
        for (int i = 0; i < BATCH; i++) flags |= fit->broad->flags.items[rows[i]];
        lanes |= (unsigned)(flags != 0) << lane;
    }
    return lanes;
}

static uint32_t marks_of(const IslandLayout *layout, const IslandState *state, const IslandPatch *patch,
                         FeatureKind kind) {
    uint32_t marks = 0;
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++)
        for (int lane = 0; lane < BATCH; lane++)
            marks |= *state_marks(state, layout->blocks.items[block].corner[0][lane]);
    return marks;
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
        if (kind != FEATURE_RIM)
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

typedef int32_t SignedQuad __attribute__((vector_size(16)));

WIDE_INLINE Quad at_least_zero(Quad a) { return a & ~(Quad)((SignedQuad)a >> 31); }

/* Coarse boxes wrap, so two can be compared while each sweeps less than an eighth of that way. */
WIDE_INLINE bool is_too_large(const MovingBox *box, int coarse_shift) {
    Quad rise = box->high[1] - box->high[0], fall = box->low[0] - box->low[1];
    Quad swept = box->high[0] - box->low[0] + at_least_zero(rise) + at_least_zero(fall);
    return (swept[0] | swept[1] | swept[2]) >> (coarse_shift + 13);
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

static void clear_flags(BroadPhase *broad, const PatchBounds *patch) {
    for (int32_t index = patch->first_group[0]; index < patch->first_group[FEATURE_KINDS]; index++) {
        BlockGroup *group = &broad->groups.items[index];
        EACH_BIT (lane, group->flagged) broad->blocks.items[group->first_block + (int32_t)lane].flagged = 0;
        group->flagged = 0;
    }
}

/* The blocks of a few garments are already too many for the nearest caches. */
WIDE_INLINE void fetch_later_block(const Fit *fit, int32_t block, FeatureKind kind) {
    int64_t later = MIN(block + 3, fit->broad->blocks.count - 1);
    if (kind != FEATURE_VERTEX && kind != FEATURE_RIM)
        wide_fetch((const char *)&fit->blocks[later], (size_t)feature_corners(kind) * sizeof(PointRows));
    if (kind != FEATURE_RIM) wide_fetch((const char *)&fit->broad->feature_boxes.items[later], sizeof(FeatureBoxes));
}

WIDE_INLINE void note_stale_faces(const Fit *fit, int32_t block, FeatureKind kind) {
    const uint64_t *faces_at = fit->faces_at + points_index(fit, block, kind) * BATCH;
    EACH_BIT (lane, fit->broad->blocks.items[block].flagged) fit->bounds->stale_faces |= faces_at[lane];
}

/* Fits all the blocks, or those with a flagged row. Returns whether there is one. Vertices widen the patch's box. */
WIDE_INLINE bool fit_blocks(const Fit *fit, FeatureKind kind, bool all_blocks) {
    PatchBounds *patch = fit->bounds;
    unsigned flagged = 0;
    for (int32_t index = patch->first_group[kind]; index < patch->first_group[kind + 1]; index++) {
        BlockGroup *group = &fit->broad->groups.items[index];
        EACH_BIT (lane, all_blocks ? group->used : blocks_with_flagged_row(fit, group, kind)) {
            int32_t block = group->first_block + (int32_t)lane;
            if (all_blocks) fetch_later_block(fit, block, kind);
            MovingBox box = fit_block(fit, block, kind);
            if (kind != FEATURE_RIM && !fit->broad->fitted_all && fit->broad->blocks.items[block].flagged) {
                if (!flagged && !group->flagged) patch->flagged_box[kind] = box;
                widen(&patch->flagged_box[kind], &box);
            }
            note_block(&fit->broad->blocks.items[block], group, lane, &box, fit->broad->coarse_shift);
            if (kind == FEATURE_VERTEX && all_blocks && block == fit->patch->first_block[kind]) patch->box = box;
            if (feature_corners(kind) == 1) widen(&patch->box, &box);
            if (feature_corners(kind) == 1 && !all_blocks) note_stale_faces(fit, block, kind);
        }
        flagged |= group->flagged;
    }
    return flagged;
}

static Vec3 corner_of(Quad corner, FixedPoint anchor) {
    return fixed_vec(fixed_unwrap((FixedRow){corner[0], corner[1], corner[2], 0}, anchor));
}

static void measure_bounds(PatchBounds *patch, FixedPoint anchor) {
    patch->bounds = box_empty();
    for (int time = 0; time < 2; time++)
        patch->bounds = box_union(
            patch->bounds, (Box){corner_of(patch->box.low[time], anchor), corner_of(patch->box.high[time], anchor)});
    patch->observed = box_union(patch->observed, patch->bounds);
}

void WIDE_NAME(broad_phase_fit_patch)(BroadPhase *broad, const IslandLayout *layout, const IslandState *state,
                                      int32_t index, bool anyway) {
    const Fit fit = fit_of(broad, layout, state, index);
    PatchBounds *patch = fit.bounds;
    if (patch->flagged) clear_flags(broad, patch);
    patch->flagged = fit_blocks(&fit, FEATURE_VERTEX, anyway);
    patch->flagged |= fit_blocks(&fit, FEATURE_RIM, anyway);
    if (!patch->flagged && !anyway) return;
    bool marked = state->marked || state->ghosts_marked;
    patch->marks =
        marked ? marks_of(layout, state, fit.patch, FEATURE_VERTEX) | marks_of(layout, state, fit.patch, FEATURE_RIM)
               : 0;
    if (anyway) patch->stale_faces = UINT64_MAX;
    patch->too_large = is_too_large(&patch->box, broad->coarse_shift);
    measure_bounds(patch, fit.patch->anchor);
}

void WIDE_NAME(broad_phase_fit_faces)(BroadPhase *broad, const IslandLayout *layout, const IslandState *state,
                                      int32_t index) {
    PatchBounds *patch = &broad->patches.items[index];
    if (!patch->stale_faces) return;
    const Fit fit = fit_of(broad, layout, state, index);
    fit_blocks(&fit, FEATURE_EDGE, patch->stale_faces == UINT64_MAX);
    fit_blocks(&fit, FEATURE_TRIANGLE, patch->stale_faces == UINT64_MAX);
    patch->stale_faces = 0;
}
