/* Refuses what is not built yet. Delete this file when the real code lands. */
#include "collider/colliders.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

Colliders *colliders_create(const Scene *scene) { return NULL; }
void colliders_destroy(Colliders *colliders) {}
