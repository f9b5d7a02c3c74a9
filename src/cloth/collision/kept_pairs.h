/* Two patches that hardly move against each other need no search in every step. They are searched once with a margin,
 * and the pairs that were found stay their candidates until the motion since then could have used the margin up.
 *
 * Such a list holds every pair that comes within range, as a search does, and the narrow phase gives the others no
 * effect. So when a list was made, and whether there is one, cannot change a bit. */
#pragma once

#include "cloth/collision/broad_phase.h"

typedef struct {
    int32_t other;   /* the later patch */
    float margin;    /* in metres */
    Drift before[2]; /* the totals of both patches when it was made */
    int32_t first[PAIR_LISTS + 1];
    int32_t *rows; /* list after list, column after column */
} KeptList;

typedef struct {
    Drift total; /* summed over all steps */
    ARRAY(KeptList) lists;
} KeptPatch;

/* A zeroed one is ready. It outlasts a slice if the next island is laid out the same. */
typedef struct {
    uint64_t layout_key;
    ARRAY(KeptPatch) patches;
    FixedRows earlier;                              /* the start rows as they were last followed */
    bool knows_last;                                /* they have been followed twice */
    Columns found[PAIR_LISTS], close, near, unsure; /* scratch */
} KeptPairs;

void kept_pairs_free(KeptPairs *kept);

/* Around broad_phase_pair_patches in each search of all rows. The first gives its `earlier` rows. */
static inline const FixedRow *kept_pairs_earlier(const KeptPairs *kept, const BroadPhase *broad) {
    return kept->layout_key == broad->layout_key ? kept->earlier.items : NULL;
}
void kept_pairs_follow(KeptPairs *kept, const BroadPhase *broad, const IslandState *state);

/* In that search: the list for two patches, which it makes if they are slow enough, or NULL. It may move in the next
 * call, but its rows stay. */
const KeptList *kept_pairs_between(KeptPairs *kept, BroadPhase *broad, const IslandLayout *layout,
                                   const IslandState *state, BvhPair patches);

void kept_list_append(Columns *candidates, const KeptList *list, int which);
