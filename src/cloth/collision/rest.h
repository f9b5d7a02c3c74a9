/* Brings cloth to rest. Real cloth stops because its threads grip each other, and because friction holds without
 * slipping. The solver's damping and friction only slow motion down, so a heap would tremble and creep for ever.
 * Therefore, in a patch of a free garment that lies on something still, slow motion of the vertices against each other
 * is braked, and creep is held. A patch that moves as one keeps its momentum, so sliding and falling start as they
 * should. */
#pragma once

#include "cloth/state/state.h"

/* For one owned patch, in a collision substep just before the guard. It changes velocities and move rows. */
SIMD_DECLARE(void, rest_settle, IslandState *state, const IslandLayout *layout, const IslandPatch *patch,
             float seconds);
