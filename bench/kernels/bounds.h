/* Loops that do nothing but arithmetic, or nothing but reading, as fast as one core can. */
#pragma once

#include "core/simd.h"

#include <stdint.h>

/* Each returns how many vector instructions of its kind it ran, and leaves a result so that none is skipped. */
SIMD_DECLARE(int64_t, bound_arithmetic, int64_t rounds, float *result);
/* `count` is a multiple of 128. */
SIMD_DECLARE(int64_t, bound_reading, const float *values, int64_t count, int64_t rounds, float *result);
