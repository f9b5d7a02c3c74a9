/* Choosing among the builds of a kernel. A *.simd.c file defines WIDE_NAME(kernel); its header declares all builds
 * with SIMD_DECLARE, and callers write SIMD_PICK(simd, kernel)(arguments). All builds give the same bits. */
#pragma once

#include "core/error.h"

#include <stdint.h>

typedef enum { SIMD_SCALAR, SIMD_AVX2, SIMD_AVX512 } Simd;

/* Data is laid out and padded in batches of this many elements, whatever the instruction set. */
enum { BATCH = 16 };

/* A batch of vectors. */
typedef struct {
    float x[BATCH], y[BATCH], z[BATCH];
} Lanes3;

/* The four integers of one row. They wrap. */
typedef uint32_t Quad __attribute__((vector_size(16), may_alias));

Simd simd_best(void);
/* The best that this processor has, or what THRONG_SIMD asks for. */
bool simd_choose(Simd *simd, Error *error);
const char *simd_name(Simd simd);

#if defined(__x86_64__)
#define SIMD_DECLARE(Result, kernel, ...)                                                                              \
    Result kernel##_scalar(__VA_ARGS__);                                                                               \
    Result kernel##_avx2(__VA_ARGS__);                                                                                 \
    Result kernel##_avx512(__VA_ARGS__)
#define SIMD_PICK(simd, kernel)                                                                                        \
    ((simd) == SIMD_AVX512 ? kernel##_avx512 : (simd) == SIMD_AVX2 ? kernel##_avx2 : kernel##_scalar)
#else
#define SIMD_DECLARE(Result, kernel, ...) Result kernel##_scalar(__VA_ARGS__)
#define SIMD_PICK(simd, kernel) ((void)(simd), kernel##_scalar)
#endif

/* Visits the positions of the set bits, lowest first. */
#define EACH_BIT(bit, bits)                                                                                            \
    for (unsigned bit##_left = (bits), bit = 0; bit##_left && (bit = (unsigned)__builtin_ctz(bit##_left), 1);          \
         bit##_left &= bit##_left - 1)
