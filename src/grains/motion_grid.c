#include "grains/motion_grid.h"

/* Few slots are taken, so that the first one tried nearly always decides. */
enum { SLOTS_PER_CELL = 4, FEWEST_SLOTS = 256 };

static inline int32_t *slot_of(const MotionGrid *grid, Cell cell) {
    uint64_t mixed = (uint64_t)cell.x * 0xd6e8feb86659fd93U + (uint64_t)cell.y * 0x9e3779b97f4a7c15U +
                     (uint64_t)cell.z * 0xc2b2ae3d27d4eb4fU;
    for (uint64_t at = mixed >> (64 - __builtin_ctzll((uint64_t)grid->slots.count));; at++) {
        int32_t *slot = &grid->slots.items[at & (uint64_t)(grid->slots.count - 1)];
        if (!*slot || cell_equal(grid->all.items[*slot - 1].cell, cell)) return slot;
    }
}

void motion_grid_reserve(MotionGrid *grid, int64_t cells) {
    int64_t slots = FEWEST_SLOTS;
    while (slots < SLOTS_PER_CELL * cells) slots *= 2;
    if (slots <= grid->slots.count) return;
    ARRAY_RESERVE(grid->all, cells);
    ARRAY_RESIZE(grid->slots, slots);
    CLEAR(grid->slots.items, slots);
    for (int32_t i = 0; i < grid->all.count; i++) *slot_of(grid, grid->all.items[i].cell) = i + 1;
}

MotionCell *motion_grid_at(MotionGrid *grid, Cell cell) {
    if (SLOTS_PER_CELL * grid->all.count >= grid->slots.count) motion_grid_reserve(grid, 4 * grid->all.count);
    int32_t *slot = slot_of(grid, cell);
    if (!*slot) {
        ARRAY_PUSH(grid->all, (MotionCell){cell, box_empty(), -1, false});
        *slot = (int32_t)grid->all.count;
    }
    return &grid->all.items[*slot - 1];
}

MotionCell *motion_grid_find(const MotionGrid *grid, Cell cell) {
    int32_t slot = grid->slots.count ? *slot_of(grid, cell) : 0;
    return slot ? &grid->all.items[slot - 1] : NULL;
}

void motion_grid_free(MotionGrid *grid) {
    ARRAY_FREE(grid->all);
    ARRAY_FREE(grid->slots);
}
