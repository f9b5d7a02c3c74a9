/* Refuses what is not built yet. Delete this file when the real code lands. */
#include "step/coupling.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool coupling_needed(const Scene *scene) { return false; }
Coupling *coupling_create(const World *world, Cloth *cloth, Grains *grains) { return NULL; }
void coupling_destroy(Coupling *coupling) {}
bool coupling_advance(Coupling *coupling, Air *air, Slice slice, Error *error) { return true; }
