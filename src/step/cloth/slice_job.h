/* Which garments are to be taken through a slice, and how. */
#pragma once

#include "step/cloth/solver.h"

typedef struct {
    Slice slice;
    Staging staging;
    bool *simulated;             /* by instance; those that must be rescued are taken out */
    const uint8_t *wanted_level; /* by outfit; see step/cloth/levels.h */
    const Winds *winds;
    bool suspect;          /* all cloth is checked for tangles first */
    GarmentPairs *tangles; /* gets the garments that start crossed, unless it is NULL */
    bool sparse;           /* it is known that no group has many outfits; see step/cloth/groups.h */
    /* For step/cloth/head_start.h: a rank's share of the slice, or 0 where no retries are expected, and the air that
     * gave the winds. */
    double mean_work;
    const ClothAir *air;
} SliceJob;
