/* Time integration: in each pass a vertex is moved on by its forces, and is kept in front of its planes. */
#include "cloth/constraints/material_wide.h"
#include "cloth/solids/query.h"

/* Metres by which a moving plane goes on pressing a vertex that it has yielded to. */
static const float PRESSING_DEPTH = 3e-4f;
static const float PASS_SHARE = 1.0f / MATERIAL_PASSES;

WIDE_INLINE Wide3 mean_velocity(const MaterialSolve *solve, int64_t batch, int at, Wide3 velocity, bool begins) {
    if (solve->schedule.memory == 0) return velocity;
    Lanes3 *mean = solve->scratch.mean_velocity.items + batch;
    if (!begins)
        velocity = wide3_along(velocity, wide3_sub(lanes_load(mean, at), velocity), wide_all(solve->schedule.memory));
    lanes_store(mean, at, velocity);
    return velocity;
}

/* Sets where a pass measures its forces first. */
WIDE_INLINE void look_ahead(const MaterialSolve *solve, int64_t batch, int at, Wide3 moved, Wide3 velocity,
                            Wide own_share, bool begins, bool bends) {
    int64_t row = batch * BATCH + at;
    float seconds = solve->step_seconds * PASS_SHARE;
    WideRow fixed = wide_load_rows(solve->start + row);
    Wide3 start = {wide_of_bits(wide_bits(fixed.x) << solve->finer_bits),
                   wide_of_bits(wide_bits(fixed.y) << solve->finer_bits),
                   wide_of_bits(wide_bits(fixed.z) << solve->finer_bits)};
    Wide units = wide_all(units_per_metre(solve));
    Wide3 mean = mean_velocity(solve, batch, at, velocity, begins);
    Wide3 origin =
        position_after(start, wide3_scale(wide3_along(moved, mean, wide_all(STRETCH_LOOK_AHEAD * seconds)), units));
    wide_store_rows(solve->scratch.stretch_at.items + row, wide3_row(origin, own_share));
    if (!bends) return;
    Wide3 ahead =
        wide3_along(moved, velocity, wide_all(BEND_LOOK_AHEAD * seconds * (float)solve->schedule.passes_per_bend));
    wide_store_rows(solve->scratch.bend_at.items + row,
                    wide3_row(position_after(start, wide3_scale(ahead, units)), wide_zero()));
}

void WIDE_NAME(material_locate)(const MaterialSolve *solve) {
    for (int64_t i = 0; i < batch_count(solve); i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            const VertexBatch *batch = &solve->batches[i];
            Wide own_mass = wide_load(solve->local->stencil.items[i].mass + at) * (solve->scale * solve->scale);
            look_ahead(solve, i, at, wide3_zero(), lanes_load(&batch->velocity, at),
                       own_mass * wide_load(batch->free_inverse_mass + at), true, material_bend_loads(solve, 0));
            wide_store_rows(solve->scratch.load.items + i * BATCH + at,
                            wide3_row(lanes_load(&batch->acceleration, at), wide_load(batch->inverse_mass + at)));
        }
}

void WIDE_NAME(material_follow_offsets)(const MaterialSolve *solve, int iteration) {
    const PassScratch *scratch = &solve->scratch;
    if (iteration == 0) COPY(scratch->bend_at.items, scratch->stretch_at.items, solve->local->lattice_rows);
    for (int64_t row = 0; iteration > 0 && row < solve->local->lattice_rows; row += WIDE_LANES) {
        Wide3 position =
            position_after(wide3_of(wide_load_rows(scratch->stretch_at.items + row)),
                           wide3_of(wide_load_rows(scratch->offsets.after[(iteration - 1) % 2].items + row)));
        wide_store_rows(scratch->bend_at.items + row, wide3_row(position, wide_zero()));
    }
}

void WIDE_NAME(material_advance)(const MaterialSolve *solve) {
    int last = solve->schedule.iterations - 1;
    Row *move = solve->move;
    float seconds = solve->step_seconds * PASS_SHARE;
    Wide to_velocity =
        wide_all(seconds / (solve->scratch.iterations.items[last].reach * units_per_acceleration(solve)));
    CLEAR(move + solve->local->owned_count, solve->local->first_ghost - solve->local->owned_count);
    for (int64_t i = 0, count = batch_count(solve); i < count; i++) {
        const VertexBatch *batch = &solve->batches[i];
        FETCH_AHEAD(batch, velocity, moved);
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide3 offset = wide3_of(wide_load_rows(move + i * BATCH + at));
            Wide3 velocity = wide3_along(lanes_load(&batch->velocity, at), offset, to_velocity);
            wide_store_rows(move + i * BATCH + at,
                            wide3_row(wide3_along(lanes_load(&batch->moved, at), velocity, wide_all(seconds)),
                                      wide_load(batch->inverse_mass + at)));
        }
    }
}

WIDE_INLINE bool has_moving_plane(const VertexBatch *batch, int at) {
    return (batch->plane_lanes[MOVING_PLANES][0] | batch->plane_lanes[MOVING_PLANES][1]) >> at &
           ((1U << WIDE_LANES) - 1);
}

void WIDE_NAME(material_meet_moving_solids)(const MaterialSolve *solve, int pass) {
    for (int64_t i = 0; solve->has_moving_planes && i < batch_count(solve); i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            const VertexBatch *batch = &solve->batches[i];
            if (!has_moving_plane(batch, at)) continue;
            WideRow row = wide_load_rows(solve->move + i * BATCH + at);
            Wide3 moved = kept_off_planes(batch, at, MOVING_PLANES, wide3_of(row), lanes_load(&batch->moved, at),
                                          (float)(pass + 1) * PASS_SHARE, PASS_SHARE);
            wide_store_rows(solve->move + i * BATCH + at, wide3_row(moved, row.w));
        }
}

/* Where other cloth has pressed a vertex behind a moving plane, the plane moves back to within `kept` of the
 * vertex. Between two solids, it does not push it out again in this step. */
WIDE_INLINE void yield_planes(VertexBatch *batch, int at, Wide3 moved, float share, float kept) {
    for (int k = 0; k < 2; k++) {
        PlaneLanes *plane = &batch->planes[k];
        Wide lost = plane_depth(plane, at, moved, share) - kept, gap = wide_load(plane->gap + at);
        WideMask yields = mask_and(mask_from_bits((unsigned)batch->plane_lanes[MOVING_PLANES][k] >> at),
                                   wide_less(wide_zero(), lost));
        wide_store(plane->gap + at, wide_select(yields, gap + lost, gap));
        WideMask squeezed = mask_and(yields, wide_less(wide_load(batch->planes[1].gap + at), wide_all(NO_PLANE / 2)));
        if (kept > 0) lanes_store(&batch->push, at, wide3_select(squeezed, wide3_zero(), lanes_load(&batch->push, at)));
    }
}

void WIDE_NAME(material_end_pass)(const MaterialSolve *shared, int pass) {
    const MaterialSolve solve = *shared;
    bool bends = material_bend_loads(&solve, pass + 1);
    float share = (float)(pass + 1) * PASS_SHARE;
    Wide per_second = wide_all(MATERIAL_PASSES / solve.step_seconds);
    for (int64_t i = 0, count = batch_count(&solve); i < count; i++) {
        VertexBatch *batch = &solve.batches[i];
        FETCH_AHEAD(batch, velocity, moved);
        FETCH_AHEAD(batch, plane_lanes, plane_lanes);
        if (batch->plane_lanes[STILL_PLANES][0]) FETCH_AHEAD(batch, planes[0], planes[0]);
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            int64_t row = i * BATCH + at;
            Wide3 moved = kept_off_planes(batch, at, STILL_PLANES, wide3_of(wide_load_rows(solve.move + row)),
                                          lanes_load(&batch->moved, at), share, PASS_SHARE);
            if (pass % 2 && has_moving_plane(batch, at))
                yield_planes(batch, at, moved, share, pass + 1 < MATERIAL_PASSES ? PRESSING_DEPTH : 0);
            Wide3 velocity = wide3_scale(wide3_sub(moved, lanes_load(&batch->moved, at)), per_second);
            lanes_store(&batch->velocity, at, velocity);
            lanes_store(&batch->moved, at, moved);
            look_ahead(&solve, i, at, moved, velocity, wide_zero(), false, bends);
        }
    }
}
