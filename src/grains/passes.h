/* The passes of a substep, region by region.
 *
 * A region's next pass needs only that the beads which it reaches have moved. So where no ghost is in the way, several
 * passes follow each other through the regions as a wavefront, and a large pile comes from memory once for all of them.
 * Pushes are summed as integers, so this order changes no bit. */
#pragma once

#include "grains/packing.h"

/* All passes, of beads with no pairs at a border. */
void passes_run_in_wavefronts(PackingScratch *packing);

/* The parts of one pass, for beads whose ghosts must be brought between them. `done` counts the passes before it. */

/* Then weighing needs the ghosts' motions, and pushing needs their sums. */
static inline bool passes_have_pair_impacts(const PackingScratch *packing) {
    return packing->timing.fast || packing->beads.model->beads_bounce;
}

/* Narrow phase: every few passes, adds those of the border's near pairs that may touch before the next look. */
void passes_look_at_border(PackingScratch *packing, int done);
/* The same for the regions. Then weighs each owned bead's impacts, if there can be any. */
void passes_weigh(PackingScratch *packing, int done);
void passes_push_inner(PackingScratch *packing, int done);
void passes_push_border(PackingScratch *packing);
void passes_move_owned(PackingScratch *packing);
/* Once the ghosts have their owners' new velocities. */
void passes_move_ghosts(PackingScratch *packing);
