/* The book-keeping of a collision run: which part of each owned vertex's motion becomes velocity, and which does not.
 * A step's motion is collided in one run, or in advanced mode in several equal ones. */
#pragma once

#include "cloth/island.h"

/* For a search before or between the material passes: fills the move rows with where the step is expected to end. */
SIMD_DECLARE(void, moves_foresee, Island *island, float seconds_left);
/* Cuts the material's motion into `runs` parts. Returns the batch of a vertex whose motion is not finite or is
 * absurd, after stopping it, or NULL. */
SIMD_DECLARE(const VertexBatch *, moves_divide, Island *island, int runs);
/* Fills the move rows with the next part. */
SIMD_DECLARE(void, moves_begin, Island *island);
/* Takes what contacts did to the move so far as a change of speed, and adds the pushes that mend overlaps.
 * From here on vertices yield by their cloth's density, not their mass, so that a push leaves no kink at a hem. */
SIMD_DECLARE(void, moves_take_impacts, Island *island, float run_seconds);
/* Takes what separation did as a push, so that moves_finish sees only what the guard does afterwards. */
SIMD_DECLARE(void, moves_take_pushes, Island *island);

/* Sets `end`, by row, to where each move ends. Marks in `changed`, unless it is NULL, the rows for which that is
 * new or that are flagged. */
SIMD_DECLARE(void, moves_locate, const Island *island, FixedRow *end, uint8_t *changed);

typedef struct {
    double moved, cut; /* metres, summed over the vertices */
} MoveTotals;

/* Takes what the guard did as a change of speed, and moves the start rows to the end of the run; those of
 * ghosts too, whose moves must be up to date. */
SIMD_DECLARE(void, moves_finish, Island *island, float run_seconds, MoveTotals *totals);
