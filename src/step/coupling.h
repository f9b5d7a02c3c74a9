/* Particles against cloth, both ways. In each slice the cloth steps first; the particles then meet its triangles as
 * moving surfaces, and what they press on it goes into the cloth's next step. */
#pragma once

#include "step/cloth.h"
#include "step/grains.h"

typedef struct Coupling Coupling;

/* True if some particle system shares a group with some cloth. Only then is a Coupling needed. */
bool coupling_needed(const Scene *scene);

/* Collective. It keeps nothing from one slice to the next, so it has no part in a checkpoint. */
Coupling *coupling_create(const World *world, Cloth *cloth, Grains *grains);
void coupling_destroy(Coupling *coupling);

/* Collective, before cloth_advance. */
void coupling_begin_slice(Coupling *coupling, Slice slice);
/* Collective. Takes the place of grains_advance, after cloth_advance over the same slice. */
bool coupling_advance(Coupling *coupling, Air *air, Slice slice, Error *error);
