/* The triangles that carry a garment's material, each with its own rest shape and the direction of its weave.
 *
 * They are the mesh's triangles, but for quads. Those are cut along alternate diagonals, like a chessboard, so that
 * neither diagonal is the easier one to fold along. */
#pragma once

#include "cloth/model/topology.h"
#include "scene/garment.h"

typedef struct {
    int32_t slot[3];
    int32_t across[3]; /* 3 x facet + its far corner, beyond the side that faces each corner; or NONE */
    int32_t region, polygon;
    Vec3 rest[3]; /* placed */
    Vec3 warp;    /* a unit vector in its plane */
    double area;
    float compaction; /* its area before it shrinks, over that */
    float keep_shape;
    bool sewn;     /* at a corner */
    bool branches; /* it is not one of the two facets that count on one of its sides */
} Facet;

typedef ARRAY(Facet) Facets;

/* A garment with pressure has them wound so that their normals point outward. */
Facets facets_create(const Garment *garment, const Topology *topology);

static inline int facet_corner_with(const Facet *facet, int32_t slot) {
    return facet->slot[0] == slot ? 0 : facet->slot[1] == slot ? 1 : 2;
}

/* Whether it is too thin to have a normal. */
bool facet_is_degenerate(const Facet *facet);
/* The rest shape laid flat, with x along the warp, y along the weft, and the corners anticlockwise. */
void facet_flatten(const Facet *facet, Vec3 flat[3]);
/* The part of its area that lies nearest to each corner. */
void facet_corner_areas(const Facet *facet, double areas[3]);
