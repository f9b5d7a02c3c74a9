/* Gives cloth its contact planes with colliders. */
#pragma once

#include "cloth/touch.h"
#include "collider/walls.h"

/* Offers each vertex of the run the planes of the colliders that share a group, for the step that `walls` is set to.
 * `walls` is made without a cast. */
void collider_touch(Walls *walls, Simd simd, Groups groups, const TouchRun *run);
