/* Free garments take more steps while fast colliders or bodies are near them. */
#pragma once

#include "step/cloth/slice_job.h"

/* Collective, after plan_predict_bounds. Raises the levels of this rank's outfits for one slice. */
void blows_raise_levels(const Cloth *cloth, const SliceJob *job, uint8_t *levels);
