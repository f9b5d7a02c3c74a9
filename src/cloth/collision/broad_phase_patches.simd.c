/* Flags the rows that need a search, and fits the boxes of whole patches. */
#include "cloth/collision/broad_phase.h"

#include "cloth/collision/coarse_wide.h"
#include "cloth/collision/rules.h"

WIDE_INLINE void note_strays(BroadPhase *broad, int64_t row, WideMask strayed, Wide distance) {
    float metres[WIDE_LANES];
    wide_store(metres, distance);
    EACH_BIT (lane, mask_bits(strayed)) {
        broad->flags.items[row + lane] = 1;
        star_note_stray(&broad->stars.items[row + lane], metres[lane]);
    }
}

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
            note_strays(broad, row, strayed, wide3_length(stray));
            now = wide3_row(wide3_select(strayed, wide3_of(now), wide3_of(searched)), now.w);
        }
        now.w = wide_or_zero(strayed, wide_of_bits(wide_int_all(-1)));
        wide_store_rows(broad->end.items + row, now);
        any |= mask_bits(strayed);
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

/* Extents are taken from the first row, so that they are right across the wrap of the integers. */
WIDE_INLINE void fit_whole(PatchBounds *patch, const BroadPhase *broad, const FixedRow *start, const FixedRow *earlier,
                           uint32_t radius) {
    const int32_t *rows = (const int32_t *)(broad->points.items + patch->first_points);
    const FixedRow *end = broad->end.items;
    Quad origin = {start[rows[0]].x, start[rows[0]].y, start[rows[0]].z, 0};
    WideBounds at[2] = {no_bounds(), no_bounds()}, last = no_bounds(), ahead = no_bounds();
    for (int64_t i = 0; i < patch->point_blocks * BATCH; i += WIDE_LANES)
#pragma GCC unroll 4
        for (int part = 0; part < 4; part++) {
            WideInt from = wide_bits(wide_gather_part(start, rows + i, sizeof(Row), part)),
                    to = wide_bits(wide_gather_part(end, rows + i, sizeof(Row), part));
            take_in(&at[0], part, from - wide_part_all(origin, part));
            take_in(&at[1], part, to - wide_part_all(origin, part));
            if (!earlier) continue;
            take_in(&last, part, from - wide_bits(wide_gather_part(earlier, rows + i, sizeof(Row), part)));
            take_in(&ahead, part, to - from);
        }
    Drift first = narrowed(&at[0]), second = narrowed(&at[1]);
    patch->box = (MovingBox){{origin + first.low - radius, origin + second.low - radius},
                             {origin + first.high + radius, origin + second.high + radius}};
    patch->flagged = second.low[3];
    patch->stale_points = patch->stale_leaves = UINT32_MAX;
    if (!earlier) return;
    patch->last = narrowed(&last);
    patch->ahead = narrowed(&ahead);
}

WIDE_INLINE void take_in_flagged(PatchBounds *patch, const BroadPhase *broad, const uint32_t *blocks_at,
                                 uint32_t radius) {
    patch->flagged = false;
    for (int32_t block = 0; block < patch->point_blocks; block++) {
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
    const Topology *topology = garment->model->topology;
    uint32_t radius = (uint32_t)(search_radius(layout->settings, garment) * FIXED_PER_METRE);
    if (patch->has_flagged_blocks) clear_flags(broad, patch);
    patch->has_flagged_blocks = false;
    if (!broad->fitted_all)
        take_in_flagged(patch, broad,
                        topology->leaf_blocks_at.items +
                            topology->patches.items[layout->patches.items[index].index].first_point,
                        radius);
    else if (earlier)
        fit_whole(patch, broad, state->start.items, earlier, radius);
    else
        fit_whole(patch, broad, state->start.items, NULL, radius);
    if (!patch->flagged && !broad->fitted_all) return;
    if (broad->fitted_all) patch->marks = state->marked || state->ghosts_marked ? marks_of(patch, broad, state) : 0;
    patch->too_large = is_too_large(&patch->box, broad->coarse_shift);
    measure_bounds(patch, layout->patches.items[index].anchor);
}
