/* Keeps account of each owned vertex's move while cloth collides: which part of it becomes velocity, and which does
 * not. A step's motion is collided in one substep, or in advanced mode in several equal ones. */
#pragma once

#include "cloth/state/patches.h"
#include "cloth/state/state.h"

/* For a search before or between the material passes: fills the move rows with where the step is expected to end. */
SIMD_DECLARE(void, moves_predict, IslandState *state, float seconds_left);
/* Cuts the material's motion into `substeps` parts. It stops any vertex whose motion is not finite or is absurd, and
 * appends the first row of that vertex's batch to `failed`. */
SIMD_DECLARE(void, moves_divide, IslandState *state, int substeps, Indices *failed);
/* Fills the move rows with the next part. */
SIMD_DECLARE(void, moves_begin, IslandState *state);
/* Takes what contacts did to the move so far as a change of speed, and adds the pushes that mend overlaps.
 * From here on vertices yield by their cloth's density, not their mass, so that a push leaves no kink at a hem. */
SIMD_DECLARE(void, moves_take_impacts, IslandState *state, float substep_seconds);
/* Takes what separation did as a push, so that moves_finish sees only what the guard does afterwards. */
SIMD_DECLARE(void, moves_take_pushes, IslandState *state);

/* Takes what the guard did as a change of speed, and moves the start rows to the end of the substep; those of
 * ghosts too, whose moves must be up to date. */
SIMD_DECLARE(void, moves_finish, IslandState *state, const IslandLayout *layout, float substep_seconds,
             MoveTotals *totals);
