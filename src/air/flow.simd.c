#include "air/flow.h"

#include "air/sweep.h"

/* The speed along `axis` where the faces along `face_axis` are. */
WIDE_INLINE Wide speed_at_faces(const Flow *flow, int axis, int face_axis, int64_t at) {
    const float *speed = flow->speed[axis] + at;
    Wide wind = wide_all((float)vec_axis(flow->wind, axis));
    if (axis == face_axis) return wide_load(speed) + wind;
    int64_t up = flow->block.stride[axis], back = flow->block.stride[face_axis];
    Wide sum = (wide_load(speed) + wide_load(speed + up)) + (wide_load(speed - back) + wide_load(speed + up - back));
    return wide_fma(sum, wide_all(0.25f), wind);
}

/* A place near each face, as the lowest of the eight faces around it and the shares of the way to the others. */
typedef struct {
    WideInt corner;
    Wide share[3];
} Place;

WIDE_INLINE Place place_after(const Flow *flow, int face_axis, int64_t at, double seconds) {
    Place place = {.corner = wide_int_lanes()};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        Wide cells = speed_at_faces(flow, axis, face_axis, at) * wide_all((float)(seconds / flow->cell));
        cells = wide_clamp(cells, wide_all(-FLOW_REACH), wide_all(FLOW_REACH));
        WideInt whole = wide_round(cells - wide_all(0.5f));
        place.corner += whole * wide_int_all((int32_t)flow->block.stride[axis]);
        place.share[axis] = cells - wide_from_int(whole);
    }
    return place;
}

WIDE_INLINE int64_t corner_offset(const Block *block, int corner) {
    return (corner & 1) + (corner >> 1 & 1) * block->stride[1] + (corner >> 2) * block->stride[2];
}

/* In smooth flow all lanes look the same number of cells away, and plain loads are much faster than gathers. */
WIDE_INLINE void gather_corners(const Block *block, const float *values, Place place, Wide corners[8]) {
    int32_t first[WIDE_LANES];
    wide_int_store(first, place.corner);
    if (mask_any(mask_not(wide_int_equal(place.corner, wide_int_all(first[0]) + wide_int_lanes())))) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) corners[i] = wide_gather(values + corner_offset(block, i), place.corner);
    } else {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) corners[i] = wide_load(values + first[0] + corner_offset(block, i));
    }
}

WIDE_INLINE Wide mix(Wide a, Wide b, Wide share) { return wide_fma(b - a, share, a); }

WIDE_INLINE Wide value_at(const Block *block, const float *values, Place place) {
    Wide v[8], x = place.share[0], y = place.share[1];
    gather_corners(block, values, place, v);
    return mix(mix(mix(v[0], v[1], x), mix(v[2], v[3], x), y), mix(mix(v[4], v[5], x), mix(v[6], v[7], x), y),
               place.share[2]);
}

WIDE_INLINE Wide within_corners(const Block *block, const float *values, Place place, Wide value) {
    Wide corners[8];
    gather_corners(block, values, place, corners);
    Wide least = corners[0], most = corners[0];
#pragma GCC unroll 7
    for (int i = 1; i < 8; i++) {
        least = wide_min(least, corners[i]);
        most = wide_max(most, corners[i]);
    }
    return wide_clamp(value, least, most);
}

void WIDE_NAME(flow_carry)(const Flow *flow, int axis, double seconds, float *carried) {
    const Flow f = *flow;
    EACH_RUN (at, left, &f.block) {
        store_run(carried + at, left, value_at(&f.block, f.speed[axis] + at, place_after(&f, axis, at, -seconds)));
    }
}

void WIDE_NAME(flow_sharpen)(const Flow *flow, const Flow *carried, int axis, double seconds, float *result) {
    const Flow f = *carried;
    EACH_RUN (at, left, &f.block) {
        const float *speed = flow->speed[axis] + at, *rough = f.speed[axis] + at;
        Wide returned = value_at(&f.block, rough, place_after(&f, axis, at, seconds));
        Wide sharp = wide_fma(wide_load(speed) - returned, wide_all(0.5f), wide_load(rough));
        store_run(result + at, left, within_corners(&f.block, speed, place_after(&f, axis, at, -seconds), sharp));
    }
}

void WIDE_NAME(flow_excess)(const Flow *flow, float *excess) {
    const Flow f = *flow;
    EACH_RUN (at, left, &f.block) {
        Wide sum = wide_zero();
        for (int axis = 0; axis < 3; axis++)
            sum += wide_load(f.speed[axis] + at) - wide_load(f.speed[axis] + at + f.block.stride[axis]);
        store_run(excess + at, left, sum);
    }
}

void WIDE_NAME(flow_push)(Flow *flow, const float *pressure) {
    const Flow f = *flow;
    /* Air that has died down would sink into subnormal numbers, which are slow. */
    Wide still = wide_all(1e-12f);
    EACH_RUN (at, left, &f.block) {
        for (int axis = 0; axis < 3; axis++) {
            Wide drop = wide_load(pressure + at - f.block.stride[axis]) - wide_load(pressure + at);
            /* NaN becomes infinity, which block_largest does not overlook. */
            Wide speed = wide_min(wide_load(f.speed[axis] + at) + drop, wide_all(INFINITY));
            store_run(f.speed[axis] + at, left, wide_or_zero(mask_not(wide_less(wide_abs(speed), still)), speed));
        }
    }
}
