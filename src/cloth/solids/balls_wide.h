/* Picking the balls that reach a box, for *.simd.c files only. */
#pragma once

#include "cloth/solids/planes_wide.h"
#include "cloth/solids/skin_query.h"

typedef struct {
    Wide3 low, high;
    Wide reach; /* beyond the box */
} WideBounds;

/* Of the balls from `first` on. */
WIDE_INLINE WideMask balls_reaching(const Balls *balls, int32_t first, const WideBounds *bounds) {
    Wide3 at = {wide_load(balls->x + first), wide_load(balls->y + first), wide_load(balls->z + first)};
    Wide3 away = {at.x - wide_clamp(at.x, bounds->low.x, bounds->high.x),
                  at.y - wide_clamp(at.y, bounds->low.y, bounds->high.y),
                  at.z - wide_clamp(at.z, bounds->low.z, bounds->high.z)};
    Wide range = (wide_load(balls->radius + first) + bounds->reach) * wide_all(1.001f);
    return mask_and(wide_at_most(wide3_dot(away, away), range * range), mask_first(balls->count - first));
}

/* Fills the empty list `near`, and returns it. */
WIDE_INLINE Balls balls_near(Balls all, const WideBounds *bounds, Balls near) {
    for (int32_t first = 0; first < all.count; first += WIDE_LANES) {
        WideMask kept = balls_reaching(&all, first, bounds);
        if (!mask_any(kept)) continue;
        wide_store(near.x + near.count, wide_compress(kept, wide_load(all.x + first)));
        wide_store(near.y + near.count, wide_compress(kept, wide_load(all.y + first)));
        wide_store(near.z + near.count, wide_compress(kept, wide_load(all.z + first)));
        wide_store(near.radius + near.count, wide_compress(kept, wide_load(all.radius + first)));
        wide_int_store(near.index + near.count, wide_int_compress(kept, wide_int_all(first) + wide_int_lanes()));
        near.count += mask_count(kept);
    }
    return near;
}

WIDE_INLINE void balls_store(const Balls *balls, int32_t first, Wide3 centre, Wide radius) {
    wide_store(balls->x + first, centre.x);
    wide_store(balls->y + first, centre.y);
    wide_store(balls->z + first, centre.z);
    wide_store(balls->radius + first, radius);
}

WIDE_INLINE Wide3 columns_load3(float *const columns[3], int32_t first) {
    return (Wide3){wide_load(columns[0] + first), wide_load(columns[1] + first), wide_load(columns[2] + first)};
}

WIDE_INLINE void columns_store3(float *const columns[3], int32_t first, Wide3 value) {
    wide_store(columns[0] + first, value.x);
    wide_store(columns[1] + first, value.y);
    wide_store(columns[2] + first, value.z);
}
