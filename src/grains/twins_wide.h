/* Gathering and scattering twins: two rows side by side, which move as one load or store. For *.simd.c files only. */
#pragma once

#include "core/wide.h"

typedef uint32_t Twin __attribute__((vector_size(32), aligned(4), may_alias));

#define TWIN_AT(twins, index, unit) (*(Twin *)ROW_AT(twins, index, unit))

/* Adding and subtracting take the bits as integers. */
typedef enum { TWINS_STORE, TWINS_ADD, TWINS_SUBTRACT } TwinsPut;

#define TWIN_PUT(twin, how, value)                                                                                     \
    ((how) == TWINS_STORE ? (void)((twin) = (value))                                                                   \
     : (how) == TWINS_ADD ? (void)((twin) += (value))                                                                  \
                          : (void)((twin) -= (value)))

/* One twin less another, and the sum of their second rows. Working that out before transposing saves shuffles. */
typedef struct {
    Wide3 first, second;
    WideRow second_sum;
} TwinsCompared;

#if WIDE_LANES == 1

WIDE_INLINE WideRows twins_gather(const void *twins, const int32_t *index, int unit) {
    return wide_gather_both(twins, (const Row *)twins + 1, index, unit);
}

WIDE_INLINE void twins_scatter_parts(void *twins, const int32_t *index, int unit, WideRows rows, TwinsPut how) {
    uint32_t numbers[8];
    memcpy(numbers, &rows, sizeof numbers);
    for (int i = 0; i < 8; i++) TWIN_PUT(TWIN_AT(twins, *index, unit)[i], how, numbers[i]);
}

WIDE_INLINE TwinsCompared twins_compare(const void *twins, const int32_t *a, const int32_t *b, int unit) {
    WideRows one = twins_gather(twins, a, unit), other = twins_gather(twins, b, unit);
    return (TwinsCompared){
        wide3_sub(wide3_of(other.first), wide3_of(one.first)), wide3_sub(wide3_of(other.second), wide3_of(one.second)),
        wide3_row(wide3_add(wide3_of(other.second), wide3_of(one.second)), other.second.w + one.second.w)};
}

WIDE_INLINE Wide twins_load_first(const void *twins, int64_t at) { return ((const float *)twins)[2 * at - at % 4]; }

#else

/* A part is the twins of every fourth lane, from lane `first` up to half the vector further. `unzip` takes the first or
 * the second rows out of two parts, and `zip` undoes that. */
#if WIDE_LANES == 16
#define UNZIP_FIRST 0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27
#define UNZIP_SECOND 4, 5, 6, 7, 12, 13, 14, 15, 20, 21, 22, 23, 28, 29, 30, 31
#define ZIP_LOW 0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23
#define ZIP_HIGH 8, 9, 10, 11, 24, 25, 26, 27, 12, 13, 14, 15, 28, 29, 30, 31

WIDE_INLINE Wide part_load(const void *twins, const int32_t *first, int unit) {
    return _mm512_insertf32x8(_mm512_castps256_ps512((__m256)TWIN_AT(twins, first[0], unit)),
                              (__m256)TWIN_AT(twins, first[4], unit), 1);
}

WIDE_INLINE void part_put(void *twins, const int32_t *first, int unit, Wide part, TwinsPut how) {
    TWIN_PUT(TWIN_AT(twins, first[0], unit), how, (Twin)__builtin_shufflevector(part, part, 0, 1, 2, 3, 4, 5, 6, 7));
    TWIN_PUT(TWIN_AT(twins, first[4], unit), how,
             (Twin)__builtin_shufflevector(part, part, 8, 9, 10, 11, 12, 13, 14, 15));
}
#else
#define UNZIP_FIRST 0, 1, 2, 3, 8, 9, 10, 11
#define UNZIP_SECOND 4, 5, 6, 7, 12, 13, 14, 15
#define ZIP_LOW UNZIP_FIRST
#define ZIP_HIGH UNZIP_SECOND

WIDE_INLINE Wide part_load(const void *twins, const int32_t *first, int unit) {
    return (Wide)TWIN_AT(twins, *first, unit);
}
WIDE_INLINE void part_put(void *twins, const int32_t *first, int unit, Wide part, TwinsPut how) {
    TWIN_PUT(TWIN_AT(twins, *first, unit), how, (Twin)part);
}
#endif

WIDE_INLINE WideRows twins_gather(const void *twins, const int32_t *index, int unit) {
    Wide first[4], second[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        Wide low = part_load(twins, index + k, unit), high = part_load(twins, index + WIDE_LANES / 2 + k, unit);
        first[k] = __builtin_shufflevector(low, high, UNZIP_FIRST);
        second[k] = __builtin_shufflevector(low, high, UNZIP_SECOND);
    }
    return (WideRows){wide_transposed((WideRow){first[0], first[1], first[2], first[3]}),
                      wide_transposed((WideRow){second[0], second[1], second[2], second[3]})};
}

WIDE_INLINE TwinsCompared twins_compare(const void *twins, const int32_t *a, const int32_t *b, int unit) {
    Wide first[4], second[4], sum[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        Wide low_a = part_load(twins, a + k, unit), high_a = part_load(twins, a + WIDE_LANES / 2 + k, unit);
        Wide low_b = part_load(twins, b + k, unit), high_b = part_load(twins, b + WIDE_LANES / 2 + k, unit);
        first[k] = __builtin_shufflevector(low_b - low_a, high_b - high_a, UNZIP_FIRST);
        second[k] = __builtin_shufflevector(low_b - low_a, high_b - high_a, UNZIP_SECOND);
        sum[k] = __builtin_shufflevector(low_b + low_a, high_b + high_a, UNZIP_SECOND);
    }
    return (TwinsCompared){wide3_of(wide_transposed((WideRow){first[0], first[1], first[2], first[3]})),
                           wide3_of(wide_transposed((WideRow){second[0], second[1], second[2], second[3]})),
                           wide_transposed((WideRow){sum[0], sum[1], sum[2], sum[3]})};
}

/* A vector of the numbers of the first rows alone, from the one `at` that place among them. */
WIDE_INLINE Wide twins_load_first(const void *twins, int64_t at) {
    const float *from = (const float *)twins + 2 * at;
    return __builtin_shufflevector(wide_load(from), wide_load(from + WIDE_LANES), UNZIP_FIRST);
}

WIDE_INLINE void twins_scatter_parts(void *twins, const int32_t *index, int unit, WideRows rows, TwinsPut how) {
    WideRow a = rows.first, b = rows.second;
    const Wide first[] = {a.x, a.y, a.z, a.w}, second[] = {b.x, b.y, b.z, b.w};
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        part_put(twins, index + k, unit, __builtin_shufflevector(first[k], second[k], ZIP_LOW), how);
        part_put(twins, index + WIDE_LANES / 2 + k, unit, __builtin_shufflevector(first[k], second[k], ZIP_HIGH), how);
    }
}

#endif

/* twins_scatter_parts is the same for rows that are transposed. */
WIDE_INLINE void twins_scatter(void *twins, const int32_t *index, int unit, WideRows rows, TwinsPut how) {
    twins_scatter_parts(twins, index, unit, (WideRows){wide_transposed(rows.first), wide_transposed(rows.second)}, how);
}
