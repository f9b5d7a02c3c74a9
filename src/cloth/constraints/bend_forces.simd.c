/* The moments and forces of bending. Damping is a spring to the angles that the step's first bend found, so it leaves
 * rigid motion alone. */
#include "cloth/constraints/bend_wide.h"

WIDE_INLINE Wide edge_value(const EdgeLanes *values, int side, int at) { return wide_load(values->edge[side] + at); }

/* Of the edges of a cell, by half and side. */
WIDE_INLINE void load_sides(const EdgeLanes *site, int at, WideMask rising, Wide sides[2][SIDES]) {
    Wide left = edge_value(site, UPRIGHT, at), right = edge_value(site + 1, UPRIGHT, at);
    sides[0][LEVEL] = edge_value(site, LEVEL, at);
    sides[1][LEVEL] = edge_value(site + LATTICE_WIDTH, LEVEL, at);
    sides[0][UPRIGHT] = wide_select(rising, left, right);
    sides[1][UPRIGHT] = wide_select(rising, right, left);
    sides[0][SLANT] = sides[1][SLANT] = edge_value(site, SLANT, at);
}

/* Of n bends in a step, the first is on average (n - 1) / 2n of the step older than the others. */
WIDE_INLINE void set_law(const MaterialSolve *solve, const HalfBatch *half, int at, const Wide angle[SIDES],
                         BendLaw *law) {
    float spacing = (float)MAX(solve->schedule.passes_per_bend, 1);
    float age = solve->step_seconds * (1 - spacing / MATERIAL_PASSES) / 2;
    Gains gains = gains_within(solve->schedule.bend_frequency2, wide_load(half->frequency2 + at),
                               wide_load(half->relaxation + at) * (1 / age));
    float weight = spacing * MILLIMETRES / solve->scale;
    wide_store(law->gain + at, gains.total * weight);
#pragma GCC unroll 3
    for (int k = 0; k < SIDES; k++) wide_store(law->offset[k] + at, (gains.total - gains.elastic) * weight * angle[k]);
}

WIDE_INLINE void find_moments(const HalfBatch *half, const BendLaw *law, int at, const Wide angle[SIDES],
                              const Wide kept[SIDES], Wide moments[SIDES]) {
    Wide felt[SIDES], least_kept = wide_min(wide_min(kept[0], kept[1]), kept[2]);
#pragma GCC unroll 3
    for (int k = 0; k < SIDES; k++)
        felt[k] = wide_fma(wide_load(law->gain + at), angle[k], -wide_load(law->offset[k] + at));
#pragma GCC unroll 3
    for (int k = 0; k < SIDES; k++) {
        int next = (k + 1) % SIDES, last = (k + 2) % SIDES;
        moments[k] = least_kept * wide_fma(wide_load(half->stiffness[k] + at), felt[k],
                                           wide_fma(wide_load(half->coupling[last] + at), felt[next],
                                                    wide_load(half->coupling[next] + at) * felt[last]));
    }
}

/* The moments at the lower and right sides of the cells that a sweep has passed. */
typedef struct {
    Wide above[LATTICE_WIDTH], before;
} PassedMoments;

WIDE_INLINE void divide_into(float *length, Wide moment) { wide_store(length, moment / wide_load(length)); }

WIDE_INLINE void sum_moments(const MaterialSolve *solve, const LatticeTile *tile, int32_t site, int at, bool begins,
                             PassedMoments *passed) {
    WideMask rising = lanes_rising(tile->flags + site, at);
    Wide angles[2][SIDES], kept[2][SIDES], moments[2][SIDES], *above = &passed->above[(uint32_t)site % LATTICE_WIDTH];
    load_sides(solve->sites->angles.items + site, at, rising, angles);
    load_sides(solve->sites->kept.items + site, at, rising, kept);
    BendLaw *laws = solve->scratch.bend_laws.items + 2 * (tile->first_law + site);
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        if (begins) set_law(solve, &tile->bending[site].half[k], at, angles[k], &laws[k]);
        find_moments(&tile->bending[site].half[k], &laws[k], at, angles[k], kept[k], moments[k]);
    }
    EdgeLanes *turning = &solve->sites->turning.items[site];
    divide_into(turning->edge[LEVEL] + at, moments[0][LEVEL] + *above);
    divide_into(turning->edge[UPRIGHT] + at,
                wide_select(rising, moments[0][UPRIGHT], moments[1][UPRIGHT]) + passed->before);
    divide_into(turning->edge[SLANT] + at, moments[0][SLANT] + moments[1][SLANT]);
    *above = moments[1][LEVEL];
    passed->before = wide_select(rising, moments[1][UPRIGHT], moments[0][UPRIGHT]);
}

static void join_cuts(const LatticeTile *tile, float *turning) {
    ARRAY_EACH (batch, tile->cuts)
        for (int lane = 0; lane < BATCH; lane++) {
            float *first = turning + batch->place[0][lane], *second = turning + batch->place[1][lane];
            float sum = *first + batch->sign[lane] * *second;
            *first = sum;
            *second = batch->sign[lane] * sum;
        }
}

/* The moments at a triangle's sides add up to one that turns it. Forces along its normal give that, and no net force.
 * They come as pulls on the left end of its level side and the upper end of its upright one; the other ends take the
 * reactions. */
WIDE_INLINE void find_pulls(const Halves *now, int half, const Wide turning[SIDES], WideMask resists, Wide3 pulls[2]) {
    Wide about_level = turning[LEVEL] - turning[SLANT], about_upright = turning[UPRIGHT] - turning[SLANT];
    Wide across = wide3_dot(now->level[half], now->upright[half]);
    across = wide_select(now->rising, -across, across);
    Wide per_normal2 = wide_or_zero(resists, (half ? -1.0f : 1.0f) / now->normal2[half]);
    Wide level = wide_fma(about_level, across, about_upright * wide3_dot(now->upright[half], now->upright[half]));
    Wide upright = wide_fma(about_upright, across, about_level * wide3_dot(now->level[half], now->level[half]));
    wide3_set(&pulls[LEVEL], wide3_scale(now->normal[half], wide_select(now->rising, level, -level) * per_normal2));
    wide3_set(&pulls[UPRIGHT], wide3_scale(now->normal[half], upright * per_normal2));
}

/* The forces that the cells which a sweep has passed put on sites that are still to come. */
typedef struct {
    Wide3 below[LATTICE_WIDTH], upper_right, lower_right;
} PassedForces;

WIDE_INLINE Wide3 corner_force(const MaterialSolve *solve, const LatticeTile *tile, int32_t site, int at,
                               PassedForces *passed) {
    Halves now;
    measure_halves(solve, tile, site, at, &now);
    Wide turning[2][SIDES];
    Wide3 pulls[2][2], *below = &passed->below[(uint32_t)site % LATTICE_WIDTH];
    load_sides(solve->sites->turning.items + site, at, now.rising, turning);
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++)
        find_pulls(&now, k, turning[k],
                   wide_less(wide_zero(), wide_load(tile->bending[site].half[k].inverse_area2 + at)), pulls[k]);
    Wide3 left = wide3_select(now.rising, pulls[0][UPRIGHT], pulls[1][UPRIGHT]),
          right = wide3_select(now.rising, pulls[1][UPRIGHT], pulls[0][UPRIGHT]);
    Wide3 force = wide3_add(wide3_add(pulls[0][LEVEL], left), wide3_add(passed->upper_right, *below));
    wide3_set(below, wide3_sub(wide3_sub(pulls[1][LEVEL], left), passed->lower_right));
    wide3_set(&passed->upper_right, wide3_sub(right, pulls[0][LEVEL]));
    wide3_set(&passed->lower_right, wide3_add(pulls[1][LEVEL], right));
    return force;
}

static void turn_edges(const MaterialSolve *shared, const LatticeTile *tile, bool begins) {
    const MaterialSolve solve = *shared;
    PassedMoments passed[BATCH / WIDE_LANES] = {0};
    for (int32_t site = 0; site < tile->length; site++)
        for (int at = 0; at < BATCH; at += WIDE_LANES)
            sum_moments(&solve, tile, site, at, begins, &passed[at / WIDE_LANES]);
    join_cuts(tile, solve.sites->turning.items->edge[0]);
    share_between_lanes(tile, solve.sites->turning.items->edge[0]);
}

void WIDE_NAME(bend_add_loads)(const MaterialSolve *shared, const LatticeTile *tile, bool begins) {
    turn_edges(shared, tile, begins);
    const MaterialSolve solve = *shared;
    PassedForces passed[BATCH / WIDE_LANES] = {0};
    for (int32_t site = 0; site < tile->length; site++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            int64_t index = tile->first_law + site;
            Wide3 force = corner_force(&solve, tile, site, at, &passed[at / WIDE_LANES]);
            lanes_store(solve.scratch.pass_loads.items + index, at,
                        wide3_along(lanes_load(solve.scratch.step_loads.items + index, at), force,
                                    wide_load(solve.scratch.laws.items[index].inverse_mass + at)));
        }
}
