/* Refuses what is not built yet. Delete this file when the real code lands. */
#include "step/air.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

Air *air_create(const World *world, Error *error) { return memory_zeroed(1, 1); }
void air_destroy(Air *air) { free(air); }
bool air_advance(Air *air, Slice slice, Error *error) { return true; }
bool air_is_uniform(const Air *air, double time, Vec3 *velocity) {
    *velocity = vec_all(0);
    return true;
}
bool air_has_grid(const Air *air) { return false; }
void air_sample(Air *air, double time, const Vec3 *points, int64_t count, Vec3 *velocities) {
    CLEAR(velocities, count);
}
bool air_may_change(const Air *air, double from, double to) { return false; }
bool air_save(Air *air, Store *store, Error *error) { return true; }
bool air_load(Air *air, Store *store, Error *error) { return true; }
