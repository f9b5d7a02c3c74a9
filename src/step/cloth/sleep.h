/* A free garment that has lain still for a while, with nothing changing around it, sleeps: it takes no steps. That is
 * the lowest of the levels, so cloth that touches it wakes it; see step/cloth/levels.h. */
#pragma once

#include "step/cloth/slice_job.h"

/* Gives LEVEL_ASLEEP to the garments whose patches on this rank could all sleep through the slice. */
void sleep_choose(Cloth *cloth, const SliceJob *job, uint8_t *levels);
/* Gives the sleepers their outcome. */
void sleep_hold(Cloth *cloth, const uint8_t *levels);
/* Before a patch's outcome is accepted: counts the slice if it has lain still through it. */
void sleep_note_motion(const Cloth *cloth, const SliceJob *job, OwnedPatch *patch);
