/* A sparse grid that holds the range of the velocities in each of its cells, whatever the order of the particles. */
#pragma once

#include "core/memory.h"
#include "grains/cell.h"

typedef struct {
    Cell cell;
    Box velocities;    /* of the particles */
    double wall_speed; /* the most along any axis, or negative where there is no wall */
    int64_t awake;     /* whether any particle is */
} MotionCell;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(MotionCell) all;
    Indices slots; /* one more than an index, or 0 */
} MotionGrid;

/* Makes room for so many cells in all, which saves growing by steps. */
void motion_grid_reserve(MotionGrid *grid, int64_t cells);
/* Adds the cell if it is new, which may move the others in memory. */
MotionCell *motion_grid_at(MotionGrid *grid, Cell cell);
/* NULL if there is none. */
MotionCell *motion_grid_find(const MotionGrid *grid, Cell cell);
void motion_grid_free(MotionGrid *grid);

static inline void motion_cell_add(MotionCell *sum, const MotionCell *more) {
    sum->velocities = box_union(sum->velocities, more->velocities);
    sum->wall_speed = MAX(sum->wall_speed, more->wall_speed);
    sum->awake |= more->awake;
}
