/* Lists the scene's garments, and gives each rank its first patches. */
#include "cloth/solids/placing.h"
#include "step/cloth/balance.h"
#include "step/cloth/context.h"
#include "step/cloth/layering.h"
#include "step/cloth/models.h"
#include "step/cloth/presence.h"

static const double DEFAULT_STEPS_PER_SECOND = 120;

int cloth_steps_per_frame(const Scene *scene) {
    int steps = is_set(scene->substeps) ? scene->substeps : (int)ceil(DEFAULT_STEPS_PER_SECOND / scene->fps - 0.05);
    int parts = stored_parts(scene);
    return (MAX(steps, 1) + parts - 1) / parts * parts;
}

static void make_instances(Cloth *cloth) {
    const Scene *scene = cloth->world->scene;
    cloth->tables = model_tables_create(scene);
    for (GarmentUse use = {0}; scene_next_garment(scene, &use);) shared_model_for(cloth, &use);
    cloth->instances = instances_create(scene, cloth->tables.models.items);
}

Cloth *cloth_create(const World *world, Slice first) {
    Cloth *cloth = NEW(Cloth, 1);
    *cloth = (Cloth){world,
                     cloth_steps_per_frame(world->scene),
                     first,
                     .time = slice_start(first, world->scene->fps),
                     .rank_speed = rank_speed_create(),
                     .simulated_in = INT64_MIN,
                     .steady_until = INT64_MIN,
                     .nearby_ahead = nearby_create(world->cast),
                     .bulk = bulk_create(world->cast)};
    make_instances(cloth);
    presence_list_cues(cloth);
    cloth_share_out(cloth);
    cloth->simulated = NEW(bool, cloth->instances.count);
    cloth->wanted_level = NEW(uint8_t, cloth->instances.count);
    cloth->steady_level = NEW(uint8_t, cloth->instances.count);
    Staging staging = {world->cast, first.frame > 0 ? STAGE_SHOT : STAGE_PREROLL, 0};
    EACH_OWNED_INSTANCE (patches, cloth->owned) {
        place_patches(patches, &staging, cloth->time, cloth_step_seconds(cloth));
        layering_tuck(cloth, patches, &staging, &cloth->crossed_as_modelled);
    }
    cloth->context = context_create(world, cloth->owner);
    return cloth;
}

void cloth_destroy(Cloth *cloth) {
    if (!cloth) return;
    context_destroy(cloth->context);
    ARRAY_EACH (patch, cloth->owned) owned_free(patch);
    instances_free(&cloth->instances);
    model_tables_free(&cloth->tables, cloth->world->scene);
    nearby_destroy(cloth->nearby_ahead);
    bulk_destroy(cloth->bulk);
    layering_free(cloth);
    bvh_free(&cloth->boulders.tree);
    void *blocks[] = {cloth->cues.items,
                      cloth->owner,
                      cloth->owned.items,
                      cloth->simulated,
                      cloth->wanted_level,
                      cloth->steady_level,
                      cloth->winds.velocities.items,
                      cloth->winds.first_of_owned.items,
                      cloth->overlaps.items,
                      cloth->past_overlaps.items,
                      cloth->rescues.items,
                      cloth->boulders.shared.items,
                      cloth};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}
