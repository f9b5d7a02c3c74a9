#include "core/closest.h"

static TrianglePoint closest_on_rim(Vec3 point, Vec3 a, Vec3 b, Vec3 c) {
    double ab = closest_on_segment(point, a, b), bc = closest_on_segment(point, b, c);
    double ca = closest_on_segment(point, c, a);
    TrianglePoint edges[3] = {{vec_lerp(a, b, ab), {1 - ab, ab, 0}},
                              {vec_lerp(b, c, bc), {0, 1 - bc, bc}},
                              {vec_lerp(c, a, ca), {ca, 0, 1 - ca}}};
    int best = 0;
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        Vec3 apart = vec_sub(point, edges[i].point);
        if (vec_dot(apart, apart) >= least) continue;
        least = vec_dot(apart, apart);
        best = i;
    }
    return edges[best];
}

TrianglePoint closest_on_triangle(Vec3 point, Vec3 a, Vec3 b, Vec3 c) {
    Vec3 ab = vec_sub(b, a), ac = vec_sub(c, a), normal = vec_cross(ab, ac);
    Vec3 turned = vec_cross(vec_sub(point, a), normal);
    double whole = vec_dot(normal, normal), of_b = -vec_dot(turned, ac), of_c = vec_dot(turned, ab);
    bool has_area = whole > 1e-24 * vec_dot(ab, ab) * vec_dot(ac, ac);
    if (!has_area || of_b < 0 || of_c < 0 || of_b + of_c > whole) return closest_on_rim(point, a, b, c);
    Vec3 weights = {(whole - (of_b + of_c)) / whole, of_b / whole, of_c / whole};
    return (TrianglePoint){triangle_point(a, b, c, weights), weights};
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
