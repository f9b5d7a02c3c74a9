#include "cloth/collision/rest.h"

#include "cloth/state/batch_wide.h"

/* Metres a second, as the root mean square over a patch. The brake fades out as the motion within it nears the first.
 * Below the second it stays where it is, and below twice that it lags. */
static const double SLOW = 0.08;
static const double CREEPING = 0.008;
/* For thin cloth that is this many thicknesses a second, but no less than the second figure. */
static const double CREEPING_THICKNESSES = 2, LEAST_CREEPING = 0.002;
/* Metres a second squared. */
static const double BRAKING = 10;
/* A trembling patch also loses speed as a whole, by up to this many times the speed of its trembling. */
static const double SHAKEN_OUT = 2;
/* Metres within which a vertex lies on a solid. */
static const float TOUCHING = 1e-4f;

/* One patch's part of the batches. */
typedef struct {
    IslandState *state;
    const IslandGarment *garment;
    int32_t first, end; /* rows */
} PatchRows;

#define EACH_VECTOR(row, rows)                                                                                         \
    for (int32_t row = (rows).first / WIDE_LANES * WIDE_LANES; row < (rows).end; row += WIDE_LANES)

WIDE_INLINE WideMask lanes_in(PatchRows rows, int32_t row) {
    return mask_and(mask_first(rows.end - row), mask_not(mask_first(MAX(rows.first - row, 0))));
}

WIDE_INLINE bool lies_on_something_still(PatchRows rows) {
    unsigned supported = 0;
    EACH_VECTOR(row, rows) {
        const VertexBatch *batch = state_batch(rows.state, rows.garment, row);
        int at = row % BATCH;
        unsigned own = mask_bits(lanes_in(rows, row));
        unsigned touching = own & mask_bits(wide_less(wide_load(batch->planes[0].gap + at), wide_all(TOUCHING)));
        if (touching & (unsigned)batch->plane_lanes[MOVING_PLANES][0] >> at) return false;
        supported |= own & mask_bits(wide_less(wide_zero(), wide_load(rows.state->preload.items + row)));
        supported |= touching & (unsigned)batch->plane_lanes[STILL_PLANES][0] >> at;
    }
    return supported;
}

WIDE_INLINE WideMask free_lanes(PatchRows rows, int32_t row, const VertexBatch *batch) {
    return mask_and(lanes_in(rows, row), wide_less(wide_zero(), wide_load(batch->inverse_mass + row % BATCH)));
}

enum { MASS, SPEED2, DISTANCE2, VELOCITY, MOTION_SUMS = VELOCITY + 3 };

/* Over the free vertices, weighted by mass, with velocities relative to `common`. Each lane of a batch has its own sum,
 * and those are added up from that of the first row, so the order is the same wherever the patch begins. */
WIDE_INLINE void sum_motion(PatchRows rows, Vec3 common, double sums[MOTION_SUMS]) {
    float lanes[MOTION_SUMS][BATCH] = {{0}};
    EACH_VECTOR(row, rows) {
        const VertexBatch *batch = state_batch(rows.state, rows.garment, row);
        int at = row % BATCH;
        Wide mass = 1 / wide_max(wide_load(batch->inverse_mass + at), wide_all(TINY));
        Wide3 velocity = wide3_sub(lanes_load(&batch->velocity, at), wide3_all(common)),
              move = wide3_of(wide_load_rows(rows.state->move.items + row));
        const Wide terms[] = {wide_all(1), wide3_dot(velocity, velocity), wide3_dot(move, move), velocity.x, velocity.y,
                              velocity.z};
#pragma GCC unroll 6
        for (int k = 0; k < MOTION_SUMS; k++)
            wide_store(lanes[k] + at,
                       wide_load(lanes[k] + at) + wide_or_zero(free_lanes(rows, row, batch), mass * terms[k]));
    }
    CLEAR(sums, MOTION_SUMS);
    for (int32_t row = rows.first; row < rows.first + BATCH; row++)
#pragma GCC unroll 6
        for (int k = 0; k < MOTION_SUMS; k++) sums[k] += lanes[k][(uint32_t)row % BATCH];
}

WIDE_INLINE void brake(PatchRows rows, Vec3 goal, float braked, float moved) {
    EACH_VECTOR(row, rows) {
        VertexBatch *batch = state_batch(rows.state, rows.garment, row);
        WideMask own = free_lanes(rows, row, batch);
        Wide3 velocity = lanes_load(&batch->velocity, row % BATCH);
        lanes_store(&batch->velocity, row % BATCH,
                    wide3_select(own, wide3_along(wide3_all(vec_scale(goal, braked)), velocity, wide_all(1 - braked)),
                                 velocity));
        if (moved == 1) continue;
        WideRow move = wide_load_rows(rows.state->move.items + row);
        wide_store_rows(
            rows.state->move.items + row,
            wide3_row(wide3_select(own, wide3_scale(wide3_of(move), wide_all(moved)), wide3_of(move)), move.w));
    }
}

void WIDE_NAME(rest_settle)(IslandState *state, const IslandLayout *layout, const IslandPatch *patch, float seconds) {
    const IslandGarment *garment = &layout->garments.items[patch->garment];
    const PatchRows rows = {state, garment, patch->first_row, patch->first_row + patch->row_count};
    if (garment->agent != NONE || !patch->row_count || !lies_on_something_still(rows)) return;
    Vec3 common = lanes_get(&state_batch(state, garment, rows.first)->velocity, rows.first % BATCH);
    double sums[MOTION_SUMS];
    sum_motion(rows, common, sums);
    if (sums[MASS] == 0) return;
    Vec3 mean = vec_scale((Vec3){sums[VELOCITY], sums[VELOCITY + 1], sums[VELOCITY + 2]}, 1 / sums[MASS]);
    double trembling = sqrt(fmax(sums[SPEED2] / sums[MASS] - vec_dot(mean, mean), 1e-18));
    if (trembling >= SLOW) return;
    mean = vec_add(mean, common);
    double braked = fmin(BRAKING * seconds * (1 - trembling / SLOW) / trembling, 1);
    double creeping = clamp(CREEPING_THICKNESSES * garment->thickness, LEAST_CREEPING, CREEPING);
    double moved = clamp(sqrt(sums[DISTANCE2] / sums[MASS]) / (creeping * seconds) - 1, 0, 1);
    Vec3 goal = vec_scale(mean, fmax(1 - SHAKEN_OUT * trembling / (vec_length(mean) + 1e-18), 0));
    brake(rows, goal, (float)braked, (float)moved);
}
