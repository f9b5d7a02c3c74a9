/* Reading a lattice tile a vector at a time, for *.simd.c files only. */
#pragma once

#include "cloth/constraints/material_wide.h"

WIDE_INLINE WideMask lanes_flagged(uint16_t flags, int at) {
    return mask_from_bits((unsigned)flags >> at & ((1U << WIDE_LANES) - 1));
}

/* a - b, of positions in the scratch's units. */
WIDE_INLINE Wide3 units_apart(Wide3 a, Wide3 b) {
    return units_between(wide3_row(a, wide_zero()), wide3_row(b, wide_zero()));
}

/* The square of the length that the laws go by. `blur2` keeps it from zero, where an edge would have no direction. */
WIDE_INLINE Wide blurred_square(Wide3 edge, Wide blur2) {
    return wide_fma(edge.z, edge.z, wide_fma(edge.y, edge.y, wide_fma(edge.x, edge.x, blur2)));
}

WIDE_INLINE Wide blur_squared(const MaterialSolve *solve) {
    float blur = 0.1f * solve->spacing * units_per_metre(solve);
    return wide_all(blur * blur + 1);
}

/* The sides of a cell's two triangles. Each triangle's level and upright sides add up to the diagonal. */
typedef struct {
    Wide3 level[2], upright[2], diagonal;
} CellSides;

WIDE_INLINE CellSides cell_sides(const Lanes3 *origins, int at, WideMask rising) {
    Wide3 corner[CELL_CORNERS];
#pragma GCC unroll 4
    for (int k = 0; k < CELL_CORNERS; k++) corner[k] = lanes_load(origins + corner_site(0, k), at);
    Wide3 left = units_apart(corner[LOWER_LEFT], corner[UPPER_LEFT]),
          right = units_apart(corner[LOWER_RIGHT], corner[UPPER_RIGHT]);
    CellSides sides = {
        {units_apart(corner[UPPER_RIGHT], corner[UPPER_LEFT]), units_apart(corner[LOWER_RIGHT], corner[LOWER_LEFT])},
        .upright = {wide3_select(rising, wide3_sub(wide3_zero(), left), right),
                    wide3_select(rising, wide3_sub(wide3_zero(), right), left)}};
    sides.diagonal = wide3_add(sides.level[0], sides.upright[0]);
    return sides;
}
