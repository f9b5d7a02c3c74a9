/* Reading a lattice tile a vector at a time, for *.simd.c files only. */
#pragma once

#include "cloth/constraints/material_wide.h"

/* As one word, which AVX2 can load into all lanes without a detour by a scalar register. */
WIDE_INLINE unsigned both_flags(const SiteFlags *flags) { return flags->rising | (unsigned)flags->leading << BATCH; }
WIDE_INLINE WideMask lanes_rising(const SiteFlags *flags, int at) { return mask_from_bits_at(both_flags(flags), at); }

WIDE_INLINE WideMask lanes_leading(const SiteFlags *flags, int at) {
    return mask_from_bits_at(both_flags(flags), BATCH + at);
}

/* The compiler would copy the whole struct by way of the stack. */
WIDE_INLINE void wide3_set(Wide3 *to, Wide3 value) {
    to->x = value.x;
    to->y = value.y;
    to->z = value.z;
}

/* Of an array with three numbers for each site: gives both ends of each lane what the lanes beside it have for those
 * sites. The start of the first lane and the end of the last get numbers that mean nothing, and that nothing needs. */
WIDE_INLINE void share_between_lanes(const LatticeTile *tile, float *numbers) {
    const ptrdiff_t batch = 3L * BATCH, apart = (tile->length - CELL_REACH) * batch - 1;
    for (ptrdiff_t at = CELL_REACH * batch - WIDE_LANES; at >= 0; at -= WIDE_LANES)
        wide_store(numbers + at, wide_load(numbers + at + apart));
    for (ptrdiff_t at = tile->length * batch; at < (tile->length + CELL_REACH) * batch; at += WIDE_LANES)
        wide_store(numbers + at, wide_load(numbers + at - apart));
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

/* By CellEdge. Sides run to the right and downward, and the diagonal to the right. */
typedef struct {
    Wide3 along[CELL_EDGES];
    Wide3 across; /* the other diagonal */
    WideMask rising;
} CellShape;

WIDE_INLINE CellShape cell_shape(const MaterialSolve *solve, const LatticeTile *tile, int32_t index, int at) {
    Wide3 corner[CELL_CORNERS];
#pragma GCC unroll 4
    for (int k = 0; k < CELL_CORNERS; k++)
        corner[k] = lanes_load(solve->sites->origins.items + corner_site(index, k), at);
    CellShape shape = {
        {units_apart(corner[UPPER_RIGHT], corner[UPPER_LEFT]), units_apart(corner[LOWER_RIGHT], corner[LOWER_LEFT]),
         units_apart(corner[LOWER_LEFT], corner[UPPER_LEFT]), units_apart(corner[LOWER_RIGHT], corner[UPPER_RIGHT])},
        .rising = lanes_rising(tile->flags + index, at)};
    Wide3 up = wide3_sub(shape.along[UPPER_SIDE], shape.along[LEFT_SIDE]),
          down = wide3_add(shape.along[UPPER_SIDE], shape.along[RIGHT_SIDE]);
    shape.along[DIAGONAL] = wide3_select(shape.rising, up, down);
    shape.across = wide3_select(shape.rising, down, up);
    return shape;
}

/* What a half's level side lacks of the diagonal. */
WIDE_INLINE Wide3 upright_side(const CellShape *shape, int half) {
    return wide3_select(shape->rising, wide3_sub(wide3_zero(), shape->along[LEFT_SIDE + half]),
                        shape->along[RIGHT_SIDE - half]);
}
