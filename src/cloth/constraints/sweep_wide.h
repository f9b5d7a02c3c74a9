/* What a sweep of stretch does for one cell or site, for *.simd.c files only. Two orders of the work give the same
 * bits: sweep_by_sites_wide.h and sweep_by_rows_wide.h. */
#pragma once

#include "cloth/constraints/lattice_wide.h"

enum { VECTORS = BATCH / WIDE_LANES };

typedef struct {
    const SiteFlags *flags;
    const SiteLaw *laws;
    const Lanes3 *loads, *origins, *offsets, *before;
    Lanes3 *next; /* it may be `before` */
    Wide blur2, gain, lasting, recalled;
} Sweep;

typedef struct {
    Wide3 along; /* to the right, or downward */
    Wide length;
} EdgeNow;

/* Tensions over lengths, of a cell's upper and left edges and its diagonal. */
typedef struct {
    Wide upper, left, diagonal;
} Tautness;

/* What a cell hands to the next. */
typedef struct {
    Wide left_tension;
    Wide3 diagonal_pull, upper_pull;
} Handed;

WIDE_INLINE Wide3 site_position(const Sweep *sweep, int32_t site, int at, bool first) {
    Wide3 origin = lanes_load(sweep->origins + site, at);
    return first ? origin : position_after(origin, lanes_load(sweep->offsets + site, at));
}

WIDE_INLINE void set_edge(const Sweep *sweep, Wide3 along, EdgeNow *edge) {
    wide3_set(&edge->along, along);
    edge->length = wide_sqrt(blurred_square(along, sweep->blur2));
}

WIDE_INLINE Wide3 diagonal_of(WideMask rising, Wide3 upper, Wide3 left, Wide3 right) {
    return wide3_select(rising, wide3_sub(upper, left), wide3_add(upper, right));
}

WIDE_INLINE Wide own_tension(const EdgeLaw *law, int at, Wide length) {
    return wide_fma(wide_load(law->stiffness + at), length, wide_load(law->at_zero + at));
}

/* Adds to an edge's tension what the lengths of the cell's other edges give it. */
WIDE_INLINE Wide coupled_tension(const SiteLaw *law, int at, int edge, const Wide length[CELL_EDGES], Wide tension) {
#pragma GCC unroll 5
    for (int other = 0; other < CELL_EDGES; other++)
        if (other != edge)
            tension = wide_fma(wide_load(law->coupling[edge_pair(MIN(edge, other), MAX(edge, other))] + at),
                               length[other], tension);
    return tension;
}

/* `upper_tension` is the part that comes from the cell above, and becomes that for the cell below. */
WIDE_INLINE Tautness cell_tautness(const SiteLaw *law, int at, const Wide length[CELL_EDGES], Wide *upper_tension,
                                   Handed *handed) {
    Wide upper =
        coupled_tension(law, at, UPPER_SIDE, length, own_tension(&law->upper, at, length[UPPER_SIDE]) + *upper_tension);
    Wide left = coupled_tension(law, at, LEFT_SIDE, length,
                                own_tension(&law->left, at, length[LEFT_SIDE]) + handed->left_tension);
    Wide diagonal = coupled_tension(law, at, DIAGONAL, length, own_tension(&law->diagonal, at, length[DIAGONAL]));
    Wide lower = coupled_tension(law, at, LOWER_SIDE, length, wide_zero());
    handed->left_tension = coupled_tension(law, at, RIGHT_SIDE, length, wide_zero());
    *upper_tension = lower;
    return (Tautness){upper / length[UPPER_SIDE], left / length[LEFT_SIDE], diagonal / length[DIAGONAL]};
}

typedef struct {
    const EdgeNow *upper, *left, *diagonal;
    WideMask rising;
} SiteEdges;

/* On a cell's upper left corner. The diagonal pulls by way of the upper edge and an upright one. `left_pull` passes
 * from the cell above to the one below. */
WIDE_INLINE Wide3 corner_force(SiteEdges edges, Tautness taut, Wide3 *left_pull, Handed *handed) {
    Wide3 diagonal = wide3_scale(edges.diagonal->along, taut.diagonal);
    Wide3 upper = wide3_along(diagonal, edges.upper->along, taut.upper);
    Wide3 left = wide3_along(handed->diagonal_pull, edges.left->along, taut.left);
    left = wide3_select(edges.rising, wide3_sub(left, diagonal), left);
    Wide3 force = wide3_add(wide3_sub(upper, handed->upper_pull), wide3_sub(left, *left_pull));
    handed->diagonal_pull = wide3_select(edges.rising, wide3_zero(), diagonal);
    handed->upper_pull = upper;
    wide3_set(left_pull, left);
    return force;
}

WIDE_INLINE void move_site(const Sweep *sweep, int32_t site, int at, bool first, Wide3 force) {
    const SiteLaw *law = &sweep->laws[site];
    Wide3 offset = wide3_scale(
        wide3_along(lanes_load(sweep->loads + site, at), force, wide_load(law->inverse_mass + at)), sweep->gain);
    if (!first) {
        Wide3 going_on = wide3_along(wide3_along(offset, lanes_load(sweep->offsets + site, at), sweep->lasting),
                                     lanes_load(sweep->before + site, at), sweep->recalled);
        offset = wide3_select(lanes_leading(sweep->flags + site, at), going_on, offset);
    }
    lanes_store(sweep->next + site, at, offset);
}
