#include "io/compact/clearance.h"

#include "core/closest.h"
#include "io/compact/stars.h"

Bvh tree_at_rest(const Points *rest, const Triangles *triangles) {
    Box *boxes = triangle_boxes(rest->items, triangles->items, triangles->count);
    Bvh tree = bvh_build(boxes, (int32_t)triangles->count);
    free(boxes);
    return tree;
}

void sheet_fit(Sheet *sheet, const Bvh *at_rest) {
    Box *boxes = triangle_boxes(sheet->points, sheet->triangles->items, sheet->triangles->count);
    sheet->tree = bvh_copy(at_rest);
    bvh_refit(&sheet->tree, boxes);
    free(boxes);
}

/* The corners of a triangle. An edge has its second end twice. */
typedef struct {
    Vec3 at[3];
} Corners;

static inline Corners corners_of(const Sheet *sheet, Triangle triangle) {
    return (Corners){
        {sheet->points[triangle.corner[0]], sheet->points[triangle.corner[1]], sheet->points[triangle.corner[2]]}};
}

static inline bool parted_along(Vec3 axis, const Corners *one, const Corners *other, double reach) {
    double a0 = vec_dot(axis, one->at[0]), a1 = vec_dot(axis, one->at[1]), a2 = vec_dot(axis, one->at[2]);
    double b0 = vec_dot(axis, other->at[0]), b1 = vec_dot(axis, other->at[1]), b2 = vec_dot(axis, other->at[2]);
    double gap = MAX(MIN(MIN(a0, a1), a2) - MAX(MAX(b0, b1), b2), MIN(MIN(b0, b1), b2) - MAX(MAX(a0, a1), a2));
    return gap > 0 && gap * gap > REACH_ALLOWANCE * reach * reach * vec_dot(axis, axis);
}

static inline Vec3 sum_of(const Corners *corners) {
    return vec_add(vec_add(corners->at[0], corners->at[1]), corners->at[2]);
}

static bool parted_by_face(const Corners *face, const Corners *other, double reach) {
    Vec3 normal = triangle_normal(face->at[0], face->at[1], face->at[2]);
    bool parted = parted_along(normal, face, other, reach);
    for (int k = 0; k < 3 && !parted; k++)
        parted = parted_along(vec_cross(normal, vec_sub(face->at[(k + 1) % 3], face->at[k])), face, other, reach);
    return parted;
}

static double edge_to_face(Vec3 from, Vec3 to, const Corners *face) {
    const Vec3 *at = face->at;
    if (segment_pierces_triangle(from, to, at[0], at[1], at[2], NULL)) return 0;
    double nearest = MIN(vec_distance(from, closest_on_triangle(from, at[0], at[1], at[2]).point),
                         vec_distance(to, closest_on_triangle(to, at[0], at[1], at[2]).point));
    for (int k = 0; k < 3; k++) {
        SegmentShares shares = closest_of_segments(from, to, at[k], at[(k + 1) % 3]);
        nearest = fmin(nearest,
                       vec_distance(vec_lerp(from, to, shares.first), vec_lerp(at[k], at[(k + 1) % 3], shares.second)));
    }
    return nearest;
}

static void lower(const Sheet *sheet, Triangle vertices, double distance) {
    for (int k = 0; sheet->clearance && k < 3; k++)
        sheet->clearance[vertices.corner[k]] = MIN(sheet->clearance[vertices.corner[k]], distance);
}

/* The edge of `triangle` that lies opposite one of its corners. */
static void measure_edge(const Sheet *one, Triangle triangle, int opposite, const Sheet *other, Triangle face,
                         const Corners *face_at, double reach) {
    int32_t from = triangle.corner[(opposite + 1) % 3], to = triangle.corner[(opposite + 2) % 3];
    Triangle edge = {{from, to, to}};
    Corners edge_at = corners_of(one, edge);
    Vec3 apart = vec_along(sum_of(face_at), vec_add(edge_at.at[0], edge_at.at[1]), -1.5);
    if (parted_along(apart, &edge_at, face_at, reach) || parted_by_face(face_at, &edge_at, reach)) return;
    double distance = edge_to_face(edge_at.at[0], edge_at.at[1], face_at);
    if (distance >= reach) return;
    lower(one, edge, distance);
    lower(other, face, distance);
}

static void measure_apart(const Sheet *one, Triangle a, const Sheet *other, Triangle b, double reach) {
    Corners a_at = corners_of(one, a), b_at = corners_of(other, b);
    if (parted_along(vec_sub(sum_of(&a_at), sum_of(&b_at)), &a_at, &b_at, reach) ||
        parted_by_face(&a_at, &b_at, reach) || parted_by_face(&b_at, &a_at, reach))
        return;
    for (int k = 0; k < 3; k++) {
        measure_edge(one, a, k, other, b, &b_at, reach);
        measure_edge(other, b, k, one, a, &a_at, reach);
    }
}

/* Bit 3 i + k says that corner i of the first is corner k of the second. */
static unsigned shared_corners(const int32_t *twin, Triangle a, Triangle b) {
    unsigned shared = 0;
#pragma GCC unroll 9
    for (int i = 0; i < 9; i++) shared |= (unsigned)(twin[a.corner[i / 3]] == twin[b.corner[i % 3]]) << i;
    return shared;
}

static void measure_within(const Sheet *sheet, const bool *open, Triangle a, Triangle b, double reach) {
    unsigned shared = shared_corners(sheet->twin, a, b);
    if (!shared) {
        measure_apart(sheet, a, sheet, b, reach);
        return;
    }
    int in_a = __builtin_ctz(shared) / 3, in_b = __builtin_ctz(shared) % 3;
    if ((shared & (shared - 1)) | open[sheet->twin[a.corner[in_a]]]) return;
    Corners a_at = corners_of(sheet, a), b_at = corners_of(sheet, b);
    measure_edge(sheet, a, in_a, sheet, b, &b_at, reach);
    measure_edge(sheet, b, in_b, sheet, a, &a_at, reach);
}

void sheets_measure(const Sheet *one, const Sheet *other, double reach) {
    BvhPairs pairs = {0};
    ARRAY_RESERVE(pairs, one == other ? 8 * one->triangles->count : 0);
    bvh_pairs(&one->tree, &other->tree, reach, &pairs);
    bool *open = one == other ? find_open_stars(one, reach) : NULL;
    ARRAY_EACH (pair, pairs) {
        Triangle a = one->triangles->items[pair->a], b = other->triangles->items[pair->b];
        if (open)
            measure_within(one, open, a, b, reach);
        else
            measure_apart(one, a, other, b, reach);
    }
    free(open);
    ARRAY_FREE(pairs);
}
