/* Evens out the cost of retries, which no rank knows beforehand. Each rank first rehearses its groups of mixed levels,
 * and then others until it has done most of a rank's work. The groups that are left are traded once more. */
#pragma once

#include "step/cloth/rehearsal.h"
#include "step/cloth/slice_job.h"

/* Takes the patches whose predicted bounds are not empty through the slice. False if a garment fails. */
typedef bool Rehearse(Cloth *cloth, const SliceJob *job, const uint8_t *levels, SpareOutcomes *spares);

/* Collective, where each group lies on one rank. It leaves the outcomes in `spares`, and all is then as before, but for
 * the outfits that this rank has. */
void head_start_take(Cloth *cloth, const SliceJob *job, uint8_t *levels, SpareOutcomes *spares, Rehearse *rehearse);
