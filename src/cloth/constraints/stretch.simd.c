/* The iterations of a pass. Each is one sweep along a tile, which measures the edges, finds their tensions, and moves
 * each site as soon as its force is whole. Those three stages are a cell apart, so that none waits for another. */
#include "cloth/constraints/lattice_wide.h"

typedef struct {
    Wide3 along; /* to the right, or downward */
    Wide length;
} EdgeNow;

/* Tensions over lengths, of a cell's upper and left edges and its diagonal. */
typedef struct {
    Wide upper, left, diagonal;
} Tautness;

enum { FEW = 4 };

/* What a sweep remembers of the cells that it has just passed, in one vector's lanes. RECENT finds a site's item. */
typedef struct {
    Wide3 position[LATTICE_WIDTH];
    EdgeNow upper[2 * LATTICE_WIDTH], left[FEW], diagonal[FEW];
    Tautness taut[FEW];
    Wide upper_tension[LATTICE_WIDTH]; /* the part that comes from the cell above */
    Wide3 left_pull[LATTICE_WIDTH];
} Trail;

#define RECENT(items, site) ((items)[(uint32_t)(site) % (sizeof(items) / sizeof *(items))])

/* What a cell hands to the next. */
typedef struct {
    Wide left_tension;
    Wide3 diagonal_pull, upper_pull;
} Handed;

typedef struct {
    const SiteFlags *flags;
    const SiteLaw *laws;
    const Lanes3 *loads, *origins, *offsets, *before;
    Lanes3 *next; /* it may be `before` */
    Wide blur2, gain, lasting, recalled;
} Sweep;

WIDE_INLINE Wide3 site_position(const Sweep *sweep, int32_t site, int at, bool first) {
    Wide3 origin = lanes_load(sweep->origins + site, at);
    return first ? origin : position_after(origin, lanes_load(sweep->offsets + site, at));
}

WIDE_INLINE void set_edge(const Sweep *sweep, Wide3 along, EdgeNow *edge) {
    wide3_set(&edge->along, along);
    edge->length = wide_sqrt(blurred_square(along, sweep->blur2));
}

WIDE_INLINE void measure_cell(const Sweep *sweep, int32_t site, int at, bool first, Trail *trail) {
    Wide3 corner = site_position(sweep, site + CELL_REACH, at, first);
    Wide3 right = units_apart(corner, RECENT(trail->position, site + 1));
    set_edge(sweep, units_apart(corner, RECENT(trail->position, site)), &RECENT(trail->upper, site + LATTICE_WIDTH));
    RECENT(trail->position, site + 1) = corner;
    set_edge(sweep, right, &RECENT(trail->left, site + 1));
    Wide3 upper = RECENT(trail->upper, site).along;
    set_edge(sweep,
             wide3_select(lanes_flagged(sweep->flags[site].rising, at),
                          wide3_sub(upper, RECENT(trail->left, site).along), wide3_add(upper, right)),
             &RECENT(trail->diagonal, site));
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

WIDE_INLINE void find_tautness(const Sweep *sweep, int32_t site, int at, Trail *trail, Handed *handed) {
    const SiteLaw *law = &sweep->laws[site];
    const Wide length[CELL_EDGES] = {
        RECENT(trail->upper, site).length, RECENT(trail->upper, site + LATTICE_WIDTH).length,
        RECENT(trail->left, site).length, RECENT(trail->left, site + 1).length, RECENT(trail->diagonal, site).length};
    Wide upper = coupled_tension(law, at, UPPER_SIDE, length,
                                 own_tension(&law->upper, at, length[UPPER_SIDE]) + RECENT(trail->upper_tension, site));
    Wide left = coupled_tension(law, at, LEFT_SIDE, length,
                                own_tension(&law->left, at, length[LEFT_SIDE]) + handed->left_tension);
    Wide diagonal = coupled_tension(law, at, DIAGONAL, length, own_tension(&law->diagonal, at, length[DIAGONAL]));
    Wide lower = coupled_tension(law, at, LOWER_SIDE, length, wide_zero());
    handed->left_tension = coupled_tension(law, at, RIGHT_SIDE, length, wide_zero());
    RECENT(trail->upper_tension, site) = lower;
    RECENT(trail->taut, site) =
        (Tautness){upper / length[UPPER_SIDE], left / length[LEFT_SIDE], diagonal / length[DIAGONAL]};
}

/* On a cell's upper left corner. The diagonal pulls by way of the upper edge and an upright one. */
WIDE_INLINE Wide3 corner_force(const Sweep *sweep, int32_t site, int at, Trail *trail, Handed *handed) {
    WideMask rising = lanes_flagged(sweep->flags[site].rising, at);
    const Tautness *taut = &RECENT(trail->taut, site);
    Wide3 diagonal = wide3_scale(RECENT(trail->diagonal, site).along, taut->diagonal);
    Wide3 upper = wide3_along(diagonal, RECENT(trail->upper, site).along, taut->upper);
    Wide3 left = wide3_along(handed->diagonal_pull, RECENT(trail->left, site).along, taut->left);
    left = wide3_select(rising, wide3_sub(left, diagonal), left);
    Wide3 force = wide3_add(wide3_sub(upper, handed->upper_pull), wide3_sub(left, RECENT(trail->left_pull, site)));
    handed->diagonal_pull = wide3_select(rising, wide3_zero(), diagonal);
    handed->upper_pull = upper;
    RECENT(trail->left_pull, site) = left;
    return force;
}

WIDE_INLINE void move_site(const Sweep *sweep, int32_t site, int at, bool first, Wide3 force) {
    const SiteLaw *law = &sweep->laws[site];
    Wide3 offset = wide3_scale(
        wide3_along(lanes_load(sweep->loads + site, at), force, wide_load(law->inverse_mass + at)), sweep->gain);
    if (!first) {
        Wide3 going_on = wide3_along(wide3_along(offset, lanes_load(sweep->offsets + site, at), sweep->lasting),
                                     lanes_load(sweep->before + site, at), sweep->recalled);
        offset = wide3_select(lanes_flagged(sweep->flags[site].leading, at), going_on, offset);
    }
    lanes_store(sweep->next + site, at, offset);
}

enum { VECTORS = BATCH / WIDE_LANES };

/* No force is whole in the first CELL_REACH batches, so it does not matter that nothing pulls from before them. */
WIDE_INLINE void begin_trail(const Sweep *sweep, int at, bool first, Trail *trail, Handed *handed) {
    Wide3 start = site_position(sweep, 0, at, first), before = start;
    for (int site = 0; site < LATTICE_WIDTH; site++) {
        Wide3 next = site_position(sweep, site + 1, at, first);
        set_edge(sweep, units_apart(next, before), &trail->upper[site]);
        RECENT(trail->position, site + 1) = before = next;
        trail->upper_tension[site] = wide_zero();
        trail->left_pull[site] = wide3_zero();
    }
    set_edge(sweep, units_apart(before, start), &trail->left[0]);
    for (int site = 0; site < SWEEP_LEAD; site++) measure_cell(sweep, site, at, first, trail);
    find_tautness(sweep, 0, at, trail, handed);
}

WIDE_INLINE void sweep_site(const Sweep *sweep, int32_t site, int at, bool first, Trail *trail, Handed *handed) {
    measure_cell(sweep, site + SWEEP_LEAD, at, first, trail);
    find_tautness(sweep, site + 1, at, trail, handed);
    move_site(sweep, site, at, first, corner_force(sweep, site, at, trail, handed));
}

/* In a run of this many sites, the compiler knows their places in the trail, and keeps the latest in registers. A
 * longer one would not fit the processor's cache of instructions. */
enum { RUN = WIDE_LANES == 16 ? 16 : 4 };

WIDE_INLINE void sweep_sites(const Sweep *sweep, int32_t length, bool first) {
    Trail trails[VECTORS];
    Handed handed[VECTORS] = {0};
    for (int k = 0; k < VECTORS; k++) begin_trail(sweep, k * WIDE_LANES, first, &trails[k], &handed[k]);
    for (int32_t run = 0; run < length / RUN; run++)
#pragma GCC unroll 1
        for (int k = 0; k < VECTORS; k++) {
            Handed latest = handed[k];
#pragma GCC unroll 16
            for (int i = 0; i < RUN; i++) sweep_site(sweep, run * RUN + i, k * WIDE_LANES, first, &trails[k], &latest);
            handed[k] = latest;
        }
    for (int32_t site = length / RUN * RUN; site < length; site++)
        for (int k = 0; k < VECTORS; k++) sweep_site(sweep, site, k * WIDE_LANES, first, &trails[k], &handed[k]);
}

/* In each group of `count` sites, the first so many that are `written` get the sum of those from `first_summed` on. */
WIDE_INLINE void join_groups(float *numbers, Indices groups, int count, int first_summed, int written) {
    for (const int32_t *place = groups.items, *end = place + groups.count; place < end; place += count) {
        float sum = numbers[place[first_summed]];
#pragma GCC unroll 4
        for (int k = first_summed + 1; k < count; k++) sum += numbers[place[k]];
#pragma GCC unroll 4
        for (int k = 0; k < written; k++) numbers[place[k]] = sum;
    }
}

/* One axis at a time, which fits the first cache. */
static __attribute__((noinline)) void join_sites(const LatticeTile *tile, Lanes3 *offsets) {
    float *axes[] = {offsets->x, offsets->y, offsets->z};
    for (int axis = 0; axis < 3; axis++) {
        join_groups(axes[axis], tile->adds, 2, 0, 1);
#pragma GCC unroll 3
        for (int count = 2; count <= MOST_JOINED; count++) join_groups(axes[axis], tile->joins[count], count, 0, count);
        join_groups(axes[axis], tile->copies, 2, 1, 1);
    }
    share_between_lanes(tile, offsets->x);
}

void WIDE_NAME(stretch_iterate)(const MaterialSolve *solve, const LatticeTile *tile, const Lanes3 *loads, int index) {
    Iteration iteration = solve->scratch.iterations.items[index];
    float lasting = 1 + iteration.momentum;
    /* The offsets before the first iteration are zero, and were never stored. */
    const Sweep sweep = {tile->flags,
                         solve->scratch.laws.items + tile->first_law,
                         loads,
                         solve->sites->origins.items,
                         solve->sites->offsets[(index + 1) % 2].items,
                         solve->sites->offsets[index == 1 ? 0 : index % 2].items,
                         solve->sites->offsets[index % 2].items,
                         blur_squared(solve),
                         wide_all(iteration.gain * units_per_acceleration(solve)),
                         wide_all(lasting),
                         wide_all(index == 1 ? 0 : 1 - lasting)};
    if (index == 0)
        sweep_sites(&sweep, tile->length, true);
    else
        sweep_sites(&sweep, tile->length, false);
    join_sites(tile, sweep.next);
}
