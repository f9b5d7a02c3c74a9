/* Tables that come from the triangles of a skin: which way is out, who neighbours whom, and where searches start. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

typedef struct {
    const Vec3 *points;
    const Triangle *triangles;
    int32_t point_count, triangle_count;
} SkinMesh;

/* A small connected piece of skin. Searches for the nearest skin start from these. */
typedef struct {
    int32_t triangle; /* in its middle */
    float radius;     /* about that triangle's first corner */
} Site;

typedef ARRAY(Site) Sites;

/* Whether it encloses a clearly negative volume. */
bool surface_is_inside_out(SkinMesh mesh);
/* A unit normal for each point, in a new block. */
Vec3 *surface_normals(SkinMesh mesh);
/* For each corner of each triangle, the triangle beyond the opposite edge or -1, in a new block. Points in one place
 * count as one, so seams do not interrupt the surface. */
Triangle *surface_neighbours(SkinMesh mesh);
/* About a thousand sites that cover the surface, whatever its size. */
Sites surface_sites(SkinMesh mesh, const Triangle *across);
