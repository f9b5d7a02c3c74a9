/* The packed normals of body/skinning.h a vector at a time, for *.simd.c files only. */
#pragma once

#include "body/skinning.h"
#include "core/wide.h"

/* NORMAL_ONE long. */
WIDE_INLINE Wide3 unpacked_normal(Wide bits) {
    const uint32_t mask = (1U << NORMAL_BITS) - 1;
    WideInt packed = wide_bits(bits);
    return (Wide3){wide_from_int((packed & mask) - NORMAL_ZERO),
                   wide_from_int((packed >> NORMAL_BITS & mask) - NORMAL_ZERO),
                   wide_from_int((packed >> 2 * NORMAL_BITS) - NORMAL_ZERO)};
}

WIDE_INLINE Wide packed_normal(Wide3 normal) {
    Wide scale = wide_all(NORMAL_ONE) / wide_max(wide3_length(normal), wide_all(1e-18f)), zero = wide_all(NORMAL_ZERO);
    return wide_of_bits(wide_round(wide_fma(normal.x, scale, zero)) |
                        wide_round(wide_fma(normal.y, scale, zero)) << NORMAL_BITS |
                        wide_round(wide_fma(normal.z, scale, zero)) << 2 * NORMAL_BITS);
}
