/* The finite element of a facet's bending, for the files of this folder. It has the stated stiffness on any mesh, in
 * the axes of the weave. */
#pragma once

#include "cloth/model/element_source.h"

/* Makes elements one after another, and remembers the material of the last. */
typedef struct {
    const ElementSource *source;
    double *compliances; /* by facet: its area over its stiffness, or 0 if it does not resist bending */
    const Facet *last;
    double root_moduli[3]; /* the roots of the stiffness along the warp, along the weft, and in twist */
    float relaxation;
} Bender;

Bender bender_create(const ElementSource *source);
void bender_free(Bender *bender);

static inline bool resists_bending(const Bender *bender, int32_t facet) { return bender->compliances[facet] > 0; }

/* Makes the elements of up to a batch of facets, and their oscillators. The strains are the angles at the sides that
 * face a facet's corners. Corners 3 to 5 are the neighbours' far corners beyond those sides; at a free edge, the facing
 * corner again. */
void bend_elements(Bender *bender, Indices facets, LinearElements *elements, Oscillators *batch);

/* The facets beyond one side of each in a batch, in their own flat shapes. */
typedef struct {
    double base[2][BATCH], arm[2][BATCH]; /* from the side's start to its end, and to the far corner */
    double share[BATCH];                  /* of the angle there, that the facet on the near side takes */
    float area[BATCH];                    /* 0 at a free edge */
} Neighbours;

/* See Facet. */
typedef struct {
    double flat[2][2][BATCH], root_moduli[3][BATCH];
    float area[BATCH];
    Neighbours beyond[3];
} BendShapes;

/* The arithmetic of bend_elements. */
SIMD_DECLARE(void, bend_elements_of, const BendShapes *shapes, LinearElements *elements);

/* The angle is positive where the neighbour rises to the side that the facet's normal points to. */
RestAngle rest_angle(Facets facets, const Facet *facet, int side);
