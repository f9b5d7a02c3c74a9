/* Cutting a garment's facets into the pieces of a lattice, for the files of this folder. */
#pragma once

#include "cloth/model/facets.h"
#include "cloth/model/lattice.h"

/* Two facets that share the diagonal. A lone facet has NONE as the other, and its own far corner again as the fourth.
 */
typedef struct {
    int32_t slot[CELL_CORNERS];
    int32_t facet[2]; /* the upper half and the lower */
    bool rising;
} FacetPair;

typedef ARRAY(FacetPair) FacetPairs;

/* Gives a lattice its sites and zeroed cells, and returns what each of its cells holds. */
FacetPairs lattice_lay_out(Lattice *lattice, Facets facets, int32_t slot_count);
