#include "step/cloth/islands.h"

#include "core/bvh.h"
#include "core/hash.h"
#include "core/sets.h"
#include "core/sort.h"
#include "partition/box_search.h"
#include "step/cloth/balance.h"
#include "step/cloth/stitched.h"

/* The part of an outfit that one rank owns. */
typedef struct {
    Box box;
    Groups groups;
    int64_t outfit, agent;
    int32_t rank;
    int32_t first_owned, end_owned;
    bool split;
} OutfitPart;

typedef struct {
    const Cloth *cloth;
    PlanRequest request;
    Box *boxes; /* by owned patch */
    ARRAY(OutfitPart) own;
    int32_t *root;   /* joins own parts into islands; one more stands for the shared island */
    Messages offers; /* the boxes that other ranks may meet */
} Planner;

void plan_predict_bounds(Cloth *cloth, const bool *simulated, double seconds) {
    ARRAY_EACH (patch, cloth->owned) {
        patch->predicted = simulated[patch->instance->id] ? owned_predict_bounds(patch, seconds) : box_empty();
        owned_forget_outcome(patch);
    }
}

static bool is_requested(const PlanRequest *request, const OwnedPatch *patch) {
    return !box_is_empty(patch->predicted) &&
           (request->level == ANY_LEVEL || request->levels[patch->instance->outfit] == request->level);
}

static void find_parts(Planner *planner) {
    const Cloth *cloth = planner->cloth;
    OutfitPart *part = NULL;
    for (int32_t first = 0, end; first < cloth->owned.count; first = end) {
        end = first + (int32_t)owned_of_instance(cloth->owned, first).count;
        const GarmentInstance *instance = cloth->owned.items[first].instance;
        if (!is_requested(&planner->request, &cloth->owned.items[first])) continue;
        if (!part || part->outfit != instance->outfit)
            ARRAY_PUSH(planner->own, (OutfitPart){box_empty(), 0, instance->outfit, instance_agent(instance),
                                                  ranks_self(cloth->world->ranks), .first_owned = first});
        part = &planner->own.items[planner->own.count - 1];
        part->end_owned = end;
        part->groups |= instance_groups(cloth->world->scene, instance);
        part->split |= end - first < instance_topology(instance)->patches.count;
        for (int32_t i = first; i < end; i++) part->box = box_union(part->box, planner->boxes[i]);
    }
}

/* The higher becomes the root, so the shared island's stand-in always stays one. */
static void join(const Planner *planner, int32_t a, int32_t b) {
    a = set_root(planner->root, a);
    b = set_root(planner->root, b);
    planner->root[MIN(a, b)] = MAX(a, b);
}

/* The other rank finds the same overlap, and so expects a message even if it is empty. */
static void offer_boxes(Planner *planner, const OutfitPart *own, const OutfitPart *foreign) {
    Bytes *offers = messages_to(&planner->offers, foreign->rank);
    for (int32_t i = own->first_owned; i < own->end_owned; i++) {
        PatchBox predicted = {planner->cloth->owned.items[i].id, planner->boxes[i]};
        if (box_overlaps(predicted.box, foreign->box)) bytes_append(offers, &predicted, sizeof predicted);
    }
}

static bool parts_meet(const Planner *planner, const OutfitPart *a, const OutfitPart *b) {
    return a->outfit == b->outfit ||
           (a->groups & b->groups && agents_meet(&planner->request.meeting, a->agent, b->agent));
}

typedef void PartsMeet(Planner *planner, int32_t own, const OutfitPart *other, void *context);

/* Collective. Calls `meet` for each of this rank's parts with each part, of any rank, that overlaps it. */
static void meet_parts(Planner *planner, PartsMeet *meet, void *context) {
    int64_t count = planner->own.count, foreign_count;
    OutfitPart *foreign =
        ranks_find_overlaps(planner->cloth->world->ranks, planner->own.items, count, sizeof *foreign, &foreign_count);
    Box *boxes = NEW(Box, count);
    for (int32_t i = 0; i < count; i++) boxes[i] = planner->own.items[i].box;
    Bvh tree = bvh_build(boxes, (int32_t)count);
    Indices found = {0};
    for (int64_t i = 0; i < count + foreign_count; i++, found.count = 0) {
        const OutfitPart *other = i < count ? &planner->own.items[i] : &foreign[i - count];
        bvh_overlaps(&tree, other->box, &found);
        ARRAY_EACH (own, found)
            if (parts_meet(planner, &planner->own.items[*own], other)) meet(planner, *own, other, context);
    }
    ARRAY_FREE(found);
    bvh_free(&tree);
    free(boxes);
    free(foreign);
}

/* Handovers of whole outfits are not told to all ranks. */
static void note_owner(const Cloth *cloth, const OutfitPart *part) {
    if (!outfit_stays_whole(cloth, part->outfit)) return;
    Outfit outfit = outfit_at(cloth->instances, part->outfit);
    ARRAY_EACH (instance, outfit)
        for (int64_t patch = 0; patch < instance_topology(instance)->patches.count; patch++)
            cloth->owner[instance->first_patch + patch] = part->rank;
}

static void join_or_offer(Planner *planner, int32_t own, const OutfitPart *other, void *context) {
    (void)context;
    if (other->rank == ranks_self(planner->cloth->world->ranks)) {
        join(planner, own, (int32_t)(other - planner->own.items));
        return;
    }
    note_owner(planner->cloth, other);
    offer_boxes(planner, &planner->own.items[own], other);
}

static void add_link(Planner *planner, int32_t own, const OutfitPart *other, void *links) {
    int64_t outfit = planner->own.items[own].outfit;
    if (other->rank != ranks_self(planner->cloth->world->ranks)) note_owner(planner->cloth, other);
    if (outfit != other->outfit) ARRAY_PUSH(*(NodeLinks *)links, (NodeLink){outfit, other->outfit});
}

static PatchBoxes distinct_boxes(const Messages *messages) {
    PatchBoxes all = {0}, distinct = {0};
    ARRAY_EACH (message, *messages)
        for (int64_t at = 0; at < message->bytes.count; at += (int64_t)sizeof(PatchBox))
            ARRAY_PUSH(all, *(const PatchBox *)(message->bytes.items + at));
    Keyed *sorted = NEW(Keyed, all.count);
    for (int64_t i = 0; i < all.count; i++) sorted[i] = (Keyed){(uint64_t)all.items[i].id, i};
    sort_keyed(sorted, all.count);
    for (int64_t i = 0; i < all.count; i++)
        if (i == 0 || sorted[i].key != sorted[i - 1].key) ARRAY_PUSH(distinct, all.items[sorted[i].value]);
    free(sorted);
    ARRAY_FREE(all);
    return distinct;
}

/* Keeps the offered boxes that overlap an owned patch, and puts that patch's part in the shared island. */
static PatchBoxes accept_ghosts(Planner *planner) {
    Messages received = {0};
    ranks_exchange_mutual(planner->cloth->world->ranks, &planner->offers, &received);
    PatchBoxes ghosts = distinct_boxes(&received);
    messages_free(&received);
    int32_t owned_count = ghosts.count ? (int32_t)planner->cloth->owned.count : 0;
    Bvh tree = bvh_build(planner->boxes, owned_count);
    bool *met = NEW(bool, planner->cloth->owned.count);
    Indices found = {0};
    int64_t kept = 0;
    ARRAY_EACH (ghost, ghosts) {
        found.count = 0;
        bvh_overlaps(&tree, ghost->box, &found);
        ARRAY_EACH (owned, found) met[*owned] = true;
        if (found.count) ghosts.items[kept++] = *ghost;
    }
    ghosts.count = kept;
    ARRAY_EACH (part, planner->own)
        for (int32_t i = part->first_owned; i < part->end_owned; i++) part->split |= met[i];
    ARRAY_FREE(found);
    free(met);
    bvh_free(&tree);
    return ghosts;
}

typedef struct {
    PatchBox patch;
    int64_t partner; /* the patch of the receiver that it is stitched to */
} StitchOffer;

static int32_t part_of(const Planner *planner, int64_t owned) {
    int32_t low = 0, high = (int32_t)planner->own.count - 1;
    while (low < high) {
        int32_t middle = (low + high + 1) / 2;
        if (planner->own.items[middle].first_owned <= owned)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Stitched patches are stepped together however far apart they are, and even if cloth does not collide. Each rank
 * offers its end of a stitch, so an end that is not requested holds nothing. */
static void follow_stitches(Planner *planner, Plan *plan) {
    const Cloth *cloth = planner->cloth;
    PatchLinks links = stitched_patches(cloth);
    Messages offers = {0}, ghosts = {0};
    ARRAY_EACH (link, links) {
        const OwnedPatch *own = &cloth->owned.items[link->owned];
        if (is_requested(&planner->request, own))
            bytes_append(messages_to(&offers, cloth->owner[link->partner]),
                         &(StitchOffer){{own->id, own->predicted}, link->partner}, sizeof(StitchOffer));
    }
    Messages received = ranks_exchange(cloth->world->ranks, &offers);
    bytes_append(messages_to(&ghosts, 0), plan->ghosts.items, (size_t)plan->ghosts.count * sizeof(PatchBox));
    ARRAY_EACH (message, received)
        MESSAGE_EACH (const StitchOffer, offer, message) {
            int64_t own = owned_find(cloth->owned, offer->partner);
            if (!is_requested(&planner->request, &cloth->owned.items[own])) continue;
            bool is_remote = message->rank != ranks_self(cloth->world->ranks);
            planner->own.items[part_of(planner, own)].split |= is_remote;
            if (is_remote)
                bytes_append(messages_to(&ghosts, 0), &offer->patch, sizeof offer->patch);
            else
                join(planner, part_of(planner, own), part_of(planner, owned_find(cloth->owned, offer->patch.id)));
        }
    ARRAY_FREE(plan->ghosts);
    plan->ghosts = distinct_boxes(&ghosts);
    messages_free(&ghosts);
    messages_free(&received);
    messages_free(&offers);
    ARRAY_FREE(links);
}

static void form_islands(const Planner *planner, Plan *plan) {
    int32_t shared = (int32_t)planner->own.count, *island_of_root = NEW(int32_t, shared + 1);
    for (int32_t i = 0; i < shared; i++) {
        if (!planner->own.items[i].split) continue;
        join(planner, i, shared);
        ARRAY_PUSH(plan->border_outfits, planner->own.items[i].outfit);
    }
    ARRAY_PUSH(plan->islands, (Island){.signature = hash_with(1, (uint64_t)planner->request.level)});
    ARRAY_EACH (ghost, plan->ghosts)
        plan->islands.items->signature = hash_with(plan->islands.items->signature, (uint64_t)ghost->id);
    for (int32_t i = 0; i < shared; i++) {
        int32_t root = set_root(planner->root, i);
        if (root != shared && island_of_root[root] == SHARED_ISLAND) {
            island_of_root[root] = (int32_t)plan->islands.count;
            ARRAY_PUSH(plan->islands, (Island){.signature = hash_with(2, (uint64_t)planner->request.level)});
        }
        Island *island = &plan->islands.items[island_of_root[root]];
        island->signature = hash_with(island->signature, ~(uint64_t)planner->own.items[i].outfit);
        for (int32_t owned = planner->own.items[i].first_owned; owned < planner->own.items[i].end_owned; owned++) {
            if (box_is_empty(planner->cloth->owned.items[owned].predicted)) continue;
            ARRAY_PUSH(island->owned, owned);
            plan->island_of_owned.items[owned] = island_of_root[root];
        }
    }
    free(island_of_root);
}

static Planner planner_create(const Cloth *cloth, PlanRequest request) {
    Planner planner = {cloth, request, NEW(Box, cloth->owned.count), .root = NEW(int32_t, cloth->owned.count + 1)};
    for (int32_t i = 0; i <= cloth->owned.count; i++) planner.root[i] = i;
    ARRAY_EACH (patch, cloth->owned)
        planner.boxes[patch - cloth->owned.items] = !is_requested(&request, patch) ? box_empty()
                                                    : request.observed             ? patch->observed
                                                                                   : patch->predicted;
    find_parts(&planner);
    return planner;
}

static void planner_free(Planner *planner) {
    messages_free(&planner->offers);
    ARRAY_FREE(planner->own);
    free(planner->root);
    free(planner->boxes);
}

Plan plan_make(const Cloth *cloth, PlanRequest request) {
    Plan plan = {.request = request};
    Planner planner = planner_create(cloth, request);
    while (plan.island_of_owned.count < cloth->owned.count) ARRAY_PUSH(plan.island_of_owned, NONE);
    if (cloth->world->scene->self_collision.enabled) {
        meet_parts(&planner, join_or_offer, NULL);
        plan.ghosts = accept_ghosts(&planner);
    }
    if (cloth->world->scene->has_stitches && !cloth->is_rehearsal) follow_stitches(&planner, &plan);
    form_islands(&planner, &plan);
    planner_free(&planner);
    return plan;
}

NodeLinks plan_link_outfits(const Cloth *cloth, PlanRequest request) {
    NodeLinks links = {0};
    Planner planner = planner_create(cloth, request);
    if (cloth->world->scene->self_collision.enabled) meet_parts(&planner, add_link, &links);
    planner_free(&planner);
    return links;
}

void plan_free(Plan *plan) {
    ARRAY_EACH (island, plan->islands) ARRAY_FREE(island->owned);
    ARRAY_FREE(plan->islands);
    ARRAY_FREE(plan->island_of_owned);
    ARRAY_FREE(plan->ghosts);
    ARRAY_FREE(plan->border_outfits);
}

static bool provides(const Plan *plan, const Plan *needed) {
    for (int32_t index = 0; index < needed->islands.count; index++) {
        Indices owned = needed->islands.items[index].owned;
        ARRAY_EACH (patch, owned)
            if (plan->island_of_owned.items[*patch] !=
                (index == SHARED_ISLAND ? SHARED_ISLAND : plan->island_of_owned.items[owned.items[0]]))
                return false;
    }
    int64_t at = 0;
    ARRAY_EACH (ghost, needed->ghosts) {
        while (at < plan->ghosts.count && plan->ghosts.items[at].id < ghost->id) at++;
        if (at == plan->ghosts.count || plan->ghosts.items[at].id != ghost->id) return false;
    }
    return true;
}

static bool exceeded(const OwnedPatch *patch) {
    return !box_is_empty(patch->observed) && !(box_contains(patch->predicted, patch->observed.low) &&
                                               box_contains(patch->predicted, patch->observed.high));
}

bool plan_was_exceeded(const Cloth *cloth, const Plan *plan) {
    ARRAY_EACH (patch, cloth->owned)
        if (is_requested(&plan->request, patch) && exceeded(patch)) return true;
    return false;
}

bool plan_was_complete(Cloth *cloth, const Plan *plan) {
    PlanRequest observed = plan->request;
    observed.observed = true;
    Plan needed = plan_make(cloth, observed);
    int64_t incomplete = !provides(plan, &needed);
    plan_free(&needed);
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, &incomplete, 1);
    ARRAY_EACH (patch, cloth->owned)
        if (incomplete && exceeded(patch))
            patch->predicted =
                box_union(patch->predicted, box_grown(patch->observed, 0.1 * vec_length(box_size(patch->observed))));
    return !incomplete;
}
