/* How fast this rank really gets through a solver's work, beside the others. It makes up for slower nodes, and for what
 * the solver's weights get wrong. It only ever decides who computes what. */
#pragma once

#include "step/world.h"

typedef struct {
    double seconds, work; /* sums in which older frames count less */
    double slowness;      /* the factor that brings this rank's weights near to time */
} RankSpeed;

static inline RankSpeed rank_speed_create(void) { return (RankSpeed){.slowness = 1}; }

/* Around a part of the solver's work, in which all waiting is charged to the exchange phase. */
void rank_speed_begin(RankSpeed *rank_speed, const World *world);
void rank_speed_end(RankSpeed *rank_speed, const World *world);

/* What an uneven map has cost since it was made, and what the next would, in the solver's weights. */
typedef struct {
    double lost, price;
} RemapBudget;

/* Adds a frame's loss, and says whether the losses now come to the price. As in the ski-rental problem, to map again
 * just then costs at most twice what the best choice would have, however long the imbalance goes on. */
static inline bool remap_is_due(RemapBudget *remap, double loss) {
    remap->lost += loss;
    return remap->lost >= remap->price;
}

/* The work of the busiest rank, and the mean of all. */
typedef struct {
    double most, mean;
} Workload;

/* The two halves of rank_speed_weigh, for a solver that has a reduction of its own to put between them. The first gives
 * the sums with the frame's weights on this rank, and the second takes those and their totals over the ranks. */
RankSpeed rank_speed_sums(const RankSpeed *rank_speed, const World *world, double work);
void rank_speed_compare(RankSpeed *rank_speed, RankSpeed own, RankSpeed all);

/* Collective, once a frame, with the frame's weights on this rank. Sets `slowness`, and returns the ranks' weights,
 * each scaled by its own. */
Workload rank_speed_weigh(RankSpeed *rank_speed, const World *world, double work);
