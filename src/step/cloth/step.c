/* One step of the cloth, in order; workshop_step at the end is the outline. */
#include "cloth/pairing.h"
#include "cloth/rules.h"
#include "cloth/sides.h"
#include "step/cloth/workshop.h"

/* The least changes that contacts make, as shares of their distance: in the material passes, and after them. */
static const float SUPPORT_TOLERANCE = 1e-4f, IMPACT_TOLERANCE = 0.04f;
enum { PASSES_BETWEEN_SEARCHES = 4, SEPARATING_PASSES = 2 };

static void enter(const Workshop *shop, Phase phase) { timers_enter(shop->world->timers, phase); }

static void exchange_moves(Workshop *shop) { workshop_exchange(shop, &shop->all_ghosts, shop->island.move.items); }

static void exchange_contacts(Workshop *shop) {
    workshop_exchange(shop, &shop->contact_ghosts, shop->island.move.items);
}

/* The only question that all ranks of the shared crew answer together: is another round needed? */
static bool anywhere(Workshop *shop, bool here) {
    int64_t any = here;
    if (!shop->shared) return here;
    Phase phase = timers_enter(shop->world->timers, PHASE_EXCHANGE);
    ranks_reduce_integers(shop->world->ranks, REDUCE_MAX, &any, 1);
    enter(shop, phase);
    return any;
}

static bool search(Workshop *shop, Pairing what) {
    enter(shop, PHASE_SEARCH);
    exchange_moves(shop);
    bool searched = pairing_update(&shop->island, what);
    workshop_narrow_halo(shop);
    enter(shop, PHASE_CONTACTS);
    return searched;
}

static bool relax(Workshop *shop, Relaxation what, float tolerance) {
    bool changed = SIMD_PICK(shop->island.simd, contacts_relax)(&shop->island, what, tolerance);
    if (changed) SIMD_PICK(shop->island.simd, contacts_apply)(&shop->island, what);
    return changed;
}

static void search_ahead(Workshop *shop, Pairing what, float seconds_left) {
    enter(shop, PHASE_SEARCH);
    SIMD_PICK(shop->island.simd, moves_foresee)(&shop->island, seconds_left);
    search(shop, what);
}

static void find_contacts(Workshop *shop, Step step, Tangles *tangles) {
    enter(shop, PHASE_SEARCH);
    untangle(&shop->island, step.seconds, tangles);
    workshop_exchange(shop, &shop->all_ghosts, shop->island.start.items);
    search_ahead(shop, PAIRING_FIRST, step.seconds);
}

static void support(Workshop *shop) {
    enter(shop, PHASE_CONTACTS);
    SIMD_PICK(shop->island.simd, contacts_split_masses)(&shop->island);
    exchange_contacts(shop);
    relax(shop, RELAX_SUPPORT, SUPPORT_TOLERANCE);
}

static void material_pass(const Cloth *cloth, Step step, int pass) {
    Workshop *shop = cloth->workshop;
    const SelfCollision *settings = shop->island.settings;
    if (settings->enabled && settings->mode != COLLISION_BASIC && pass == MATERIAL_PASSES / 2)
        search_ahead(shop, PAIRING_AGAIN, step.seconds / 2);
    enter(shop, PHASE_MATERIAL);
    if (pass % cloth->fewest_passes_per_bend == 0) workshop_bend(shop, pass);
    workshop_stretch(shop, pass);
    if (settings->enabled) support(shop);
    enter(shop, PHASE_MATERIAL);
    workshop_settle(shop, pass);
}

/* Returns whether more passes could change anything here. After one that changes nothing no other would, so to stop
 * there is the same as to go on with the other ranks. */
static bool relax_impacts(Workshop *shop, int passes) {
    bool changed = true;
    for (int pass = 0; pass < passes && (changed || shop->shared); pass++) {
        changed = relax(shop, RELAX_IMPACT, IMPACT_TOLERANCE);
        exchange_contacts(shop);
    }
    return changed;
}

static void resolve_impacts(Workshop *shop) {
    const SelfCollision *settings = shop->island.settings;
    bool searches_again = settings->mode != COLLISION_BASIC;
    if (searches_again)
        search(shop, collision_runs(settings) > 1 ? PAIRING_FIRST : PAIRING_AGAIN);
    else
        exchange_contacts(shop);
    bool going = relax(shop, RELAX_COUNT, IMPACT_TOLERANCE);
    exchange_contacts(shop);
    for (int left = settings->passes; left > 0 && anywhere(shop, going); left -= PASSES_BETWEEN_SEARCHES) {
        going = relax_impacts(shop, MIN(left, PASSES_BETWEEN_SEARCHES));
        if (searches_again && left > PASSES_BETWEEN_SEARCHES) going |= search(shop, PAIRING_AGAIN);
    }
}

static void separate(Workshop *shop) {
    bool changed = true;
    for (int pass = 0; pass < SEPARATING_PASSES && (changed || shop->shared); pass++) {
        exchange_contacts(shop);
        changed = relax(shop, RELAX_SEPARATE, 0);
    }
}

/* The zones end when no owner changes one. That is when no pair collides, and it comes even if the plan has missed a
 * pair, so that the owners of its vertices disagree about it. */
static void run_guard(Workshop *shop) {
    enter(shop, PHASE_GUARD);
    for (int round = 0;; round++) {
        bool pushing = round < GUARD_PUSHING_ROUNDS, going = guard_check(&shop->guard, &shop->island, round);
        if (pushing) guard_push(&shop->guard, &shop->island);
        if (!anywhere(shop, pushing ? going : guard_tie(&shop->guard, &shop->island, round))) break;
        if (!pushing) workshop_exchange(shop, &shop->all_ghosts, shop->guard.zones.items);
        exchange_moves(shop);
    }
    guard_finish(&shop->guard, &shop->island);
}

static void collision_run(Workshop *shop, float seconds, MoveTotals *totals) {
    Island *island = &shop->island;
    const SelfCollision *settings = island->settings;
    SIMD_PICK(island->simd, moves_begin)(island);
    if (settings->enabled) resolve_impacts(shop);
    SIMD_PICK(island->simd, moves_take_impacts)(island, seconds);
    if (settings->enabled) separate(shop);
    SIMD_PICK(island->simd, moves_take_pushes)(island);
    exchange_moves(shop);
    if (settings->enabled && settings->guard) run_guard(shop);
    if (settings->enabled && !settings->guard && settings->mode != COLLISION_BASIC) sides_remember(island);
    SIMD_PICK(island->simd, moves_finish)(island, seconds, totals);
    workshop_exchange(shop, &shop->all_ghosts, island->start.items);
}

void workshop_step(Cloth *cloth, Step step, MoveTotals *totals, Tangles *tangles) {
    Workshop *shop = cloth->workshop;
    Island *island = &shop->island;
    int runs = collision_runs(island->settings);
    workshop_begin_step(shop, step);
    if (island->settings->enabled) find_contacts(shop, step, tangles);
    for (int pass = 0; pass < MATERIAL_PASSES; pass++) material_pass(cloth, step, pass);
    const VertexBatch *failed = SIMD_PICK(island->simd, moves_divide)(island, runs);
    if (failed && cloth->failed_outfit == NONE) cloth->failed_outfit = island_garment_of(island, failed->first_row)->id;
    for (int run = 0; run < runs; run++) collision_run(shop, step.seconds / (float)runs, totals);
}
