/* One step of the cloth, in order; workshop_step at the end is the outline. */
#include "cloth/rules.h"
#include "step/cloth/workshop.h"

static bool bends_in(const Cloth *cloth, int pass) { return pass % cloth->fewest_passes_per_bend == 0; }

static bool searches_in(const SelfCollision *settings, int pass) {
    return settings->enabled && settings->mode != COLLISION_BASIC && pass == MATERIAL_PASSES / 2;
}

/* Whether nothing comes between the last pass's end and this one's prediction, so that one loop can do both. */
static bool follows_on(const Cloth *cloth, int pass) {
    return pass < MATERIAL_PASSES && !bends_in(cloth, pass) && !searches_in(cloth->workshop->island.settings, pass);
}

static void material_pass(const Cloth *cloth, Step step, int pass) {
    Workshop *shop = cloth->workshop;
    const SelfCollision *settings = shop->island.settings;
    if (searches_in(settings, pass)) workshop_search_ahead(shop, PAIRING_AGAIN, step.seconds / 2);
    timers_enter(shop->world->timers, PHASE_MATERIAL);
    if (bends_in(cloth, pass)) workshop_bend(shop, pass);
    if (!follows_on(cloth, pass)) workshop_predict(shop);
    workshop_stretch(shop, pass);
    if (settings->enabled) workshop_support(shop);
    timers_enter(shop->world->timers, PHASE_MATERIAL);
    workshop_settle(shop, pass, follows_on(cloth, pass + 1));
}

void workshop_step(Cloth *cloth, Step step, MoveTotals *totals, Tangles *tangles) {
    Workshop *shop = cloth->workshop;
    Island *island = &shop->island;
    int runs = collision_runs(island->settings);
    workshop_take_shares(cloth);
    workshop_begin_step(shop, step);
    if (island->settings->enabled) workshop_untangle(shop, step, tangles);
    if (island->settings->enabled) workshop_search_ahead(shop, PAIRING_FIRST, step.seconds);
    for (int pass = 0; pass < MATERIAL_PASSES; pass++) material_pass(cloth, step, pass);
    const VertexBatch *failed = SIMD_PICK(island->simd, moves_divide)(island, runs);
    if (failed && cloth->failed_outfit == NONE) cloth->failed_outfit = island_garment_of(island, failed->first_row)->id;
    for (int run = 0; run < runs; run++) workshop_collide(shop, step.seconds / (float)runs, totals);
    workshop_shift_shares(shop);
}
