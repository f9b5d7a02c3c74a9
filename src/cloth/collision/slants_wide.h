/* Positions and extents along all slanted axes at once, for *.simd.c files only. Their numbers are 16-bit integers.
 *
 * Two features are compared as seen from a row that moves with the first. The first's extent is its highest slants and
 * minus its lowest, and the second's is its lowest and minus its highest. They are apart if any number of the second is
 * over that of the first. */
#pragma once

#include "cloth/collision/broad_phase.h"
#include "core/wide.h"

#if WIDE_LANES == 16
typedef __m512i Slants;

WIDE_INLINE Slants slants_sub(Slants a, Slants b) { return _mm512_sub_epi16(a, b); }
WIDE_INLINE Slants slants_min(Slants a, Slants b) { return _mm512_min_epi16(a, b); }
WIDE_INLINE Slants slants_max(Slants a, Slants b) { return _mm512_max_epi16(a, b); }
WIDE_INLINE Slants slants_plus(Slants a, Slants b) { return _mm512_adds_epi16(a, b); }
WIDE_INLINE Slants slants_swapped(Slants a) { return _mm512_shuffle_i64x2(a, a, 0x4e); }
WIDE_INLINE uint32_t slants_exceed(Slants a, Slants b) { return _mm512_cmpgt_epi16_mask(a, b); }
#elif WIDE_LANES == 8
typedef struct {
    __m256i first, second;
} Slants;

#define BOTH_HALVES(operation, a, b) ((Slants){operation((a).first, (b).first), operation((a).second, (b).second)})

WIDE_INLINE Slants slants_sub(Slants a, Slants b) { return BOTH_HALVES(_mm256_sub_epi16, a, b); }
WIDE_INLINE Slants slants_min(Slants a, Slants b) { return BOTH_HALVES(_mm256_min_epi16, a, b); }
WIDE_INLINE Slants slants_max(Slants a, Slants b) { return BOTH_HALVES(_mm256_max_epi16, a, b); }
WIDE_INLINE Slants slants_plus(Slants a, Slants b) { return BOTH_HALVES(_mm256_adds_epi16, a, b); }
WIDE_INLINE Slants slants_swapped(Slants a) { return (Slants){a.second, a.first}; }

WIDE_INLINE uint32_t slants_exceed(Slants a, Slants b) {
    Slants over = BOTH_HALVES(_mm256_cmpgt_epi16, a, b);
    return (uint32_t)_mm256_movemask_epi8(over.first | over.second);
}
#else
typedef struct {
    int16_t at[2 * SLANTED_AXES];
} Slants;

/* It wraps. */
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

/* For `b` of at least zero. It stops at the highest number. */
WIDE_INLINE Slants slants_plus(Slants a, Slants b) {
    for (int i = 0; i < 2 * SLANTED_AXES; i++) a.at[i] = (int16_t)MIN(a.at[i] + b.at[i], INT16_MAX);
    return a;
}

/* Its halves change places. */
WIDE_INLINE Slants slants_swapped(Slants a) {
    Slants swapped;
    for (int i = 0; i < 2 * SLANTED_AXES; i++) swapped.at[i] = a.at[i ^ SLANTED_AXES];
    return swapped;
}

/* Not zero if any number of `a` is over that of `b`. */
WIDE_INLINE uint32_t slants_exceed(Slants a, Slants b) {
    uint32_t any = 0;
    for (int i = 0; i < 2 * SLANTED_AXES; i++) any |= (uint32_t)(a.at[i] > b.at[i]);
    return any;
}
#endif

WIDE_INLINE Slants slants_load(const SlantRow *row) {
#if WIDE_LANES == 8
    return (Slants){_mm256_loadu_si256((const void *)row->start), _mm256_loadu_si256((const void *)row->minus_end)};
#else
    Slants value;
    memcpy(&value, row, sizeof value);
    return value;
#endif
}

/* Stores the slants of a position, or minus those, rounded down to units of 2^shift. */
WIDE_INLINE void slants_store(int16_t *along, const FixedRow *at, int sign, int shift) {
    const uint32_t parts[] = {at->x, at->y, at->z};
#pragma GCC unroll 2
    for (int first = 0; first < SLANTED_AXES; first += WIDE_LANES) {
        WideInt sum = wide_int_all(0);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) sum += parts[k] * (wide_int_load(SLANTED_AXIS[k] + first) * (uint32_t)sign);
        sum >>= wide_int_all(shift);
#if WIDE_LANES == 16
        _mm256_storeu_si256((void *)along, _mm512_cvtepi32_epi16((__m512i)sum));
#elif WIDE_LANES == 8
        __m256i low = (__m256i)(sum & 0xffff);
        _mm_storeu_si128((void *)(along + first),
                         _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1)));
#else
        along[first] = (int16_t)sum;
#endif
    }
}
