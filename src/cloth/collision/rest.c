#include "cloth/collision/rest.h"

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

static bool lies_on_something_still(const IslandState *state, const IslandGarment *garment, const IslandPatch *patch) {
    bool supported = false;
    for (int32_t row = patch->first_row; row < patch->first_row + patch->row_count; row++) {
        const VertexBatch *batch = state_batch(state, garment, row);
        int lane = row % BATCH;
        bool touches = batch->planes[0].gap[lane] < TOUCHING;
        if (touches && batch->plane_lanes[MOVING_PLANES][0] >> lane & 1) return false;
        supported |= state->preload.items[row] > 0 || (touches && batch->plane_lanes[STILL_PLANES][0] >> lane & 1);
    }
    return supported;
}

/* Over the free vertices of a patch, weighted by mass. */
typedef struct {
    double mass, speed2, distance2;
    Vec3 velocity;
} MotionSums;

static MotionSums motion_of(const IslandState *state, const IslandGarment *garment, const IslandPatch *patch) {
    MotionSums sums = {0};
    for (int32_t row = patch->first_row; row < patch->first_row + patch->row_count; row++) {
        const VertexBatch *batch = state_batch(state, garment, row);
        if (batch->inverse_mass[row % BATCH] == 0) continue;
        double mass = 1 / batch->inverse_mass[row % BATCH];
        Vec3 velocity = lanes_get(&batch->velocity, row % BATCH), move = row_vec(state->move.items[row]);
        sums.mass += mass;
        sums.speed2 += mass * vec_dot(velocity, velocity);
        sums.distance2 += mass * vec_dot(move, move);
        sums.velocity = vec_along(sums.velocity, velocity, mass);
    }
    return sums;
}

void rest_settle(IslandState *state, const IslandLayout *layout, const IslandPatch *patch, float seconds) {
    const IslandGarment *garment = &layout->garments.items[patch->garment];
    if (garment->agent != NONE || !lies_on_something_still(state, garment, patch)) return;
    MotionSums sums = motion_of(state, garment, patch);
    if (sums.mass == 0) return;
    Vec3 mean = vec_scale(sums.velocity, 1 / sums.mass);
    double trembling = sqrt(fmax(sums.speed2 / sums.mass - vec_dot(mean, mean), 1e-18));
    if (trembling >= SLOW) return;
    double braked = fmin(BRAKING * seconds * (1 - trembling / SLOW) / trembling, 1);
    double creeping = clamp(CREEPING_THICKNESSES * garment->thickness, LEAST_CREEPING, CREEPING);
    double moved = clamp(sqrt(sums.distance2 / sums.mass) / (creeping * seconds) - 1, 0, 1);
    Vec3 goal = vec_scale(mean, fmax(1 - SHAKEN_OUT * trembling / (vec_length(mean) + 1e-18), 0));
    for (int32_t row = patch->first_row; row < patch->first_row + patch->row_count; row++) {
        VertexBatch *batch = state_batch(state, garment, row);
        Row *move = &state->move.items[row];
        if (batch->inverse_mass[row % BATCH] == 0) continue;
        lanes_set(&batch->velocity, row % BATCH, vec_lerp(lanes_get(&batch->velocity, row % BATCH), goal, braked));
        *move = row_of(vec_scale(row_vec(*move), moved), move->w);
    }
}
