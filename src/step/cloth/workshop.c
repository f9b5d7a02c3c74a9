#include "step/cloth/workshop.h"

Workshop *workshop_create(const World *world) {
    Workshop *shop = NEW(Workshop, 1);
    shop->world = world;
    shop->island = (Island){.settings = &world->scene->self_collision, .simd = world->simd};
    shop->walls = walls_create(world->colliders, NULL);
    shop->nearby = nearby_create(world->cast);
    shop->extra_share = NEW(int32_t, ranks_count(world->ranks));
    return shop;
}

void workshop_free_halos(Workshop *shop) {
    Halo *halos[] = {&shop->all_ghosts, &shop->stretch_ghosts, &shop->bend_ghosts, &shop->contact_ghosts};
    for (int i = 0; i < COUNT_OF(halos); i++) halo_free(halos[i]);
}

void workshop_destroy(Workshop *shop) {
    island_free(&shop->island);
    guard_free(&shop->guard);
    workshop_free_halos(shop);
    circle_free(&shop->circle);
    ARRAY_EACH (job, shop->jobs) ARRAY_FREE(job->soft_pins);
    pose_free(&shop->pin_pose);
    walls_destroy(shop->walls);
    nearby_destroy(shop->nearby);
    for (int i = 0; i < KEPT_SKINS; i++)
        if (shop->skins[i].skin) skin_destroy(shop->skins[i].skin);
    void *blocks[] = {shop->row_of_slot.items, shop->step_start.items,
                      shop->jobs.items,        shop->spans.items,
                      shop->pin_targets.items, shop->near_agents.items,
                      shop->skin_memory.items, shop->touch_rows.items,
                      shop->extra_share,       shop};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}
