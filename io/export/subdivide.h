/* One level of subdivision: Loop's for a mesh of triangles, and Catmull and Clark's for any other. */
#pragma once

#include "io/shot/shot.h"

typedef struct {
    int32_t fine, coarse;
    double weight;
} StencilTerm;

/* Each fine vertex as a weighted sum of coarse ones. The coarse vertices keep their numbers. */
typedef struct {
    int64_t fine_count;
    ARRAY(StencilTerm) terms;
} Stencil;

typedef struct {
    Stencil smooth; /* open edges stay where they are, so pieces that meet at a seam still meet */
    Stencil flat;   /* leaves the surface of the coarse triangles as it is */
} Subdivision;

/* Replaces the polygons by finer ones. `triangles` are those into which they are cut. */
Subdivision subdivide(Polygons *polygons, Triangles triangles, int64_t vertex_count);
void subdivision_free(Subdivision *subdivision);
void stencil_apply(const Stencil *stencil, Points *points);

/* Cuts fine polygons into fans, as programs that read them do. */
Triangles fans_of(const Polygons *polygons);
