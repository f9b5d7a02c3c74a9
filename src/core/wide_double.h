/* Vectors of doubles, for the *.simd.c files whose work floats are too coarse for. They take + - * / and comparisons,
 * also with plain numbers. As in core/wide.h, the width changes no bit. */
#pragma once

#include "core/wide.h"

enum { DOUBLE_LANES = (WIDE_LANES + 1) / 2 };

typedef double Doubles __attribute__((vector_size(DOUBLE_LANES * sizeof(double))));
/* What a comparison gives. It takes & | ~. */
typedef __typeof__((Doubles){0} < 0) DoubleMask;
/* As many floats. */
typedef float Singles __attribute__((vector_size(DOUBLE_LANES * sizeof(float)), aligned(4), may_alias));

WIDE_INLINE Doubles doubles_all(double value) { return value - (Doubles){0}; }
WIDE_INLINE Doubles doubles_of(Singles a) { return __builtin_convertvector(a, Doubles); }
WIDE_INLINE Singles singles_of(Doubles a) { return __builtin_convertvector(a, Singles); }
WIDE_INLINE Singles singles_load(const float *from) { return *(const Singles *)from; }
WIDE_INLINE void singles_store(float *to, Singles a) { *(Singles *)to = a; }
WIDE_INLINE Doubles doubles_load_floats(const float *from) { return doubles_of(singles_load(from)); }
WIDE_INLINE void doubles_store_floats(float *to, Doubles a) { singles_store(to, singles_of(a)); }

WIDE_INLINE Doubles doubles_load(const double *from) {
    Doubles value;
    memcpy(&value, from, sizeof value);
    return value;
}

WIDE_INLINE Doubles doubles_gather(const double *items, const int32_t *index) {
    Doubles value = {0};
#pragma GCC unroll 8
    for (int lane = 0; lane < DOUBLE_LANES; lane++) value[lane] = items[index[lane]];
    return value;
}

WIDE_INLINE Doubles doubles_select(DoubleMask mask, Doubles yes, Doubles no) {
    return (Doubles)((mask & (DoubleMask)yes) | (~mask & (DoubleMask)no));
}

WIDE_INLINE Doubles doubles_or_zero(DoubleMask mask, Doubles a) { return (Doubles)(mask & (DoubleMask)a); }
WIDE_INLINE Doubles doubles_abs(Doubles a) { return (Doubles)((DoubleMask)a & INT64_MAX); }
/* Both give the bound for NaN. */
WIDE_INLINE Doubles doubles_at_most(Doubles a, double most) { return doubles_select(a < most, a, doubles_all(most)); }
WIDE_INLINE Doubles doubles_at_least(Doubles a, double least) {
    return doubles_select(a > least, a, doubles_all(least));
}

WIDE_INLINE Doubles doubles_sqrt(Doubles a) {
#if WIDE_LANES == 16
    return _mm512_sqrt_pd(a);
#elif WIDE_LANES == 8
    return _mm256_sqrt_pd(a);
#else
    return (Doubles){__builtin_sqrt(a[0])};
#endif
}

typedef struct {
    Doubles x, y, z;
} Doubles3;

WIDE_INLINE Doubles3 doubles3_scale(Doubles3 a, Doubles s) { return (Doubles3){a.x * s, a.y * s, a.z * s}; }
WIDE_INLINE Doubles doubles3_dot(Doubles3 a, Doubles3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

WIDE_INLINE Doubles3 doubles3_along(Doubles3 from, Doubles3 direction, Doubles s) {
    return (Doubles3){from.x + direction.x * s, from.y + direction.y * s, from.z + direction.z * s};
}
