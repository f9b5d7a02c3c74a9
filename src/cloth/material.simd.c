#include "cloth/material.h"

#include "cloth/lanes_wide.h"

static const float PRESSURE_DRAG = 1.2f, SKIN_DRAG = 0.02f;
/* How an overlap with a solid is closed: by a share of it in each step, and no faster than this. */
static const float MENDED_SHARE = 0.5f, MENDING_SPEED = 0.3f;
/* The room that pinched cloth keeps, in thicknesses. */
static const float PINCH_ROOM = 1.6f;
/* See measure_spans: a multiple of the longest length, and a share of what is beyond that. */
static const float TORN = 1.15f, FORGIVEN_SHARE = 0.85f;
/* Metres; see yield_planes. */
static const float HELD_GROUND = 3e-4f;

static int batch_count(const MaterialRun *run) { return run->piece->first_ghost / BATCH; }

WIDE_INLINE Wide3 between_rows(const MaterialRun *run, const int32_t *to, const int32_t *from) {
    return wide_fixed_difference(wide_gather_rows(run->start, to), wide_gather_rows(run->start, from));
}

/* The air presses along the normal, which gives both drag and lift. It is implicit, so no wind overshoots. */
WIDE_INLINE Wide3 air_acceleration(const MaterialRun *run, const VertexBatch *batch, const CompassBatch *compass,
                                   int at) {
    Wide3 normal = wide3_cross(between_rows(run, compass->row[0] + at, compass->row[1] + at),
                               between_rows(run, compass->row[2] + at, compass->row[3] + at));
    Wide3 flow = wide3_sub(lanes_load(&batch->wind, at), lanes_load(&batch->velocity, at));
    Wide rate = 0.5f * run->air_density * wide3_length(flow) * wide_load(batch->area + at) *
                wide_load(batch->inverse_mass + at);
    Wide pressure = PRESSURE_DRAG * rate, skin = SKIN_DRAG * rate;
    Wide across =
        pressure * wide3_dot(flow, normal) / ((1 + pressure * run->step_seconds) * (wide3_dot(normal, normal) + TINY));
    return wide3_along(wide3_scale(flow, skin / (1 + pressure * run->step_seconds)), normal, across);
}

/* An edge that the guard or a solid has left far past its limit comes back over several steps. All at once, it would
 * whip its neighbours into a worse state than its own. */
static void measure_spans(const MaterialRun *run) {
    for (int64_t i = 0; i < run->piece->stretch.count; i++) {
        const StretchBatch *batch = &run->piece->stretch.items[i];
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide3 edge = between_rows(run, batch->row[1] + at, batch->row[0] + at);
            Wide torn = wide_fma(wide_load(batch->longest + at), wide_all(-TORN * run->scale), wide3_length(edge));
            lanes_store(&run->spans[i].edge, at, edge);
            wide_store(run->spans[i].forgiven + at, FORGIVEN_SHARE * wide_max(torn, wide_zero()));
        }
    }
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
    measure_spans(run);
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

WIDE_INLINE Wide3 ahead_of(const MaterialRun *run, const VertexBatch *batch, int at) {
    return wide3_along(lanes_load(&batch->moved, at), lanes_load(&batch->velocity, at), wide_all(run->bend_look_ahead));
}

void WIDE_NAME(material_look_ahead)(const MaterialRun *run) {
    for (int64_t i = 0; i < batch_count(run); i++) {
        const VertexBatch *batch = &run->batches[i];
        FETCH_AHEAD(batch, velocity, inverse_mass);
        for (int at = 0; at < BATCH; at += WIDE_LANES)
            wide_store_rows(run->move + i * BATCH + at,
                            wide3_row(ahead_of(run, batch, at), wide_load(batch->inverse_mass + at)));
    }
}

/* How much a constraint gives. Plain XPBD adds all of the `inertia` to its compliance. In a single sweep its neighbours
 * undo half of that, so adding half is what makes the stiffness come out true. It never overshoots. */
WIDE_INLINE Wide give_of(Wide inertia, Wide compliance) {
    return wide_max(inertia, wide_fma(inertia, wide_all(0.5f), compliance));
}

/* The angle from rest, as 2 tan(half of it), held steady for folds that are nearly shut. */
WIDE_INLINE Wide angle_from_rest(const BendBatch *batch, int at, Wide cosine, Wide sine, Wide norm) {
    Wide rest_cos = wide_load(batch->cos + at), rest_sin = wide_load(batch->sin + at);
    Wide turned_cos = wide_fma(cosine, rest_cos, sine * rest_sin),
         turned_sin = wide_fma(sine, rest_cos, -(cosine * rest_sin));
    return wide_clamp(2 * turned_sin / wide_max(norm + turned_cos, wide_all(TINY)), wide_all(-2), wide_all(2));
}

/* Visits the vectors of a wave's batches, each with the next item of `staged`. */
#define EACH_OF_WAVE(item, staged, index, at, wave)                                                                    \
    for (int64_t index = (wave)[0], item##_count = 0, index##_end = (wave)[1]; index < index##_end; index++)           \
    _Pragma("GCC unroll 2") for (int at = 0; at < BATCH;                                                               \
                                 at += WIDE_LANES,                                                                     \
                                 item##_count++) for (__typeof__(&(staged)[0]) item = (staged) + item##_count; item;   \
                                                      item = NULL)

#define EACH_WAVE(wave, waves, part)                                                                                   \
    for (const int32_t *wave = (waves).first_batch.items + (waves).first_wave[part],                                   \
                       *wave##_end = (waves).first_batch.items + (waves).first_wave[(part) + 1];                       \
         wave < wave##_end; wave++)

enum { WAVE_VECTORS = WAVE_BATCHES * BATCH / WIDE_LANES };

/* While a wave is worked on, the memory would lie idle; so it is asked for the item that comes two waves on. */
WIDE_INLINE void fetch_later(const void *item, size_t size) {
    wide_fetch((const char *)item + size * 2 * WAVE_BATCHES, size);
}

/* A vector of hinges on its way through the stages. */
typedef struct {
    WideRow move[4];
    Wide3 arm[4], gradient[4];
    Wide per_length2, angle, impulse;
} Hinges;

WIDE_INLINE void gather_hinges(const MaterialRun *run, const BendBatch *batch, int at, Hinges *hinges) {
    WideRow origin = wide_gather_rows(run->start, batch->row[0] + at), *move = hinges->move;
    move[0] = wide_gather_rows(run->move, batch->row[0] + at);
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++) {
        move[k] = wide_gather_rows(run->move, batch->row[k] + at);
        hinges->arm[k] = wide3_add(wide_fixed_difference(wide_gather_rows(run->start, batch->row[k] + at), origin),
                                   wide3_sub(wide3_of(move[k]), wide3_of(move[0])));
    }
}

/* Gradients after Bridson et al. 2003. A collapsed triangle has no normal, and its hinge does nothing. */
WIDE_INLINE void measure_hinges(const BendBatch *batch, int at, Hinges *hinges) {
    const Wide3 *arm = hinges->arm;
    Wide3 left = wide3_cross(arm[1], arm[2]), right = wide3_cross(arm[3], arm[1]), *gradient = hinges->gradient;
    Wide length2 = wide3_dot(arm[1], arm[1]) + 1e-14f, length = wide_sqrt(length2),
         floor = 1e-5f * length2 * length2 + 1e-18f;
    Wide left2 = wide3_dot(left, left), right2 = wide3_dot(right, right);
    hinges->angle = angle_from_rest(batch, at, wide3_dot(left, right), -length * wide3_dot(left, arm[3]),
                                    wide_sqrt(left2 * right2));
    gradient[2] = wide3_scale(left, -length / (left2 + floor));
    gradient[3] = wide3_scale(right, -length / (right2 + floor));
    hinges->per_length2 = 1 / length2;
}

WIDE_INLINE void weigh_hinges(const BendBatch *batch, int at, float softness, Hinges *hinges) {
    const Wide3 *arm = hinges->arm;
    Wide3 *gradient = hinges->gradient;
    Wide per_length2 = hinges->per_length2;
    gradient[1] = wide3_along(wide3_scale(gradient[2], -wide3_dot(arm[2], arm[1]) * per_length2), gradient[3],
                              -wide3_dot(arm[3], arm[1]) * per_length2);
    gradient[0] = wide3_sub(wide3_zero(), wide3_add(gradient[1], wide3_add(gradient[2], gradient[3])));
    Wide inertia = wide_all(TINY);
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) inertia = wide_fma(hinges->move[k].w, wide3_dot(gradient[k], gradient[k]), inertia);
    hinges->impulse = -hinges->angle / give_of(inertia, wide_load(batch->compliance + at) * softness);
}

/* Moves the rows that were gathered as `was` along a direction, by an impulse times their inverse mass. */
WIDE_INLINE void push_rows(Row *move, const int32_t *rows, WideRow was, Wide3 direction, Wide impulse) {
    wide_scatter_rows(move, rows, wide3_row(wide3_along(wide3_of(was), direction, impulse * was.w), was.w));
}

WIDE_INLINE void bend_wave(const MaterialRun *run, const BendBatch *batches, const int32_t *wave, float softness) {
    Hinges staged[WAVE_VECTORS];
    EACH_OF_WAVE (hinges, staged, i, at, wave) gather_hinges(run, &batches[i], at, hinges);
    EACH_OF_WAVE (hinges, staged, i, at, wave) {
        if (at == 0) fetch_later(&batches[i], sizeof *batches);
        measure_hinges(&batches[i], at, hinges);
    }
    EACH_OF_WAVE (hinges, staged, i, at, wave) weigh_hinges(&batches[i], at, softness, hinges);
    EACH_OF_WAVE (hinges, staged, i, at, wave) {
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            push_rows(run->move, batches[i].row[k] + at, hinges->move[k], hinges->gradient[k], hinges->impulse);
    }
}

void WIDE_NAME(material_bend)(const MaterialRun *shared, Part part) {
    const MaterialRun run = *shared;
    float softness = 1 / (run.bend_seconds * run.bend_look_ahead);
    EACH_WAVE (wave, run.piece->bend_waves, part) bend_wave(&run, run.piece->bend.items, wave, softness);
    for (int64_t i = 0; part == PART_BORDER && i < batch_count(&run); i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            VertexBatch *batch = &run.batches[i];
            if (at == 0) FETCH_AHEAD(batch, velocity, moved);
            Wide3 change = wide3_sub(wide3_of(wide_load_rows(run.move + i * BATCH + at)), ahead_of(&run, batch, at));
            lanes_store(&batch->velocity, at,
                        wide3_along(lanes_load(&batch->velocity, at), change, wide_all(1 / run.bend_look_ahead)));
        }
}

WIDE_INLINE void predict(const VertexBatch *batch, int at, Wide3 moved, Wide3 velocity, Wide seconds, Row *move) {
    velocity = wide3_along(velocity, lanes_load(&batch->acceleration, at), seconds);
    wide_store_rows(move, wide3_row(wide3_along(moved, velocity, seconds), wide_load(batch->inverse_mass + at)));
}

void WIDE_NAME(material_predict)(const MaterialRun *run) {
    Wide seconds = wide_all(run->step_seconds / MATERIAL_PASSES);
    for (int64_t i = 0; i < batch_count(run); i++) {
        const VertexBatch *batch = &run->batches[i];
        FETCH_AHEAD(batch, velocity, inverse_mass);
        for (int at = 0; at < BATCH; at += WIDE_LANES)
            predict(batch, at, lanes_load(&batch->moved, at), lanes_load(&batch->velocity, at), seconds,
                    run->move + i * BATCH + at);
    }
}

/* A vector of edges on its way through the stages. */
typedef struct {
    WideRow from, to;
    Wide3 edge;
    Wide impulse;
} Springs;

WIDE_INLINE void gather_springs(const Row *move, const StretchBatch *batch, const Spans *spans, int at,
                                Springs *springs) {
    springs->from = wide_gather_rows(move, batch->row[0] + at);
    springs->to = wide_gather_rows(move, batch->row[1] + at);
    springs->edge = wide3_add(lanes_load(&spans->edge, at), wide3_sub(wide3_of(springs->to), wide3_of(springs->from)));
}

/* A spring up to the stretch limit, and a rope beyond it. Mass that particles add to the ends must not stiffen an edge
 * that is already stretched, which would give it energy; `least_give` binds only then. */
WIDE_INLINE void tighten_springs(const StretchBatch *batch, const Spans *spans, int at, float scale, float softness,
                                 float least_give, Springs *springs) {
    Wide length = wide_sqrt(wide3_dot(springs->edge, springs->edge) + 1e-16f);
    Wide hard = wide_max(springs->from.w + springs->to.w, wide_all(least_give));
    Wide soft = give_of(hard, wide_load(batch->compliance + at) * softness);
    Wide felt = length - wide_load(spans->forgiven + at);
    Wide excess = wide_fma(wide_load(batch->length + at), wide_all(-scale), felt);
    Wide beyond = wide_fma(wide_load(batch->longest + at), wide_all(-scale), felt);
    WideMask taut = wide_less(wide_max(excess * hard, wide_zero()), beyond * soft);
    springs->impulse = wide_select(taut, beyond, excess) / (wide_select(taut, hard, soft) * length);
}

void WIDE_NAME(material_stretch)(const MaterialRun *run, Part part) {
    float seconds = run->step_seconds / MATERIAL_PASSES, softness = 1 / (seconds * seconds), scale = run->scale;
    float least_give = 1 / run->heaviest;
    const StretchBatch *batches = run->piece->stretch.items;
    const Spans *spans = run->spans;
    Row *move = run->move;
    Springs staged[WAVE_VECTORS];
    EACH_WAVE (wave, run->piece->stretch_waves, part) {
        EACH_OF_WAVE (springs, staged, i, at, wave) gather_springs(move, &batches[i], &spans[i], at, springs);
        EACH_OF_WAVE (springs, staged, i, at, wave) {
            if (at == 0) fetch_later(&batches[i], sizeof *batches);
            if (at == 0) fetch_later(&spans[i], sizeof *spans);
            tighten_springs(&batches[i], &spans[i], at, scale, softness, least_give, springs);
        }
        EACH_OF_WAVE (springs, staged, i, at, wave) {
            push_rows(move, batches[i].row[0] + at, springs->from, springs->edge, springs->impulse);
            push_rows(move, batches[i].row[1] + at, springs->to, springs->edge, -springs->impulse);
        }
    }
}

static const float PASS_SHARE = 1.0f / MATERIAL_PASSES;

WIDE_INLINE bool has_moving_plane(const VertexBatch *batch, int at) {
    return (batch->plane_lanes[MOVING_PLANES][0] | batch->plane_lanes[MOVING_PLANES][1]) >> at &
           ((1U << WIDE_LANES) - 1);
}

void WIDE_NAME(material_carry)(const MaterialRun *run, int pass) {
    for (int64_t i = 0; run->carried && i < batch_count(run); i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            const VertexBatch *batch = &run->batches[i];
            if (!has_moving_plane(batch, at)) continue;
            WideRow row = wide_load_rows(run->move + i * BATCH + at);
            Wide3 moved = kept_off_planes(batch, at, MOVING_PLANES, wide3_of(row), lanes_load(&batch->moved, at),
                                          (float)(pass + 1) * PASS_SHARE, PASS_SHARE);
            wide_store_rows(run->move + i * BATCH + at, wide3_row(moved, row.w));
        }
}

/* Where other cloth has pressed a vertex behind a moving plane, the plane gives up all but a little of that ground,
 * and does not push to regain any in this step. */
WIDE_INLINE void yield_planes(VertexBatch *batch, int at, Wide3 moved, float share, float kept) {
    for (int k = 0; k < 2; k++) {
        PlaneLanes *plane = &batch->planes[k];
        Wide lost = plane_depth(plane, at, moved, share) - kept, gap = wide_load(plane->gap + at);
        WideMask yields = mask_and(mask_from_bits((unsigned)batch->plane_lanes[MOVING_PLANES][k] >> at),
                                   wide_less(wide_zero(), lost));
        wide_store(plane->gap + at, wide_select(yields, gap + lost, gap));
        if (kept > 0) lanes_store(&batch->push, at, wide3_select(yields, wide3_zero(), lanes_load(&batch->push, at)));
    }
}

void WIDE_NAME(material_settle)(const MaterialRun *shared, int pass, bool predicts) {
    const MaterialRun run = *shared;
    float share = (float)(pass + 1) * PASS_SHARE;
    Wide per_second = wide_all(MATERIAL_PASSES / run.step_seconds),
         seconds = wide_all(run.step_seconds / MATERIAL_PASSES);
    for (int64_t i = 0, count = batch_count(&run); i < count; i++) {
        VertexBatch *batch = &run.batches[i];
        FETCH_AHEAD(batch, velocity, inverse_mass);
        FETCH_AHEAD(batch, plane_lanes, plane_lanes);
        if (batch->plane_lanes[STILL_PLANES][0]) FETCH_AHEAD(batch, planes[0], planes[0]);
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Row *move = run.move + i * BATCH + at;
            Wide3 before = lanes_load(&batch->moved, at);
            Wide3 moved =
                kept_off_planes(batch, at, STILL_PLANES, wide3_of(wide_load_rows(move)), before, share, PASS_SHARE);
            if (pass % 2 && has_moving_plane(batch, at))
                yield_planes(batch, at, moved, share, pass + 1 < MATERIAL_PASSES ? HELD_GROUND : 0);
            Wide3 velocity = wide3_scale(wide3_sub(moved, before), per_second);
            lanes_store(&batch->moved, at, moved);
            if (predicts)
                predict(batch, at, moved, velocity, seconds, move);
            else
                lanes_store(&batch->velocity, at, velocity);
        }
    }
}
