/* Agents whose bodies pass so far through each other that their clothes cannot stay apart. Their clothes and bodies
 * ignore each other from a moment before that until the clothes are uncrossed again. All ranks keep the same list. */
#pragma once

#include "step/cloth/solver.h"

/* Collective, at the start of a frame of the shot. Begins and ends overlaps. */
void overlaps_follow_frame(Cloth *cloth, int64_t frame);

/* Appends the pairs of this outfit and one whose dressed body is within `depth` of passing through its wearer's, in
 * metres at life size. A negative depth stands for a gap. The frame is the one that was last followed. */
void overlaps_find_near(Cloth *cloth, int64_t outfit, int64_t frame, double depth, GarmentPairs *pairs);
/* Begins overlaps for pairs of outfits, or prolongs them. All ranks must give the same. */
void overlaps_hold(Cloth *cloth, GarmentPairs outfits, int64_t frame);
