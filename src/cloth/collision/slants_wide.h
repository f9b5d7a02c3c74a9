/* A whole SlantRow as one value, for *.simd.c files only. Its numbers are 16-bit integers that wrap. */
#pragma once

#include "cloth/collision/broad_phase.h"
#include "core/wide.h"

#if WIDE_LANES > 1
typedef __m256i Slants;

WIDE_INLINE Slants slants_sub(Slants a, Slants b) { return _mm256_sub_epi16(a, b); }
WIDE_INLINE Slants slants_min(Slants a, Slants b) { return _mm256_min_epi16(a, b); }
WIDE_INLINE Slants slants_max(Slants a, Slants b) { return _mm256_max_epi16(a, b); }

WIDE_INLINE bool slants_exceed(Slants a, Slants b, Slants bound) {
    Slants all = _mm256_set1_epi32(-1);
    return _mm256_movemask_epi8(_mm256_cmpeq_epi32(_mm256_cmpgt_epi16(a, bound), all) |
                                _mm256_cmpeq_epi32(_mm256_cmpgt_epi16(b, bound), all));
}
#else
typedef struct {
    int16_t at[2 * SLANTED_AXES];
} Slants;

WIDE_INLINE Slants slants_sub(Slants a, Slants b) {
    for (int i = 0; i < 2 * SLANTED_AXES; i++) a.at[i] = (int16_t)(a.at[i] - b.at[i]);
    return a;
}

WIDE_INLINE Slants slants_min(Slants a, Slants b) {
    for (int i = 0; i < 2 * SLANTED_AXES; i++) a.at[i] = (int16_t)MIN(a.at[i], b.at[i]);
    return a;
}

WIDE_INLINE Slants slants_max(Slants a, Slants b) {
    for (int i = 0; i < 2 * SLANTED_AXES; i++) a.at[i] = (int16_t)MAX(a.at[i], b.at[i]);
    return a;
}

/* Whether along some axis `a`, or `b`, is over the bound at both times. */
WIDE_INLINE bool slants_exceed(Slants a, Slants b, Slants bound) {
    bool any = false;
    for (int i = 0; i < 2 * SLANTED_AXES; i += 2)
        any |= MAX(MIN(a.at[i], a.at[i + 1]), MIN(b.at[i], b.at[i + 1])) > bound.at[i];
    return any;
}
#endif

WIDE_INLINE Slants slants_load(const SlantRow *row) {
    Slants value;
    memcpy(&value, row, sizeof value);
    return value;
}
