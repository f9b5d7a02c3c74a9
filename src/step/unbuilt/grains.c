/* Refuses what is not built yet. Delete this file when the real code lands. */
#include "step/grains.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

Grains *grains_create(const World *world, Error *error) {
    if (!world->scene->particles.count) return memory_zeroed(1, 1);
    error_set(error, STATUS_BAD_INPUT, "particles are not built yet (%s)", __FILE__);
    return NULL;
}
void grains_destroy(Grains *grains) { free(grains); }
bool grains_advance(Grains *grains, Slice slice, Air *air, const GrainSurfaces *surfaces, Error *error) { return true; }
void grains_write_frame(Grains *grains, Store *store) {}
bool grains_save(Grains *grains, Store *store, Error *error) { return true; }
bool grains_load(Grains *grains, Store *store, Error *error) { return true; }
void grains_count(Grains *grains, GrainCounts *counts) {}
int64_t grains_owned(const Grains *grains) { return 0; }
