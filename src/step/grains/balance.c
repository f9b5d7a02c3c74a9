/* Mapping blocks of space to ranks by the work of their particles. */
#include "step/grains/inside.h"

#include "partition/graph.h"

/* Atoms are cubes of blocks, as small as this many a rank allows. */
enum { MOST_ATOMS = 2048, LARGEST_SHIFT = 3 * CELL_BITS - 3 };

/* Work: that of a lone awake bead, of each of its contacts, and of a sleeper. */
enum { AWAKE_WORK = 20, CONTACT_WORK = 3, ASLEEP_WORK = 1 };

/* Beads flow along gravity, so a border across it is soon out of balance. Such a border counts this much more. */
static const double DOWNWARD_TRAFFIC = 3;

/* A new map must promise to save this share of the time, and the work of this many beads. */
static const double LEAST_GAIN = 0.04, LEAST_BEADS = 32;

static int64_t work_of(const Grain *grain) {
    return grain->asleep ? ASLEEP_WORK : AWAKE_WORK + CONTACT_WORK * grain->crowd;
}

/* Codes with their work. */
typedef ARRAY(Keyed) Loads;

static void add_load(Loads *loads, uint64_t code, int64_t work) {
    if (loads->count && loads->items[loads->count - 1].key == code)
        loads->items[loads->count - 1].value += work;
    else
        ARRAY_PUSH(*loads, (Keyed){code, work});
}

/* Sums sorted loads over cubes. */
static void merge_loads(Loads *loads, int shift) {
    int64_t count = loads->count;
    loads->count = 0;
    for (int64_t i = 0; i < count; i++) add_load(loads, loads->items[i].key >> shift << shift, loads->items[i].value);
}

/* Leaves on each rank the whole load of the cubes that start in its space, and returns the cubes' shift. */
static int gather_cubes(Ranks *ranks, const Territory *territory, Loads *loads) {
    int shift = 0;
    sort_keyed(loads->items, loads->count);
    for (;; shift += 3) {
        merge_loads(loads, shift);
        int64_t cubes = loads->count;
        ranks_reduce_integers(ranks, REDUCE_SUM, &cubes, 1);
        if (cubes <= (int64_t)MOST_ATOMS * ranks_count(ranks) || shift == LARGEST_SHIFT) break;
    }
    Mail sent = {0};
    ARRAY_EACH (load, *loads)
        bytes_append(mail_to(&sent, territory_owner_of_code(territory, load->key)), load, sizeof *load);
    Mail received = ranks_deliver(ranks, &sent);
    loads->count = 0;
    ARRAY_EACH (parcel, received)
        PARCEL_EACH (Keyed, load, parcel) ARRAY_PUSH(*loads, *load);
    sort_keyed(loads->items, loads->count);
    merge_loads(loads, shift);
    mail_free(&sent);
    mail_free(&received);
    return shift;
}

/* The most work on a rank over the mean; 1 where the difference is trifling. */
static double imbalance_of(Ranks *ranks, int64_t most, int64_t total) {
    double mean = (double)total / ranks_count(ranks);
    return (double)most - mean > LEAST_BEADS * AWAKE_WORK ? (double)most / mean : 1;
}

/* If every load went where the map says. */
static double mapped_imbalance(Ranks *ranks, const Territory *territory, Loads loads) {
    int count = ranks_count(ranks);
    int64_t *work = NEW(int64_t, count), most = 0, total = 0;
    ARRAY_EACH (load, loads) work[territory_owner_of_code(territory, load->key)] += load->value;
    ranks_reduce_integers(ranks, REDUCE_SUM, work, count);
    for (int rank = 0; rank < count; rank++) {
        most = MAX(most, work[rank]);
        total += work[rank];
    }
    free(work);
    return imbalance_of(ranks, most, total);
}

/* The loads are sorted and lie in this rank's runs, so one with the rank of the load before it in that run is implied.
 */
static void publish_map(Ranks *ranks, Territory *territory, Loads loads, const int32_t *rank_of_load) {
    Loads own = {0};
    for (int64_t i = 0; i < loads.count; i++)
        if (!i || rank_of_load[i] != rank_of_load[i - 1] ||
            !territory_in_one_run(territory, loads.items[i - 1].key, loads.items[i].key))
            ARRAY_PUSH(own, (Keyed){loads.items[i].key, rank_of_load[i]});
    int64_t total;
    Keyed *runs = ranks_gather_all(ranks, own.items, own.count, sizeof *runs, &total);
    territory_assign(territory, runs, total);
    free(runs);
    ARRAY_FREE(own);
}

/* Returns the imbalance that is left. */
static double map_cubes(Ranks *ranks, Territory *territory, Vec3 down, Loads *loads) {
    int shift = gather_cubes(ranks, territory, loads);
    Atom *atoms = NEW(Atom, loads->count);
    AtomLink *links = NEW(AtomLink, 3 * loads->count);
    int32_t *rank_of_atom = NEW(int32_t, loads->count);
    for (int64_t i = 0; i < loads->count; i++) {
        uint64_t code = loads->items[i].key >> shift;
        atoms[i] = (Atom){(int64_t)code, (double)loads->items[i].value};
        for (int axis = 0; axis < 3; axis++)
            links[3 * i + axis] = (AtomLink){atoms[i].id, (int64_t)territory_code_beside(code, axis),
                                             atoms[i].work * (1 + DOWNWARD_TRAFFIC * fabs(vec_axis(down, axis)))};
    }
    graph_map(ranks, atoms, loads->count, links, 3 * loads->count, rank_of_atom);
    publish_map(ranks, territory, *loads, rank_of_atom);
    free(atoms);
    free(links);
    free(rank_of_atom);
    return mapped_imbalance(ranks, territory, *loads);
}

static int64_t timed(const Swarm *swarm, int64_t work) { return (int64_t)((double)work * swarm->slowness + 0.5); }

static Loads loads_of(const Swarm *swarm, Spots expected) {
    Loads loads = {0};
    ARRAY_EACH (grain, swarm->set.grains)
        add_load(&loads, territory_code(&swarm->territory, grain->position), work_of(grain));
    ARRAY_EACH (spot, expected) add_load(&loads, territory_code(&swarm->territory, spot->position), AWAKE_WORK);
    ARRAY_EACH (load, loads) load->value = timed(swarm, load->value);
    return loads;
}

static bool is_worth_mapping(Swarm *swarm, double imbalance) {
    if (imbalance > swarm->balanced + LEAST_GAIN) return true;
    swarm->balanced = (3 * swarm->balanced + 1) / 4; /* what could not be evened out then may be by now */
    return false;
}

void swarm_balance(Grains *grains, Swarm *swarm, Spots expected) {
    if (!grains_are_split(grains)) return;
    Ranks *ranks = grains->world->ranks;
    Phase before = timers_enter(grains->world->timers, PHASE_BALANCE);
    Loads loads = loads_of(swarm, expected);
    if (is_worth_mapping(swarm, mapped_imbalance(ranks, &swarm->territory, loads)))
        swarm->balanced = map_cubes(ranks, &swarm->territory, vec_unit(grains->world->scene->gravity), &loads);
    ARRAY_FREE(loads);
    swarm_migrate(grains, swarm);
    timers_enter(grains->world->timers, before);
}

/* Packed beads are at home but for their last span, so what each rank holds tells whether to look closer. */
void swarm_rebalance(Grains *grains, Swarm *swarm) {
    if (!grains_are_split(grains)) return;
    Ranks *ranks = grains->world->ranks;
    Phase before = timers_enter(grains->world->timers, PHASE_BALANCE);
    int64_t work = 0;
    ARRAY_EACH (grain, swarm->set.grains) work += work_of(grain);
    swarm->slowness = tempo_weigh(&swarm->tempo, grains->world, (double)work);
    int64_t most = timed(swarm, work), total = most;
    ranks_reduce_integers(ranks, REDUCE_MAX, &most, 1);
    ranks_reduce_integers(ranks, REDUCE_SUM, &total, 1);
    if (!swarm->family->packed || is_worth_mapping(swarm, imbalance_of(ranks, most, total)))
        swarm_balance(grains, swarm, (Spots){0});
    timers_enter(grains->world->timers, before);
}
