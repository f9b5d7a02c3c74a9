/* The guard watches the pairs that a search finds near each other. Each remembers how far apart it was sure to stay, so
 * it needs a check only if its vertices have since strayed by that much.
 *
 * A later search finds the pairs of its flagged rows anew. Their old lines stay until the guard next reads the list. */
#pragma once

#include "cloth/collision/broad_phase.h"
#include "cloth/collision/narrow_phase.h"

/* By row, as the guard last saw them. A zeroed one is ready. */
typedef struct {
    ARRAY(FixedRow) end; /* where the move ends */
    /* As a WATCHED_NEWS, with how far that is from the end that was searched, and with the bits below. */
    ARRAY(uint32_t) news;
} WatchedRows;

/* The row has moved or been searched since the last check; and it must count as such in the next. */
#define ROW_CHANGED 0x8000U
#define ROW_COLLIDED 0x80000000U

/* Brings the rows up to date with the moves. In a substep's `first` call, all count as changed. */
SIMD_DECLARE(void, watched_follow_rows, WatchedRows *rows, const IslandState *state, const BroadPhase *broad,
             bool first);
/* Drops the old lines from `watched`, and replaces `at_risk` by the pairs with a changed row that may collide. */
SIMD_DECLARE(void, watched_pick, Columns *at_risk, Columns *watched, const WatchedRows *rows, PairKind kind);
