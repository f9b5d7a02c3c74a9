/* Where colliders and bodies cut the air's grid. Every rank finds its own block's walls, with no message. */
#pragma once

#include "air/flow.h"
#include "step/world.h"

/* Replaces the flow's walls and the shelter of its own cells. */
void air_walls_find(const World *world, double time, Flow *flow);

/* False only if the walls are the same at both times. */
bool air_walls_may_change(const World *world, double from, double to);
