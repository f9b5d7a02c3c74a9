/* The law of stretch and shear, for *.simd.c files only. A triangle's stresses follow from the lengths of its warp and
 * weft, and the cosine between them. Those depend on the lengths of its sides alone, and the law is made linear in
 * them. Damping is a spring to the strain at the start of the step, so it leaves rigid motion alone. */
#pragma once

#include "cloth/constraints/lattice_wide.h"

/* A thread that is crushed below this share of its length counts by its square, which keeps its slopes
 * bounded. They must be the true slopes of the strains, or a law that is made anew would give the cloth energy. */
static const float CRUSHED = 0.9f;
/* Stretch always has this much damping, as a share of its stiffness, where the schedule has room for it. */
static const float LEAST_DAMPING = 0.3f;
/* Seconds. Damping grows with the load that particles put on cloth, which slows its bouncing, but only up to this. */
static const float LOADED_RELAXATION = 0.06f;
/* Cloth that is pushed together by more than this strain buckles, in folds too fine for the mesh. So this share of the
 * excess is let go at each step. Otherwise a coarse mesh would lock, and stretch elsewhere. */
static const float BUCKLING_STRAIN = 0.02f;
static const float BUCKLED_SHARE = 0.9f;
/* The least strain up to which cloth is elastic, whatever its stretch limit. */
static const float LEAST_ELASTIC = 0.01f;

/* A vector of triangles as they are now. Lengths are in the scratch's units. */
typedef struct {
    Wide side[SIDES];
    Wide3 thread[2];
    Wide strain[STRAINS];
    Wide slope[STRAINS][SIDES]; /* of each strain with the length of each side */
} Strains;

/* The tension of each edge is `at_zero` plus `stiffness` times the edges' lengths. The edges are numbered as in a
 * rising cell, and only the stiffness from a lower number to a higher is kept. */
typedef struct {
    Wide at_zero[CELL_EDGES], stiffness[CELL_EDGES][CELL_EDGES];
} LinearLaw;

WIDE_INLINE int edge_of(int half, int side) { return side == SLANT ? DIAGONAL : 2 * side + half; }

/* Half the slopes of the dot product of two threads. */
WIDE_INLINE void product_slopes(const Wide one[2], const Wide other[2], const Wide side[SIDES], Wide slopes[SIDES]) {
    Wide mixed = 0.5f * wide_fma(one[LEVEL], other[UPRIGHT], one[UPRIGHT] * other[LEVEL]);
    slopes[LEVEL] = wide_fma(one[LEVEL], other[LEVEL], -mixed) * side[LEVEL];
    slopes[UPRIGHT] = wide_fma(one[UPRIGHT], other[UPRIGHT], -mixed) * side[UPRIGHT];
    slopes[SLANT] = mixed * side[SLANT];
}

WIDE_INLINE void measure_strains(const float (*weights)[2][BATCH], int at, Wide3 level, Wide3 upright,
                                 float per_rest_length, Strains *now) {
    Wide axis[2][2], inverse[2], free_inverse[2], across[SIDES];
    Wide3 *thread = now->thread;
#pragma GCC unroll 2
    for (int k = WARP; k <= WEFT; k++) {
        axis[k][LEVEL] = wide_load(weights[k][LEVEL] + at) * per_rest_length;
        axis[k][UPRIGHT] = wide_load(weights[k][UPRIGHT] + at) * per_rest_length;
        thread[k] = wide3_along(wide3_scale(level, axis[k][LEVEL]), upright, axis[k][UPRIGHT]);
        Wide length = wide3_length(thread[k]);
        Wide crush = wide_max(CRUSHED - length, wide_zero());
        now->strain[k] = wide_fma(crush * (0.5f / CRUSHED), crush, length - 1);
        inverse[k] = 1 / wide_max(length, wide_all(CRUSHED));
        free_inverse[k] = wide_or_zero(wide_at_most(crush, wide_zero()), inverse[k]);
        product_slopes(axis[k], axis[k], now->side, now->slope[k]);
#pragma GCC unroll 3
        for (int side = 0; side < SIDES; side++) now->slope[k][side] *= inverse[k];
    }
    Wide per_both = inverse[WARP] * inverse[WEFT];
    now->strain[SHEAR] = wide3_dot(thread[WARP], thread[WEFT]) * per_both;
    product_slopes(axis[WARP], axis[WEFT], now->side, across);
#pragma GCC unroll 3
    for (int side = 0; side < SIDES; side++) {
        Wide lengthening =
            wide_fma(now->slope[WARP][side], free_inverse[WARP], now->slope[WEFT][side] * free_inverse[WEFT]);
        now->slope[SHEAR][side] = wide_fma(across[side], per_both + per_both, -(now->strain[SHEAR] * lengthening));
    }
}

/* The largest strain of a thread, or that which would give the stiffer thread the stress of the shear. */
WIDE_INLINE Wide worst_strain(const CellBatch *cell, int at, const Strains now[2]) {
    Wide worst = wide_zero();
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        const Wide *strain = now[half].strain;
        Wide shear = wide_load(cell->own[half][SHEAR] + at);
        Wide stiffest = wide_max(wide_max(wide_load(cell->own[half][WARP] + at), wide_load(cell->own[half][WEFT] + at)),
                                 shear + shear);
        Wide own = wide_max(wide_max(wide_abs(strain[WARP]), wide_abs(strain[WEFT])),
                            wide_abs(strain[SHEAR]) * shear / (stiffest + TINY));
        worst = wide_max(worst, wide_or_zero(wide_less(wide_zero(), stiffest), own));
    }
    return worst;
}

/* From 0 for a flat cell to 1 for one that is folded shut along its diagonal. */
WIDE_INLINE Wide folding(const Strains now[2]) {
    Wide3 warp = wide3_sub(now[0].thread[WARP], now[1].thread[WARP]),
          weft = wide3_sub(now[0].thread[WEFT], now[1].thread[WEFT]);
    return wide_min(0.25f * (wide3_dot(warp, warp) + wide3_dot(weft, weft)), wide_all(1));
}

/* A cell that a solid or the guard has forced past its limit pulls no harder than at the limit, and leaves the rest
 * to the ropes. At its full stiffness it would whip its neighbours into a worse state than its own. The halves' strains
 * offset each other less as it folds, and its tension gains nothing from them. */
WIDE_INLINE Gains stretch_gains(const MaterialSolve *solve, const CellBatch *cell, int at, const Strains now[2],
                                const CellLaw *began) {
    Wide unloaded = wide_load(began->unloaded + at);
    Wide relaxation = wide_load(cell->relaxation + at), flat = wide_load(cell->frequency2 + at) * unloaded;
    relaxation = wide_max(relaxation, wide_min(relaxation / unloaded, wide_all(LOADED_RELAXATION)));
    Wide damping = wide_max(relaxation * (2 / solve->step_seconds), wide_all(LEAST_DAMPING));
    Wide spared =
        wide_or_zero(wide_less(wide_zero(), wide_load(cell->shared[WARP] + at)), flat * (1 / UNEVEN_SHARE - 1));
    Gains gains = gains_within(solve->schedule.stretch_frequency2, wide_fma(spared, folding(now), flat), damping);
    if (solve->slack > 0) gains.elastic = wide_min(gains.elastic, gains.total * (1 - solve->slack));
    float pass_seconds = solve->step_seconds / (MATERIAL_PASSES * solve->scale);
    Wide turn2 = (flat + spared) * gains.elastic * (pass_seconds * pass_seconds);
    Wide limit = wide_min(wide_load(cell->limit + at) + LEAST_ELASTIC, MOST_TENSION / (turn2 + TINY));
    Wide kept = limit / wide_max(wide_max(worst_strain(cell, at, now), wide_load(began->worst_strain + at)), limit);
    return (Gains){gains.elastic * kept, gains.total * kept};
}

/* What one strain of one half, `from`, does to the stress of a half, `to`. */
WIDE_INLINE void add_stiffness(LinearLaw *law, const Strains now[2], int strain, int from, int to, Wide modulus) {
#pragma GCC unroll 9
    for (int k = 0; k < SIDES * SIDES; k++) {
        int i = edge_of(to, k / SIDES), j = edge_of(from, k % SIDES);
        if (i <= j)
            law->stiffness[i][j] = wide_fma(modulus * now[to].slope[strain][k / SIDES],
                                            now[from].slope[strain][k % SIDES], law->stiffness[i][j]);
    }
}

/* A half buckles at a fixed stress, to which the other's strain adds. A fixed strain would make a law that has no
 * energy, and could keep cloth trembling. */
WIDE_INLINE Wide buckling_strain(const CellBatch *cell, int at, const CellLaw *began, int half, int thread) {
    Wide other = wide_max(wide_load(began->strain[1 - half][thread] + at) + BUCKLING_STRAIN, wide_zero());
    Wide share = wide_load(cell->shared[WARP] + at) / (wide_load(cell->own[half][WARP] + at) + TINY);
    return wide_fma(-share, other, wide_all(-BUCKLING_STRAIN));
}

WIDE_INLINE void add_strain(LinearLaw *law, const CellBatch *cell, int at, const Strains now[2], const CellLaw *began,
                            int strain, Gains gains) {
    Wide felt[2], shared = wide_load(cell->shared[strain] + at);
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        Wide was = wide_load(began->strain[half][strain] + at), elastic = was;
        if (strain != SHEAR)
            elastic -= BUCKLED_SHARE * wide_min(was - buckling_strain(cell, at, began, half, strain), wide_zero());
        felt[half] = wide_fma(gains.total, now[half].strain[strain] - was, gains.elastic * elastic);
    }
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        Wide own = wide_load(cell->own[half][strain] + at), stress = wide_fma(own, felt[half], shared * felt[1 - half]);
#pragma GCC unroll 3
        for (int side = 0; side < SIDES; side++)
            law->at_zero[edge_of(half, side)] =
                wide_fma(stress, now[half].slope[strain][side], law->at_zero[edge_of(half, side)]);
        add_stiffness(law, now, strain, half, half, gains.total * own);
        add_stiffness(law, now, strain, 1 - half, half, gains.total * shared);
    }
}

WIDE_INLINE LinearLaw linear_law(const MaterialSolve *solve, const CellBatch *cell, int at, const Strains now[2],
                                 const CellLaw *began) {
    Gains gains = stretch_gains(solve, cell, at, now, began);
    float units = solve->scale * solve->scale * units_per_metre(solve);
    LinearLaw law;
#pragma GCC unroll 25
    for (int k = 0; k < CELL_EDGES * CELL_EDGES; k++)
        law.at_zero[k / CELL_EDGES] = law.stiffness[k / CELL_EDGES][k % CELL_EDGES] = wide_zero();
#pragma GCC unroll 3
    for (int strain = 0; strain < STRAINS; strain++)
        add_strain(&law, cell, at, now, began, strain, (Gains){gains.elastic * units, gains.total * units});
#pragma GCC unroll 25
    for (int k = 0; k < CELL_EDGES * CELL_EDGES; k++) {
        int i = k / CELL_EDGES, j = k % CELL_EDGES;
        law.at_zero[i] = wide_fma(-law.stiffness[MIN(i, j)][MAX(i, j)], now[j % 2].side[j / 2], law.at_zero[i]);
    }
    return law;
}
