/* Inside and outside of a mesh that may have small holes or pass through itself, as real bodies do. */
#pragma once

#include "io/check/tree.h"

typedef struct {
    const Vec3 *points;
    const Triangle *triangles;
    Tree tree;
} Solid;

/* The arrays must outlive it, and there must be a triangle. */
Solid solid_create(const Vec3 *points, const Triangle *triangles, int64_t count);
void solid_free(Solid *solid);

/* True if the surface winds around the point as seen along most of the six directions of the axes. */
bool solid_contains(const Solid *solid, Vec3 point);
double solid_distance(const Solid *solid, Vec3 point);
