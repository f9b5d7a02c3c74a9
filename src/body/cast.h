/* Making the cast of a scene, and bounding its agents. */
#pragma once

#include "body/agents.h"

/* The scene must outlive it. */
Cast *cast_create(const Scene *scene, Simd simd);
void cast_destroy(Cast *cast);

/* A box around the agent's skin, without its offset, from one time to another. It does no skinning. */
Box cast_bounds(const Cast *cast, int64_t agent, double from, double to);

Presence cast_presence(const Cast *cast, int64_t index);
