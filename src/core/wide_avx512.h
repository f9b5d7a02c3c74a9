/* The sixteen-lane build of core/wide.h. */
#pragma once

#include <immintrin.h>

#define WIDE_NAME(kernel) kernel##_avx512

typedef __m512 Wide;
typedef uint32_t WideInt __attribute__((vector_size(64)));
typedef __mmask16 WideMask;

typedef struct {
    Wide x, y, z, w;
} WideRow;

WIDE_INLINE Wide wide_all(float value) { return _mm512_set1_ps(value); }
WIDE_INLINE WideInt wide_int_all(int32_t value) { return (WideInt)_mm512_set1_epi32(value); }
WIDE_INLINE WideInt wide_int_lanes(void) { return (WideInt){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}; }
WIDE_INLINE Wide wide_fma(Wide a, Wide b, Wide c) { return _mm512_fmadd_ps(a, b, c); }
WIDE_INLINE Wide wide_sqrt(Wide a) { return _mm512_sqrt_ps(a); }
WIDE_INLINE Wide wide_min(Wide a, Wide b) { return _mm512_min_ps(a, b); }
WIDE_INLINE Wide wide_max(Wide a, Wide b) { return _mm512_max_ps(a, b); }
WIDE_INLINE WideInt wide_int_min(WideInt a, WideInt b) { return (WideInt)_mm512_min_epi32((__m512i)a, (__m512i)b); }
WIDE_INLINE WideInt wide_int_max(WideInt a, WideInt b) { return (WideInt)_mm512_max_epi32((__m512i)a, (__m512i)b); }
WIDE_INLINE Wide wide_from_int(WideInt a) { return _mm512_cvtepi32_ps((__m512i)a); }
WIDE_INLINE WideInt wide_round(Wide a) { return (WideInt)_mm512_cvtps_epi32(a); }
WIDE_INLINE WideMask wide_less(Wide a, Wide b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
WIDE_INLINE WideMask wide_at_most(Wide a, Wide b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
WIDE_INLINE WideMask wide_int_less(WideInt a, WideInt b) { return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b); }
WIDE_INLINE WideMask wide_int_equal(WideInt a, WideInt b) { return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b); }
WIDE_INLINE WideMask wide_int_unequal_in(WideMask lanes, WideInt a, WideInt b) {
    return _mm512_mask_cmpneq_epi32_mask(lanes, (__m512i)a, (__m512i)b);
}
WIDE_INLINE WideMask wide_int_lacks(WideInt a, WideInt bits) {
    return _mm512_testn_epi32_mask((__m512i)a, (__m512i)bits);
}
WIDE_INLINE WideMask wide_int_negative(WideInt a) { return _mm512_movepi32_mask((__m512i)a); }
WIDE_INLINE WideMask mask_and(WideMask a, WideMask b) { return a & b; }
WIDE_INLINE WideMask mask_or(WideMask a, WideMask b) { return a | b; }
WIDE_INLINE WideMask mask_not(WideMask a) { return (WideMask)~a; }

/* GCC 12 merges a comparison with this widening, and may then spill 16 bits of the result and read back 32. The empty
 * statement keeps the two apart. */
WIDE_INLINE unsigned mask_bits(WideMask a) {
#ifdef __AVX512F__
    __asm__("" : "+k"(a));
#endif
    return a;
}

WIDE_INLINE WideMask mask_from_bits_at(unsigned bits, int first) { return (WideMask)(bits >> first); }
WIDE_INLINE Wide wide_select(WideMask mask, Wide yes, Wide no) { return _mm512_mask_blend_ps(mask, no, yes); }
WIDE_INLINE Wide wide_pick(unsigned lanes, Wide a) { return _mm512_mask_compress_ps(a, (WideMask)lanes, a); }

WIDE_INLINE Wide wide_gather(const void *items, WideInt index) { return _mm512_i32gather_ps((__m512i)index, items, 4); }

/* Transposes each 128-bit quarter as a 4 x 4 matrix. */
WIDE_INLINE WideRow wide_transposed(WideRow r) {
    Wide a = _mm512_unpacklo_ps(r.x, r.y), b = _mm512_unpackhi_ps(r.x, r.y);
    Wide c = _mm512_unpacklo_ps(r.z, r.w), d = _mm512_unpackhi_ps(r.z, r.w);
    return (WideRow){_mm512_shuffle_ps(a, c, 0x44), _mm512_shuffle_ps(a, c, 0xee), _mm512_shuffle_ps(b, d, 0x44),
                     _mm512_shuffle_ps(b, d, 0xee)};
}

WIDE_INLINE Wide wide_gather_part(const void *rows, const int32_t *index, int unit, int part) {
    Wide four = _mm512_castps128_ps512(_mm_loadu_ps(ROW_AT(rows, index[part], unit)));
    four = _mm512_insertf32x4(four, _mm_loadu_ps(ROW_AT(rows, index[part + 4], unit)), 1);
    four = _mm512_insertf32x4(four, _mm_loadu_ps(ROW_AT(rows, index[part + 8], unit)), 2);
    return _mm512_insertf32x4(four, _mm_loadu_ps(ROW_AT(rows, index[part + 12], unit)), 3);
}

WIDE_INLINE WideInt wide_part_all(Quad row, int part) {
    (void)part;
    return (WideInt)_mm512_broadcast_i32x4((__m128i)row);
}

WIDE_INLINE Quad wide_least_row(const WideInt parts[4]) {
    WideInt four = wide_int_min(wide_int_min(parts[0], parts[1]), wide_int_min(parts[2], parts[3]));
    Wide two = (Wide)wide_int_min(four, (WideInt)_mm512_shuffle_f32x4((Wide)four, (Wide)four, 0x4e));
    return (Quad)_mm_min_epi32((__m128i)_mm512_extractf32x4_ps(two, 0), (__m128i)_mm512_extractf32x4_ps(two, 1));
}

#define WIDE_SCATTER_QUARTER(quarter)                                                                                  \
    _mm_storeu_ps(ROW_AT(rows, index[4 * (quarter)], unit), _mm512_extractf32x4_ps(r.x, quarter));                     \
    _mm_storeu_ps(ROW_AT(rows, index[4 * (quarter) + 1], unit), _mm512_extractf32x4_ps(r.y, quarter));                 \
    _mm_storeu_ps(ROW_AT(rows, index[4 * (quarter) + 2], unit), _mm512_extractf32x4_ps(r.z, quarter));                 \
    _mm_storeu_ps(ROW_AT(rows, index[4 * (quarter) + 3], unit), _mm512_extractf32x4_ps(r.w, quarter))

WIDE_INLINE void wide_scatter_spaced(void *rows, const int32_t *index, int unit, WideRow row) {
    WideRow r = wide_transposed(row);
    WIDE_SCATTER_QUARTER(0L);
    WIDE_SCATTER_QUARTER(1L);
    WIDE_SCATTER_QUARTER(2L);
    WIDE_SCATTER_QUARTER(3L);
}

/* In each two vectors, swaps the upper half of the first with the lower half of the second. */
WIDE_INLINE WideRow wide_halves_swapped(WideRow r) {
    return (WideRow){_mm512_shuffle_f32x4(r.x, r.y, 0x44), _mm512_shuffle_f32x4(r.x, r.y, 0xee),
                     _mm512_shuffle_f32x4(r.z, r.w, 0x44), _mm512_shuffle_f32x4(r.z, r.w, 0xee)};
}

WIDE_INLINE Wide wide_of_two(Wide a, Wide b, WideInt lanes) { return _mm512_permutex2var_ps(a, (__m512i)lanes, b); }

WIDE_INLINE WideRow wide_load_rows(const void *rows) {
    const Row *from = rows;
    const WideInt xy = {0, 4, 8, 12, 16, 20, 24, 28, 1, 5, 9, 13, 17, 21, 25, 29};
    Wide a = _mm512_loadu_ps(from), b = _mm512_loadu_ps(from + 4), c = _mm512_loadu_ps(from + 8),
         d = _mm512_loadu_ps(from + 12);
    return wide_halves_swapped(
        (WideRow){wide_of_two(a, b, xy), wide_of_two(c, d, xy), wide_of_two(a, b, xy + 2), wide_of_two(c, d, xy + 2)});
}

WIDE_INLINE void wide_store_rows(void *rows, WideRow row) {
    Row *to = rows;
    const WideInt first = {0, 8, 16, 24, 1, 9, 17, 25, 2, 10, 18, 26, 3, 11, 19, 27};
    WideRow r = wide_halves_swapped(row);
    _mm512_storeu_ps(to, wide_of_two(r.x, r.z, first));
    _mm512_storeu_ps(to + 4, wide_of_two(r.x, r.z, first + 4));
    _mm512_storeu_ps(to + 8, wide_of_two(r.y, r.w, first));
    _mm512_storeu_ps(to + 12, wide_of_two(r.y, r.w, first + 4));
}
