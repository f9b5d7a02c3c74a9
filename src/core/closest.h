/* Closest points and crossings of points, segments and triangles, in double precision. Degenerate ones are fine. */
#pragma once

#include "core/vec.h"

static inline Vec3 closest_in_box(Box box, Vec3 point) { return vec_min(vec_max(point, box.low), box.high); }

/* The share of the way from a to b. */
static inline double closest_on_segment(Vec3 point, Vec3 a, Vec3 b) {
    Vec3 along = vec_sub(b, a);
    double squared = vec_dot(along, along);
    return squared > 0 ? clamp(vec_dot(vec_sub(point, a), along) / squared, 0, 1) : 0;
}

/* Twice the area long; it points to the side from which the corners run anticlockwise. */
static inline Vec3 triangle_normal(Vec3 a, Vec3 b, Vec3 c) { return vec_cross(vec_sub(b, a), vec_sub(c, a)); }

static inline Vec3 triangle_point(Vec3 a, Vec3 b, Vec3 c, Vec3 weights) {
    return vec_along(vec_along(a, vec_sub(b, a), weights.y), vec_sub(c, a), weights.z);
}

static inline Box triangle_box(const Vec3 *points, Triangle triangle) {
    Vec3 first = points[triangle.corner[0]];
    return box_with(box_with((Box){first, first}, points[triangle.corner[1]]), points[triangle.corner[2]]);
}

/* In a new block. */
Box *triangle_boxes(const Vec3 *points, const Triangle *triangles, int64_t count);

typedef struct {
    Vec3 point;
    Vec3 weights; /* of the three corners; on an edge or a corner the others are exactly 0 */
} TrianglePoint;

TrianglePoint closest_on_triangle(Vec3 point, Vec3 a, Vec3 b, Vec3 c);

typedef struct {
    double first, second; /* shares of the way along each segment */
} SegmentShares;

SegmentShares closest_of_segments(Vec3 a, Vec3 b, Vec3 c, Vec3 d);

/* Whether the ends lie strictly on opposite sides of the triangle and the segment passes through it, edges included.
 * Then `*share`, unless NULL, is how far along it does. */
bool segment_pierces_triangle(Vec3 from, Vec3 to, Vec3 a, Vec3 b, Vec3 c, double *share);
