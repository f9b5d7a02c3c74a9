/* What the kernels of contacts share, for *.simd.c files only. */
#pragma once

#include "cloth/collision/contacts.h"
#include "cloth/collision/pair_wide.h"

/* The share of an overlap that one pass opens in a fold, or under a load that is not from above. More would keep stiff
 * cloth trembling where it has no room to give. */
static const float GENTLE_SHARE = 0.3f;

typedef struct {
    Wide3 vector;
    Wide first_w, second_w; /* the weighted w of each feature */
} Weighed;

/* The weighted sum of a pair's rows. It is taken from the first row, so that what all four share cancels exactly. */
WIDE_INLINE Weighed weigh_rows(PairKind kind, const WideRow *rows, const WideWeights *weights) {
    Weighed sum = {wide3_zero(), weights->of[0] * rows[0].w, wide_zero()};
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++) {
        sum.vector = wide3_along(sum.vector, wide3_sub(wide3_of(rows[k]), wide3_of(rows[0])), weights->of[k]);
        if (k < pair_first_corners(kind))
            sum.first_w = wide_fma(weights->of[k], rows[k].w, sum.first_w);
        else
            sum.second_w = wide_fma(-weights->of[k], rows[k].w, sum.second_w);
    }
    return sum;
}

WIDE_INLINE WideWeights weights_of(PairKind kind, const Columns *table, int64_t line) {
    return pair_weights(kind, (WideShares){column_load(table, NEAR_S, line), column_load(table, NEAR_T, line)});
}
