/* A sweep for 16 registers, which cannot hold all its stages at once. It measures the edges of a row of the lattice in
 * one short loop, and moves that row's sites in another. */
#pragma once

#include "cloth/constraints/sweep_wide.h"

/* One vector's lanes of a row of cells. */
typedef struct {
    Wide3 corner[LATTICE_WIDTH];     /* the lower right ones */
    EdgeNow level[2][LATTICE_WIDTH]; /* the upper sides and the lower, which change places in each row */
    EdgeNow upright[LATTICE_WIDTH + 1], diagonal[LATTICE_WIDTH];
    Wide upper_tension[LATTICE_WIDTH];
    Wide3 left_pull[LATTICE_WIDTH];
    Handed handed;
} CellRow;

/* No force is whole in the first CELL_REACH batches, so it does not matter that nothing pulls from before them. */
WIDE_INLINE void begin_rows(const Sweep *sweep, int at, bool first, CellRow *row) {
    Wide3 start = site_position(sweep, 0, at, first), before = start;
    for (int i = 0; i < LATTICE_WIDTH; i++) {
        Wide3 next = site_position(sweep, i + 1, at, first);
        set_edge(sweep, units_apart(next, before), &row->level[0][i]);
        wide3_set(&row->corner[i], before = next);
        row->upper_tension[i] = wide_zero();
        wide3_set(&row->left_pull[i], wide3_zero());
    }
    set_edge(sweep, units_apart(before, start), &row->upright[LATTICE_WIDTH]);
    row->handed = (Handed){0};
}

WIDE_INLINE void measure_row(const Sweep *sweep, int32_t start, int count, int at, bool first, CellRow *row) {
    EdgeNow *upper = row->level[start / LATTICE_WIDTH % 2], *lower = row->level[1 - start / LATTICE_WIDTH % 2];
    Wide3 before = row->corner[LATTICE_WIDTH - 1], left = row->upright[LATTICE_WIDTH].along;
    wide3_set(&row->upright[0].along, left);
    row->upright[0].length = row->upright[LATTICE_WIDTH].length;
    for (int i = 0; i < count; i++) {
        Wide3 corner = site_position(sweep, start + i + CELL_REACH, at, first);
        set_edge(sweep, units_apart(corner, before), &lower[i]);
        Wide3 right = units_apart(corner, row->corner[i]);
        wide3_set(&row->corner[i], before = corner);
        set_edge(sweep, right, &row->upright[i + 1]);
        set_edge(sweep, diagonal_of(lanes_rising(sweep->flags + start + i, at), upper[i].along, left, right),
                 &row->diagonal[i]);
        left = right;
    }
}

WIDE_INLINE void move_row(const Sweep *sweep, int32_t start, int count, int at, bool first, CellRow *row) {
    const EdgeNow *upper = row->level[start / LATTICE_WIDTH % 2], *lower = row->level[1 - start / LATTICE_WIDTH % 2];
    Handed handed = row->handed;
    for (int i = 0; i < count; i++) {
        const Wide length[CELL_EDGES] = {upper[i].length, lower[i].length, row->upright[i].length,
                                         row->upright[i + 1].length, row->diagonal[i].length};
        Tautness taut = cell_tautness(sweep->laws + start + i, at, length, &row->upper_tension[i], &handed);
        SiteEdges edges = {&upper[i], &row->upright[i], &row->diagonal[i], lanes_rising(sweep->flags + start + i, at)};
        move_site(sweep, start + i, at, first, corner_force(edges, taut, &row->left_pull[i], &handed));
    }
    row->handed.left_tension = handed.left_tension;
    wide3_set(&row->handed.diagonal_pull, handed.diagonal_pull);
    wide3_set(&row->handed.upper_pull, handed.upper_pull);
}

WIDE_INLINE void sweep_tile(const Sweep *sweep, int32_t length, bool first) {
    CellRow rows[VECTORS];
    for (int k = 0; k < VECTORS; k++) begin_rows(sweep, k * WIDE_LANES, first, &rows[k]);
    for (int32_t start = 0; start < length; start += LATTICE_WIDTH) {
        int count = MIN(length - start, LATTICE_WIDTH);
#pragma GCC unroll 2
        for (int k = 0; k < VECTORS; k++) {
            measure_row(sweep, start, count, k * WIDE_LANES, first, &rows[k]);
            move_row(sweep, start, count, k * WIDE_LANES, first, &rows[k]);
        }
    }
}
