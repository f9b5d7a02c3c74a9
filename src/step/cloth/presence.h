/* Which garments take part in which frames. All ranks know it of all, but in a frame they look only at the garments
 * that come or go about then. */
#pragma once

#include "step/cloth/solver.h"

/* Fills in cloth->cues. */
void presence_list_cues(Cloth *cloth);

/* A garment takes part in a whole frame or not at all, so the frame's slices make no difference to it. */
bool takes_part(const Cloth *cloth, const GarmentInstance *instance, int64_t frame);

/* Brings cloth->simulated up to a frame. Returns whether some cloth was ignoring the rest until now, and so may lie
 * across it. */
bool presence_follow_frame(Cloth *cloth, int64_t frame);

/* Flags, by instance and in a new block, the worn garments that enter after a frame, and the rest of their outfits;
 * NULL if there are none. They are those that the frame already shows, or the others. */
bool *presence_entrants(const Cloth *cloth, int64_t frame, bool shown);
