#include "core/closest.h"

#include "core/memory.h"

Box *triangle_boxes(const Vec3 *points, const Triangle *triangles, int64_t count) {
    Box *boxes = memory_resize(NULL, count, sizeof *boxes);
    for (int64_t i = 0; i < count; i++) boxes[i] = triangle_box(points, triangles[i]);
    return boxes;
}

/* Keeps the nearest point of an edge if it is nearer than `*least`, a squared distance. */
static inline void try_edge(Vec3 point, Vec3 from, Vec3 to, Vec3 from_weights, Vec3 to_weights, double *least,
                            TrianglePoint *best) {
    double share = closest_on_segment(point, from, to);
    Vec3 nearest = vec_lerp(from, to, share), apart = vec_sub(point, nearest);
    if (vec_dot(apart, apart) >= *least) return;
    *least = vec_dot(apart, apart);
    *best = (TrianglePoint){nearest, vec_lerp(from_weights, to_weights, share)};
}

TrianglePoint closest_on_triangle(Vec3 point, Vec3 a, Vec3 b, Vec3 c) {
    Vec3 ab = vec_sub(b, a), ac = vec_sub(c, a), normal = vec_cross(ab, ac);
    Vec3 turned = vec_cross(vec_sub(point, a), normal);
    double whole = vec_dot(normal, normal), of_b = -vec_dot(turned, ac), of_c = vec_dot(turned, ab);
    double of_a = whole - (of_b + of_c);
    bool is_flat = whole <= 1e-24 * vec_dot(ab, ab) * vec_dot(ac, ac);
    if (!is_flat && of_a >= 0 && of_b >= 0 && of_c >= 0) {
        Vec3 weights = vec_scale((Vec3){of_a, of_b, of_c}, 1 / whole);
        return (TrianglePoint){triangle_point(a, b, c, weights), weights};
    }
    const Vec3 only_a = {1, 0, 0}, only_b = {0, 1, 0}, only_c = {0, 0, 1};
    TrianglePoint best = {a, only_a};
    double least = INFINITY;
    if (is_flat || of_c < 0) try_edge(point, a, b, only_a, only_b, &least, &best);
    if (is_flat || of_a < 0) try_edge(point, b, c, only_b, only_c, &least, &best);
    if (is_flat || of_b < 0) try_edge(point, c, a, only_c, only_a, &least, &best);
    return best;
}

SegmentShares closest_of_segments(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    Vec3 second = vec_sub(d, c), across = vec_cross(vec_sub(b, a), second);
    double squared = vec_dot(across, across);
    double on_lines = squared > 0 ? vec_dot(vec_cross(vec_sub(c, a), second), across) / squared : 0;
    double on_second = closest_on_segment(vec_lerp(a, b, clamp(on_lines, 0, 1)), c, d);
    return (SegmentShares){closest_on_segment(vec_lerp(c, d, on_second), a, b), on_second};
}

bool segment_pierces_triangle(Vec3 from, Vec3 to, Vec3 a, Vec3 b, Vec3 c, double *share) {
    Vec3 normal = triangle_normal(a, b, c);
    double before = vec_dot(vec_sub(from, a), normal), after = vec_dot(vec_sub(to, a), normal);
    if (!((before > 0 && after < 0) || (before < 0 && after > 0))) return false;
    /* Two triangles compute the same volume, negated, for the edge they share, so nothing slips between them. */
    Vec3 run = vec_sub(to, from), p = vec_sub(a, from), q = vec_sub(b, from), r = vec_sub(c, from);
    double u = vec_dot(run, vec_cross(p, q)), v = vec_dot(run, vec_cross(q, r)), w = vec_dot(run, vec_cross(r, p));
    if ((u < 0 || v < 0 || w < 0) && (u > 0 || v > 0 || w > 0)) return false;
    if (share) *share = before / (before - after);
    return true;
}
