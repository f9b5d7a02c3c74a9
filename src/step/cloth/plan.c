#include "step/cloth/plan.h"

#include "core/bvh.h"
#include "core/hash.h"
#include "core/sets.h"
#include "core/sort.h"

/* Room for what cannot be foreseen: an acceleration in m/s^2, and a share of the motion. */
static const double SURPRISE = 25, SURPRISE_SHARE = 0.25;

/* The part of a unit that one rank holds. */
typedef struct {
    Box box;
    Groups groups;
    int64_t unit;
    int32_t rank;
    int32_t first_held, end_held;
    bool worn, split;
} Holding;

typedef struct {
    const Cloth *cloth;
    bool agents_meet;
    Box *boxes; /* by held patch */
    ARRAY(Holding) own;
    int32_t *root; /* joins own holdings into crews; one more stands for the shared crew */
    Mail offers;   /* the claims that other ranks may meet */
} Planner;

static Box expected_box(const Cloth *cloth, const HeldPatch *patch, double seconds) {
    const Outfit *outfit = held_outfit(cloth, patch);
    Box box = box_empty();
    double fastest = 0;
    for (int32_t i = 0; i < patch->vertex_count; i++) {
        Vec3 at = fixed_vec(patch->vertices[i].position), velocity = floats_vec(patch->vertices[i].velocity);
        if (!vec_finite(velocity)) velocity = vec_all(0); /* ranks must agree on which claims overlap */
        box = box_with(box_with(box, at), vec_along(at, velocity, seconds));
        fastest = MAX(fastest, vec_dot(velocity, velocity));
    }
    double rim =
        outfit_fabric(outfit)->reach[patch->index] * outfit_scale(outfit) + 2 * outfit_garment(outfit)->thickness;
    return box_grown(box, rim + (SURPRISE * seconds / 2 + SURPRISE_SHARE * sqrt(fastest)) * seconds);
}

void plan_stake_claims(Cloth *cloth, Slice slice) {
    double seconds = 1 / (cloth->world->scene->fps * slice.count);
    ARRAY_EACH (patch, cloth->held) {
        patch->claim = outfit_simulated(cloth, held_outfit(cloth, patch), slice) ? expected_box(cloth, patch, seconds)
                                                                                 : box_empty();
        patch->observed = box_empty();
        patch->stepped_with = 0;
    }
}

static void find_holdings(Planner *planner) {
    const Cloth *cloth = planner->cloth;
    Holding *holding = NULL;
    for (int32_t first = 0, end; first < cloth->held.count; first = end) {
        end = (int32_t)cloth_outfit_end(cloth, first);
        const Outfit *outfit = held_outfit(cloth, &cloth->held.items[first]);
        if (box_is_empty(cloth->held.items[first].claim)) continue;
        if (!holding || holding->unit != outfit->unit)
            ARRAY_PUSH(planner->own, (Holding){box_empty(), 0, outfit->unit, ranks_self(cloth->world->ranks), first,
                                               .worn = outfit->agent});
        holding = &planner->own.items[planner->own.count - 1];
        holding->end_held = end;
        holding->groups |= outfit_groups(cloth, outfit);
        holding->split |= end - first < outfit_pattern(outfit)->patches.count;
        for (int32_t i = first; i < end; i++) holding->box = box_union(holding->box, planner->boxes[i]);
    }
}

/* The higher becomes the root, so the shared crew's stand-in always stays one. */
static void join(const Planner *planner, int32_t a, int32_t b) {
    a = set_root(planner->root, a);
    b = set_root(planner->root, b);
    planner->root[MIN(a, b)] = MAX(a, b);
}

/* The other rank finds the same overlap, and so expects a parcel even if it is empty. */
static void offer_claims(Planner *planner, const Holding *own, const Holding *foreign) {
    Bytes *offers = mail_to(&planner->offers, foreign->rank);
    for (int32_t i = own->first_held; i < own->end_held; i++) {
        Claim claim = {planner->cloth->held.items[i].id, planner->boxes[i]};
        if (box_overlaps(claim.box, foreign->box)) bytes_append(offers, &claim, sizeof claim);
    }
}

static bool holdings_meet(const Planner *planner, const Holding *a, const Holding *b) {
    return a->unit == b->unit || (a->groups & b->groups && (planner->agents_meet || !a->worn || !b->worn));
}

/* Joins this rank's holdings that overlap, and offers claims to the ranks whose holdings they overlap. */
static void meet_holdings(Planner *planner) {
    Ranks *ranks = planner->cloth->world->ranks;
    int64_t count, first_own = 0;
    Holding *all = ranks_gather_all(ranks, planner->own.items, planner->own.count, sizeof *all, &count);
    while (first_own < count && all[first_own].rank < ranks_self(ranks)) first_own++;
    Box *boxes = NEW(Box, planner->own.count);
    for (int32_t i = 0; i < planner->own.count; i++) boxes[i] = planner->own.items[i].box;
    Bvh tree = bvh_build(boxes, (int32_t)planner->own.count);
    Indices found = {0};
    for (int64_t other = 0; other < count; other++, found.count = 0) {
        bvh_overlaps(&tree, all[other].box, &found);
        ARRAY_EACH (own, found) {
            if (!holdings_meet(planner, &planner->own.items[*own], &all[other])) continue;
            if (all[other].rank == ranks_self(ranks))
                join(planner, *own, (int32_t)(other - first_own));
            else
                offer_claims(planner, &planner->own.items[*own], &all[other]);
        }
    }
    ARRAY_FREE(found);
    bvh_free(&tree);
    free(boxes);
    free(all);
}

static Claims distinct_claims(const Mail *mail) {
    Claims all = {0}, distinct = {0};
    ARRAY_EACH (parcel, *mail)
        for (int64_t at = 0; at < parcel->bytes.count; at += (int64_t)sizeof(Claim))
            ARRAY_PUSH(all, *(const Claim *)(parcel->bytes.items + at));
    Keyed *sorted = NEW(Keyed, all.count);
    for (int64_t i = 0; i < all.count; i++) sorted[i] = (Keyed){(uint64_t)all.items[i].id, i};
    sort_keyed(sorted, all.count);
    for (int64_t i = 0; i < all.count; i++)
        if (i == 0 || sorted[i].key != sorted[i - 1].key) ARRAY_PUSH(distinct, all.items[sorted[i].value]);
    free(sorted);
    ARRAY_FREE(all);
    return distinct;
}

/* Keeps the offered claims that overlap a held patch, and puts that patch's holding in the shared crew. */
static Claims accept_ghosts(Planner *planner) {
    Mail received = {0};
    ranks_swap(planner->cloth->world->ranks, &planner->offers, &received);
    Claims ghosts = distinct_claims(&received);
    mail_free(&received);
    int32_t held_count = ghosts.count ? (int32_t)planner->cloth->held.count : 0;
    Bvh tree = bvh_build(planner->boxes, held_count);
    bool *met = NEW(bool, planner->cloth->held.count);
    Indices found = {0};
    int64_t kept = 0;
    ARRAY_EACH (ghost, ghosts) {
        found.count = 0;
        bvh_overlaps(&tree, ghost->box, &found);
        ARRAY_EACH (held, found) met[*held] = true;
        if (found.count) ghosts.items[kept++] = *ghost;
    }
    ghosts.count = kept;
    ARRAY_EACH (holding, planner->own)
        for (int32_t i = holding->first_held; i < holding->end_held; i++) holding->split |= met[i];
    ARRAY_FREE(found);
    free(met);
    bvh_free(&tree);
    return ghosts;
}

static void form_crews(const Planner *planner, Plan *plan) {
    int32_t shared = (int32_t)planner->own.count, *crew_of_root = NEW(int32_t, shared + 1);
    for (int32_t i = 0; i < shared; i++)
        if (planner->own.items[i].split) join(planner, i, shared);
    ARRAY_PUSH(plan->crews, (Crew){.name = 1});
    ARRAY_EACH (ghost, plan->ghosts) plan->crews.items->name = hash_with(plan->crews.items->name, (uint64_t)ghost->id);
    for (int32_t i = 0; i < shared; i++) {
        int32_t root = set_root(planner->root, i);
        if (root != shared && crew_of_root[root] == SHARED_CREW) {
            crew_of_root[root] = (int32_t)plan->crews.count;
            ARRAY_PUSH(plan->crews, (Crew){.name = 2});
        }
        Crew *crew = &plan->crews.items[crew_of_root[root]];
        crew->name = hash_with(crew->name, ~(uint64_t)planner->own.items[i].unit);
        for (int32_t held = planner->own.items[i].first_held; held < planner->own.items[i].end_held; held++) {
            if (box_is_empty(planner->cloth->held.items[held].claim)) continue;
            ARRAY_PUSH(crew->held, held);
            plan->crew_of_held.items[held] = crew_of_root[root];
        }
    }
    free(crew_of_root);
}

Plan plan_make(const Cloth *cloth, Slice slice, bool observed) {
    Plan plan = {0};
    Planner planner = {cloth, slice.frame > 0, NEW(Box, cloth->held.count),
                       .root = NEW(int32_t, cloth->held.count + 1)};
    for (int32_t i = 0; i <= cloth->held.count; i++) planner.root[i] = i;
    ARRAY_EACH (patch, cloth->held) {
        planner.boxes[plan.crew_of_held.count] = observed ? patch->observed : patch->claim;
        ARRAY_PUSH(plan.crew_of_held, NONE);
    }
    find_holdings(&planner);
    if (cloth->world->scene->self_collision.enabled) {
        meet_holdings(&planner);
        plan.ghosts = accept_ghosts(&planner);
    }
    form_crews(&planner, &plan);
    mail_free(&planner.offers);
    ARRAY_FREE(planner.own);
    free(planner.root);
    free(planner.boxes);
    return plan;
}

void plan_free(Plan *plan) {
    ARRAY_EACH (crew, plan->crews) ARRAY_FREE(crew->held);
    ARRAY_FREE(plan->crews);
    ARRAY_FREE(plan->crew_of_held);
    ARRAY_FREE(plan->ghosts);
}

static bool provides(const Plan *plan, const Plan *needed) {
    for (int32_t index = 0; index < needed->crews.count; index++) {
        Indices held = needed->crews.items[index].held;
        ARRAY_EACH (patch, held)
            if (plan->crew_of_held.items[*patch] !=
                (index == SHARED_CREW ? SHARED_CREW : plan->crew_of_held.items[held.items[0]]))
                return false;
    }
    int64_t at = 0;
    ARRAY_EACH (ghost, needed->ghosts) {
        while (at < plan->ghosts.count && plan->ghosts.items[at].id < ghost->id) at++;
        if (at == plan->ghosts.count || plan->ghosts.items[at].id != ghost->id) return false;
    }
    return true;
}

static bool strayed(const HeldPatch *patch) {
    return !box_is_empty(patch->observed) &&
           !(box_contains(patch->claim, patch->observed.low) && box_contains(patch->claim, patch->observed.high));
}

bool plan_was_left(const Cloth *cloth) {
    ARRAY_EACH (patch, cloth->held)
        if (strayed(patch)) return true;
    return false;
}

bool plan_held_good(Cloth *cloth, Slice slice, const Plan *plan) {
    Plan needed = plan_make(cloth, slice, true);
    int64_t doubt = !provides(plan, &needed);
    plan_free(&needed);
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, &doubt, 1);
    ARRAY_EACH (patch, cloth->held)
        if (doubt && strayed(patch))
            patch->claim =
                box_union(patch->claim, box_grown(patch->observed, 0.1 * vec_length(box_size(patch->observed))));
    return !doubt;
}
