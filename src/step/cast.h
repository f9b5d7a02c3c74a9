/* The agents' posed bodies in the output. Both calls do nothing unless the scene asks for bodies and has some. */
#pragma once

#include "body/cast.h"
#include "io/store.h"
#include "step/world.h"

/* Collective. /bodies of scene.h5: the triangles, and a row for each agent. */
void cast_write_constants(const World *world, Store *store);
/* Collective. Each rank poses an even share of the agents. */
void cast_write_frame(const World *world, Store *store, double time);
