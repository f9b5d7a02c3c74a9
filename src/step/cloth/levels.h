/* How many steps each outfit takes. A level is a multiple of the scene's base count of steps.
 *
 * An outfit wants the level that the motion of its wearer or its pins calls for, and that bears its air and pressure.
 * That follows from the scene alone; particles, colliders and a failure can ask for more. Outfits that touch all take
 * the highest level among them; outfits of different levels are stepped apart. Whether two touch is measured on their
 * cloth, and never guessed from boxes or ranks, so an outfit that touches nothing keeps its own bits. */
#pragma once

#include "step/cloth/probe.h"
#include "step/cloth/slice_job.h"

/* Wanted for motion that no count of steps can follow. Such an outfit is rescued without a try. */
enum { LEVEL_IMPOSSIBLE = 6 };
/* No steps at all. It counts as the lowest; see step/cloth/sleep.h. */
enum { LEVEL_ASLEEP = LEVEL_IMPOSSIBLE + 1 };

int level_multiple(int level);
/* In a frame. */
int level_steps(const Cloth *cloth, int level);

/* The lowest at which cloth can follow something that moves it at a speed, or else the highest. */
uint8_t level_to_follow(const Cloth *cloth, double speed);
/* The lowest at which a garment can carry a tension in N/m, or else the highest. */
uint8_t level_to_bear(const Cloth *cloth, const GarmentInstance *instance, double tension);

/* Collective. Fills in the level that each outfit wants from frame `first` to `last`; with `only`, just for those that
 * have such an instance. A rank learns it of its own outfits, and of all that are impossible. */
void levels_choose(const Cloth *cloth, const Staging *staging, int64_t first, int64_t last, const bool *only,
                   uint8_t *wanted);
/* Collective. Brings cloth->wanted_level up to a frame. It changes twice a second, so that a crowd that plays one clip
 * keeps one level whatever its agents' phases. Only around impossible motion is it chosen frame by frame. */
void levels_follow_frame(Cloth *cloth, const Staging *staging, int64_t frame);

/* Collective. A bit for each that some rank has. */
unsigned levels_in_use(const Cloth *cloth, const bool *simulated, const uint8_t *levels);

/* Collective. Raises the levels of outfits that touch to the highest among them. Returns whether any of this rank's
 * rose. */
bool levels_join(Cloth *cloth, const SliceJob *job, uint8_t *levels, Probe when);
