/* A triangle mesh while it is being turned into one that can be simulated, and the queries that all stages share.
 * Stages drop and rewire triangles, but never renumber vertices. */
#pragma once

#include "core/bvh.h"
#include "core/closest.h"
#include "core/sets.h"
#include "scene/common.h"
#include "scene/mesh.h"

typedef struct {
    Points points;
    Triangles triangles;
    Indices origin; /* by triangle: the one in the file that it came from, which has its region and UVs */
} Sheet;

Sheet sheet_of_mesh(const Mesh *mesh, Vec3 scale);
Sheet sheet_copy(const Sheet *sheet);
void sheet_free(Sheet *sheet);

void sheet_drop(Sheet *sheet, const bool *dropped);
/* Replaces each corner by the root of its set, and drops the triangles that then name a vertex twice. */
void sheet_merge(Sheet *sheet, int32_t *sets);

static inline int32_t sheet_corner(const Sheet *sheet, int32_t triangle, int corner) {
    return sheet->triangles.items[triangle].corner[corner % 3];
}

static inline bool triangle_has(Triangle triangle, int32_t vertex) {
    return triangle.corner[0] == vertex || triangle.corner[1] == vertex || triangle.corner[2] == vertex;
}

/* Twice the area long. */
static inline Vec3 normal_of(const Vec3 *points, Triangle t) {
    return triangle_normal(points[t.corner[0]], points[t.corner[1]], points[t.corner[2]]);
}

static inline TrianglePoint closest_on(const Vec3 *points, Triangle t, Vec3 point) {
    return closest_on_triangle(point, points[t.corner[0]], points[t.corner[1]], points[t.corner[2]]);
}

static inline Vec3 sheet_normal(const Sheet *sheet, int32_t triangle) {
    return normal_of(sheet->points.items, sheet->triangles.items[triangle]);
}

static inline double sheet_area(const Sheet *sheet, int32_t triangle) {
    return vec_length(sheet_normal(sheet, triangle)) / 2;
}

Vec3 sheet_centre(const Sheet *sheet, int32_t triangle);
double sheet_mean_edge(const Sheet *sheet);
Bvh sheet_tree(const Sheet *sheet);
/* A BvhDistance for such a tree. */
double sheet_distance(const void *sheet, int32_t triangle, Vec3 point);
int32_t sheet_nearest_corner(const Sheet *sheet, int32_t triangle, Vec3 point);

/* The triangles around each vertex, in ascending order. */
typedef struct {
    int32_t *first, *triangles;
} Fans;

Fans fans_create(Triangles triangles, int64_t vertex_count);
void fans_free(Fans *fans);

static inline int32_t fan_size(const Fans *fans, int32_t vertex) {
    return fans->first[vertex + 1] - fans->first[vertex];
}

#define EACH_IN_FAN(triangle, fans, vertex)                                                                            \
    for (const int32_t *triangle = (fans)->triangles + (fans)->first[vertex],                                          \
                       *triangle##_end = (fans)->triangles + (fans)->first[(vertex) + 1];                              \
         triangle < triangle##_end; triangle++)

enum { OPEN_EDGE = -1, BRANCHING_EDGE = -2 };

/* The other triangle on the side that starts at a corner, or one of the two values above. */
int32_t sheet_across(const Sheet *sheet, const Fans *fans, int32_t triangle, int corner);

/* 3 x triangle + corner, for the sides that start there and have no other triangle, in ascending order. */
Ids sheet_open_sides(const Sheet *sheet);

/* The connected part of each vertex, numbered from 0, in a new block; NONE for a vertex that no triangle uses. */
int32_t *sheet_parts(const Sheet *sheet, int32_t *count);

/* Which triangles to reverse so that neighbours face the same way, in a new block. Most of each part stays as it is. */
bool *sheet_find_reversed(const Sheet *sheet);
void sheet_reverse(Sheet *sheet, const bool *reversed);
void sheet_orient(Sheet *sheet);
