/* The clothes of agents that play takes; see body/take.h. Each call is for the owned patches of one garment. */
#pragma once

#include "cloth/state/patches.h"
#include "cloth/wearer/staging.h"

static inline bool plays_take(const Cast *cast, const GarmentInstance *instance) {
    return instance->agent && instance->agent->take != NONE && cast->takes;
}

/* Places a sub-frame, or with sample 0 the vertices themselves. Of takes that are being blended it uses only the one
 * with the greatest share, since a mean of two may cross itself. */
void place_from_takes(OwnedPatches patches, const Staging *staging, double time, double step_seconds, int sample);
/* The same for the vertices, with all else that they need to be simulated. */
void start_from_takes(OwnedPatches patches, const Staging *staging, double time, double step_seconds);
/* Gives the vertices the velocities that follow the blend of the takes between two times, and close in on it. */
void steer_to_takes(OwnedPatches patches, const Staging *staging, double from, double to);
