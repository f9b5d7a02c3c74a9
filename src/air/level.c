#include "air/level.h"

Level level_create(Block block) {
    Level level = {.block = block};
    for (int axis = 0; axis < 3; axis++) level.opening[axis] = block_array(&block);
    level.inverse = block_array(&block);
    level.source = block_array(&block);
    level.solution = block_array(&block);
    level.spare = block_array(&block);
    Cell cells = block.split.finest;
    double longest = MAX(100, MAX(cells.at[0], MAX(cells.at[1], cells.at[2])));
    level.give = (float)(0.01 / (longest * longest) * (double)(INT64_C(1) << 3 * block.split.level));
    return level;
}

void level_free(Level *level) {
    for (int axis = 0; axis < 3; axis++) free(level->opening[axis]);
    free(level->inverse);
    free(level->source);
    free(level->solution);
    free(level->spare);
}

/* Those of this block's low faces along `axis` that belong to a cell of the grid. */
static Cells own_faces(const Block *block, int axis) {
    Cells faces = split_cells(&block->split);
    faces.high.at[axis]++;
    return cells_common(faces, block->owned);
}

static Cells own_cells(const Block *block) { return cells_common(split_cells(&block->split), block->owned); }

void level_open(Level *level) {
    for (int axis = 0; axis < 3; axis++) {
        Cells faces = own_faces(&level->block, axis);
        EACH_CELL (cell, faces) level->opening[axis][block_index(&level->block, cell)] = 1;
    }
}

static Cell first_child(Cell cell) { return (Cell){{2 * cell.at[0], 2 * cell.at[1], 2 * cell.at[2]}}; }

/* From the centre of a cell at the grid's edge to where the pressure is zero, in that level's cells. */
static float edge_distance(const Level *level) { return 0.5f + 0.5f / (float)(1 << level->block.split.level); }

void level_coarsen(Level *coarse, const Level *fine) {
    Cell fine_end = split_cells(&fine->block.split).high, end = split_cells(&coarse->block.split).high;
    float at_edge = edge_distance(fine) / edge_distance(coarse);
    for (int axis = 0; axis < 3; axis++) {
        int64_t a = fine->block.stride[(axis + 1) % 3], b = fine->block.stride[(axis + 2) % 3];
        Cells faces = own_faces(&coarse->block, axis);
        EACH_CELL (cell, faces) {
            Cell child = first_child(cell);
            child.at[axis] = MIN(child.at[axis], fine_end.at[axis]);
            const float *four = fine->opening[axis] + block_index(&fine->block, child);
            float opening = (four[0] + four[a] + four[b] + four[a + b]) / 2;
            if (cell.at[axis] == 0 || cell.at[axis] == end.at[axis]) opening *= at_edge;
            coarse->opening[axis][block_index(&coarse->block, cell)] = opening;
        }
    }
}

void level_invert(Level *level) {
    Cells cells = own_cells(&level->block);
    EACH_CELL (cell, cells) {
        int64_t at = block_index(&level->block, cell);
        float sum = 0;
        for (int axis = 0; axis < 3; axis++)
            sum += level->opening[axis][at] + level->opening[axis][at + level->block.stride[axis]];
        level->inverse[at] = sum > 0 ? 1 / (sum + level->give) : 0;
    }
}

void level_restrict(Level *coarse, const Level *fine) {
    Cells cells = own_cells(&coarse->block), rows = cells_common(cells, block_rows(&coarse->block));
    int64_t y = fine->block.stride[1], z = fine->block.stride[2];
    EACH_CELL (row, rows) {
        const float *from = fine->spare + block_index(&fine->block, first_child(row));
        float *to = coarse->source + block_index(&coarse->block, row);
        for (int32_t x = cells.low.at[0]; x < cells.high.at[0]; x++, from += 2)
            *to++ = (from[0] + from[1] + (from[y] + from[y + 1])) +
                    (from[z] + from[z + 1] + (from[y + z] + from[y + z + 1]));
    }
}

void level_prolong(Level *fine, const Level *coarse) {
    Cells cells = own_cells(&fine->block), rows = cells_common(cells, block_rows(&fine->block));
    EACH_CELL (row, rows) {
        int64_t parents = block_index(&coarse->block, (Cell){{0, row.at[1] / 2, row.at[2] / 2}});
        int64_t at = block_index(&fine->block, row);
        for (int32_t x = cells.low.at[0]; x < cells.high.at[0]; x++, at++)
            if (fine->inverse[at] > 0) fine->solution[at] += coarse->solution[parents + (x >> 1)];
    }
}
