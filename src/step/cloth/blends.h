/* Agents that go from one take to another. A mean of two takes may cross itself, so through a blend their clothes are
 * simulated, and steered along that mean. A moment later they have caught up with the new take, and play it. */
#pragma once

#include "step/cloth/solver.h"

/* Whether the functions below move the garment in a frame, in place of step/cloth's placing. */
bool is_blending(const Cloth *cloth, const GarmentInstance *instance, int64_t frame);

/* Collective. Brings clothes that are in a blend in frame 0 to there. */
void blends_lead_in(Cloth *cloth);
/* Collective. Takes them through a later frame, with its sub-frames. */
void blends_advance(Cloth *cloth, int64_t frame);
