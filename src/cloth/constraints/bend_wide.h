/* What the kernels of bending share, for *.simd.c files only. */
#pragma once

#include "cloth/constraints/lattice_wide.h"

/* Lengths here are in millimetres of the unscaled garment, in which their fourth powers fit a float. */
static const float MILLIMETRES = 1000;

WIDE_INLINE Wide millimetres_per_unit(const MaterialSolve *solve) {
    return wide_all(MILLIMETRES / (solve->scale * units_per_metre(solve)));
}

/* A vector of cells, by half. Sides run to the right and downward. */
typedef struct {
    Wide3 level[2], upright[2];
    Wide3 left;
    Wide3 normal[2]; /* twice as long as the area */
    Wide normal2[2];
    WideMask rising;
} Halves;

WIDE_INLINE Wide squared_normal(Wide3 normal) { return blurred_square(normal, wide_all(1e-15f)); }

WIDE_INLINE Wide3 side_from(const MaterialSolve *solve, int32_t site, int step, int at) {
    const Lanes3 *from = solve->sites->bent.items + site;
    return wide3_scale(units_apart(lanes_load(from + step, at), lanes_load(from, at)), millimetres_per_unit(solve));
}

WIDE_INLINE void measure_halves(const MaterialSolve *solve, const LatticeTile *tile, int32_t site, int at,
                                Halves *now) {
    Wide3 left = side_from(solve, site, LATTICE_WIDTH, at), right = side_from(solve, site + 1, LATTICE_WIDTH, at);
    now->rising = lanes_rising(tile->flags + site, at);
    wide3_set(&now->left, left);
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        wide3_set(&now->level[k], side_from(solve, site + k * LATTICE_WIDTH, 1, at));
        wide3_set(&now->upright[k],
                  k ? wide3_select(now->rising, right, left) : wide3_select(now->rising, left, right));
        wide3_set(&now->normal[k], wide3_cross(now->level[k], now->upright[k]));
        now->normal2[k] = squared_normal(now->normal[k]);
    }
}
