#include "air/level.h"

#include "air/sweep.h"

/* Differences come first, so that a large pressure in a sealed space costs no precision. */
WIDE_INLINE Wide left_side(const Level *level, const float *pressure, int64_t at) {
    Wide here = wide_load(pressure + at), sum = here * wide_all(level->give);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        int64_t step = level->block.stride[axis];
        sum = wide_fma(wide_load(level->opening[axis] + at), here - wide_load(pressure + at - step), sum);
        sum = wide_fma(wide_load(level->opening[axis] + at + step), here - wide_load(pressure + at + step), sum);
    }
    return sum;
}

WIDE_INLINE Wide where_air(const Level *level, int64_t at, Wide value) {
    return wide_or_zero(wide_less(wide_zero(), wide_load(level->inverse + at)), value);
}

/* The kernels work on a copy of the level, which the compiler can see that no store changes. */
void WIDE_NAME(level_apply)(const Level *level, const float *pressure, float *result) {
    const Level l = *level;
    EACH_RUN (at, left, &l.block) store_run(result + at, left, where_air(&l, at, left_side(&l, pressure, at)));
}

void WIDE_NAME(level_residual)(const Level *level, const float *pressure, float *result) {
    const Level l = *level;
    EACH_RUN (at, left, &l.block) {
        store_run(result + at, left, where_air(&l, at, wide_load(l.source + at) - left_side(&l, pressure, at)));
    }
}

void WIDE_NAME(level_relax)(const Level *level, const float *pressure, float weight, float *result) {
    const Level l = *level;
    EACH_RUN (at, left, &l.block) {
        Wide gain = wide_load(l.inverse + at) * wide_all(weight), source = wide_load(l.source + at);
        if (pressure)
            store_run(result + at, left,
                      wide_fma(gain, source - left_side(&l, pressure, at), wide_load(pressure + at)));
        else
            store_run(result + at, left, gain * source);
    }
}

void WIDE_NAME(block_combine)(const Block *block, const float *a, float scale, const float *b, float *result) {
    EACH_RUN (at, left, block) {
        store_run(result + at, left, wide_fma(wide_load(b + at), wide_all(scale), wide_load(a + at)));
    }
}

float WIDE_NAME(block_largest)(const Block *block, const float *a, const float *b) {
    Wide most = wide_zero();
    EACH_RUN (at, left, block) {
        Wide value = load_run(a + at, left);
        if (b) value *= wide_load(b + at);
        most = wide_max(wide_abs(value), most);
    }
    float lanes[WIDE_LANES], largest = 0;
    wide_store(lanes, most);
    for (int i = 0; i < WIDE_LANES; i++) largest = MAX(largest, lanes[i]);
    return largest;
}

int64_t WIDE_NAME(block_dot)(const Block *block, const float *a, const float *b, float scale) {
    int64_t sums[WIDE_LANES] = {0}, sum = 0;
    EACH_RUN (at, left, block) {
        int32_t terms[WIDE_LANES];
        wide_int_store(terms, wide_round(load_run(a + at, left) * wide_load(b + at) * wide_all(scale)));
        for (int i = 0; i < WIDE_LANES; i++) sums[i] += terms[i];
    }
    for (int i = 0; i < WIDE_LANES; i++) sum += sums[i];
    return sum;
}
