/* Walking a block's own cells a vector at a time, for the air's *.simd.c files. */
#pragma once

#include "air/block.h"
#include "core/wide.h"

/* `at` is the index of the first lane, and `left` the cells from there to the end of its row. */
#define EACH_RUN(at, left, block)                                                                                      \
    EACH_CELL (row, block_rows(block))                                                                                 \
        for (int64_t at = block_index(block, row), left = block_width(block); (left) > 0;                              \
             (at) += WIDE_LANES, (left) -= WIDE_LANES)

/* Leaves the ghosts past the end of the row as they are. */
WIDE_INLINE void store_run(float *to, int64_t left, Wide value) {
    if (left < WIDE_LANES) value = wide_select(mask_first(left), value, wide_load(to));
    wide_store(to, value);
}

WIDE_INLINE Wide load_run(const float *from, int64_t left) {
    if (left < WIDE_LANES) return wide_or_zero(mask_first(left), wide_load(from));
    return wide_load(from);
}
