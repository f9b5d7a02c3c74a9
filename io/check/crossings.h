/* Counting crossings: pairs of an edge and a triangle that it pierces and shares no vertex with. An edge that only
 * touches a triangle, or lies in its plane, does not pierce it. */
#pragma once

#include "scene/mesh.h"

typedef struct {
    int32_t a, b;
} MeshEdge;

typedef ARRAY(MeshEdge) MeshEdges;

/* Each edge once, with a < b, in ascending order. */
MeshEdges edges_of_triangles(const Triangle *triangles, int64_t count);

/* Calls `found`, unless it is NULL, for each crossing, and returns their number. */
int64_t crossings_find(const Vec3 *points, const Triangle *triangles, int64_t triangle_count, const MeshEdges *edges,
                       void (*found)(void *context, MeshEdge edge, Triangle triangle), void *context);

int64_t crossings_count(const Vec3 *points, const Triangle *triangles, int64_t triangle_count);
