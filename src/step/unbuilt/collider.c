/* Refuses what is not built yet. Delete this file when the real code lands. */
#include "collider/colliders.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

Colliders *colliders_create(const Scene *scene) { return NULL; }
void colliders_destroy(Colliders *colliders) {}
ColliderState collider_state(const Colliders *colliders, int32_t collider, double time) { return (ColliderState){0}; }
void collider_surface(const Colliders *colliders, int32_t collider, double time, Points *points, Triangles *triangles) {
}
