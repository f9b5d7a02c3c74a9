/* The forces of stretch, shear and pressure. They follow from the lengths of a triangle's warp and weft, and the cosine
 * between them. Damping is a spring to the strain at the start of the step, so it leaves rigid motion alone. */
#include "cloth/constraints/material_wide.h"

/* A thread that is crushed below this share of its length pushes less, which keeps its stiffness bounded. */
static const float CRUSHED = 0.9f;
/* Stretch always has this much damping, as a share of its stiffness, where the schedule has room for it. */
static const float LEAST_DAMPING = 0.3f;
/* Seconds. Damping grows with the load that particles put on cloth, which slows its bouncing, but only up to this. */
static const float LOADED_RELAXATION = 0.06f;
/* Cloth that is pushed together by more than this strain buckles, in folds too fine for the mesh. So this share of the
 * excess is let go at each step. Otherwise a coarse mesh would lock, and stretch elsewhere. */
static const float BUCKLING_STRAIN = 0.02f;
static const float BUCKLED_SHARE = 0.9f;
/* Where a pass is long for the mesh, tension could outdo any contact. So a triangle is elastic only while its strain
 * times the squared radians of its vibration in a pass is under this: for cotton on a 5 mm mesh, up to 2 %. */
static const float MOST_TENSION = 10;
/* The least strain up to which cloth is elastic, whatever its stretch limit. */
static const float LEAST_ELASTIC = 0.01f;
/* Pressure stops growing with a triangle's area at this many times the area at its limit. */
static const float MOST_SWELLING = 1.3f;

/* A vector of elements as they are now. Lengths are in the scratch's units. */
typedef struct {
    Wide3 diagonal, side[2];
    Wide3 thread[2][2];
    Wide length[2][2], inverse[2][2], cosine[2];
} Membranes;

WIDE_INLINE void gather_threads(const FixedRow *rows, const StretchBatch *batch, int at, Membranes *now) {
    WideRow origin = wide_gather_at(rows, batch->offset[0] + at);
    now->diagonal = units_between(wide_gather_at(rows, batch->offset[2] + at), origin);
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        now->side[half] = units_between(wide_gather_at(rows, batch->offset[1 + 2 * half] + at), origin);
#pragma GCC unroll 2
        for (int k = WARP; k <= WEFT; k++) {
            const float(*axis)[BATCH] = batch->half[half].axis[k];
            now->thread[half][k] = wide3_along(wide3_scale(now->diagonal, wide_load(axis[0] + at)), now->side[half],
                                               wide_load(axis[1] + at));
            now->length[half][k] = wide3_length(now->thread[half][k]);
        }
    }
}

/* The largest share of a corner's mass that is its own. */
WIDE_INLINE Wide least_loaded(const FixedRow *rows, const StretchBatch *batch, int at) {
    Wide share = wide_all(1e-6f);
    for (int k = 0; k < 4; k++) share = wide_max(share, wide_gather_at(rows, batch->offset[k] + at).w);
    return share;
}

WIDE_INLINE void measure_shear(float rest_length, Membranes *now) {
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        Wide warp = wide_max(now->length[half][WARP], wide_all(CRUSHED * rest_length)),
             weft = wide_max(now->length[half][WEFT], wide_all(CRUSHED * rest_length)), per_both = 1 / (warp * weft);
        now->inverse[half][WARP] = per_both * weft;
        now->inverse[half][WEFT] = per_both * warp;
        now->cosine[half] = wide3_dot(now->thread[half][WARP], now->thread[half][WEFT]) * per_both;
    }
}

/* A triangle that a solid or the guard has forced past its limit pulls no harder than at the limit, and leaves the rest
 * to the ropes. At its full stiffness it would whip its neighbours into a worse state than its own. */
WIDE_INLINE Gains stretch_gains(const MaterialSolve *solve, const StretchLanes *lanes, int at, const Wide strain[2],
                                Wide unloaded) {
    Wide relaxation = wide_load(lanes->relaxation + at);
    relaxation = wide_max(relaxation, wide_min(relaxation / unloaded, wide_all(LOADED_RELAXATION)));
    Wide damping = wide_max(relaxation * (2 / solve->step_seconds), wide_all(LEAST_DAMPING));
    Gains gains =
        gains_within(solve->schedule.stretch_frequency2, wide_load(lanes->frequency2 + at) * unloaded, damping);
    if (solve->slack > 0) gains.elastic = wide_min(gains.elastic, gains.total * (1 - solve->slack));
    float pass_seconds = solve->step_seconds / (MATERIAL_PASSES * solve->scale);
    Wide turn2 = wide_load(lanes->frequency2 + at) * gains.elastic * unloaded * (pass_seconds * pass_seconds);
    Wide limit = wide_min(wide_load(lanes->limit + at) + LEAST_ELASTIC, MOST_TENSION / (turn2 + TINY));
    Wide kept = limit / wide_max(wide_max(wide_abs(strain[WARP]), wide_abs(strain[WEFT])), limit);
    return (Gains){gains.elastic * kept, gains.total * kept};
}

WIDE_INLINE void set_law(const MaterialSolve *solve, const StretchLanes *lanes, int at, const Wide length[2],
                         Wide cosine, Wide unloaded, StressLaw *law) {
    float rest_length = solve->scale * units_per_metre(solve);
    const Wide strain[2] = {length[WARP] / rest_length - 1, length[WEFT] / rest_length - 1};
    Gains gains = stretch_gains(solve, lanes, at, strain, unloaded);
    for (int k = WARP; k <= WEFT; k++) {
        Wide stiffness = wide_load(lanes->stiffness[k] + at) * solve->scale;
        wide_store(law->stiffness[k] + at, stiffness * gains.total / rest_length);
        Wide buckled = BUCKLED_SHARE * wide_min(strain[k] + BUCKLING_STRAIN, wide_zero());
        wide_store(law->offset[k] + at,
                   stiffness * (gains.total + (gains.total - gains.elastic) * strain[k] + gains.elastic * buckled));
    }
    Wide stiffness = wide_load(lanes->stiffness[SHEAR] + at) * (solve->scale * rest_length);
    wide_store(law->stiffness[SHEAR] + at, stiffness * gains.total);
    wide_store(law->offset[SHEAR] + at, stiffness * (gains.total - gains.elastic) * cosine);
}

/* Minus the stress. */
WIDE_INLINE Wide pull_of(const StressLaw *law, int strain, int at, Wide measured) {
    return wide_fma(-wide_load(law->stiffness[strain] + at), measured, wide_load(law->offset[strain] + at));
}

/* Gives the forces on the ends of the diagonal and of the side. */
WIDE_INLINE void find_forces(const StretchLanes *lanes, const StressLaw *law, int at, const Membranes *now, int half,
                             Wide3 forces[2]) {
    const Wide *inverse = now->inverse[half];
    Wide shear = pull_of(law, SHEAR, at, now->cosine[half]), across = shear * inverse[WARP] * inverse[WEFT];
    Wide3 pull[2];
#pragma GCC unroll 2
    for (int k = WARP; k <= WEFT; k++) {
        Wide along = wide_fma(-(shear * now->cosine[half]), inverse[k], pull_of(law, k, at, now->length[half][k]));
        pull[k] = wide3_along(wide3_scale(now->thread[half][k], along * inverse[k]), now->thread[half][1 - k], across);
    }
#pragma GCC unroll 2
    for (int end = 0; end < 2; end++)
        forces[end] = wide3_along(wide3_scale(pull[WARP], wide_load(lanes->axis[WARP][end] + at)), pull[WEFT],
                                  wide_load(lanes->axis[WEFT][end] + at));
}

/* On each corner of one half. */
WIDE_INLINE Wide3 pressure_force(const MaterialSolve *solve, const StretchLanes *lanes, int at, const Membranes *now,
                                 int half) {
    float units = units_per_metre(solve);
    Wide longest = (1 + wide_load(lanes->limit + at)) * (solve->scale * units);
    Wide share =
        wide_min(MOST_SWELLING * longest * longest * now->inverse[half][WARP] * now->inverse[half][WEFT], wide_all(1));
    return wide3_scale(wide3_cross(now->side[half], now->diagonal),
                       share * ((half ? -solve->pressure : solve->pressure) / (6 * units * units)));
}

WIDE_INLINE void share_forces(const MaterialSolve *solve, const StretchBatch *batch, const StretchLaws *laws, int at,
                              bool inflated, const Membranes *now, ForceRows rows[4]) {
    Wide3 first[2], second[2];
    find_forces(&batch->half[0], &laws->half[0], at, now, 0, first);
    find_forces(&batch->half[1], &laws->half[1], at, now, 1, second);
    Wide3 force[4] = {wide3_zero(), first[1], wide3_add(first[0], second[0]), second[1]};
    force[0] = wide3_sub(wide3_sub(force[0], force[2]), wide3_add(force[1], force[3]));
    for (int half = 0; inflated && half < 2; half++) {
        Wide3 push = pressure_force(solve, &batch->half[half], at, now, half);
        for (int k = 0; k < 4; k++)
            if (k != 3 - 2 * half) force[k] = wide3_add(force[k], push);
    }
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) force_rows_set(&rows[k], force[k]);
}

WIDE_INLINE void stretch_part(const MaterialSolve *solve, Part part, bool begins, bool inflated) {
    const StretchBatch *batches = solve->local->stretch;
    StretchLaws *laws = solve->scratch.stretch.items;
    const int32_t *bounds = solve->local->first_stretch + part;
    float rest_length = solve->scale * units_per_metre(solve);
    for (int32_t i = bounds[0]; i < bounds[1]; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Membranes now;
            ForceRows forces[4];
            gather_threads(solve->scratch.stretch_at.items, &batches[i], at, &now);
            measure_shear(rest_length, &now);
            Wide unloaded = begins ? least_loaded(solve->scratch.stretch_at.items, &batches[i], at) : wide_zero();
            for (int half = 0; begins && half < 2; half++)
                set_law(solve, &batches[i].half[half], at, now.length[half], now.cosine[half], unloaded,
                        &laws[i].half[half]);
            share_forces(solve, &batches[i], &laws[i], at, inflated, &now, forces);
            add_forces(solve->scratch.force.items, batches[i].offset, at, forces, 4);
        }
}

void WIDE_NAME(material_stretch)(const MaterialSolve *shared, Part part, bool begins) {
    const MaterialSolve solve = *shared;
    if (begins || solve.pressure > 0)
        stretch_part(&solve, part, begins, solve.pressure > 0);
    else
        stretch_part(&solve, part, false, false);
}
