#include "air/block.h"

#include "core/simd.h"

/* Below this a block's messages cost more than its cells. */
enum { FEWEST_CELLS_A_BLOCK = 1000 };

Cells cells_grown(Cells cells, int32_t by) {
    for (int axis = 0; axis < 3; axis++) {
        cells.low.at[axis] -= by;
        cells.high.at[axis] += by;
    }
    return cells;
}

Cells cells_common(Cells a, Cells b) {
    for (int axis = 0; axis < 3; axis++) {
        a.low.at[axis] = MAX(a.low.at[axis], b.low.at[axis]);
        a.high.at[axis] = MIN(a.high.at[axis], b.high.at[axis]);
    }
    return a;
}

/* The cells of one block and of a ghost layer around it. */
static double cost_of(Cell cells, const int32_t parts[3]) {
    double cost = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (parts[axis] > cells.at[axis]) return INFINITY;
        cost *= ceil((double)cells.at[axis] / parts[axis]) + 2;
    }
    return cost;
}

Split split_choose(Cell cells, int ranks) {
    int32_t most = (int32_t)MIN(ranks, cells_count((Cells){.high = cells}) / FEWEST_CELLS_A_BLOCK);
    Split best = {.finest = cells, .parts = {1, 1, 1}};
    for (int32_t x = 1; x <= most; x++)
        for (int32_t y = 1; x * y <= most; y++) {
            Split split = {.finest = cells, .parts = {x, y, MIN(most / (x * y), cells.at[2])}};
            if (cost_of(cells, split.parts) < cost_of(cells, best.parts)) best = split;
        }
    return best;
}

static int32_t at_level(const Split *split, int64_t finest) {
    return (int32_t)((finest + (INT64_C(1) << split->level) - 1) >> split->level);
}

/* Where a part starts. The last one also has the extra layer. */
static int32_t cut_at(const Split *split, int axis, int32_t part) {
    return at_level(split, (int64_t)split->finest.at[axis] * part / split->parts[axis]) + (part == split->parts[axis]);
}

Cells split_cells(const Split *split) {
    Cells cells = {0};
    for (int axis = 0; axis < 3; axis++) cells.high.at[axis] = at_level(split, split->finest.at[axis]);
    return cells;
}

Cells split_stored(const Split *split) { return (Cells){.high = cells_grown(split_cells(split), 1).high}; }

int split_owner(const Split *split, Cell cell) {
    int64_t rank = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int64_t parts = split->parts[axis], finest = (int64_t)cell.at[axis] << split->level;
        rank = rank * parts + MIN(parts - 1, ((finest + 1) * parts - 1) / split->finest.at[axis]);
    }
    return (int)rank;
}

int64_t split_id(const Split *split, Cell cell) {
    Cell size = split_stored(split).high;
    return ((int64_t)cell.at[2] * size.at[1] + cell.at[1]) * size.at[0] + cell.at[0];
}

Cell split_cell(const Split *split, int64_t id) {
    Cell size = split_stored(split).high;
    int64_t row = id / size.at[0];
    return (Cell){{(int32_t)(id % size.at[0]), (int32_t)(row % size.at[1]), (int32_t)(row / size.at[1])}};
}

static Cells owned_by(const Split *split, int rank) {
    Cells owned;
    for (int axis = 0; axis < 3; axis++) {
        int32_t part = rank % split->parts[axis];
        owned.low.at[axis] = cut_at(split, axis, part);
        owned.high.at[axis] = cut_at(split, axis, part + 1);
        rank /= split->parts[axis];
    }
    return rank == 0 ? owned : (Cells){0};
}

Block block_create(Split split, int rank, int32_t ghosts) {
    Block block = {.split = split, .owned = owned_by(&split, rank), .ghosts = ghosts, .length = 1};
    for (int axis = 0; axis < 3; axis++) {
        block.stride[axis] = block.length;
        block.length *= block.owned.high.at[axis] - block.owned.low.at[axis] + 2 * ghosts;
    }
    block.length += BATCH;
    return block;
}

float *block_array(const Block *block) { return NEW_ALIGNED(float, block->length); }
