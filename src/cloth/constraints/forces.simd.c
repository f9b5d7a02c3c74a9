/* The external forces of a step: gravity, loads and the air. */
#include "cloth/constraints/material_wide.h"
#include "cloth/constraints/strength.h"

static const float SKIN_DRAG = 0.02f;
/* Metres a second. In slower flow, drag goes with the speed and not with its square, so that swaying dies down. */
static const float STILL_AIR_SPEED = 0.2f;

WIDE_INLINE Wide3 between_rows(const MaterialSolve *solve, const int32_t *to, const int32_t *from) {
    return wide_fixed_difference(wide_gather_at(solve->start, to), wide_gather_at(solve->start, from));
}

/* The air presses along the normal, which gives both drag and lift. It is implicit, so no wind overshoots. */
WIDE_INLINE Wide3 air_acceleration(const MaterialSolve *solve, const VertexBatch *batch, const StencilBatch *stencil,
                                   int at) {
    Wide3 normal = wide3_cross(between_rows(solve, stencil->offset[0] + at, stencil->offset[1] + at),
                               between_rows(solve, stencil->offset[2] + at, stencil->offset[3] + at));
    Wide3 flow = wide3_sub(lanes_load(&batch->wind, at), lanes_load(&batch->velocity, at));
    Wide rate = 0.5f * solve->air_density * wide_sqrt(wide3_dot(flow, flow) + STILL_AIR_SPEED * STILL_AIR_SPEED) *
                wide_load(batch->area + at) * wide_load(stencil->drag + at) * wide_load(batch->inverse_mass + at);
    Wide pressure = PRESSURE_DRAG * rate, skin = SKIN_DRAG * rate;
    Wide across = pressure * wide3_dot(flow, normal) /
                  ((1 + pressure * solve->step_seconds) * (wide3_dot(normal, normal) + TINY));
    return wide3_along(wide3_scale(flow, skin / (1 + pressure * solve->step_seconds)), normal, across);
}

void WIDE_NAME(material_begin)(const MaterialSolve *solve) {
    Wide seconds = wide_all(solve->step_seconds);
    for (int64_t i = 0; i < batch_count(solve); i++) {
        VertexBatch *batch = &solve->batches[i];
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide inverse_mass = wide_load(batch->inverse_mass + at);
            Wide3 acceleration = lanes_load(&batch->pull, at);
            if (solve->air_density > 0)
                acceleration =
                    wide3_add(acceleration, air_acceleration(solve, batch, &solve->local->stencil.items[i], at));
            acceleration = wide3_select(wide_less(wide_zero(), inverse_mass), acceleration, wide3_zero());
            lanes_store(&batch->acceleration, at, acceleration);
            lanes_store(&batch->moved, at, wide3_zero());
            wide_store(batch->mass_splits + at, wide_all(1));
            wide_store_rows(solve->move + i * BATCH + at, wide3_row(expected_move(batch, at, seconds), inverse_mass));
        }
    }
}
