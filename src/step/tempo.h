/* How fast this rank really gets through a solver's work, beside the others. It makes up for slower nodes, and for what
 * the solver's weights get wrong. It only ever decides who computes what. */
#pragma once

#include "step/world.h"

typedef struct {
    double seconds, work; /* sums in which older frames count less */
    double slowness;      /* the factor that brings this rank's weights near to time */
} Tempo;

static inline Tempo tempo_create(void) { return (Tempo){.slowness = 1}; }

/* Around a stretch of the solver's work, in which all waiting is charged to the exchange phase. */
void tempo_begin(Tempo *tempo, const World *world);
void tempo_end(Tempo *tempo, const World *world);

/* What an uneven map has cost since it was made, and what the next would, in the solver's weights. */
typedef struct {
    double lost, price;
} Reckoning;

/* Adds a frame's loss, and says whether the losses now come to the price. To map again just then costs at most twice
 * what the best choice would have, however long the imbalance goes on. */
static inline bool reckoning_is_due(Reckoning *reckoning, double loss) {
    reckoning->lost += loss;
    return reckoning->lost >= reckoning->price;
}

/* The work of the busiest rank, and the mean of all. */
typedef struct {
    double most, mean;
} Burden;

/* Collective, once a frame, with the frame's weights on this rank. Sets `slowness`, and returns the burden that the
 * ranks' weights make with theirs. */
Burden tempo_weigh(Tempo *tempo, const World *world, double work);
