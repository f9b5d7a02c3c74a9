/* The eight-lane build of core/wide.h. */
#pragma once

#include <immintrin.h>

#define WIDE_NAME(kernel) kernel##_avx2

typedef __m256 Wide;
typedef uint32_t WideInt __attribute__((vector_size(32)));
typedef __m256 WideMask; /* only each lane's sign bit counts */

typedef struct {
    Wide x, y, z, w;
} WideRow;

WIDE_INLINE Wide wide_all(float value) { return _mm256_set1_ps(value); }
WIDE_INLINE WideInt wide_int_all(int32_t value) { return (WideInt)_mm256_set1_epi32(value); }
WIDE_INLINE WideInt wide_int_lanes(void) { return (WideInt){0, 1, 2, 3, 4, 5, 6, 7}; }
WIDE_INLINE Wide wide_fma(Wide a, Wide b, Wide c) { return _mm256_fmadd_ps(a, b, c); }
WIDE_INLINE Wide wide_sqrt(Wide a) { return _mm256_sqrt_ps(a); }
WIDE_INLINE Wide wide_min(Wide a, Wide b) { return _mm256_min_ps(a, b); }
WIDE_INLINE Wide wide_max(Wide a, Wide b) { return _mm256_max_ps(a, b); }
WIDE_INLINE WideInt wide_int_min(WideInt a, WideInt b) { return (WideInt)_mm256_min_epi32((__m256i)a, (__m256i)b); }
WIDE_INLINE WideInt wide_int_max(WideInt a, WideInt b) { return (WideInt)_mm256_max_epi32((__m256i)a, (__m256i)b); }
WIDE_INLINE Wide wide_from_int(WideInt a) { return _mm256_cvtepi32_ps((__m256i)a); }
WIDE_INLINE WideInt wide_round(Wide a) { return (WideInt)_mm256_cvtps_epi32(a); }
WIDE_INLINE WideMask wide_less(Wide a, Wide b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
WIDE_INLINE WideMask wide_at_most(Wide a, Wide b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
WIDE_INLINE WideMask wide_int_less(WideInt a, WideInt b) { return (Wide)_mm256_cmpgt_epi32((__m256i)b, (__m256i)a); }
WIDE_INLINE WideMask wide_int_equal(WideInt a, WideInt b) { return (Wide)(a == b); }
WIDE_INLINE WideMask wide_int_unequal_in(WideMask lanes, WideInt a, WideInt b) {
    return _mm256_andnot_ps((Wide)(a == b), lanes);
}
WIDE_INLINE WideMask wide_int_lacks(WideInt a, WideInt bits) { return (Wide)((a & bits) == 0); }
WIDE_INLINE WideMask wide_int_negative(WideInt a) { return (Wide)a; }
WIDE_INLINE WideMask mask_and(WideMask a, WideMask b) { return _mm256_and_ps(a, b); }
WIDE_INLINE WideMask mask_or(WideMask a, WideMask b) { return _mm256_or_ps(a, b); }
WIDE_INLINE WideMask mask_not(WideMask a) { return (Wide) ~(WideInt)a; }
WIDE_INLINE unsigned mask_bits(WideMask a) { return (unsigned)_mm256_movemask_ps(a); }
WIDE_INLINE WideMask mask_from_bits_at(unsigned bits, int first) {
    return (Wide)(wide_int_all((int32_t)bits) << (31 - (unsigned)first - wide_int_lanes()));
}
WIDE_INLINE Wide wide_select(WideMask mask, Wide yes, Wide no) { return _mm256_blendv_ps(no, yes, mask); }

/* For each choice of lanes, their numbers in order, four bits each. The pdep and pext instructions could work that out,
 * but take hundreds of cycles on AMD's processors before Zen 3. */
#define PICKED(lanes, lane) (((lanes) >> (lane)&1U) * (lane) << 4 * __builtin_popcount((lanes) % (1U << (lane))))
#define PICKS_1(n)                                                                                                     \
    (PICKED(n, 1) | PICKED(n, 2) | PICKED(n, 3) | PICKED(n, 4) | PICKED(n, 5) | PICKED(n, 6) | PICKED(n, 7))
#define PICKS_4(n) PICKS_1(n), PICKS_1((n) + 1), PICKS_1((n) + 2), PICKS_1((n) + 3)
#define PICKS_16(n) PICKS_4(n), PICKS_4((n) + 4), PICKS_4((n) + 8), PICKS_4((n) + 12)
#define PICKS_64(n) PICKS_16(n), PICKS_16((n) + 16), PICKS_16((n) + 32), PICKS_16((n) + 48)
static const uint32_t wide_picks[256] = {PICKS_64(0U), PICKS_64(64U), PICKS_64(128U), PICKS_64(192U)};

WIDE_INLINE Wide wide_pick(unsigned lanes, Wide a) {
    return _mm256_permutevar8x32_ps(a, (__m256i)(wide_int_all((int32_t)wide_picks[lanes]) >> 4 * wide_int_lanes()));
}

WIDE_INLINE Wide wide_gather(const void *items, WideInt index) { return _mm256_i32gather_ps(items, (__m256i)index, 4); }

/* Transposes each 128-bit half as a 4 x 4 matrix. */
WIDE_INLINE WideRow wide_transposed(WideRow r) {
    Wide a = _mm256_unpacklo_ps(r.x, r.y), b = _mm256_unpackhi_ps(r.x, r.y);
    Wide c = _mm256_unpacklo_ps(r.z, r.w), d = _mm256_unpackhi_ps(r.z, r.w);
    return (WideRow){_mm256_shuffle_ps(a, c, 0x44), _mm256_shuffle_ps(a, c, 0xee), _mm256_shuffle_ps(b, d, 0x44),
                     _mm256_shuffle_ps(b, d, 0xee)};
}

WIDE_INLINE Wide wide_gather_part(const void *rows, const int32_t *index, int unit, int part) {
    return _mm256_loadu2_m128(ROW_AT(rows, index[part + 4], unit), ROW_AT(rows, index[part], unit));
}

WIDE_INLINE WideInt wide_part_all(Quad row, int part) {
    (void)part;
    return (WideInt)_mm256_broadcastsi128_si256((__m128i)row);
}

WIDE_INLINE Quad wide_least_row(const WideInt parts[4]) {
    __m256i two = (__m256i)wide_int_min(wide_int_min(parts[0], parts[1]), wide_int_min(parts[2], parts[3]));
    return (Quad)_mm_min_epi32(_mm256_castsi256_si128(two), _mm256_extracti128_si256(two, 1));
}

#define WIDE_SCATTER_HALF(half)                                                                                        \
    _mm_storeu_ps(ROW_AT(rows, index[4 * (half)], unit), _mm256_extractf128_ps(r.x, half));                            \
    _mm_storeu_ps(ROW_AT(rows, index[4 * (half) + 1], unit), _mm256_extractf128_ps(r.y, half));                        \
    _mm_storeu_ps(ROW_AT(rows, index[4 * (half) + 2], unit), _mm256_extractf128_ps(r.z, half));                        \
    _mm_storeu_ps(ROW_AT(rows, index[4 * (half) + 3], unit), _mm256_extractf128_ps(r.w, half))

WIDE_INLINE void wide_scatter_spaced(void *rows, const int32_t *index, int unit, WideRow row) {
    WideRow r = wide_transposed(row);
    WIDE_SCATTER_HALF(0L);
    WIDE_SCATTER_HALF(1L);
}

static const int32_t wide_consecutive[8] = {0, 1, 2, 3, 4, 5, 6, 7};

WIDE_INLINE WideRow wide_load_rows(const void *rows) {
    const float *from = rows;
    return wide_transposed((WideRow){_mm256_loadu2_m128(from + 16, from), _mm256_loadu2_m128(from + 20, from + 4),
                                     _mm256_loadu2_m128(from + 24, from + 8),
                                     _mm256_loadu2_m128(from + 28, from + 12)});
}

WIDE_INLINE void wide_store_rows(void *rows, WideRow row) {
    wide_scatter_spaced(rows, wide_consecutive, sizeof(Row), row);
}
