/* Cells of an endless grid, and keys for them that wrap after two million cells each way. */
#pragma once

#include "core/vec.h"

typedef struct {
    int64_t x, y, z;
} Cell;

enum { CELL_BITS = 21 };
#define CELL_MASK ((UINT64_C(1) << CELL_BITS) - 1)

/* For values that fit the result. */
static inline int64_t floored(double value) {
    int64_t whole = (int64_t)value;
    return whole - ((double)whole > value);
}

static inline Cell cell_at(Vec3 point, double per_cell) {
    return (Cell){floored(point.x * per_cell), floored(point.y * per_cell), floored(point.z * per_cell)};
}

static inline int64_t *cell_axis(Cell *cell, int axis) {
    return axis == 0 ? &cell->x : axis == 1 ? &cell->y : &cell->z;
}

static inline bool cell_equal(Cell a, Cell b) { return ((a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z)) == 0; }

static inline uint64_t cell_key(Cell cell) {
    return ((uint64_t)cell.x & CELL_MASK) | ((uint64_t)cell.y & CELL_MASK) << CELL_BITS |
           ((uint64_t)cell.z & CELL_MASK) << 2 * CELL_BITS;
}

/* A place in a table of 2^n slots, after masking. Neighbours in x get neighbouring slots. */
static inline uint64_t cell_slot(Cell cell) {
    return (uint64_t)cell.x + (((uint64_t)cell.y * 0x9e3779b97f4a7c15U + (uint64_t)cell.z * 0xc2b2ae3d27d4eb4fU) >> 32);
}

static inline Box cell_box(Cell cell, double edge) {
    Vec3 low = vec_scale((Vec3){(double)cell.x, (double)cell.y, (double)cell.z}, edge);
    return (Box){low, vec_add(low, vec_all(edge))};
}

#define EACH_CELL(cell, low, high)                                                                                     \
    for (Cell cell = (low); cell.z <= (high).z; cell.z++)                                                              \
        for (cell.y = (low).y; cell.y <= (high).y; cell.y++)                                                           \
            for (cell.x = (low).x; cell.x <= (high).x; cell.x++)
