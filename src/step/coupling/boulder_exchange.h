/* Tells all ranks of the beads that may be boulders to some cloth in the next slice. Those deep in a pile or far away
 * go no further than the ranks whose cloth they are near. */
#pragma once

#include "step/cloth.h"

/* Collective. A new list in ascending id, from this rank's large beads. */
Boulders boulders_gather_near_cloth(Ranks *ranks, const Cloth *cloth, Boulders own, double seconds);
