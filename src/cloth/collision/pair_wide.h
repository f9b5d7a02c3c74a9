/* Pairs of features a vector at a time, for *.simd.c files only. */
#pragma once

#include "cloth/collision/narrow_phase.h"
#include "cloth/state/batch_wide.h"

typedef struct {
    Wide s, t;
} WideShares;

typedef struct {
    Wide of[4];
} WideWeights;

/* The sum of the four vertices with these weights leads from the second feature's point to the first's. */
WIDE_INLINE WideWeights pair_weights(PairKind kind, WideShares at) {
    if (kind == PAIR_EDGE_EDGE) return (WideWeights){{1 - at.s, at.s, at.t - 1, -at.t}};
    return (WideWeights){{wide_all(1), at.s + at.t - 1, -at.s, -at.t}};
}

WIDE_INLINE WideInt watched_units(Wide metres) {
    return wide_round(wide_clamp(metres * (1 / WATCHED_UNIT), wide_zero(), wide_all(MOST_WATCHED_UNITS)));
}

/* Stores whole rows in the order that costs the fewest shuffles. */
WIDE_INLINE void wide_store_packed(Quad *rows, WideRow row) {
    WideRow packed = wide_transposed(row);
    memcpy(rows, &packed, sizeof packed);
}

WIDE_INLINE unsigned packed_place(unsigned lane) { return lane % 4 * (WIDE_LANES / 4) + lane / 4; }

WIDE_INLINE Wide column_load(const Columns *table, int column, int64_t line) {
    return wide_load(columns_float(table, column, line));
}

WIDE_INLINE Wide3 column_load3(const Columns *table, int column, int64_t line) {
    return (Wide3){column_load(table, column, line), column_load(table, column + 1, line),
                   column_load(table, column + 2, line)};
}

/* Writes the chosen lanes after the last line; the caller counts them once all columns are written. */
WIDE_INLINE void column_append(const Columns *table, int column, WideMask chosen, Wide value) {
    wide_store(columns_float(table, column, table->count), wide_compress(chosen, value));
}

WIDE_INLINE void columns_append_lanes(const Columns *table, int width, WideMask chosen, const Columns *from,
                                      int64_t line) {
#pragma GCC unroll 9
    for (int column = 0; column < width; column++)
        column_append(table, column, chosen, column_load(from, column, line));
}
