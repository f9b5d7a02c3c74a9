/* Which outfits are stepped again when levels have risen. In a dense crowd, predicted boxes join all into one island,
 * but only those need it whose cloth really came near a risen outfit's, directly or through others. The rest are
 * settled, and keep their outcomes. */
#pragma once

#include "step/cloth/levels.h"

/* In place of a level, so that no plan is for the outfit. */
enum { LEVEL_SETTLED = LEVEL_ASLEEP + 1 };

/* The work of a patch whose group wants these levels, a bit for each, if it is stepped at its own and then
 * again at the highest. */
double retry_most_work(const Cloth *cloth, const OwnedPatch *patch, unsigned levels);

/* Whether it is worth the messages. The same on all ranks. */
bool retry_pays(const Cloth *cloth, const SliceJob *job);

/* Collective. `stepping` comes in as the levels before they rose, and leaves as the new ones or LEVEL_SETTLED. */
void retry_narrow(const Cloth *cloth, const SliceJob *job, const uint8_t *levels, uint8_t *stepping);
/* Collective, after those have been stepped. Takes in the settled outfits that they have now come near, and returns
 * whether there are any, on any rank. */
bool retry_widen(const Cloth *cloth, const SliceJob *job, const uint8_t *levels, uint8_t *stepping);
