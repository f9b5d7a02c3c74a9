/* Stepping islands ahead of need. When outfits of different levels touch, some are stepped again, and all ranks would
 * wait for the few that do so, time after time. So each rank first goes through that alone, on a copy of the islands
 * that it shares with no other, and keeps the outcomes. An island's outcome depends on its members and its level alone,
 * so a rehearsal that guessed wrong costs time and changes nothing. */
#pragma once

#include "step/cloth/islands.h"

/* Patches as they were stepped, island after island. Their outcomes are their own, and the rest is borrowed. */
typedef OwnedPatches Rehearsed;

/* It must not move. */
typedef struct {
    Cloth cloth;
    World world;
} Rehearsal;

/* Makes a cloth that is alone on its rank. It leaves out the shared islands of the plans, which are by level. */
void rehearsal_begin(Rehearsal *rehearsal, const Cloth *cloth, const Plan *plans, unsigned levels);
void rehearsal_end(Rehearsal *rehearsal);

/* Before and after an island of a rehearsal is stepped. */
void rehearsal_detach(Cloth *cloth, const Island *island);
void rehearsed_keep(Rehearsed *rehearsed, const Cloth *cloth, const Island *island);

/* Gives the island a copy of its outcome, if that is there. In a rehearsal, it is only lent. */
bool rehearsed_recall(const Rehearsed *rehearsed, Cloth *cloth, const Island *island);
void rehearsed_free(Rehearsed *rehearsed);
