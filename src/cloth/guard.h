/* The guard: after it, no two features that were apart at the start of the run meet on the way to its end.
 *
 * It works in rounds until no pair collides. The first rounds push colliding pairs apart. Later ones tie them into
 * zones whose vertices all make one move, and so cannot meet. Where zones collide the older takes over the younger's
 * vertices, so the rounds come to an end. Only relative motion is ever cut: shared motion costs nothing. */
#pragma once

#include "cloth/impact.h"

typedef struct {
    MovingPair pair;
    Impact impact;
} Collision;

/* Scratch; a zeroed one is ready. */
typedef struct {
    ARRAY(FixedRow) end;    /* by row: where the move now ends */
    ARRAY(uint8_t) changed; /* by row: since it was last checked */
    ARRAY(Row) zones;       /* by row: its zone's move; w is the round that made the zone, or 0 for none */
    ARRAY(Collision) collisions;
    Indices touching; /* rows of pairs that have no sides, such as the two lips of an open seam */
} Guard;

enum { GUARD_PUSHING_ROUNDS = 8 };

/* After a PAIRING_GUARD, with all moves up to date: finds the collisions of a round, counted from 0. */
void guard_check(Guard *guard, Island *island, int round);

/* Each of the three pairs of calls below has a report of ghost rows to their owners in between. */

/* Leaves in the sums what would part the collisions. */
void guard_offer_pushes(Guard *guard, Island *island);
void guard_take_pushes(Island *island);

/* Puts the collisions' vertices in zones; the report is of `zones`. Returns whether an owned vertex changed zone. */
bool guard_offer_zones(Guard *guard, Island *island, int round);
bool guard_take_zones(Guard *guard, Island *island, RowReports zones);

/* What touched is marked as tangled, so that it is set free if it has crossed. The report is of the sums, and the
 * offer says whether there is any. */
bool guard_offer_marks(Guard *guard, Island *island);
void guard_take_marks(Island *island, RowReports sums);

void guard_free(Guard *guard);
