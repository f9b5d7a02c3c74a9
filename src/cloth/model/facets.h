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
    float flat[2][2];         /* corners 1 and 2 from corner 0 at rest, along the warp and the weft */
    float warp[3], normal[3]; /* unit vectors, as it is placed */
    float area;
    float compaction; /* its area before it shrinks, over that */
    float keep_shape;
    bool degenerate; /* too thin to have a normal */
    bool sewn;       /* at a corner */
    bool branches;   /* it is not one of the two facets that count on one of its sides */
} Facet;

typedef ARRAY(Facet) Facets;

/* A garment with pressure has them wound so that their normals point outward. */
Facets facets_create(const Garment *garment, const Topology *topology);

static inline int facet_corner_with(const Facet *facet, int32_t slot) {
    return facet->slot[0] == slot ? 0 : facet->slot[1] == slot ? 1 : 2;
}

/* In the rest shape laid flat, with x along the warp, y along the weft, and the corners anticlockwise. */
static inline Vec3 facet_point(const Facet *facet, int corner) {
    return corner ? (Vec3){facet->flat[corner - 1][0], facet->flat[corner - 1][1], 0} : (Vec3){0};
}

/* There, from one corner to another. */
static inline Vec3 facet_side(const Facet *facet, int from, int to) {
    return vec_sub(facet_point(facet, to), facet_point(facet, from));
}

/* Whether the facet across a side runs along that side the other way, as in a mesh that is wound one way. */
static inline bool facet_is_wound_like(const Facet *facet, int side, const Facet *other) {
    return other->slot[(facet->across[side] + 1) % 3] != facet->slot[(side + 1) % 3];
}

/* A direction in the flat shape, as the facet is placed. */
Vec3 facet_direction(const Facet *facet, Vec3 flat);
/* The part of its area that lies nearest to each corner. */
void facet_corner_areas(const Facet *facet, double areas[3]);
