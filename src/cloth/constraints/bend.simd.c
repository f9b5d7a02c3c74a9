/* The forces of bending. Damping is a spring to the angles that the step's first bend found, so it leaves rigid motion
 * alone. */
#include "cloth/constraints/material_wide.h"

/* Lengths here are in millimetres of the unscaled garment, in which their eighth powers fit a float. */
static const float MILLIMETRES = 1000;
/* A triangle that is crushed has short levers, and would be too stiff for the schedule. So an element softens once the
 * square of any of its areas is under this share of what it is at rest. */
static const float CRUSHED = 0.7f;

/* One side of a triangle, from its corner side + 1 to side + 2. */
typedef struct {
    Wide3 along, arm; /* from its start: to its end, and to the neighbour's far corner */
    Wide3 normal;     /* the neighbour's, twice as long as its area */
    Wide normal2, length, angle;
} Side;

/* A vector of elements as they are now. */
typedef struct {
    Side side[3];
    Wide3 normal;
    Wide normal2;
} Flaps;

WIDE_INLINE void gather_sides(const FixedRow *rows, const BendBatch *batch, int at, Wide unit, Flaps *now) {
    WideRow corner[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) corner[k] = wide_gather_at(rows, batch->offset[k] + at);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        WideRow from = corner[(k + 1) % 3];
        now->side[k].along = wide3_scale(units_between(corner[(k + 2) % 3], from), unit);
        now->side[k].arm = wide3_scale(units_between(wide_gather_at(rows, batch->offset[3 + k] + at), from), unit);
    }
}

/* To within 0.1 %, from the tangent of a quarter of it. The cosine and the sine come multiplied by `norm`. */
WIDE_INLINE Wide angle_of(Wide cosine, Wide sine, Wide norm) {
    Wide half = wide_max(norm + cosine, wide_zero());
    Wide t = sine / (half + wide_sqrt(wide_fma(half, half, sine * sine)) + TINY), t2 = t * t;
    return t * wide_fma(t2, wide_fma(t2, wide_fma(t2, wide_all(-0.1688f), wide_all(0.6152f)), wide_all(-1.3048f)),
                        wide_all(4));
}

WIDE_INLINE void measure_angles(const BendBatch *batch, int at, Flaps *now) {
    now->normal = wide3_cross(now->side[0].along, now->side[1].along);
    now->normal2 = wide3_dot(now->normal, now->normal) + 1e-15f;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Side *side = &now->side[k];
        side->normal = wide3_cross(side->arm, side->along);
        side->normal2 = wide3_dot(side->normal, side->normal) + 1e-15f;
        side->length = wide_sqrt(wide3_dot(side->along, side->along) + 1e-12f);
        Wide cosine = wide3_dot(now->normal, side->normal), sine = side->length * wide3_dot(now->normal, side->arm);
        Wide rest_cos = wide_load(batch->cos[k] + at), rest_sin = wide_load(batch->sin[k] + at);
        side->angle = angle_of(wide_fma(cosine, rest_cos, sine * rest_sin),
                               wide_fma(sine, rest_cos, -(cosine * rest_sin)), wide_sqrt(now->normal2 * side->normal2));
    }
}

/* Of n bends in a step, the first is on average (n - 1) / 2n of the step older than the others. */
WIDE_INLINE void set_law(const MaterialSolve *solve, const BendBatch *batch, int at, const Flaps *now, BendLaw *law) {
    float spacing = (float)MAX(solve->schedule.passes_per_bend, 1);
    float age = solve->step_seconds * (1 - spacing / MATERIAL_PASSES) / 2;
    Gains gains = gains_within(solve->schedule.bend_frequency2, wide_load(batch->frequency2 + at),
                               wide_load(batch->relaxation + at) / age);
    float weight = spacing * MILLIMETRES / solve->scale;
    wide_store(law->gain + at, gains.total * weight);
    for (int k = 0; k < 3; k++)
        wide_store(law->offset[k] + at, (gains.total - gains.elastic) * weight * now->side[k].angle);
}

WIDE_INLINE void find_moments(const BendBatch *batch, const BendLaw *law, int at, const Flaps *now, Wide moments[3]) {
    Wide kept = now->normal2 * wide_load(batch->inverse_area2[3] + at), felt[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        kept = wide_min(kept, now->side[k].normal2 * wide_load(batch->inverse_area2[k] + at));
        felt[k] = wide_fma(wide_load(law->gain + at), now->side[k].angle, -wide_load(law->offset[k] + at));
    }
    float square_millimetres = MILLIMETRES * MILLIMETRES;
    kept = wide_min(kept * (1 / (4 * CRUSHED * square_millimetres * square_millimetres)), wide_all(1));
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        int next = (k + 1) % 3, last = (k + 2) % 3;
        moments[k] = kept * wide_fma(wide_load(batch->stiffness[k] + at), felt[k],
                                     wide_fma(wide_load(batch->stiffness[3 + last] + at), felt[next],
                                              wide_load(batch->stiffness[3 + next] + at) * felt[last]));
    }
}

/* A moment pushes the two far corners along their triangles' normals, and the side's ends take the reaction as a lever
 * would (Bridson et al. 2003). So there is no net force or torque. */
WIDE_INLINE void share_forces(const Wide moments[3], const Flaps *now, ForceRows rows[6]) {
    Wide per_normal2 = 1 / now->normal2, lift[3] = {wide_zero(), wide_zero(), wide_zero()};
    Wide3 force[3] = {wide3_zero(), wide3_zero(), wide3_zero()};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const Side *side = &now->side[k];
        int from = (k + 1) % 3, to = (k + 2) % 3;
        Wide length2 = side->length * side->length, per_both = 1 / (length2 * side->normal2);
        Wide per_length2 = per_both * side->normal2, pull = -moments[k] * side->length;
        Wide own = pull * per_normal2, own_foot = -wide3_dot(now->side[to].along, side->along) * per_length2;
        lift[k] += own;
        lift[to] = wide_fma(-own, own_foot, lift[to]);
        lift[from] = wide_fma(own, own_foot - 1, lift[from]);
        Wide3 beyond = wide3_scale(side->normal, pull * (per_both * length2));
        Wide foot = wide3_dot(side->arm, side->along) * per_length2;
        force[to] = wide3_along(force[to], beyond, -foot);
        force[from] = wide3_along(force[from], beyond, foot - 1);
        force_rows_set(&rows[3 + k], beyond);
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) force_rows_set(&rows[k], wide3_along(force[k], now->normal, lift[k]));
}

void WIDE_NAME(material_bend)(const MaterialSolve *shared, Part part, bool begins) {
    const MaterialSolve solve = *shared;
    const BendBatch *batches = solve.local->bend;
    BendLaw *laws = solve.scratch.bend.items;
    const int32_t *bounds = solve.local->first_bend + part;
    Wide unit = wide_all(MILLIMETRES / (solve.scale * units_per_metre(&solve)));
    const FixedRow *rows = solve.scratch.bend_at.items;
    Row *sums = solve.scratch.bend_force.items;
    for (int32_t i = bounds[0]; i < bounds[1]; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Flaps now;
            Wide moments[3];
            ForceRows forces[6];
            gather_sides(rows, &batches[i], at, unit, &now);
            measure_angles(&batches[i], at, &now);
            if (begins) set_law(&solve, &batches[i], at, &now, &laws[i]);
            find_moments(&batches[i], &laws[i], at, &now, moments);
            share_forces(moments, &now, forces);
            add_forces(sums, batches[i].offset, at, forces, 6);
        }
}
