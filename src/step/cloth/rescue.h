/* Garments that cannot do what is asked: they are torn, their motion is absurd, or the guard cannot part them. Each
 * such test counts something and none reads a clock, so a garment fails in the same step on any ranks. */
#pragma once

#include "step/cloth/slice_job.h"

/* Takes out of the job, and notes in cloth->rescues, the outfits that want an impossible level. */
void rescue_impossible(Cloth *cloth, const SliceJob *job);

/* Collective, when some garment has failed. Only the earliest failures are dealt with, since later ones may follow from
 * them. An agent that is pressed against others lets them through; any other outfit is taken out of the job, and is
 * noted in cloth->rescues. The islands concerned are then stale. */
void rescue_first_failures(Cloth *cloth, const SliceJob *job);

/* Those of one frame; the whole pre-roll counts as frame 0. They are a view, which lasts until the next rescue. */
Rescues rescues_of_frame(const Cloth *cloth, int64_t frame);
bool was_rescued(const Cloth *cloth, int64_t instance, int64_t frame);
