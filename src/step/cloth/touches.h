/* Which outfits had contacts with each other while they were stepped. Contacts push them apart, so afterwards a probe
 * would often miss them, and a rise of levels would pass along a chain of outfits one retry at a time. */
#pragma once

#include "step/cloth/islands.h"

/* Whether the island that is laid out has outfits whose touches could matter. */
bool touches_may_matter(const Cloth *cloth);
/* After each of its steps: appends the pairs of garments that are in contact. */
void touches_find(const Cloth *cloth, GarmentPairs *pairs);
/* After its last: makes those of different outfits a part of the island's outcome. */
void touches_keep(Cloth *cloth, const Island *island, GarmentPairs *pairs);

/* Appends those of all outcomes. */
void touches_link(const Cloth *cloth, NodeLinks *links);
