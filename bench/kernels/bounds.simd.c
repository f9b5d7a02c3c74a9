#include "bench/kernels/bounds.h"

#include "core/wide.h"

enum { FUSED_CHAINS = 8, SUM_CHAINS = 6, STREAMS = 8 }; /* enough to hide each unit's latency, in 16 registers */

static void leave_sum(const Wide *values, int count, float *result) {
    Wide sum = wide_zero();
    for (int i = 0; i < count; i++) sum += values[i];
    wide_store(result, sum);
}

/* Some processors have adders beside their multipliers, so both are kept busy. */
int64_t WIDE_NAME(bound_arithmetic)(int64_t rounds, float *result) {
    Wide chains[FUSED_CHAINS + SUM_CHAINS], half = wide_all(0.5f);
    for (int i = 0; i < FUSED_CHAINS + SUM_CHAINS; i++) chains[i] = wide_all((float)i);
    for (int64_t round = 0; round < rounds; round++) {
#pragma GCC unroll 8
        for (int i = 0; i < FUSED_CHAINS; i++) chains[i] = wide_fma(chains[i], half, half);
#pragma GCC unroll 8
        for (int i = FUSED_CHAINS; i < FUSED_CHAINS + SUM_CHAINS; i++) chains[i] += half;
    }
    leave_sum(chains, FUSED_CHAINS + SUM_CHAINS, result);
    return rounds * (FUSED_CHAINS + SUM_CHAINS);
}

int64_t WIDE_NAME(bound_reading)(const float *values, int64_t count, int64_t rounds, float *result) {
    Wide sums[STREAMS] = {0};
    for (int64_t round = 0; round < rounds; round++) {
        for (int64_t at = 0; at < count; at += STREAMS * WIDE_LANES) {
#pragma GCC unroll 8
            for (int i = 0; i < STREAMS; i++) sums[i] += wide_load(values + at + i * WIDE_LANES);
        }
    }
    leave_sum(sums, STREAMS, result);
    return rounds * count / WIDE_LANES;
}
