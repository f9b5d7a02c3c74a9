/* A query's triangles a vector at a time, for *.simd.c files only. */
#pragma once

#include "cloth/solids/face_contacts.h"
#include "cloth/solids/planes_wide.h"

/* Where some rows are at the start of the step, relative to the query's origin. */
WIDE_INLINE Wide3 corner_starts(const FaceQuery *query, const int32_t *rows) {
    return wide_fixed_difference(wide_gather_rows(query->start, read_back(rows)), fixed_row_all(query->origin_row));
}

#define CORNER_ROWS(query, member, rows)                                                                               \
    wide_gather_spaced(&(query)->corners->member, read_back(rows), sizeof(FaceCorner))

WIDE_INLINE Wide3 wide3_mixed(Wide3 a, Wide3 b, Wide3 c, Wide3 weights) {
    return wide3_along(wide3_along(wide3_scale(a, weights.x), b, weights.y), c, weights.z);
}

WIDE_INLINE Wide3 wide3_mapped(const Affine *map, Wide3 point) {
    Wide3 sum = wide3_along(wide3_all(map->origin), wide3_all(map->x), point.x);
    return wide3_along(wide3_along(sum, wide3_all(map->y), point.y), wide3_all(map->z), point.z);
}
