/* Puts one batch of numbers through every operation of core/wide.h, so that its builds can be compared. */
#pragma once

#include "core/simd.h"
#include "core/vec.h"

enum { TRIAL_RESULTS = 72, TRIAL_ROWS = 24 };

typedef struct {
    float a[BATCH], b[BATCH], c[BATCH];
    int32_t i[BATCH], j[BATCH], row[BATCH];
    Row rows[TRIAL_ROWS];
    int left; /* the items that remain, for mask_first */
} TrialInput;

typedef struct {
    float results[TRIAL_RESULTS][BATCH];
    float kept[2 * BATCH];
    int32_t kept_integers[2 * BATCH], kept_count;
    uint32_t less_bits;
    int32_t least[4]; /* over the chosen rows' bits, each plus the first four of `i` */
    Row scattered[TRIAL_ROWS], stored[BATCH];
} TrialOutput;

SIMD_DECLARE(void, wide_trial, const TrialInput *in, TrialOutput *out);
