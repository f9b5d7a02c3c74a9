/* The AVX-512 instructions of core/wide_avx512.h in plain C, lane by lane as Intel's manual gives them. */
#pragma once

#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef int32_t Sixteen __attribute__((vector_size(64)));
typedef int16_t ThirtyTwo __attribute__((vector_size(64)));

/* Each gives a vector, or a mask, whose lane `i` is the expression. */
#define EMULATED(Type, lanes, ...)                                                                                     \
    ({                                                                                                                 \
        Type made;                                                                                                     \
        for (int i = 0; i < (lanes); i++) made[i] = (__VA_ARGS__);                                                     \
        made;                                                                                                          \
    })
#define FLOATS(...) EMULATED(__m512, 16, __VA_ARGS__)
#define INTEGERS(...) ((__m512i)EMULATED(Sixteen, 16, __VA_ARGS__))
#define MASK_OF(lanes, ...)                                                                                            \
    ({                                                                                                                 \
        unsigned made = 0;                                                                                             \
        for (int i = 0; i < (lanes); i++) made |= (unsigned)(__VA_ARGS__) << i;                                        \
        made;                                                                                                          \
    })
#define MASK(...) ((__mmask16)MASK_OF(16, __VA_ARGS__))
#define SHORTS(...) ((__m512i)EMULATED(ThirtyTwo, 32, (int16_t)(__VA_ARGS__)))
#define SHORT(vector) (((ThirtyTwo)(vector))[i])
#define INTEGER(vector) (((Sixteen)(vector))[i])

static inline __m512 emulated_load(const void *from) {
    __m512 loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

static inline void emulated_store(void *to, __m512 a) { memcpy(to, &a, sizeof a); }

static inline __m512 emulated_insert(__m512 a, __m128 four, int quarter) {
    return FLOATS(i / 4 == quarter ? four[i % 4] : a[i]);
}

static inline __m512 emulated_insert_half(__m512 a, __m256 eight, int half) {
    return FLOATS(i / 8 == half ? eight[i % 8] : a[i]);
}

static inline __m512 emulated_compress(__m512 rest, unsigned mask, __m512 a) {
    for (int i = 0, next = 0; i < 16; i++)
        if (mask >> i & 1) rest[next++] = a[i];
    return rest;
}

static inline int emulated_saturated(int sum) {
    return sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum;
}

#define _mm512_set1_ps(value) FLOATS(value)
#define _mm512_set1_epi32(value) INTEGERS(value)
#define _mm512_sqrt_pd(a) EMULATED(__m512d, 8, __builtin_sqrt((a)[i]))
#define _mm512_broadcast_i32x4(four) INTEGERS(((__v4si)(four))[i % 4])
#define _mm512_loadu_ps emulated_load
#define _mm512_storeu_ps emulated_store
#define _mm512_i32gather_ps(index, items, scale)                                                                       \
    FLOATS(*(const float *)((const char *)(items) + (int64_t)INTEGER(index) * (scale)))

#define _mm512_fmadd_ps(a, b, c) FLOATS(__builtin_fmaf((a)[i], (b)[i], (c)[i]))
#define _mm512_sqrt_ps(a) FLOATS(__builtin_sqrtf((a)[i]))
#define _mm512_min_ps(a, b) FLOATS((a)[i] < (b)[i] ? (a)[i] : (b)[i])
#define _mm512_max_ps(a, b) FLOATS((a)[i] > (b)[i] ? (a)[i] : (b)[i])
#define _mm512_min_epi32(a, b) INTEGERS(INTEGER(a) < INTEGER(b) ? INTEGER(a) : INTEGER(b))
#define _mm512_max_epi32(a, b) INTEGERS(INTEGER(a) > INTEGER(b) ? INTEGER(a) : INTEGER(b))

#define _mm512_cvtepi32_ps(a) FLOATS((float)INTEGER(a))
#define _mm512_cvtps_epi32(a) INTEGERS(_mm_cvtss_si32(_mm_set_ss((a)[i])))

#define _mm512_cmp_ps_mask(a, b, how) MASK((how) == _CMP_LT_OQ ? (a)[i] < (b)[i] : (a)[i] <= (b)[i])
#define _mm512_cmplt_epi32_mask(a, b) MASK(INTEGER(a) < INTEGER(b))
#define _mm512_cmpeq_epi32_mask(a, b) MASK(INTEGER(a) == INTEGER(b))
#define _mm512_mask_cmpneq_epi32_mask(mask, a, b) MASK((mask) >> i & 1 && INTEGER(a) != INTEGER(b))
#define _mm512_testn_epi32_mask(a, b) MASK(!(INTEGER(a) & INTEGER(b)))
#define _mm512_movepi32_mask(a) MASK(INTEGER(a) < 0)
#define _mm512_mask_blend_ps(mask, no, yes) FLOATS((mask) >> i & 1 ? (yes)[i] : (no)[i])
#define _mm512_mask_compress_ps emulated_compress

#define _mm512_unpacklo_ps(a, b) FLOATS((i % 2 ? (b) : (a))[i / 4 * 4 + i % 4 / 2])
#define _mm512_unpackhi_ps(a, b) FLOATS((i % 2 ? (b) : (a))[i / 4 * 4 + i % 4 / 2 + 2])
#define _mm512_shuffle_ps(a, b, picks) FLOATS((i % 4 < 2 ? (a) : (b))[i / 4 * 4 + ((picks) >> i % 4 * 2 & 3)])
#define _mm512_shuffle_f32x4(a, b, picks) FLOATS((i < 8 ? (a) : (b))[((picks) >> i / 4 * 2 & 3) * 4 + i % 4])
#define _mm512_permutex2var_ps(a, index, b) FLOATS((INTEGER(index) & 16 ? (b) : (a))[INTEGER(index) & 15])
#define _mm512_castps128_ps512(four) emulated_insert((__m512){0}, four, 0)
#define _mm512_castps256_ps512(eight) emulated_insert_half((__m512){0}, eight, 0)
#define _mm512_insertf32x8 emulated_insert_half
#define _mm512_insertf32x4 emulated_insert
#define _mm512_extractf32x4_ps(a, quarter) EMULATED(__m128, 4, (a)[4 * (quarter) + i])

#define _mm512_sub_epi16(a, b) SHORTS(SHORT(a) - SHORT(b))
#define _mm512_min_epi16(a, b) SHORTS(SHORT(a) < SHORT(b) ? SHORT(a) : SHORT(b))
#define _mm512_max_epi16(a, b) SHORTS(SHORT(a) > SHORT(b) ? SHORT(a) : SHORT(b))
#define _mm512_adds_epi16(a, b) SHORTS(emulated_saturated(SHORT(a) + SHORT(b)))
#define _mm512_cmpgt_epi16_mask(a, b) MASK_OF(32, SHORT(a) > SHORT(b))
#define _mm512_cvtepi32_epi16(a) ((__m256i)EMULATED(__v16hi, 16, (int16_t)INTEGER(a)))
#define _mm512_cvtepu16_epi32(a) INTEGERS(((__v16hu)(a))[i])
#define _mm512_mask_or_epi32(rest, mask, a, b) INTEGERS((mask) >> i & 1 ? INTEGER(a) | INTEGER(b) : INTEGER(rest))
#define _mm512_shuffle_i64x2(a, b, picks) ((__m512i)_mm512_shuffle_f32x4((__m512)(a), (__m512)(b), picks))

/* So that the program picks that build. */
#define __builtin_cpu_supports(feature) 1
