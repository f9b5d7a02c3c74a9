/* The start of a step: forces, and the planes of solids. */
#include "cloth/material_wide.h"

static const float PRESSURE_DRAG = 1.2f, SKIN_DRAG = 0.02f;
/* How an overlap with a solid is closed: by a share of it in each step, and no faster than this. */
static const float MENDED_SHARE = 0.5f, MENDING_SPEED = 0.3f;
/* The room that pinched cloth keeps, in thicknesses. */
static const float PINCH_ROOM = 1.6f;

/* The air presses along the normal, which gives both drag and lift. It is implicit, so no wind overshoots. */
WIDE_INLINE Wide3 air_acceleration(const MaterialRun *run, const VertexBatch *batch, const CompassBatch *compass,
                                   int at) {
    Wide3 normal = wide3_cross(between_rows(run, compass->offset[0] + at, compass->offset[1] + at),
                               between_rows(run, compass->offset[2] + at, compass->offset[3] + at));
    Wide3 flow = wide3_sub(lanes_load(&batch->wind, at), lanes_load(&batch->velocity, at));
    Wide rate = 0.5f * run->air_density * wide3_length(flow) * wide_load(batch->area + at) *
                wide_load(batch->inverse_mass + at);
    Wide pressure = PRESSURE_DRAG * rate, skin = SKIN_DRAG * rate;
    Wide across =
        pressure * wide3_dot(flow, normal) / ((1 + pressure * run->step_seconds) * (wide3_dot(normal, normal) + TINY));
    return wide3_along(wide3_scale(flow, skin / (1 + pressure * run->step_seconds)), normal, across);
}

void WIDE_NAME(material_begin)(const MaterialRun *run) {
    Wide seconds = wide_all(run->step_seconds);
    for (int64_t i = 0; i < batch_count(run); i++) {
        VertexBatch *batch = &run->batches[i];
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide inverse_mass = wide_load(batch->inverse_mass + at);
            Wide3 acceleration = lanes_load(&batch->pull, at);
            if (run->air_density > 0)
                acceleration = wide3_add(acceleration, air_acceleration(run, batch, &run->piece->compass.items[i], at));
            acceleration = wide3_select(wide_less(wide_zero(), inverse_mass), acceleration, wide3_zero());
            lanes_store(&batch->acceleration, at, acceleration);
            lanes_store(&batch->moved, at, wide3_zero());
            wide_store(batch->sharers + at, wide_all(1));
            wide_store_rows(run->move + i * BATCH + at, wide3_row(expected_move(batch, at, seconds), inverse_mass));
        }
    }
}

static Box box_of_lanes(const Lanes3 *low, const Lanes3 *high) {
    Box box = box_empty();
    for (int lane = 0; lane < WIDE_LANES; lane++)
        box = box_union(box, (Box){lanes_get(low, lane), lanes_get(high, lane)});
    return box;
}

void WIDE_NAME(material_locate)(const MaterialRun *run, int32_t first_row, TouchRun *touch, Row *from) {
    const FixedRow *start = run->start + first_row;
    WideRow origin = {wide_of_bits(wide_int_all((int32_t)start->x)), wide_of_bits(wide_int_all((int32_t)start->y)),
                      wide_of_bits(wide_int_all((int32_t)start->z)), wide_zero()};
    Wide3 low = wide3_zero(), high = wide3_zero();
    for (int32_t row = 0; row < (touch->count + BATCH - 1) / BATCH * BATCH; row += WIDE_LANES) {
        WideMask real = mask_first(MAX(touch->count - row, 0));
        Wide3 first = wide3_select(real, wide_fixed_difference(wide_load_rows(start + row), origin), wide3_zero());
        Wide3 last = wide3_select(real, wide3_add(first, wide3_of(wide_load_rows(touch->move + row))), wide3_zero());
        wide_store_rows(from + row, wide3_row(first, wide_all(run->thickness)));
        low = wide3_min(low, wide3_min(first, last));
        high = wide3_max(high, wide3_max(first, last));
    }
    Lanes3 lows, highs;
    lanes_store(&lows, 0, low);
    lanes_store(&highs, 0, high);
    Box box = box_grown(box_of_lanes(&lows, &highs), run->thickness);
    touch->bounds = (Box){vec_add(box.low, touch->origin), vec_add(box.high, touch->origin)};
}

/* Two planes that face each other and leave too little room both give way by half of what is missing. */
WIDE_INLINE Wide pinch_relief(const MaterialRun *run, const WideRow *plane, const WideRow *surface) {
    Wide room = plane[0].w + plane[1].w - wide3_dot(wide3_of(plane[0]), wide3_of(surface[0])) -
                wide3_dot(wide3_of(plane[1]), wide3_of(surface[1]));
    WideMask opposed = wide_less(wide3_dot(wide3_of(plane[0]), wide3_of(plane[1])), wide_all(-0.5f));
    return wide_or_zero(opposed, 0.5f * wide_max(PINCH_ROOM * run->thickness - room, wide_zero()));
}

WIDE_INLINE void take_planes(const MaterialRun *run, const TouchPlanes *touch, VertexBatch *batch, int64_t row,
                             int at) {
    WideRow plane[2], surface[2];
    for (int k = 0; k < 2; k++) {
        plane[k] = wide_load_rows(touch[k].plane + row);
        surface[k] = wide_load_rows(touch[k].surface + row);
    }
    Wide relief = pinch_relief(run, plane, surface);
    Wide3 push = wide3_zero();
    for (int k = 0; k < 2; k++) {
        WideMask there = mask_and(wide_less(plane[k].w, wide_all(TOUCH_NONE / 2)),
                                  wide_less(wide_zero(), wide_load(batch->inverse_mass + at)));
        Wide3 normal = wide3_select(there, wide3_of(plane[k]), wide3_zero());
        Wide gap = wide_select(there, plane[k].w + relief, wide_all(TOUCH_NONE));
        push = wide3_along(push, normal,
                           wide_clamp(-MENDED_SHARE * gap, wide_zero(), wide_all(MENDING_SPEED * run->step_seconds)));
        lanes_store(&batch->planes[k].normal, at, normal);
        lanes_store(&batch->planes[k].motion, at, wide3_select(there, wide3_of(surface[k]), wide3_zero()));
        wide_store(batch->planes[k].gap + at, wide_max(gap, wide_zero()));
        wide_store(batch->planes[k].friction + at, surface[k].w);
        unsigned moving = mask_bits(wide_less(wide_zero(), wide3_dot(wide3_of(surface[k]), wide3_of(surface[k]))));
        batch->plane_lanes[STILL_PLANES][k] |= (uint16_t)((mask_bits(there) & ~moving) << at);
        batch->plane_lanes[MOVING_PLANES][k] |= (uint16_t)((mask_bits(there) & moving) << at);
    }
    lanes_store(&batch->push, at, push);
}

bool WIDE_NAME(material_take_planes)(const MaterialRun *run, const TouchPlanes *touch) {
    unsigned moving = 0;
    for (int64_t i = 0; i < batch_count(run); i++) {
        CLEAR(run->batches[i].plane_lanes, 2);
        for (int at = 0; at < BATCH; at += WIDE_LANES) take_planes(run, touch, &run->batches[i], i * BATCH + at, at);
        moving |= run->batches[i].plane_lanes[MOVING_PLANES][0] | run->batches[i].plane_lanes[MOVING_PLANES][1];
    }
    return moving;
}
