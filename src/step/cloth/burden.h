/* How hard particles load each outfit, and what it does to bear them.
 *
 * A loaded outfit takes a higher level; see cloth/constraints/strength.h. Where the highest is too low for the weight
 * alone, it feels only a share of its loads, as if it were that much heavier and stiffer. */
#pragma once

#include "step/cloth/solver.h"

/* Collective. After the patches have got their loads: renews their burdens, and cuts the loads to the share felt. */
void burden_follow_loads(Cloth *cloth);
/* The level at which a garment bears a boulder that is one of `count` on it. */
int burden_level_for(const Cloth *cloth, const GarmentInstance *instance, const Boulder *boulder, int64_t count);
/* Raises an outfit's burden, if need be, to one that calls for that level. */
void burden_hold_level(Cloth *cloth, int64_t outfit, int level);
double burden_felt_share(Burden burden);
/* Of this rank's outfits. */
void burden_raise_levels(const Cloth *cloth, uint8_t *levels);
