/* Stepping islands ahead of need. When outfits of different levels touch, some are stepped again, and all ranks would
 * wait for the few that do so, time after time. So each rank first goes through that alone, with the islands that it
 * shares with no other, and keeps the outcomes. An island's outcome depends on its members and its level alone, so a
 * rehearsal that guessed wrong costs time and changes nothing. */
#pragma once

#include "step/cloth/islands.h"

/* A patch's outcome that another has replaced. Only the members that stepping writes are its own. */
typedef struct {
    OwnedPatch patch;
    int32_t earlier; /* of the same patch, counting from 1 */
} SpareOutcome;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(SpareOutcome) all;
    int32_t *latest; /* by owned patch, counting from 1 */
} SpareOutcomes;

/* Before an island of a rehearsal is stepped. */
void spares_keep(SpareOutcomes *spares, Cloth *cloth, const Island *island);
/* Gives the island its outcome in exchange for the present one, if that is there. */
bool spares_recall(SpareOutcomes *spares, Cloth *cloth, const Island *island);
/* After a migration, in which none of their patches has left. */
void spares_follow_migration(SpareOutcomes *spares, const Cloth *cloth);
void spares_free(SpareOutcomes *spares);

typedef struct {
    Box predicted, observed;
    uint64_t stepped_with;
} PatchBefore;

/* It must not move. */
typedef struct {
    Cloth *cloth;
    SpareOutcomes *spares;
    const World *real_world;
    World world;
    PatchBefore *before; /* by owned patch */
} Rehearsal;

/* From now on the cloth is alone on its rank. */
void rehearsal_begin(Rehearsal *rehearsal, Cloth *cloth, SpareOutcomes *spares);
void rehearsal_leave_out(Rehearsal *rehearsal, const Island *island);
/* Takes all back, but for the spare outcomes. */
void rehearsal_undo(Rehearsal *rehearsal);
/* Collective, in its place. The outcomes stand if all ranks have `settled`, and no cloth ever came near another rank's.
 * Otherwise they are taken back. Returns whether they stand. */
bool rehearsal_accept(Rehearsal *rehearsal, Meeting meeting, bool settled);
