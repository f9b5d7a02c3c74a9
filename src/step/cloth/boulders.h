/* Which garments may meet which boulders in a slice, and their stand-ins through the steps of an island; see
 * coupling/boulder.h. The ranks that share a garment add up what it did to a stand-in in each pass. */
#pragma once

#include "step/cloth/context.h"
#include "step/cloth/islands.h"

/* Collective, before a slice is solved. Also burdens the outfits that boulders come near. */
void boulders_find_garments(Cloth *cloth);
/* Whether the ranks add up sums in the passes of their shared island. They must then all stop together. */
static inline bool boulders_join_ranks(const Cloth *cloth) { return cloth->boulders.shared.count; }

/* After island_load, and after the island's last step. */
void boulders_load(Cloth *cloth, const Island *island, const Staging *staging);
void boulders_unload(Cloth *cloth, const Island *island);
