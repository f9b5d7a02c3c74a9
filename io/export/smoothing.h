/* Places subdivided garments so that they cross none that is exported with them, whatever file each goes to.
 *
 * An agent's garments are restrained together, and with any other cloth that they touch at that moment. */
#pragma once

#include "io/export/meshes.h"

/* Collective. The ranks share out the moments, to find who touches whom in them. NULL on failure. */
Smoothing *smoothing_create(Ranks *ranks, const Shot *shot, const Moment *moments, int64_t count, Error *error);
void smoothing_destroy(Smoothing *smoothing);

/* Replaces a garment's stored points by its fine ones. A failure sticks to the reader. */
void smoothing_apply(Smoothing *smoothing, const Subdivision *subdivision, MomentReader *reader, const Part *garment,
                     Points *points);
