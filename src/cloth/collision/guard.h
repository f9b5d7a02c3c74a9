/* The guard is the last word on crossings: after it, no two features that were apart at the start of a substep meet on
 * the way to its end.
 *
 * It runs CCD and responds, in iterations, until no pair collides. The first iterations push colliding pairs apart.
 * Later ones tie them into impact zones, whose vertices all make one move and so cannot meet. Where zones collide the
 * older takes over the younger's vertices, so the iterations come to an end. Motion that a pair shares is never cut. */
#pragma once

#include "cloth/collision/ccd.h"
#include "cloth/collision/detection.h"
#include "cloth/collision/watched.h"

typedef struct {
    MovingPair pair;
    CcdResult hit;
} Collision;

/* Scratch; a zeroed one is ready. */
typedef struct {
    WatchedRows rows;
    ARRAY(Row) zones; /* by row: its zone's move; w is the iteration that made the zone, or 0 for none */
    ARRAY(Collision) collisions;
    Indices joined;   /* the owned rows that changed zone in the last iteration */
    Indices touching; /* rows of pairs that have no sides, such as the two lips of an open seam */
} Guard;

/* A garment whose zones still grow in the last iteration has failed, and is rescued. */
enum { GUARD_PUSHING_ITERATIONS = 8, GUARD_MOST_ITERATIONS = 400 };

/* After a DETECT_FOR_GUARD, with all moves up to date: finds the collisions of an iteration, counted from 0. */
void guard_check(Guard *guard, const IslandLayout *layout, const IslandState *state, const BroadPhase *broad,
                 PairLists *lists, int iteration);

/* Each of the three pairs of calls below has a report of ghost rows to their owners in between. */

/* Leaves in the sums what would part the collisions. */
void guard_offer_pushes(RowSums sums, const Guard *guard, const IslandState *state);
void guard_take_pushes(IslandState *state, RowSums sums, const IslandLayout *layout);

/* Puts the collisions' vertices in zones; the report is of `zones`. */
void guard_offer_zones(Guard *guard, IslandState *state, const IslandLayout *layout, int iteration);
void guard_take_zones(Guard *guard, IslandState *state, const IslandLayout *layout, RowReports zones);
/* A vertex that its new zone would take through a still solid stands still, in a zone that precedes all others. */
void guard_stop_zones(Guard *guard, IslandState *state, const IslandLayout *layout);

/* What touched is marked as tangled, so that it is set free if it has crossed. The report is of the sums, and the
 * offer says whether there is any. */
bool guard_offer_marks(Guard *guard, IslandState *state, RowSums sums, const IslandLayout *layout);
void guard_take_marks(IslandState *state, RowReports offers);

void guard_free(Guard *guard);
