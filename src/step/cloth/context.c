#include "step/cloth/context.h"

StepContext *context_create(const World *world, const int32_t *owner) {
    StepContext *context = NEW(StepContext, 1);
    context->world = world;
    context->owner = owner;
    context->layout = (IslandLayout){.settings = &world->scene->self_collision, .simd = world->simd};
    context->exchange = exchange_create(world);
    context->solids = (SolidsScratch){.walls = walls_create(world->colliders, NULL),
                                      .nearby = nearby_create(world->cast),
                                      .sharp_colliders = colliders_need_faces(world->scene),
                                      .ridges = {world->scene}};
    context->solids.meets_faces = context->solids.sharp_colliders || world->scene->agents.count;
    return context;
}

void context_reset(StepContext *context) {
    CollisionScratch *collision = &context->collision;
    state_reset(&context->state, &context->layout);
    broad_phase_reset(&collision->broad, &context->layout);
    collision->contacts.knows_thin = false;
    ARRAY_RENEW(collision->sums, layout_rows(&context->layout));
    CLEAR(collision->sums.items, collision->sums.count);
}

static void material_free(MaterialScratch *material) {
    for (int64_t i = 0; i < material->most_garments; i++) {
        ARRAY_FREE(material->garments.items[i].soft_pins);
        material_release(&material->garments.items[i].solve);
    }
    ARRAY_FREE(material->garments);
    site_scratch_free(&material->sites);
    ARRAY_FREE(material->pin_targets);
    ARRAY_FREE(material->stitches);
    pose_free(&material->pin_pose);
}

static void solids_free(SolidsScratch *solids) {
    walls_destroy(solids->walls);
    nearby_destroy(solids->nearby);
    posed_skins_free(&solids->skins);
    ARRAY_FREE(solids->near_agents);
    ARRAY_FREE(solids->bases);
    ARRAY_FREE(solids->thickness_shares);
    ARRAY_FREE(solids->patch_sizes);
    ARRAY_FREE(solids->from);
    ridge_cache_free(&solids->ridges);
    ARRAY_FREE(solids->corners);
    ARRAY_FREE(solids->stray_corners);
    ARRAY_FREE(solids->stray_lanes);
    ARRAY_FREE(solids->block_bounds);
    ARRAY_EACH (list, solids->skin_pairs) {
        ARRAY_FREE(list->pairs);
        ARRAY_FREE(list->runs);
    }
    ARRAY_FREE(solids->skin_pairs);
    ARRAY_FREE(solids->kept_skin_pairs);
    columns_free(&solids->skin_contacts);
    columns_free(&solids->collider_contacts);
    ARRAY_FREE(solids->wanted_rows);
    ARRAY_FREE(solids->pushed_batches);
}

static void boulders_free(BoulderScratch *boulders) {
    ARRAY_FREE(boulders->contacts.stand_ins);
    ARRAY_FREE(boulders->contacts.sums);
    ARRAY_FREE(boulders->contacts.vertices);
    ARRAY_FREE(boulders->contacts.faces);
    ARRAY_FREE(boulders->near);
}

static void collision_free(CollisionScratch *collision) {
    broad_phase_free(&collision->broad);
    pair_lists_free(&collision->pairs);
    contact_set_free(&collision->contacts);
    guard_free(&collision->guard);
    ARRAY_FREE(collision->sums);
}

void context_destroy(StepContext *context) {
    layout_free(&context->layout);
    state_free(&context->state);
    exchange_free(&context->exchange);
    material_free(&context->material);
    solids_free(&context->solids);
    boulders_free(&context->boulders);
    collision_free(&context->collision);
    ARRAY_FREE(context->row_of_slot);
    free(context);
}
