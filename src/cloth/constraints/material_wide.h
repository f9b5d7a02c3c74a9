/* What the material's kernels share, for *.simd.c files only. */
#pragma once

#include "cloth/constraints/material.h"
#include "cloth/state/batch_wide.h"

WIDE_INLINE int batch_count(const MaterialSolve *solve) { return solve->local->first_ghost / BATCH; }

/* The units of the scratch's positions in a metre. */
WIDE_INLINE float units_per_metre(const MaterialSolve *solve) {
    return FIXED_PER_METRE * (float)(1 << solve->finer_bits);
}

/* How many of them an acceleration of 1 moves a vertex in a pass. */
WIDE_INLINE float units_per_acceleration(const MaterialSolve *solve) {
    float seconds = solve->step_seconds / MATERIAL_PASSES;
    return seconds * seconds * units_per_metre(solve);
}

/* A position in those units, after a move in those units. */
WIDE_INLINE Wide3 position_after(Wide3 position, Wide3 move) {
    return (Wide3){wide_of_bits(wide_bits(position.x) + wide_round(move.x)),
                   wide_of_bits(wide_bits(position.y) + wide_round(move.y)),
                   wide_of_bits(wide_bits(position.z) + wide_round(move.z))};
}

/* a - b, in those units. */
WIDE_INLINE Wide3 units_between(WideRow a, WideRow b) {
    return (Wide3){wide_from_int(wide_bits(a.x) - wide_bits(b.x)), wide_from_int(wide_bits(a.y) - wide_bits(b.y)),
                   wide_from_int(wide_bits(a.z) - wide_bits(b.z))};
}

/* An element with room for less than the first share of its stiffness keeps less than its room, down to the second. */
static const float SLIVER_ROOM = 0.6f, SLIVER_SHARE = 0.5f;

typedef struct {
    Wide elastic, total;
} Gains;

/* How many times its stiffness an element has in this step, without and with its damping. Where the schedule has no
 * room for both, the damping goes first. An element that has no room even for its stiffness is small, and is knocked
 * far out of shape by any contact, so it stays further from the bound. */
WIDE_INLINE Gains gains_within(float most_frequency2, Wide frequency2, Wide damping) {
    Wide room = most_frequency2 / (frequency2 + 1e-9f);
    room *= wide_clamp(room / SLIVER_ROOM, wide_all(SLIVER_SHARE), wide_all(1));
    return (Gains){wide_min(room, wide_all(1)), wide_min(room, 1 + damping)};
}
