/* The wide-float type that every kernel is written over, for *.simd.c files only.
 *
 * Wide holds WIDE_LANES floats and takes + - * /. WideInt holds as many 32-bit integers whose + - * wrap, and takes
 * & | ^ << >>; the functions read it as signed. Lanes never mix in arithmetic, so the width changes no bit. */
#pragma once

#include "core/simd.h"
#include "core/vec.h"

#include <stddef.h>
#include <string.h>

#define WIDE_INLINE static inline __attribute__((always_inline))

#define ROW_AT(rows, index, unit) ((float *)((char *)(rows) + (ptrdiff_t)(index) * (unit)))

#if WIDE_LANES == 16
#include "core/wide_avx512.h"
#elif WIDE_LANES == 8
#include "core/wide_avx2.h"
#else
#include "core/wide_scalar.h"
#endif

WIDE_INLINE WideRow wide_gather_spaced(const void *rows, const int32_t *index, int unit) {
    return wide_transposed((WideRow){wide_gather_part(rows, index, unit, 0), wide_gather_part(rows, index, unit, 1),
                                     wide_gather_part(rows, index, unit, 2), wide_gather_part(rows, index, unit, 3)});
}

typedef struct {
    WideRow first, second;
} WideRows;

/* The same rows of two arrays. One array after the other would keep more indices than there are registers. */
WIDE_INLINE WideRows wide_gather_both(const void *first, const void *second, const int32_t *index, int unit) {
    Wide a[4], b[4];
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++) {
        a[part] = wide_gather_part(first, index, unit, part);
        b[part] = wide_gather_part(second, index, unit, part);
    }
    return (WideRows){wide_transposed((WideRow){a[0], a[1], a[2], a[3]}),
                      wide_transposed((WideRow){b[0], b[1], b[2], b[3]})};
}

WIDE_INLINE WideRow wide_gather_rows(const void *rows, const int32_t *index) {
    return wide_gather_spaced(rows, index, sizeof(Row));
}

WIDE_INLINE WideRow wide_gather_at(const void *rows, const int32_t *offsets) {
    return wide_gather_spaced(rows, offsets, OFFSET_UNIT);
}

WIDE_INLINE Wide wide_load(const void *from) {
    Wide value;
    memcpy(&value, from, sizeof value);
    return value;
}

WIDE_INLINE WideInt wide_int_load(const void *from) {
    WideInt value;
    memcpy(&value, from, sizeof value);
    return value;
}

WIDE_INLINE void wide_store(void *to, Wide value) { memcpy(to, &value, sizeof value); }
WIDE_INLINE void wide_int_store(void *to, WideInt value) { memcpy(to, &value, sizeof value); }

/* Asks for bytes that will soon be read. */
WIDE_INLINE void wide_fetch(const char *from, size_t bytes) {
#pragma GCC unroll 16
    for (size_t at = 0; at < bytes; at += 64) __builtin_prefetch(from + at);
}

/* The same bits under the other type. */
WIDE_INLINE WideInt wide_bits(Wide a) { return wide_int_load(&a); }
WIDE_INLINE Wide wide_of_bits(WideInt a) { return wide_load(&a); }

WIDE_INLINE Wide wide_zero(void) { return wide_all(0); }
WIDE_INLINE Wide wide_abs(Wide a) { return wide_of_bits(wide_bits(a) & 0x7fffffffU); }
WIDE_INLINE Wide wide_clamp(Wide a, Wide low, Wide high) { return wide_min(wide_max(a, low), high); }
WIDE_INLINE Wide wide_or_zero(WideMask mask, Wide a) { return wide_select(mask, a, wide_zero()); }
WIDE_INLINE WideMask mask_from_bits(unsigned bits) { return mask_from_bits_at(bits, 0); }
WIDE_INLINE bool mask_any(WideMask a) { return mask_bits(a) != 0; }
WIDE_INLINE int mask_count(WideMask a) { return __builtin_popcount(mask_bits(a)); }

/* The lanes that a loop has work for when `left` items remain. */
WIDE_INLINE WideMask mask_first(int64_t left) { return mask_from_bits((1U << MIN(left, WIDE_LANES)) - 1); }

WIDE_INLINE WideInt wide_int_select(WideMask mask, WideInt yes, WideInt no) {
    return wide_bits(wide_select(mask, wide_of_bits(yes), wide_of_bits(no)));
}

WIDE_INLINE WideInt wide_int_pick(unsigned lanes, WideInt a) { return wide_bits(wide_pick(lanes, wide_of_bits(a))); }
WIDE_INLINE Wide wide_compress(WideMask mask, Wide a) { return wide_pick(mask_bits(mask), a); }

WIDE_INLINE WideInt wide_int_compress(WideMask mask, WideInt a) {
    return wide_bits(wide_compress(mask, wide_of_bits(a)));
}

/* The arithmetic of one vector is often a long chain, on which the processor would wait. Cut into stages, each a short
 * loop over a few vectors, it overlaps several. */
enum { STAGED_LANES = 8 * BATCH, STAGED_VECTORS = STAGED_LANES / WIDE_LANES };

/* Visits the lanes from `first` up to `end` a vector at a time, each with the next item of the array `staged`. */
#define EACH_STAGED(item, staged, lane, first, end)                                                                    \
    for (int64_t lane = (first), lane##_end = (end); lane < lane##_end; lane = lane##_end)                             \
        for (__typeof__(&(staged)[0]) item = (staged); lane < lane##_end; lane += WIDE_LANES, item++)

/* The same for the batches from `first` up to `end`, with the vector's first lane in its batch. */
#define EACH_STAGED_OF(item, staged, batch, lane, first, end)                                                          \
    for (__typeof__(&(staged)[0]) item = (staged); item; item = NULL)                                                  \
        for (__typeof__((first) + 0) batch = (first), batch##_end = (end); batch < batch##_end; batch++)               \
    _Pragma("GCC unroll 2") for (int lane = 0; lane < BATCH; lane += WIDE_LANES, item++)

typedef struct {
    Wide x, y, z;
} Wide3;

WIDE_INLINE Wide3 wide3_of(WideRow row) { return (Wide3){row.x, row.y, row.z}; }
WIDE_INLINE WideRow wide3_row(Wide3 a, Wide w) { return (WideRow){a.x, a.y, a.z, w}; }
WIDE_INLINE Wide3 wide3_all(Vec3 a) {
    return (Wide3){wide_all((float)a.x), wide_all((float)a.y), wide_all((float)a.z)};
}
WIDE_INLINE Wide3 wide3_add(Wide3 a, Wide3 b) { return (Wide3){a.x + b.x, a.y + b.y, a.z + b.z}; }
WIDE_INLINE Wide3 wide3_sub(Wide3 a, Wide3 b) { return (Wide3){a.x - b.x, a.y - b.y, a.z - b.z}; }
WIDE_INLINE Wide3 wide3_scale(Wide3 a, Wide s) { return (Wide3){a.x * s, a.y * s, a.z * s}; }
WIDE_INLINE Wide wide3_dot(Wide3 a, Wide3 b) { return wide_fma(a.z, b.z, wide_fma(a.y, b.y, a.x * b.x)); }
WIDE_INLINE Wide wide3_length(Wide3 a) { return wide_sqrt(wide3_dot(a, a)); }

WIDE_INLINE Wide3 wide3_along(Wide3 from, Wide3 direction, Wide s) {
    return (Wide3){wide_fma(direction.x, s, from.x), wide_fma(direction.y, s, from.y),
                   wide_fma(direction.z, s, from.z)};
}

WIDE_INLINE Wide3 wide3_cross(Wide3 a, Wide3 b) {
    return (Wide3){wide_fma(a.y, b.z, -(a.z * b.y)), wide_fma(a.z, b.x, -(a.x * b.z)),
                   wide_fma(a.x, b.y, -(a.y * b.x))};
}

WIDE_INLINE Wide3 wide3_select(WideMask mask, Wide3 yes, Wide3 no) {
    return (Wide3){wide_select(mask, yes.x, no.x), wide_select(mask, yes.y, no.y), wide_select(mask, yes.z, no.z)};
}

WIDE_INLINE Wide3 lanes_load(const Lanes3 *lanes, int at) {
    return (Wide3){wide_load(lanes->x + at), wide_load(lanes->y + at), wide_load(lanes->z + at)};
}

WIDE_INLINE void lanes_store(Lanes3 *lanes, int at, Wide3 value) {
    wide_store(lanes->x + at, value.x);
    wide_store(lanes->y + at, value.y);
    wide_store(lanes->z + at, value.z);
}
