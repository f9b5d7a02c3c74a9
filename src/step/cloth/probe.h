/* Asks which garments of different outfits touch or cross, with the solver's own collision detection. A probe changes
 * nothing, and its answer for two garments depends on those two alone. */
#pragma once

#include "step/cloth/islands.h"

typedef enum {
    PROBE_AT_START,      /* within contact range as the slice begins */
    PROBE_THROUGH_SLICE, /* within it at `next`, or meeting on the straight way there */
    PROBE_CROSSED        /* crossed as the slice begins */
} Probe;

/* Collective, after plan_predict_bounds. If the request has levels, islands of only one level are left out. It gives
 * the pairs that this rank has found, in a new list. `border`, unless it is NULL, gets this rank's outfits that may be
 * in other ranks' pairs. */
GarmentPairs probe_garments(Cloth *cloth, PlanRequest request, Probe what, Ids *border);

/* Collective. Replaces each rank's pairs by those of all: each once, the lower garment first, in ascending order. */
void gather_garment_pairs(Ranks *ranks, GarmentPairs *pairs);
