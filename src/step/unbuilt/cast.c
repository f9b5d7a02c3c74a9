/* Refuses what is not built yet. Delete this file when the real code lands. */
#include "step/cast.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

Cast *cast_create(const Scene *scene, Simd simd) { return NULL; }
void cast_destroy(Cast *cast) {}
void cast_write_constants(const World *world, Store *store) {}
void cast_write_frame(const World *world, Store *store, double time) {}
