#include "io/check/solid.h"

Solid solid_create(const Vec3 *points, const Triangle *triangles, int64_t count) {
    return (Solid){points, triangles, tree_of_triangles(points, triangles, count)};
}

void solid_free(Solid *solid) { ARRAY_FREE(solid->tree); }

/* Shifts the coordinates round, so that `axis` becomes z. */
static Vec3 looking_along(Vec3 a, int axis) {
    return axis == 0 ? (Vec3){a.y, a.z, a.x} : axis == 1 ? (Vec3){a.z, a.x, a.y} : a;
}

/* The side of the edge on which the z axis passes. A tie goes the opposite way for the edge reversed, so a line
 * through an edge or a vertex meets exactly one of the triangles there. */
static int side_of(Vec3 from, Vec3 to) {
    double area = from.x * to.y - from.y * to.x;
    if (area == 0) area = from.y != to.y ? from.y - to.y : to.x - from.x;
    return (area > 0) - (area < 0);
}

/* How many of the two ways along an axis see the surface wind around the point. */
static int votes_along(const Solid *solid, Vec3 point, int axis) {
    Vec3 far = {axis == 0 ? INFINITY : 0, axis == 1 ? INFINITY : 0, axis == 2 ? INFINITY : 0};
    Box line = {vec_sub(point, far), vec_add(point, far)};
    int winding[2] = {0, 0};
    for (int32_t node = 0, item; tree_next(&solid->tree, &line, &node, &item);) {
        Vec3 corner[3];
        for (int k = 0; k < 3; k++)
            corner[k] = looking_along(vec_sub(solid->points[solid->triangles[item].corner[k]], point), axis);
        int side = side_of(corner[0], corner[1]);
        if (side != side_of(corner[1], corner[2]) || side != side_of(corner[2], corner[0])) continue;
        winding[vec_dot(corner[0], vec_cross(corner[1], corner[2])) * side > 0] += side;
    }
    return (winding[0] != 0) + (winding[1] != 0);
}

bool solid_contains(const Solid *solid, Vec3 point) {
    if (!box_contains(solid->tree.items->box, point)) return false;
    int votes = votes_along(solid, point, 0) + votes_along(solid, point, 2);
    return votes >= 4 || (votes >= 2 && votes + votes_along(solid, point, 1) >= 4);
}

/* From the origin. */
static double distance_to_triangle(const Vec3 *corner) {
    Vec3 normal = vec_unit(vec_cross(vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0])));
    double to_edges = INFINITY;
    int edges_passed = 0;
    for (int k = 0; k < 3; k++) {
        Vec3 along = vec_sub(corner[(k + 1) % 3], corner[k]);
        double share = clamp(-vec_dot(corner[k], along) / vec_dot(along, along), 0, 1);
        to_edges = fmin(to_edges, vec_length(vec_along(corner[k], along, share)));
        edges_passed += vec_dot(vec_cross(corner[k], along), normal) > 0;
    }
    return edges_passed == 3 ? fabs(vec_dot(corner[0], normal)) : to_edges;
}

/* Looks within `reach` first and then ever farther, because most points that are asked about are near the surface. */
double solid_distance(const Solid *solid, Vec3 point) {
    double nearest = INFINITY, reach = MAX(vec_length(box_size(solid->tree.items->box)) / 256, 1e-12);
    while (isfinite(reach)) {
        Box near = box_grown((Box){point, point}, reach);
        for (int32_t node = 0, item; tree_next(&solid->tree, &near, &node, &item);) {
            Vec3 corner[3];
            for (int k = 0; k < 3; k++) corner[k] = vec_sub(solid->points[solid->triangles[item].corner[k]], point);
            nearest = fmin(nearest, distance_to_triangle(corner));
            near = box_grown((Box){point, point}, MIN(reach, nearest));
        }
        if (nearest <= reach) break;
        reach = MIN(4 * reach, nearest);
    }
    return nearest;
}
