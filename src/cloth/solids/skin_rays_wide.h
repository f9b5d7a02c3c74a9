/* What the search for pairs of faces and skin shares with their contacts, for *.simd.c files only. Each sample of the
 * skin casts a ray along its normal. */
#pragma once

#include "cloth/solids/faces_wide.h"
#include "cloth/solids/skin_walk_wide.h"

/* Metres. A ray may miss a triangle by this much, so that narrow ones and the creases between them feel it, but by no
 * more than this share of the triangle. */
#define RAY_WIDTH 0.003f
#define WIDEST_MISS 0.3f
/* Metres that faces keep if their vertices keep as much. The skin stands out nearly so far between its samples. */
#define LEAST_FACE_GAP 0.002f
/* Metres of room from which a contact is not worth making: at all, and beyond the room that the corners have. */
#define FACE_MARGIN 0.006f
#define SPARE_ROOM 0.0003f
/* Metres by which skin on the side of the base may stand out through a face and still push it. */
#define DEEPEST_UNDER 0.015f
/* The least cosine between a ray and a face's normal. */
#define LEAST_FACING 0.25f

/* Samples at the start of the step, with their motion in the frame that drifts with the agent. */
typedef struct {
    Wide3 point, normal, motion;
} Rays;

/* Of rows that hold a SkinSample. */
WIDE_INLINE Rays rays_of(const MovingSkin *skin, WideRow samples) {
    int32_t points[2][WIDE_LANES];
    wide_store(points[0], samples.x);
    wide_store(points[1], samples.y);
    Corner from = start_corner(skin, points[0], wide3_zero());
    Rays rays = {from.point, from.normal, end_point(skin, points[0], from.point)};
    WideMask between = wide_less(wide_zero(), samples.w);
    if (mask_any(between)) {
        Corner to = start_corner(skin, points[1], wide3_zero());
        Wide3 motion = end_point(skin, points[1], to.point);
        rays.point =
            wide3_select(between, wide3_along(from.point, wide3_sub(to.point, from.point), samples.w), from.point);
        rays.normal = wide3_along(from.normal, wide3_sub(to.normal, from.normal), samples.w);
        rays.motion =
            wide3_select(between, wide3_along(rays.motion, wide3_sub(motion, rays.motion), samples.w), rays.motion);
    }
    rays.normal = wide3_scale(rays.normal, 1 / (wide3_length(rays.normal) + TINY));
    return rays;
}

typedef struct {
    Wide3 normal;
    Wide3 across_u, across_v; /* how the weights of the second and third corner grow with the place */
    Wide3 least;              /* for the three weights of a hit */
} Targets;

WIDE_INLINE Targets targets_of(const MovingSkin *skin, const Wide3 corners[3]) {
    Wide3 first = wide3_sub(corners[1], corners[0]), second = wide3_sub(corners[2], corners[0]);
    Wide3 normal = wide3_cross(first, second);
    Wide per_area = 1 / (wide3_length(normal) + 1e-15f), width = wide_all(-RAY_WIDTH * skin->scale);
    normal = wide3_scale(normal, per_area);
    Wide3 across_u = wide3_scale(wide3_cross(second, normal), per_area);
    Wide3 across_v = wide3_scale(wide3_cross(normal, first), per_area);
    const Wide widest = wide_all(-WIDEST_MISS);
    return (Targets){normal,
                     across_u,
                     across_v,
                     {wide_max(width * wide3_length(wide3_add(across_u, across_v)), widest),
                      wide_max(width * wide3_length(across_u), widest),
                      wide_max(width * wide3_length(across_v), widest)}};
}

WIDE_INLINE WideMask is_inside(Wide3 least, Wide3 weights) {
    return mask_and(mask_and(wide_less(least.y, weights.y), wide_less(least.z, weights.z)),
                    wide_less(least.x, weights.x));
}

/* What a face keeps from the skin, where its vertices keep `gap`. */
WIDE_INLINE Wide face_gap(const MovingSkin *skin, Wide gap) {
    return wide_clamp(wide_all(LEAST_FACE_GAP * skin->scale), FACE_CLEARANCE * gap, gap);
}

/* A corner's room or gap, within what can matter. */
WIDE_INLINE Wide bounded_room(const MovingSkin *skin, Wide room) {
    return wide_clamp(room, wide_zero(), wide_all(BASE_LOST * skin->scale));
}
