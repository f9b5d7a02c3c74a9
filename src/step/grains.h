/* The particles of a scene, packed or not: births, motion, sleep and deaths, split over the ranks by space. */
#pragma once

#include "coupling/boulder.h"
#include "grains/counts.h"
#include "grains/surfaces.h"
#include "scene/datasets.h"
#include "step/air.h"

typedef struct Grains Grains;

/* Collective. Makes the births of time 0. A scene with no particle system gets a solver that does nothing. */
Grains *grains_create(const World *world, Error *error);
void grains_destroy(Grains *grains);

/* Collective. Moves on to the end of the slice; in pre-roll it does nothing. `surfaces` may be NULL. Fails if the state
 * stops being finite. */
bool grains_advance(Grains *grains, Slice slice, Air *air, const GrainSurfaces *surfaces, Error *error);

/* Whether any system's beads can be large enough. */
bool grains_may_have_boulders(const Grains *grains);
/* Collective. A new list of this rank's beads that are. */
Boulders grains_list_boulders(Grains *grains);
/* Adds to the velocities and spins of those. The pushes are in ascending id. */
void grains_kick_boulders(Grains *grains, BoulderPushes pushes);

/* Collective. The particles as they are, or with a `sample` above 0, as they were at that sub-frame of the frame last
 * advanced. Nothing if the scene has no particle system. */
void grains_write_frame(Grains *grains, int sample, FrameSink *sink);

/* Collective, between frames. Loading replaces all that a new solver held. */
void grains_save(Grains *grains, StateSink *sink);
void grains_load(Grains *grains, StateSource *source);

/* Collective. One item for each of the scene's systems, summed over the ranks. */
void grains_count(Grains *grains, GrainCounts *counts);

/* The particles on this rank. */
int64_t grains_owned(const Grains *grains);
