/* A sweep for 32 registers. It measures edges, finds tensions and moves a site in one loop, with those three stages a
 * cell apart, so that none waits for another. */
#pragma once

#include "cloth/constraints/sweep_wide.h"

enum { FEW = 4 };

/* What a sweep remembers of the cells that it has just passed. RECENT finds a site's item. */
typedef struct {
    Wide3 position[LATTICE_WIDTH];
    EdgeNow upper[2 * LATTICE_WIDTH], left[FEW], diagonal[FEW];
    Tautness taut[FEW];
    Wide upper_tension[LATTICE_WIDTH];
    Wide3 left_pull[LATTICE_WIDTH];
} Trail;

#define RECENT(items, site) ((items)[(uint32_t)(site) % (sizeof(items) / sizeof *(items))])

WIDE_INLINE void measure_cell(const Sweep *sweep, int32_t site, bool first, Trail *trail) {
    Wide3 corner = site_position(sweep, site + CELL_REACH, 0, first);
    Wide3 right = units_apart(corner, RECENT(trail->position, site + 1));
    set_edge(sweep, units_apart(corner, RECENT(trail->position, site)), &RECENT(trail->upper, site + LATTICE_WIDTH));
    RECENT(trail->position, site + 1) = corner;
    set_edge(sweep, right, &RECENT(trail->left, site + 1));
    set_edge(sweep,
             diagonal_of(lanes_rising(sweep->flags + site, 0), RECENT(trail->upper, site).along,
                         RECENT(trail->left, site).along, right),
             &RECENT(trail->diagonal, site));
}

WIDE_INLINE void find_tautness(const Sweep *sweep, int32_t site, Trail *trail, Handed *handed) {
    const Wide length[CELL_EDGES] = {
        RECENT(trail->upper, site).length, RECENT(trail->upper, site + LATTICE_WIDTH).length,
        RECENT(trail->left, site).length, RECENT(trail->left, site + 1).length, RECENT(trail->diagonal, site).length};
    RECENT(trail->taut, site) =
        cell_tautness(sweep->laws + site, 0, length, &RECENT(trail->upper_tension, site), handed);
}

/* No force is whole in the first CELL_REACH batches, so it does not matter that nothing pulls from before them. */
WIDE_INLINE void begin_trail(const Sweep *sweep, bool first, Trail *trail, Handed *handed) {
    Wide3 start = site_position(sweep, 0, 0, first), before = start;
    for (int site = 0; site < LATTICE_WIDTH; site++) {
        Wide3 next = site_position(sweep, site + 1, 0, first);
        set_edge(sweep, units_apart(next, before), &trail->upper[site]);
        RECENT(trail->position, site + 1) = before = next;
        trail->upper_tension[site] = wide_zero();
        trail->left_pull[site] = wide3_zero();
    }
    set_edge(sweep, units_apart(before, start), &trail->left[0]);
    for (int site = 0; site < SWEEP_LEAD; site++) measure_cell(sweep, site, first, trail);
    find_tautness(sweep, 0, trail, handed);
}

WIDE_INLINE void sweep_site(const Sweep *sweep, int32_t site, bool first, Trail *trail, Handed *handed) {
    measure_cell(sweep, site + SWEEP_LEAD, first, trail);
    find_tautness(sweep, site + 1, trail, handed);
    SiteEdges edges = {&RECENT(trail->upper, site), &RECENT(trail->left, site), &RECENT(trail->diagonal, site),
                       lanes_rising(sweep->flags + site, 0)};
    move_site(sweep, site, 0, first,
              corner_force(edges, RECENT(trail->taut, site), &RECENT(trail->left_pull, site), handed));
}

/* In a run of this many sites, the compiler knows their places in the trail, and keeps the latest in registers. A
 * longer one would not fit the processor's cache of instructions. */
enum { RUN = 16 };

WIDE_INLINE void sweep_tile(const Sweep *sweep, int32_t length, bool first) {
    Trail trail;
    Handed handed = {0};
    begin_trail(sweep, first, &trail, &handed);
    for (int32_t run = 0; run < length / RUN; run++)
#pragma GCC unroll 16
        for (int i = 0; i < RUN; i++) sweep_site(sweep, run * RUN + i, first, &trail, &handed);
    for (int32_t site = length / RUN * RUN; site < length; site++) sweep_site(sweep, site, first, &trail, &handed);
}
