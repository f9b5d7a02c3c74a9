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

/* Finds the collisions of a round, counted from 0. Returns whether there are any. */
bool guard_check(Guard *guard, Island *island, int round);
/* Changes the moves of the owned vertices in those collisions. Ghost rows of `move` must be exchanged after it. */
void guard_push(Guard *guard, Island *island);
/* The same by zones. Ghost rows of `zones` must be exchanged too. Returns whether an owned vertex changed zone. */
bool guard_tie(Guard *guard, Island *island, int round);
/* Marks what touched as tangled, so that it is set free if it has crossed. */
void guard_finish(Guard *guard, Island *island);
void guard_free(Guard *guard);
