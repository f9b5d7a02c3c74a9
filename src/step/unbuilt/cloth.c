/* Refuses what is not built yet. Delete this file when the real code lands. */
#include "step/cloth.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

int cloth_steps_per_frame(const Scene *scene) { return scene->output.samples; }
Cloth *cloth_create(const World *world, Slice first, Error *error) {
    GarmentUse use = {0};
    if (!scene_next_garment(world->scene, &use)) return memory_zeroed(1, 1);
    error_set(error, STATUS_BAD_INPUT, "cloth is not built yet (%s)", __FILE__);
    return NULL;
}
void cloth_destroy(Cloth *cloth) { free(cloth); }
bool cloth_advance(Cloth *cloth, Slice slice, const ClothAir *air, Error *error) { return true; }
void cloth_write_constants(const Cloth *cloth, Store *store) {}
void cloth_write_frame(const Cloth *cloth, Store *store) {}
void cloth_save(const Cloth *cloth, Store *store) {}
void cloth_load(Cloth *cloth, Store *store) {}
ClothCounts cloth_counts(const Cloth *cloth) { return (ClothCounts){0}; }
