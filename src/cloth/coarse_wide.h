/* Coarse spans a vector at a time, for *.simd.c files only. */
#pragma once

#include "cloth/lanes_wide.h"

typedef uint16_t Halves __attribute__((vector_size(4 * WIDE_LANES)));
typedef int16_t SignedHalves __attribute__((vector_size(4 * WIDE_LANES)));

/* From fixed positions, a lane each or just one. */
#define COARSE_SPAN(low, high, shift) ((high) >> (shift) << 16 | (-((low) >> (shift)) & 0xffff))

WIDE_INLINE WideInt spans_all(CoarseSpan span) { return wide_int_all((int32_t)span); }
WIDE_INLINE WideInt spans_add(WideInt a, WideInt b) { return (WideInt)((Halves)a + (Halves)b); }
WIDE_INLINE WideInt spans_sub(WideInt a, WideInt b) { return (WideInt)((Halves)a - (Halves)b); }

/* Widened to hold zero. */
WIDE_INLINE WideInt spans_from_zero(WideInt a) { return a & ~(WideInt)((SignedHalves)a >> 15); }

/* From minus the high end to minus the low. One span plus another's mirror has a negative half if they are apart. */
WIDE_INLINE WideInt spans_mirrored(WideInt a) { return a << 16 | a >> 16; }

static const uint32_t SPAN_SIGNS = 0x80008000U;
