/* Evening out the ranks' loads with work that can go anywhere. No rank sees more than each rank's load and what is
 * handed over, so it is cheap enough for every frame. */
#pragma once

#include "partition/ranks.h"

/* Work that stays in one piece. */
typedef struct {
    double weight;
    int32_t rank; /* that has it */
} Lot;

/* The load of the busiest rank, the mean of all, and that of this one. */
typedef struct {
    double most, mean, own;
} Traded;

/* Collective. Changes the `rank` of some lots, and returns the loads then. The first `common_count` lots are the same
 * on all ranks, and stay so; the others are this rank's. A lot of no weight stays. `fixed` is this rank's other load.
 */
Traded trade_lots(Ranks *ranks, Lot *lots, int64_t count, int64_t common_count, double fixed);
