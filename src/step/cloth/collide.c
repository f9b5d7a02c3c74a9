/* The second half of a step: cloth against cloth. */
#include "cloth/pairing.h"
#include "cloth/rules.h"
#include "cloth/sides.h"
#include "step/cloth/workshop.h"

/* The first pass makes changes down to this many metres, which holds friction still; each later one only coarser ones.
 */
static const float FINEST_CHANGE = 2e-6f, COARSENING = 4;
enum { PASSES_BETWEEN_SEARCHES = 4, SEPARATING_PASSES = 2 };

static void exchange_moves(Workshop *shop) { workshop_exchange(shop, &shop->all_ghosts, shop->island.move.items); }

static bool search(Workshop *shop, Pairing what) {
    timers_enter(shop->world->timers, PHASE_SEARCH);
    bool searched = pairing_update(&shop->island, what);
    timers_enter(shop->world->timers, PHASE_CONTACTS);
    return searched;
}

/* Returns whether another pass could change anything. After one that changed nothing none would, so it is the same to
 * stop there, or to go on with the other ranks. */
static bool relax(Workshop *shop, Relaxation what, float tolerance) {
    bool changed = SIMD_PICK(shop->island.simd, contacts_relax)(&shop->island, what, tolerance);
    if (changed) SIMD_PICK(shop->island.simd, contacts_apply)(&shop->island, what);
    exchange_moves(shop);
    return changed || shop->shared;
}

static void resolve_impacts(Workshop *shop) {
    const SelfCollision *settings = shop->island.settings;
    exchange_moves(shop);
    search(shop, PAIRING_FIRST);
    bool going = relax(shop, RELAX_COUNT, FINEST_CHANGE / 2);
    float tolerance = FINEST_CHANGE;
    for (int pass = 0; pass < settings->passes; pass++) {
        if (pass % PASSES_BETWEEN_SEARCHES == 2 && settings->mode != COLLISION_BASIC)
            going |= search(shop, PAIRING_AGAIN);
        if (going) going = relax(shop, RELAX_IMPACT, tolerance);
        tolerance = fminf(tolerance * COARSENING, 1);
    }
}

static void separate(Workshop *shop) {
    exchange_moves(shop);
    for (int pass = 0; pass < SEPARATING_PASSES && relax(shop, RELAX_SEPARATE, 0); pass++) continue;
}

static bool anywhere(Workshop *shop, bool here) {
    int64_t any = here;
    if (!shop->shared) return here;
    Phase phase = timers_enter(shop->world->timers, PHASE_EXCHANGE);
    ranks_reduce_integers(shop->world->ranks, REDUCE_MAX, &any, 1);
    timers_enter(shop->world->timers, phase);
    return any;
}

static void run_guard(Workshop *shop) {
    timers_enter(shop->world->timers, PHASE_GUARD);
    for (int round = 0; anywhere(shop, guard_check(&shop->guard, &shop->island, round)); round++) {
        if (round < GUARD_PUSHING_ROUNDS) {
            guard_push(&shop->guard, &shop->island);
        } else {
            guard_tie(&shop->guard, &shop->island, round);
            workshop_exchange(shop, &shop->all_ghosts, shop->guard.zones.items);
        }
        exchange_moves(shop);
    }
    guard_finish(&shop->guard, &shop->island);
}

static void collide_once(Workshop *shop, float seconds, MoveTotals *totals) {
    Island *island = &shop->island;
    const SelfCollision *settings = island->settings;
    SIMD_PICK(island->simd, moves_begin)(island);
    if (settings->enabled) resolve_impacts(shop);
    SIMD_PICK(island->simd, moves_take_impacts)(island, seconds);
    if (settings->enabled) separate(shop);
    SIMD_PICK(island->simd, moves_take_pushes)(island);
    if (settings->enabled && settings->guard) run_guard(shop);
    if (settings->enabled && !settings->guard && settings->mode != COLLISION_BASIC) sides_remember(island);
    SIMD_PICK(island->simd, moves_finish)(island, seconds, totals);
    workshop_exchange(shop, &shop->all_ghosts, island->start.items);
}

void workshop_collide(Cloth *cloth, Step step, MoveTotals *totals, Tangles *tangles) {
    Workshop *shop = cloth->workshop;
    Island *island = &shop->island;
    int runs = collision_runs(island->settings);
    const VertexBatch *failed = SIMD_PICK(island->simd, moves_divide)(island, runs);
    if (failed && cloth->failed_outfit == NONE) cloth->failed_outfit = island_garment_of(island, failed->first_row)->id;
    if (island->settings->enabled) {
        timers_enter(shop->world->timers, PHASE_SEARCH);
        untangle(island, step.seconds, tangles);
        workshop_exchange(shop, &shop->all_ghosts, island->start.items);
    }
    for (int run = 0; run < runs; run++) collide_once(shop, step.seconds / (float)runs, totals);
}
