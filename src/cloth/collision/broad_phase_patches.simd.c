/* Flags the rows that need a search, and fits the boxes of whole patches. */
#include "cloth/collision/broad_phase.h"

#include "cloth/collision/coarse_wide.h"
#include "cloth/collision/rules.h"

/* A part of the packed rows from one on; see wide_gather_part. */
WIDE_INLINE WideInt part_of(const void *rows, int64_t row, int part) {
    return wide_int_load((const uint32_t *)rows + 4 * row + part * WIDE_LANES);
}

/* Its w means nothing. */
WIDE_INLINE WideInt end_of(const FixedRow *start, const Row *move, int64_t row, int part) {
    return part_of(start, row, part) + wide_round(wide_of_bits(part_of(move, row, part)) * FIXED_PER_METRE);
}

static const Quad ONLY_W = {0, 0, 0, UINT32_MAX};

WIDE_INLINE void flag_all(BroadPhase *broad, const IslandState *state, const IslandGarment *garment) {
    const FixedRow *start = state->start.items;
    const Row *move = state->move.items;
    uint32_t *end = (uint32_t *)broad->end.items;
    for (int64_t row = garment->first_row, beyond = garment->first_ghost; row < beyond; row += WIDE_LANES)
#pragma GCC unroll 4
        for (int part = 0; part < 4; part++)
            wide_int_store(end + 4 * row + part * WIDE_LANES,
                           end_of(start, move, row, part) | wide_part_all(ONLY_W, part));
    memset(broad->flags.items + garment->first_row, 1, (size_t)(garment->first_ghost - garment->first_row));
    broad->flagged |= garment->first_ghost > garment->first_row;
}

/* A quick test, which also lowers the flags: whether any row has strayed by more than `most` along an axis. */
WIDE_INLINE bool may_have_strayed(BroadPhase *broad, const IslandState *state, int64_t row, int32_t most,
                                  bool was_flagged) {
    WideInt beyond = wide_int_all(0);
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++) {
        WideInt searched = part_of(broad->end.items, row, part), xyz = wide_part_all(~ONLY_W, part);
        WideInt stray = (end_of(state->start.items, state->move.items, row, part) - searched) & xyz;
        beyond |= (wide_int_all(most) - stray) | (wide_int_all(most) + stray);
        if (was_flagged) wide_int_store((uint32_t *)(broad->end.items + row) + part * WIDE_LANES, searched & xyz);
    }
    return mask_any(wide_int_negative(beyond));
}

WIDE_INLINE void flag_strays(BroadPhase *broad, const IslandState *state, int64_t row, float slack) {
    WideRow now =
        wide_fixed_moved(wide_load_rows(state->start.items + row), wide3_of(wide_load_rows(state->move.items + row)));
    WideRow searched = wide_load_rows(broad->end.items + row);
    Wide3 stray = wide_fixed_difference(now, searched);
    WideMask strayed = wide_less(wide_all(slack * slack), wide3_dot(stray, stray));
    if (!mask_any(strayed)) return;
    wide_store_rows(broad->end.items + row, wide3_row(wide3_select(strayed, wide3_of(now), wide3_of(searched)),
                                                      wide_or_zero(strayed, wide_of_bits(wide_int_all(-1)))));
    float metres[WIDE_LANES];
    wide_store(metres, wide3_length(stray));
    EACH_BIT (lane, mask_bits(strayed)) broad_phase_note_stray(broad, row + lane, metres[lane]);
    broad->flagged = true;
}

WIDE_INLINE void flag_some(BroadPhase *broad, const IslandState *state, const IslandGarment *garment, float slack) {
    int32_t along_an_axis = (int32_t)(0.577f * fminf(slack, 1) * FIXED_PER_METRE);
    for (int64_t first = garment->first_row; first < garment->first_ghost; first += BATCH) {
        bool was_flagged = batch_is_flagged(broad->flags.items + first);
        memset(broad->flags.items + first, 0, BATCH);
        for (int64_t row = first; row < first + BATCH; row += WIDE_LANES)
            if (may_have_strayed(broad, state, row, along_an_axis, was_flagged)) flag_strays(broad, state, row, slack);
    }
}

void WIDE_NAME(broad_phase_flag_rows)(BroadPhase *broad, const IslandLayout *layout, const IslandState *state, bool all,
                                      float least_stray) {
    broad->flagged = false;
    broad->search = all ? 0 : broad->search + 1;
    if (all) CLEAR(broad->searched_in.items, broad->searched_in.count);
    ARRAY_EACH (garment, layout->garments)
        if (all)
            flag_all(broad, state, garment);
        else
            flag_some(broad, state, garment,
                      fmaxf(SLACK_SHARE * search_radius(layout->settings, garment), least_stray));
}

/* Of packed rows. The complement turns the order round, so the least of it is the highest. */
typedef struct {
    WideInt low[4], not_high[4];
} WideBounds;

WIDE_INLINE WideBounds no_bounds(void) {
    WideInt most = wide_int_all(INT32_MAX);
    return (WideBounds){{most, most, most, most}, {most, most, most, most}};
}

WIDE_INLINE void take_in(WideBounds *bounds, int part, WideInt rows) {
    bounds->low[part] = wide_int_min(bounds->low[part], rows);
    bounds->not_high[part] = wide_int_min(bounds->not_high[part], ~rows);
}

WIDE_INLINE Drift narrowed(const WideBounds *bounds) {
    return (Drift){wide_least_row(bounds->low), ~wide_least_row(bounds->not_high)};
}

typedef struct {
    WideBounds at[2], last, ahead;
} PatchSweep;

/* A vector of rows: those with these numbers, or without any, those from `first` on. */
WIDE_INLINE void sweep_rows(PatchSweep *sweep, const FixedRow *const arrays[3], Quad origin, const int32_t *rows,
                            int64_t first) {
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++) {
        WideInt at[3];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            if (k < 2 || arrays[2])
                at[k] = rows ? wide_bits(wide_gather_part(arrays[k], rows, sizeof(Row), part))
                             : part_of(arrays[k], first, part);
        take_in(&sweep->at[0], part, at[0] - wide_part_all(origin, part));
        take_in(&sweep->at[1], part, at[1] - wide_part_all(origin, part));
        if (!arrays[2]) continue;
        take_in(&sweep->last, part, at[0] - at[2]);
        take_in(&sweep->ahead, part, at[1] - at[0]);
    }
}

/* Extents are taken from the first row, so that they are right across the wrap of the integers. The rows of an owned
 * patch follow each other. */
WIDE_INLINE void fit_whole(PatchBounds *patch, const IslandPatch *own, const BroadPhase *broad, const FixedRow *start,
                           const FixedRow *earlier, uint32_t radius) {
    const int32_t *rows = (const int32_t *)(broad->points.items + patch->first_points);
    const FixedRow *const arrays[] = {start, broad->end.items, earlier};
    Quad origin = {start[rows[0]].x, start[rows[0]].y, start[rows[0]].z, 0};
    PatchSweep sweep = {{no_bounds(), no_bounds()}, no_bounds(), no_bounds()};
    int32_t in_order = own->row_count < BATCH ? 0 : own->row_count;
    for (int32_t i = 0; i < in_order; i += WIDE_LANES)
        sweep_rows(&sweep, arrays, origin, NULL, own->first_row + MIN(i, in_order - WIDE_LANES));
    for (int32_t i = (in_order + BATCH - 1) / BATCH * BATCH; i < patch->point_blocks * BATCH; i += WIDE_LANES)
        sweep_rows(&sweep, arrays, origin, rows + i, 0);
    Drift first = narrowed(&sweep.at[0]), second = narrowed(&sweep.at[1]);
    patch->box = (MovingBox){{origin + first.low - radius, origin + second.low - radius},
                             {origin + first.high + radius, origin + second.high + radius}};
    patch->flagged = second.low[3];
    patch->stale_points = patch->stale_leaves = UINT32_MAX;
    if (!earlier) return;
    patch->last = narrowed(&sweep.last);
    patch->ahead = narrowed(&sweep.ahead);
}

/* How many of its first blocks of points surely have no flagged row. */
WIDE_INLINE int32_t unflagged_blocks(const IslandPatch *own, const uint8_t *flags) {
    bool any = false;
    for (int32_t i = 0; i < own->row_count; i += BATCH) any |= batch_is_flagged(flags + own->first_row + i);
    return any ? 0 : (own->row_count + BATCH - 1) / BATCH;
}

WIDE_INLINE void take_in_flagged(PatchBounds *patch, const IslandPatch *own, const BroadPhase *broad,
                                 const uint32_t *blocks_at, uint32_t radius) {
    patch->flagged = false;
    for (int32_t block = unflagged_blocks(own, broad->flags.items); block < patch->point_blocks; block++) {
        const int32_t *rows = broad->points.items[patch->first_points + block].row;
        uint8_t any = 0;
#pragma GCC unroll 16
        for (int lane = 0; lane < BATCH; lane++) any |= broad->flags.items[rows[lane]];
        if (!any) continue;
        unsigned lanes = 0;
#pragma GCC unroll 16
        for (int lane = 0; lane < BATCH; lane++) lanes |= (unsigned)broad->flags.items[rows[lane]] << lane;
        patch->flagged = true;
        patch->stale_points |= 1U << block % 32;
        EACH_BIT (lane, lanes) {
            Quad end = ((const Quad *)broad->end.items)[rows[lane]];
            patch->box.low[1] -= at_least_zero(patch->box.low[1] - (end - radius));
            patch->box.high[1] += at_least_zero(end + radius - patch->box.high[1]);
            patch->stale_leaves |= blocks_at[block * BATCH + (int32_t)lane];
        }
    }
}

static uint32_t marks_of(const PatchBounds *patch, const BroadPhase *broad, const IslandState *state) {
    const int32_t *rows = (const int32_t *)(broad->points.items + patch->first_points);
    uint32_t marks = 0;
    for (int32_t i = 0; i < patch->point_blocks * BATCH; i++) marks |= *state_marks(state, rows[i]);
    return marks;
}

static void clear_flags(BroadPhase *broad, const PatchBounds *patch) {
    for (int32_t index = patch->first_group; index < patch->end_group; index++) {
        BlockGroup *group = &broad->groups.items[index];
        EACH_BIT (lane, group->flagged) broad->blocks.items[group->first_block + (int32_t)lane].flagged = 0;
        group->flagged = 0;
    }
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
                                      int32_t index, const FixedRow *earlier) {
    PatchBounds *patch = &broad->patches.items[index];
    const IslandGarment *garment = layout_patch_garment(layout, index);
    const IslandPatch *own = &layout->patches.items[index];
    const Topology *topology = garment->model->topology;
    uint32_t radius = (uint32_t)(search_radius(layout->settings, garment) * FIXED_PER_METRE);
    if (patch->has_flagged_blocks) clear_flags(broad, patch);
    patch->has_flagged_blocks = false;
    if (!broad->fitted_all)
        take_in_flagged(patch, own, broad,
                        topology->leaf_blocks_at.items + topology->patches.items[own->index].first_point, radius);
    else if (earlier)
        fit_whole(patch, own, broad, state->start.items, earlier, radius);
    else
        fit_whole(patch, own, broad, state->start.items, NULL, radius);
    if (!patch->flagged && !broad->fitted_all) return;
    if (broad->fitted_all) patch->marks = state->marked || state->ghosts_marked ? marks_of(patch, broad, state) : 0;
    patch->too_large = is_too_large(&patch->box, broad->coarse_shift);
    measure_bounds(patch, own->anchor);
}
