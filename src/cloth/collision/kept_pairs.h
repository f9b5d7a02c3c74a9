/* Two patches that hardly move against each other need no search in every step. They are searched once with a margin,
 * and the pairs that were found stay their candidates until the motion since then could have used the margin up.
 *
 * Such a list holds every pair that comes within range, as a search does, and the narrow phase gives the others no
 * effect. So when a list was made, and whether there is one, cannot change a bit. */
#pragma once

#include "cloth/collision/broad_phase.h"

/* Bounds, along each axis, on how far some rows move. */
typedef struct {
    Quad low, high;
} Drift;

/* The three searches between two patches. */
enum { KEPT_EDGES, KEPT_VERTICES, KEPT_SWAPPED_VERTICES, KEPT_LISTS };

typedef struct {
    int32_t other;   /* the later patch */
    float margin;    /* in metres */
    Drift before[2]; /* the totals of both patches when it was made */
    int32_t first[KEPT_LISTS + 1];
    int32_t *rows; /* list after list, column after column */
} KeptList;

typedef struct {
    Drift total, last, ahead; /* summed over all steps; in the last; expected in this one */
    ARRAY(KeptList) lists;
} KeptPatch;

/* A zeroed one is ready. It outlasts a slice if the next island is laid out the same. */
typedef struct {
    uint64_t layout_key;
    ARRAY(KeptPatch) patches;
    FixedRows earlier;                  /* the start rows as they were last followed */
    bool knows_last;                    /* they have been followed twice */
    Columns found, close, near, unsure; /* scratch */
} KeptPairs;

void kept_pairs_free(KeptPairs *kept);

/* Before each search of all rows, once `end` is set: takes account of how the rows have moved since the last. */
void kept_pairs_follow(KeptPairs *kept, const BroadPhase *broad, const IslandLayout *layout, const IslandState *state);
SIMD_DECLARE(void, kept_patch_follow, KeptPatch *patch, const PointRows *points, int64_t count, const FixedRow *earlier,
             const FixedRow *start, const FixedRow *end);

/* In that search: the list for two patches, which it makes if they are slow enough, or NULL. It may move in the next
 * call, but its rows stay. */
const KeptList *kept_pairs_between(KeptPairs *kept, BroadPhase *broad, const IslandLayout *layout,
                                   const IslandState *state, BvhPair patches);

void kept_list_append(Columns *candidates, const KeptList *list, int which);
