#include "io/check/crossings.h"

#include "core/sort.h"
#include "io/check/tree.h"

/* Nearer to a triangle's plane than this share of an edge's length is on it, as far as doubles can tell. */
static const double ROUNDING = 1e-9;

MeshEdges edges_of_triangles(const Triangle *triangles, int64_t count) {
    Keyed *sides = NEW(Keyed, 3 * count);
    for (int64_t i = 0; i < 3 * count; i++) {
        int32_t a = triangles[i / 3].corner[i % 3], b = triangles[i / 3].corner[(i + 1) % 3];
        sides[i].key = (uint64_t)MIN(a, b) << 32 | (uint64_t)MAX(a, b);
    }
    sort_keyed(sides, 3 * count);
    MeshEdges edges = {0};
    for (int64_t i = 0; i < 3 * count; i++)
        if (i == 0 || sides[i].key != sides[i - 1].key)
            ARRAY_PUSH(edges, (MeshEdge){(int32_t)(sides[i].key >> 32), (int32_t)(sides[i].key & UINT32_MAX)});
    free(sides);
    return edges;
}

static bool has_corner(Triangle triangle, int32_t vertex) {
    return triangle.corner[0] == vertex || triangle.corner[1] == vertex || triangle.corner[2] == vertex;
}

static bool edge_pierces(const Vec3 *points, MeshEdge edge, Triangle triangle) {
    Vec3 start = points[edge.a], along = vec_sub(points[edge.b], start), corner[3];
    for (int k = 0; k < 3; k++) corner[k] = vec_sub(points[triangle.corner[k]], start);
    Vec3 normal = vec_cross(vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0]));
    double before = vec_dot(normal, corner[0]), beyond = vec_dot(normal, along) - before;
    if (!(before * beyond > 0)) return false;
    if (MIN(fabs(before), fabs(beyond)) <= ROUNDING * vec_length(normal) * vec_length(along)) return false;
    for (int k = 0; k < 3; k++)
        if (vec_dot(along, vec_cross(corner[k], corner[(k + 1) % 3])) * before < 0) return false;
    return true;
}

int64_t crossings_find(const Vec3 *points, const Triangle *triangles, int64_t triangle_count, const MeshEdges *edges,
                       void (*found)(void *context, MeshEdge edge, Triangle triangle), void *context) {
    Tree tree = tree_of_triangles(points, triangles, triangle_count);
    int64_t count = 0;
    ARRAY_EACH (edge, *edges) {
        Box reach = box_with((Box){points[edge->a], points[edge->a]}, points[edge->b]);
        for (int32_t node = 0, item; tree_next(&tree, &reach, &node, &item);) {
            Triangle triangle = triangles[item];
            if (has_corner(triangle, edge->a) || has_corner(triangle, edge->b) ||
                !edge_pierces(points, *edge, triangle))
                continue;
            if (found) found(context, *edge, triangle);
            count++;
        }
    }
    ARRAY_FREE(tree);
    return count;
}

int64_t crossings_count(const Vec3 *points, const Triangle *triangles, int64_t triangle_count) {
    MeshEdges edges = edges_of_triangles(triangles, triangle_count);
    int64_t count = crossings_find(points, triangles, triangle_count, &edges, NULL, NULL);
    ARRAY_FREE(edges);
    return count;
}
