/* The finite element of a facet's bending, for the files of this folder. It has the stated stiffness on any mesh, in
 * the axes of the weave. */
#pragma once

#include "cloth/model/element_source.h"

/* Makes elements one after another, and remembers the material of the last. */
typedef struct {
    const ElementSource *source;
    double *compliances; /* by facet: its area over its stiffness, or 0 if it does not resist bending */
    const Facet *last;
    Vec3 root_moduli;
    float relaxation;
} Bender;

Bender bender_create(const ElementSource *source);
void bender_free(Bender *bender);

static inline bool resists_bending(const Bender *bender, int32_t facet) { return bender->compliances[facet] > 0; }

/* Its strains are the angles at the sides that face the facet's corners. Corners 3 to 5 are the neighbours' far corners
 * beyond those sides; at a free edge, the facing corner again. */
LinearElement bend_element(Bender *bender, const Facet *facet);

/* The angle is positive where the neighbour rises to the side that the facet's normal points to. */
RestAngle rest_angle(Facets facets, const Facet *facet, int side);
