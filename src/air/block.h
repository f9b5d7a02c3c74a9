/* How a grid of cells is cut into one block a rank, and how a block lies in memory.
 *
 * A value on a face is kept with the cell above it along that axis, so the grid has one more layer than it has cells
 * on each high side. Around its own cells a block has ghost layers; those beyond the grid stay zero. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

typedef struct {
    int32_t at[3];
} Cell;

/* From `low` up to but not including `high`. */
typedef struct {
    Cell low, high;
} Cells;

#define EACH_CELL(cell, cells)                                                                                         \
    for (Cell cell = cells_first(cells); (cell).at[2] < (cells).high.at[2]; (cell) = cells_next(cells, cell))

static inline int64_t cells_count(Cells cells) {
    int64_t count = 1;
    for (int axis = 0; axis < 3; axis++) count *= MAX(0, cells.high.at[axis] - cells.low.at[axis]);
    return count;
}

static inline Cell cells_first(Cells cells) { return cells_count(cells) ? cells.low : cells.high; }

static inline Cell cells_next(Cells cells, Cell cell) {
    if (++cell.at[0] < cells.high.at[0]) return cell;
    cell.at[0] = cells.low.at[0];
    if (++cell.at[1] < cells.high.at[1]) return cell;
    cell.at[1] = cells.low.at[1];
    cell.at[2]++;
    return cell;
}

static inline bool cells_hold(Cells cells, Cell cell) {
    for (int axis = 0; axis < 3; axis++)
        if (cell.at[axis] < cells.low.at[axis] || cell.at[axis] >= cells.high.at[axis]) return false;
    return true;
}

Cells cells_grown(Cells cells, int32_t by);
Cells cells_common(Cells a, Cells b);

/* A grid, or its coarser copy `level` halvings down, cut into parts[0] x parts[1] x parts[2] blocks. A coarse cell
 * goes with the lowest of its children, so coarse blocks may be empty. */
typedef struct {
    Cell finest; /* cells along each axis at level 0 */
    int32_t parts[3];
    int32_t level;
} Split;

/* The cut with the least area between blocks. A small grid leaves some ranks without one. */
Split split_choose(Cell cells, int ranks);
/* The cells of this level, without the extra layer. */
Cells split_cells(const Split *split);
/* With the extra layer. */
Cells split_stored(const Split *split);
int split_owner(const Split *split, Cell cell);
/* Numbers the stored cells of all ranks, x fastest. */
int64_t split_id(const Split *split, Cell cell);
Cell split_cell(const Split *split, int64_t id);

typedef struct {
    Split split;
    Cells owned;
    int32_t ghosts; /* layers */
    int64_t stride[3];
    int64_t length; /* of an array, with room for a batch past its end */
} Block;

Block block_create(Split split, int rank, int32_t ghosts);
/* One zeroed float a cell. */
float *block_array(const Block *block);

static inline int64_t block_index(const Block *block, Cell cell) {
    int64_t index = 0;
    for (int axis = 0; axis < 3; axis++)
        index += (cell.at[axis] - block->owned.low.at[axis] + block->ghosts) * block->stride[axis];
    return index;
}

/* Owned cells lie in rows along x. */
static inline int64_t block_width(const Block *block) { return block->owned.high.at[0] - block->owned.low.at[0]; }

/* The first cell of each row. */
static inline Cells block_rows(const Block *block) {
    Cells rows = block->owned;
    rows.high.at[0] = MIN(rows.high.at[0], rows.low.at[0] + 1);
    return rows;
}
