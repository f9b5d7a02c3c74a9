/* Starts clothes that are about to be dressed out of sight in the order of their layers; see cloth/wearer/tucks.h. */
#pragma once

#include "step/cloth/solver.h"

/* Shifts one garment's patches, which have just been placed for the start of a pre-roll. Appends the garment with each
 * that it was modelled through to `crossed`, unless that is NULL. */
void layering_tuck(Cloth *cloth, OwnedPatches patches, const Staging *staging, GarmentPairs *crossed);
/* Only the room under the pins, for a garment that starts from a take, and so is tucked already. */
void layering_lift_pins(Cloth *cloth, OwnedPatches patches, const Staging *staging);
void layering_free(Cloth *cloth);
