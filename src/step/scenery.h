/* What a shot stores only so that it can be drawn and checked without its scene: the colliders' surfaces and poses,
 * and a table of the particle systems. Colliders that are in no group are left out. io/shot reads it all back. */
#pragma once

#include "io/store.h"
#include "step/world.h"

/* Collective. */
void scenery_write_scene(const World *world, Store *store);
/* Collective. */
void scenery_write_frame(const World *world, Store *store, double time);
