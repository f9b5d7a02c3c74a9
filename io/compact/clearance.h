/* How far each vertex of some cloth is from making a crossing. An edge and a triangle that lie d apart cannot come to
 * cross while each of their five vertices moves less than d / 2. */
#pragma once

#include "core/bvh.h"
#include "scene/mesh.h"

typedef struct {
    const Triangles *triangles;
    const Vec3 *points;
    /* For a sheet against itself. Vertices with one twin count as one, and must be rounded alike. */
    const int32_t *twin;
    int64_t point_count;
    Bvh tree;
    /* For each vertex, or NULL. It falls to the distance of the nearest such pair that the vertex is in. */
    double *clearance;
} Sheet;

/* On the square of a reach. It keeps rounding from deciding which pairs are measured. */
#define REACH_ALLOWANCE 1.1

Bvh tree_at_rest(const Points *rest, const Triangles *triangles);
/* Gives the sheet a copy of its mesh's tree, fitted to its points. */
void sheet_fit(Sheet *sheet, const Bvh *at_rest);

/* Looks at the pairs within `reach` between two sheets, or with itself as `other`, those of one
 * that share no vertex. */
void sheets_measure(const Sheet *one, const Sheet *other, double reach);
