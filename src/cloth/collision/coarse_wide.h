/* Coarse ranges a vector at a time, for *.simd.c files only. */
#pragma once

#include "cloth/collision/broad_phase.h"
#include "cloth/state/batch_wide.h"

typedef uint16_t Halves __attribute__((vector_size(4 * WIDE_LANES)));
typedef int16_t SignedHalves __attribute__((vector_size(4 * WIDE_LANES)));

/* From fixed positions, a lane each or just one. */
#define COARSE_RANGE(low, high, shift) ((high) >> (shift) << 16 | (-((low) >> (shift)) & 0xffff))

WIDE_INLINE WideInt ranges_all(CoarseRange range) { return wide_int_all((int32_t)range); }
WIDE_INLINE WideInt ranges_add(WideInt a, WideInt b) { return (WideInt)((Halves)a + (Halves)b); }
WIDE_INLINE WideInt ranges_sub(WideInt a, WideInt b) { return (WideInt)((Halves)a - (Halves)b); }

/* Widened to hold zero. */
WIDE_INLINE WideInt ranges_from_zero(WideInt a) { return a & ~(WideInt)((SignedHalves)a >> 15); }

/* From minus the high end to minus the low. One range plus another's mirror has a negative half if they are apart. */
WIDE_INLINE WideInt ranges_mirrored(WideInt a) { return a << 16 | a >> 16; }

static const uint32_t RANGE_SIGNS = 0x80008000U;

/* `a`, with `bits` added in the lanes whose sums have none of the signs. */
WIDE_INLINE WideInt with_bits_where_clear(WideInt a, WideInt bits, WideInt sums, WideInt signs) {
#if WIDE_LANES == 16
    return (WideInt)_mm512_mask_or_epi32((__m512i)a, wide_int_lacks(sums, signs), (__m512i)a, (__m512i)bits);
#elif WIDE_LANES == 8
    return a | (bits & (WideInt)((sums & signs) == 0));
#else
    return sums & signs ? a : a | bits;
#endif
}

WIDE_INLINE WideInt halves_widened(const uint16_t *halves) {
#if WIDE_LANES == 16
    return (WideInt)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)halves));
#elif WIDE_LANES == 8
    return (WideInt)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)halves));
#else
    return *halves;
#endif
}

typedef int32_t SignedQuad __attribute__((vector_size(16)));

WIDE_INLINE Quad at_least_zero(Quad a) { return a & ~(Quad)((SignedQuad)a >> 31); }

/* Coarse boxes wrap, so two can be compared while each sweeps less than an eighth of that way. */
WIDE_INLINE bool is_too_large(const MovingBox *box, int coarse_shift) {
    Quad rise = box->high[1] - box->high[0], fall = box->low[0] - box->low[1];
    Quad swept = box->high[0] - box->low[0] + at_least_zero(rise) + at_least_zero(fall);
    return (swept[0] | swept[1] | swept[2]) >> (coarse_shift + 13);
}
