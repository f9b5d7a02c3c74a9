/* Lists of pairs a vector at a time, for *.simd.c files only. */
#pragma once

#include "core/wide.h"
#include "grains/pass.h"

/* The caller keeps the count, so that it can stay in a register. */
WIDE_INLINE void append_pairs(const NearPairs *pairs, int64_t *count, unsigned lanes, WideInt a, WideInt b) {
    wide_int_store(pairs->a.items + *count, wide_int_pick(lanes, a));
    wide_int_store(pairs->b.items + *count, wide_int_pick(lanes, b));
    *count += __builtin_popcount(lanes);
}
