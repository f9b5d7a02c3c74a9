/* Outfits whose boxes overlap, directly or through others, form a group. A small group is kept on one rank, where it is
 * stepped with no message, and is handed from rank to rank as a whole. */
#pragma once

#include "step/cloth/islands.h"

typedef struct {
    int32_t *rank_of_owned; /* in a new block */
    Workload workload;      /* once the patches are there */
    bool any_large;         /* some cloth is in no small group, on some rank */
    bool any_mixed;         /* some small group has several levels, so it may be stepped again */
    bool any_moves;         /* some patch changes rank */
    bool sparse;            /* no group is large, or has many outfits */
} GroupMap;

/* Collective, after plan_predict_bounds. `mean_work` is a rank's. */
GroupMap groups_map(Cloth *cloth, Meeting meeting, double mean_work);

/* Collective, likewise. All ranks hear of each group that lies on several, and when agents first meet, that may be
 * nearly all groups. This moves light pieces to a neighbour's rank beforehand. */
void groups_draw_together(Cloth *cloth, Meeting meeting, double mean_work);
