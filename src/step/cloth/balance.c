#include "step/cloth/balance.h"

#include "core/bvh.h"
#include "partition/graph.h"
#include "step/cloth/plan.h"

/* The busiest rank may have this much more than the mean. */
static const double TOLERATED_IMBALANCE = 1.06;
/* The work of mapping an atom, which one rank does for all, and the share of a frame that moving in takes. */
static const double ATOM_PRICE = 6, MOVING_PRICE = 0.2;

static double expected_work(const Outfit *outfit) { return !outfit->agent || outfit->agent->simulate ? 1 : IDLE_WORK; }

static double outfit_work(const Outfit *outfit) { return expected_work(outfit) * outfit_pattern(outfit)->slot_count; }

static double unit_work(const Cloth *cloth, int64_t unit) {
    double work = 0;
    for (int64_t i = unit; i < cloth->outfits.count && cloth->outfits.items[i].unit == unit; i++)
        work += outfit_work(&cloth->outfits.items[i]);
    return work;
}

static double rank_share(const Cloth *cloth) {
    double total = 0;
    ARRAY_EACH (outfit, cloth->outfits) total += outfit_work(outfit);
    return total / ranks_count(cloth->world->ranks);
}

static bool stays_whole(const Cloth *cloth, int64_t unit, double share) {
    return unit_work(cloth, unit) <= LARGEST_WHOLE_SHARE * share;
}

void cloth_share_out(Cloth *cloth) {
    double share = rank_share(cloth), before = 0, unit_middle = 0;
    int last_rank = ranks_count(cloth->world->ranks) - 1;
    cloth->owner = NEW(int32_t, cloth->patch_count);
    ARRAY_EACH (outfit, cloth->outfits) {
        if (outfit->unit == outfit - cloth->outfits.items) unit_middle = before + unit_work(cloth, outfit->unit) / 2;
        bool whole = stays_whole(cloth, outfit->unit, share);
        for (int64_t index = 0; index < outfit_pattern(outfit)->patches.count; index++) {
            double work = expected_work(outfit) * outfit_pattern(outfit)->patches.items[index].slot_count;
            int64_t id = outfit->first_patch + index;
            cloth->owner[id] = (int32_t)fmin((whole ? unit_middle : before + work / 2) / share, last_rank);
            before += work;
            if (cloth->owner[id] != ranks_self(cloth->world->ranks)) continue;
            ARRAY_PUSH(cloth->held, held_create(cloth, id));
            cloth->held.items[cloth->held.count - 1].work = work;
        }
    }
}

/* Also scales the patches' work by this rank's tempo. */
static bool is_uneven(Cloth *cloth) {
    double work = 0;
    ARRAY_EACH (patch, cloth->held) work += patch->work;
    Burden burden = tempo_weigh(&cloth->tempo, cloth->world, work);
    ARRAY_EACH (patch, cloth->held) patch->work *= cloth->tempo.slowness;
    return burden.most > TOLERATED_IMBALANCE * burden.mean &&
           reckoning_is_due(&cloth->reckoning, burden.most - burden.mean);
}

static bool has_ghosts(const Cloth *cloth, const Plan *plan) {
    int64_t count = plan->crews.items[SHARED_CREW].held.count;
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, &count, 1);
    return count;
}

/* An atom is a whole unit or one patch, and goes by the id of its first patch. */
static int64_t atom_of(const Cloth *cloth, int64_t patch, double share) {
    int64_t unit = cloth->outfits.items[cloth_find_outfit(cloth, offsetof(Outfit, first_patch), patch)].unit;
    return stays_whole(cloth, unit, share) ? cloth->outfits.items[unit].first_patch : patch;
}

typedef struct {
    ARRAY(Atom) atoms;
    ARRAY(AtomLink) links;
    int32_t *atom_of_held;
} AtomGraph;

static double overlap_size(Box a, Box b) {
    Vec3 size = box_size((Box){vec_max(a.low, b.low), vec_min(a.high, b.high)});
    return size.x * size.y * size.z;
}

/* Patches are linked by how much their claims overlap: that is about what they would have to exchange. */
static void link_atoms(const Cloth *cloth, const Plan *plan, double share, AtomGraph *graph) {
    int32_t own = (int32_t)cloth->held.count, count = own + (int32_t)plan->ghosts.count;
    Box *boxes = NEW(Box, count);
    int64_t *atom = NEW(int64_t, count);
    for (int32_t i = 0; i < count; i++) {
        boxes[i] = i < own ? cloth->held.items[i].claim : plan->ghosts.items[i - own].box;
        atom[i] = atom_of(cloth, i < own ? cloth->held.items[i].id : plan->ghosts.items[i - own].id, share);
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
    double price = ATOM_PRICE * (double)graph->atoms.count;
    ARRAY_EACH (atom, graph->atoms) price += MOVING_PRICE * atom->work / ranks_count(cloth->world->ranks);
    ranks_reduce_doubles(cloth->world->ranks, REDUCE_SUM, &price, 1);
    cloth->reckoning = (Reckoning){.price = price};
}

static int32_t *choose_ranks(Cloth *cloth, const Plan *plan, MapOrigin origin) {
    double share = rank_share(cloth);
    AtomGraph graph = {.atom_of_held = NEW(int32_t, cloth->held.count)};
    ARRAY_EACH (patch, cloth->held) {
        int64_t id = atom_of(cloth, patch->id, share);
        if (!graph.atoms.count || graph.atoms.items[graph.atoms.count - 1].id != id)
            ARRAY_PUSH(graph.atoms, (Atom){id, 0});
        graph.atoms.items[graph.atoms.count - 1].work += patch->work;
        graph.atom_of_held[patch - cloth->held.items] = (int32_t)graph.atoms.count - 1;
    }
    link_atoms(cloth, plan, share, &graph);
    int32_t *rank_of_atom = NEW(int32_t, graph.atoms.count), *ranks = graph.atom_of_held;
    graph_map(cloth->world->ranks, graph.atoms.items, graph.atoms.count, graph.links.items, graph.links.count, origin,
              rank_of_atom);
    for (int64_t i = 0; i < cloth->held.count; i++) ranks[i] = rank_of_atom[graph.atom_of_held[i]];
    price_next_map(cloth, &graph);
    free(rank_of_atom);
    ARRAY_FREE(graph.atoms);
    ARRAY_FREE(graph.links);
    return ranks;
}

void cloth_balance(Cloth *cloth, Slice slice) {
    bool first = !cloth->balanced;
    if (ranks_count(cloth->world->ranks) == 1) return;
    bool uneven = is_uneven(cloth);
    if (!first && !uneven) return;
    cloth->balanced = true;
    plan_stake_claims(cloth, slice);
    Plan plan = plan_make(cloth, slice, false);
    if (uneven || has_ghosts(cloth, &plan)) {
        int32_t *ranks = choose_ranks(cloth, &plan, first ? MAP_DEALT : MAP_CUT);
        cloth_migrate(cloth, ranks);
        free(ranks);
    }
    plan_free(&plan);
}
