#include "step/cloth/balance.h"

#include "core/bvh.h"
#include "partition/graph.h"
#include "step/cloth/groups.h"
#include "step/cloth/stitched.h"

/* The busiest rank may have this much more than the mean. */
static const double TOLERATED_IMBALANCE = 1.06;
/* The work of mapping an atom, which one rank does for all, and the share of a frame that moving in takes. */
static const double ATOM_COST = 6, MOVING_COST = 0.2;

static double expected_work(const GarmentInstance *instance) {
    return !instance->agent || instance->agent->simulate ? 1 : IDLE_WORK;
}

static double instance_work(const GarmentInstance *instance) {
    return expected_work(instance) * instance_topology(instance)->slot_count;
}

static double outfit_work(Outfit outfit) {
    double work = 0;
    ARRAY_EACH (instance, outfit) work += instance_work(instance);
    return work;
}

static double rank_share(const Cloth *cloth) {
    double total = 0;
    EACH_OUTFIT (outfit, cloth->instances) total += outfit_work((Outfit){outfit.items, outfit.count});
    return total / ranks_count(cloth->world->ranks);
}

static bool stays_whole(const Cloth *cloth, Outfit outfit) {
    return ranks_count(cloth->world->ranks) == 1 || outfit_work(outfit) <= cloth->largest_whole;
}

bool outfit_stays_whole(const Cloth *cloth, int64_t outfit) {
    return stays_whole(cloth, outfit_at(cloth->instances, outfit));
}

static bool may_be_stitched_apart(const Cloth *cloth, const GarmentInstance *instance) {
    return !instance->agent && cloth->world->scene->has_stitches;
}

bool owners_are_known_to_all(const Cloth *cloth, const GarmentInstance *instance) {
    return !outfit_stays_whole(cloth, instance->outfit) || may_be_stitched_apart(cloth, instance);
}

Nodes owned_outfits(const Cloth *cloth) {
    Nodes nodes = {0};
    ARRAY_EACH (patch, cloth->owned) {
        int64_t outfit = patch->instance->outfit;
        if (!nodes.count || nodes.items[nodes.count - 1].id != outfit)
            ARRAY_PUSH(nodes, (Node){outfit, .on_border = !outfit_stays_whole(cloth, outfit)});
        nodes.items[nodes.count - 1].weight += patch->work;
    }
    return nodes;
}

/* `before` is the work of the patches before its own, and `share` that of a rank. */
static void deal_outfit(Cloth *cloth, Outfit outfit, double share, double *before) {
    int self = ranks_self(cloth->world->ranks), last_rank = ranks_count(cloth->world->ranks) - 1;
    double middle = *before + outfit_work(outfit) / 2;
    bool whole = stays_whole(cloth, outfit), known = !whole || may_be_stitched_apart(cloth, outfit.items);
    cloth->any_whole |= whole;
    cloth->any_known |= known;
    ARRAY_EACH (instance, outfit)
        for (int64_t index = 0; index < instance_topology(instance)->patches.count; index++) {
            double work = expected_work(instance) * instance_topology(instance)->patches.items[index].slot_count;
            int64_t id = instance->first_patch + index;
            int32_t owner = (int32_t)fmin((whole ? middle : *before + work / 2) / share, last_rank);
            *before += work;
            /* What is never written takes no memory. */
            if (known || owner == self) cloth->owner[id] = owner;
            if (owner != self) continue;
            ARRAY_PUSH(cloth->owned, owned_create(cloth->instances, id));
            cloth->owned.items[cloth->owned.count - 1].work = work;
        }
}

void cloth_share_out(Cloth *cloth) {
    double share = rank_share(cloth), before = 0;
    cloth->owner = NEW(int32_t, cloth->instances.patch_count);
    cloth->largest_whole = LARGEST_WHOLE_SHARE * share;
    EACH_OUTFIT (outfit, cloth->instances) deal_outfit(cloth, (Outfit){outfit.items, outfit.count}, share, &before);
}

/* Also scales the patches' work by this rank's speed. */
static Workload weigh_ranks(Cloth *cloth) {
    double work = 0;
    ARRAY_EACH (patch, cloth->owned) work += patch->work;
    Workload workload = rank_speed_weigh(&cloth->rank_speed, cloth->world, work);
    ARRAY_EACH (patch, cloth->owned) patch->work *= cloth->rank_speed.slowness;
    return workload;
}

static bool is_uneven(Cloth *cloth, Workload workload) {
    return workload.most > TOLERATED_IMBALANCE * workload.mean &&
           remap_is_due(&cloth->remap, workload.most - workload.mean);
}

static bool has_ghosts(const Cloth *cloth, const Plan *plan) {
    int64_t count = plan->islands.items[SHARED_ISLAND].owned.count;
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, &count, 1);
    return count;
}

/* An atom is a whole outfit or one patch, and goes by the id of its first patch. */
static int64_t atom_of(const Cloth *cloth, int64_t patch) {
    int64_t outfit = instance_of_patch(cloth->instances, patch)->outfit;
    return outfit_stays_whole(cloth, outfit) ? cloth_instance(cloth, outfit)->first_patch : patch;
}

typedef struct {
    ARRAY(Atom) atoms;
    ARRAY(AtomLink) links;
    int32_t *atom_of_owned;
} AtomGraph;

static double overlap_size(Box a, Box b) {
    Vec3 size = box_size((Box){vec_max(a.low, b.low), vec_min(a.high, b.high)});
    return size.x * size.y * size.z;
}

/* Patches are linked by how much their predicted bounds overlap: that is about what they would have to exchange. */
static void link_atoms(const Cloth *cloth, const Plan *plan, AtomGraph *graph) {
    int32_t own = (int32_t)cloth->owned.count, count = own + (int32_t)plan->ghosts.count;
    Box *boxes = NEW(Box, count);
    int64_t *atom = NEW(int64_t, count);
    for (int32_t i = 0; i < count; i++) {
        boxes[i] = i < own ? cloth->owned.items[i].predicted : plan->ghosts.items[i - own].box;
        atom[i] = atom_of(cloth, i < own ? cloth->owned.items[i].id : plan->ghosts.items[i - own].id);
    }
    Bvh tree = bvh_build(boxes, count);
    BvhPairs pairs = {0};
    bvh_pairs(&tree, &tree, 0, &pairs);
    ARRAY_EACH (pair, pairs) {
        if (pair->a >= own || atom[pair->a] == atom[pair->b]) continue;
        double traffic = overlap_size(boxes[pair->a], boxes[pair->b]) / overlap_size(boxes[pair->a], boxes[pair->a]);
        ARRAY_PUSH(graph->links, (AtomLink){atom[pair->a], atom[pair->b], pair->b < own ? 2 * traffic : traffic});
    }
    ARRAY_FREE(pairs);
    bvh_free(&tree);
    free(atom);
    free(boxes);
}

static void price_next_map(Cloth *cloth, const AtomGraph *graph) {
    double price = ATOM_COST * (double)graph->atoms.count;
    ARRAY_EACH (atom, graph->atoms) price += MOVING_COST * atom->work / ranks_count(cloth->world->ranks);
    ranks_reduce_doubles(cloth->world->ranks, REDUCE_SUM, &price, 1);
    cloth->remap = (RemapBudget){.price = price};
}

static int32_t *choose_ranks(Cloth *cloth, const Plan *plan, MapOrigin origin) {
    AtomGraph graph = {.atom_of_owned = NEW(int32_t, cloth->owned.count)};
    ARRAY_EACH (patch, cloth->owned) {
        int64_t id = atom_of(cloth, patch->id);
        if (!graph.atoms.count || graph.atoms.items[graph.atoms.count - 1].id != id)
            ARRAY_PUSH(graph.atoms, (Atom){id, 0});
        graph.atoms.items[graph.atoms.count - 1].work += patch->work;
        graph.atom_of_owned[patch - cloth->owned.items] = (int32_t)graph.atoms.count - 1;
    }
    link_atoms(cloth, plan, &graph);
    int32_t *rank_of_atom = NEW(int32_t, graph.atoms.count), *ranks = graph.atom_of_owned;
    graph_map(cloth->world->ranks, graph.atoms.items, graph.atoms.count, graph.links.items, graph.links.count, origin,
              rank_of_atom);
    for (int64_t i = 0; i < cloth->owned.count; i++) ranks[i] = rank_of_atom[graph.atom_of_owned[i]];
    price_next_map(cloth, &graph);
    free(rank_of_atom);
    ARRAY_FREE(graph.atoms);
    ARRAY_FREE(graph.links);
    return ranks;
}

/* Returns whether rank 0 has made a map. It is asked once in any case, since the first was dealt out by id. */
static bool map_again(Cloth *cloth, Meeting meeting, bool uneven) {
    MapOrigin origin = cloth->balanced ? MAP_CUT : MAP_DEALT;
    cloth->balanced = true;
    Plan plan = plan_make(cloth, (PlanRequest){meeting, .level = ANY_LEVEL});
    int32_t *ranks = uneven || has_ghosts(cloth, &plan) ? choose_ranks(cloth, &plan, origin) : NULL;
    plan_free(&plan);
    if (!ranks) return false;
    cloth_migrate(cloth, ranks);
    free(ranks);
    return true;
}

void cloth_balance(Cloth *cloth, SliceJob *job) {
    if (ranks_count(cloth->world->ranks) == 1) return;
    Slice slice = job->slice;
    Staging staging = cloth_staging(cloth, slice.frame);
    Meeting meeting = cloth_meeting(cloth, &staging);
    double seconds = 1 / (cloth->world->scene->fps * slice.count);
    GroupMap map = {.workload = weigh_ranks(cloth), .any_large = true};
    if (cloth->any_whole) {
        plan_predict_bounds(cloth, cloth->simulated, seconds);
        if (slice.frame > 0 && !cloth->drawn_together) {
            groups_draw_together(cloth, meeting, map.workload.mean);
            plan_predict_bounds(cloth, cloth->simulated, seconds);
            cloth->drawn_together = true;
        }
        map = groups_map(cloth, meeting, map.workload.mean);
    }
    bool uneven = map.any_large && is_uneven(cloth, map.workload), asks = uneven || (map.any_large && !cloth->balanced);
    if (asks && !cloth->any_whole) plan_predict_bounds(cloth, cloth->simulated, seconds);
    if (!(asks && map_again(cloth, meeting, uneven)) && map.any_moves) cloth_migrate(cloth, map.rank_of_owned);
    free(map.rank_of_owned);
    cloth->groups_are_apart = !map.any_large && !stitches_join_outfits(cloth->world->scene);
    cloth->has_mixed_groups = map.any_mixed;
    job->sparse = map.sparse;
    job->mean_work = map.any_mixed && slice.count == 1 ? map.workload.mean : 0;
}
