/* Cloth against cloth, over the ranks: searches, contacts and the guard. workshop_collide at the end is the outline. */
#include "cloth/pairing.h"
#include "cloth/rules.h"
#include "cloth/sides.h"
#include "step/cloth/workshop.h"

/* The least changes that contacts make, as shares of their distance: in the material passes, and after them. */
static const float SUPPORT_TOLERANCE = 1e-4f, IMPACT_TOLERANCE = 0.04f;
enum { PASSES_BETWEEN_SEARCHES = 4, SEPARATING_PASSES = 2 };

static void enter(const Workshop *shop, Phase phase) { timers_enter(shop->world->timers, phase); }

static void exchange_moves(Workshop *shop) { workshop_exchange(shop, &shop->all_ghosts, shop->island.move.items); }

static void exchange_marks(Workshop *shop) {
    Island *island = &shop->island;
    island_note_marks(island);
    island_set_marks(island, workshop_report(shop, HALO_OUTWARD, island->marked ? island->start.items : NULL));
}

static RowReports return_sums(Workshop *shop, bool any) {
    return workshop_report(shop, HALO_HOMEWARD, any ? shop->island.sums.items : NULL);
}

static bool find_pairs(Workshop *shop, Pairing what) {
    Island *island = &shop->island;
    pairing_flag(island, what);
    RowReports strays = {0};
    if (what == PAIRING_FIRST)
        workshop_exchange(shop, &shop->all_ghosts, island->end.items);
    else
        strays = workshop_report(shop, HALO_OUTWARD, island->flagged ? island->end.items : NULL);
    return pairing_update(island, what, strays);
}

static bool search(Workshop *shop, Pairing what) {
    enter(shop, PHASE_SEARCH);
    bool searched = find_pairs(shop, what);
    workshop_follow_contacts(shop, what == PAIRING_FIRST);
    enter(shop, PHASE_CONTACTS);
    return searched;
}

/* Half of the inner contacts are relaxed while the ghosts' moves travel, and half while their sums travel back. */
static bool relax(Workshop *shop, Relaxation what, float tolerance) {
    Island *island = &shop->island;
    __typeof__(contacts_relax_scalar) *relax_some = SIMD_PICK(island->simd, contacts_relax);
    workshop_send(shop, &shop->contact_ghosts, island->move.items);
    bool changed = relax_some(island, PART_INNER, PAIR_VERTEX_TRIANGLE, what, tolerance);
    workshop_receive(shop, &shop->contact_ghosts, island->move.items);
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++)
        changed |= relax_some(island, PART_BORDER, kind, what, tolerance);
    workshop_send_sums(shop);
    changed |= relax_some(island, PART_INNER, PAIR_EDGE_EDGE, what, tolerance);
    changed |= workshop_receive_sums(shop);
    if (changed) SIMD_PICK(island->simd, contacts_apply)(island, what);
    return changed;
}

void workshop_search_ahead(Workshop *shop, Pairing what, float seconds_left) {
    enter(shop, PHASE_SEARCH);
    SIMD_PICK(shop->island.simd, moves_foresee)(&shop->island, seconds_left);
    search(shop, what);
}

void workshop_untangle(Workshop *shop, Step step, Tangles *tangles) {
    if (!shop->marks_about) return;
    enter(shop, PHASE_SEARCH);
    bool marked = untangle_find(&shop->island, step.seconds, tangles);
    RowReports nudges = return_sums(shop, marked);
    island_add_sums(&shop->island, nudges);
    if (marked || nudges.count) untangle_take(&shop->island);
    exchange_marks(shop);
}

void workshop_support(Workshop *shop) {
    enter(shop, PHASE_CONTACTS);
    SIMD_PICK(shop->island.simd, contacts_split_masses)(&shop->island);
    relax(shop, RELAX_SUPPORT, SUPPORT_TOLERANCE);
}

/* After a pass that changes nothing no other would, so to stop there is the same as to go on with the other ranks. */
static bool goes_on(const Workshop *shop, bool changed) { return changed || shop->shared; }

static void resolve_impacts(Workshop *shop) {
    const SelfCollision *settings = shop->island.settings;
    bool searches_again = settings->mode != COLLISION_BASIC;
    if (searches_again) search(shop, collision_runs(settings) > 1 ? PAIRING_FIRST : PAIRING_AGAIN);
    bool changed = relax(shop, RELAX_COUNT, IMPACT_TOLERANCE);
    for (int left = settings->passes; left > 0 && goes_on(shop, changed); left -= PASSES_BETWEEN_SEARCHES) {
        for (int pass = 0; pass < MIN(left, PASSES_BETWEEN_SEARCHES) && goes_on(shop, changed); pass++)
            changed = relax(shop, RELAX_IMPACT, IMPACT_TOLERANCE);
        if (searches_again && left > PASSES_BETWEEN_SEARCHES) changed |= search(shop, PAIRING_AGAIN);
    }
}

static void separate(Workshop *shop) {
    bool changed = true;
    for (int pass = 0; pass < SEPARATING_PASSES && goes_on(shop, changed); pass++)
        changed = relax(shop, RELAX_SEPARATE, 0);
}

/* The ranks also learn whether there are marks to exchange, which there seldom are. */
static bool unsettled_anywhere(Workshop *shop, bool here) {
    enum { UNSETTLED = 1, MARKED = 2 };
    bool marked = shop->island.marked || shop->guard.touching.count;
    uint8_t news = workshop_anywhere(shop, (here ? UNSETTLED : 0) | (marked ? MARKED : 0));
    shop->marks_about = news & MARKED;
    return news & UNSETTLED;
}

/* These two return whether the guard needs another round. */
static bool push_collisions(Workshop *shop) {
    if (!unsettled_anywhere(shop, shop->guard.collisions.count)) return false;
    guard_offer_pushes(&shop->guard, &shop->island);
    island_add_sums(&shop->island, return_sums(shop, true));
    guard_take_pushes(&shop->island);
    return true;
}

static bool tie_collisions(Workshop *shop, int round) {
    Guard *guard = &shop->guard;
    bool tied = guard_offer_zones(guard, &shop->island, round);
    tied |= guard_take_zones(guard, &shop->island, workshop_report(shop, HALO_HOMEWARD, guard->zones.items));
    workshop_exchange(shop, &shop->all_ghosts, guard->zones.items);
    return unsettled_anywhere(shop, tied);
}

static void run_guard(Workshop *shop) {
    enter(shop, PHASE_GUARD);
    for (int round = 0;; round++) {
        find_pairs(shop, PAIRING_GUARD);
        guard_check(&shop->guard, &shop->island, round);
        if (!(round < GUARD_PUSHING_ROUNDS ? push_collisions(shop) : tie_collisions(shop, round))) break;
        exchange_moves(shop);
    }
    if (!shop->marks_about) return;
    guard_take_marks(&shop->island, return_sums(shop, guard_offer_marks(&shop->guard, &shop->island)));
}

static void remember_sides(Workshop *shop) {
    sides_offer(&shop->island);
    sides_remember(&shop->island, return_sums(shop, true));
}

void workshop_collide(Workshop *shop, float seconds, MoveTotals *totals) {
    Island *island = &shop->island;
    const SelfCollision *settings = island->settings;
    SIMD_PICK(island->simd, moves_begin)(island);
    if (settings->enabled) resolve_impacts(shop);
    SIMD_PICK(island->simd, moves_take_impacts)(island, seconds);
    if (settings->enabled) separate(shop);
    SIMD_PICK(island->simd, moves_take_pushes)(island);
    exchange_moves(shop);
    if (settings->enabled && settings->guard) run_guard(shop);
    if (settings->enabled && !settings->guard && settings->mode != COLLISION_BASIC) remember_sides(shop);
    SIMD_PICK(island->simd, moves_finish)(island, seconds, totals);
    if (settings->enabled && shop->marks_about) exchange_marks(shop);
}
