/* Mapping blocks of space to ranks by the work of their particles. */
#include "step/grains/solver.h"

#include "core/hash.h"
#include "partition/distinct.h"
#include "partition/graph.h"

/* Atoms are bricks of blocks, as small as this many allows: for each rank, and for all together. */
enum { MOST_ATOMS_EACH = 96, MOST_ATOMS_MORE = 4096, LARGEST_SHIFT = 3 * CELL_BITS - 3, GROUP_SHIFT = 6 };

/* Work: that of a lone awake bead, of each of its contacts, of a sleeper, and of mapping an atom. */
enum { AWAKE_WORK = 20, CONTACT_WORK = 3, ASLEEP_WORK = 1, ATOM_PRICE = 40 };

/* Beads flow along gravity, so a border across it is soon out of balance. Such a border counts this much more. */
static const double DOWNWARD_TRAFFIC = 3;

/* A new map must promise to save this share of the time, and the work of this many beads. */
static const double LEAST_GAIN = 0.02, LEAST_BEADS = 32;

static int64_t work_of(const Grain *grain) {
    return grain->asleep ? ASLEEP_WORK : AWAKE_WORK + CONTACT_WORK * grain->contact_count;
}

/* Codes with their work, or with their new rank. */
typedef ARRAY(Keyed) Loads;

static void add_load(Loads *loads, uint64_t code, int64_t work) {
    if (loads->count && loads->items[loads->count - 1].key == code)
        loads->items[loads->count - 1].value += work;
    else
        ARRAY_PUSH(*loads, (Keyed){code, work});
}

/* Sums sorted loads over bricks. */
static void merge_loads(Loads *loads, int shift) {
    int64_t count = loads->count;
    loads->count = 0;
    for (int64_t i = 0; i < count; i++) add_load(loads, loads->items[i].key >> shift << shift, loads->items[i].value);
}

/* Frees `outgoing`, and appends what comes. */
static void deliver_loads(Ranks *ranks, Messages *outgoing, Loads *received) {
    Messages incoming = ranks_exchange(ranks, outgoing);
    ARRAY_EACH (message, incoming)
        MESSAGE_EACH (Keyed, load, message) ARRAY_PUSH(*received, *load);
    messages_free(outgoing);
    messages_free(&incoming);
}

static Messages messages_to_owners(const BlockOwners *map, Loads loads) {
    Messages messages = {0};
    ARRAY_EACH (load, loads)
        bytes_append(messages_to(&messages, block_owner_of_code(map, load->key)), load, sizeof *load);
    return messages;
}

/* Groups of bricks go to ranks drawn by lot. */
static Messages messages_by_lot(const Ranks *ranks, Loads loads, int shift) {
    Messages messages = {0};
    ARRAY_EACH (load, loads) {
        uint64_t lot = hash_with(0, load->key >> shift >> GROUP_SHIFT);
        bytes_append(messages_to(&messages, (int)(lot % (uint64_t)ranks_count(ranks))), load, sizeof *load);
    }
    return messages;
}

static void replace_by_delivery(Ranks *ranks, Messages outgoing, int shift, Loads *loads) {
    loads->count = 0;
    deliver_loads(ranks, &outgoing, loads);
    sort_keyed(loads->items, loads->count);
    merge_loads(loads, shift);
}

/* Leaves on each rank the whole load of the bricks that start in its space, and returns the bricks' shift. Every rank
 * may have a part of every brick of a pulse, and one rank all of its space; so such parts are summed on the way. */
static int gather_bricks(Ranks *ranks, const BlockOwners *map, Loads *loads) {
    int shift = -1;
    double bricks = INFINITY;
    sort_keyed(loads->items, loads->count);
    while (bricks > (double)MOST_ATOMS_EACH * ranks_count(ranks) + MOST_ATOMS_MORE && shift < LARGEST_SHIFT) {
        merge_loads(loads, ++shift);
        bricks = ranks_count_distinct(ranks, loads->items, loads->count);
    }
    int64_t parts = loads->count;
    ranks_reduce_integers(ranks, REDUCE_SUM, &parts, 1);
    if ((double)parts > 4 * bricks) replace_by_delivery(ranks, messages_by_lot(ranks, *loads, shift), shift, loads);
    replace_by_delivery(ranks, messages_to_owners(map, *loads), shift, loads);
    return shift;
}

/* 1 where the difference is trifling. */
static double imbalance_of(Workload workload) {
    return workload.most - workload.mean > LEAST_BEADS * AWAKE_WORK ? workload.most / workload.mean : 1;
}

/* If every load went where the map says. */
static Workload mapped_workload(Ranks *ranks, const BlockOwners *map, Loads loads) {
    int count = ranks_count(ranks);
    int64_t *work = NEW(int64_t, count);
    ARRAY_EACH (load, loads) work[block_owner_of_code(map, load->key)] += load->value;
    ranks_reduce_integers(ranks, REDUCE_SUM, work, count);
    Workload workload = {0};
    for (int rank = 0; rank < count; rank++)
        workload = (Workload){MAX(workload.most, (double)work[rank]), workload.mean + (double)work[rank] / count};
    free(work);
    return workload;
}

/* Sorts, and keeps the first of equal codes. */
static void keep_first(Loads *bricks) {
    sort_keyed(bricks->items, bricks->count);
    int64_t kept = 0;
    ARRAY_EACH (brick, *bricks)
        if (!kept || brick->key != bricks->items[kept - 1].key) bricks->items[kept++] = *brick;
    bricks->count = kept;
}

/* The empty bricks around the others go with them. Left to the curve, all the space under a floor could fall to one
 * rank, which would then be shown the lowest beads of every other. */
static void add_shell(Ranks *ranks, const BlockOwners *map, int shift, Loads *bricks) {
    Loads shell = {memory_duplicate(bricks->items, bricks->count, sizeof(Keyed)), bricks->count, bricks->count};
    for (int axis = 0; axis < 3; axis++) {
        for (int64_t i = 0, count = shell.count; i < 2 * count; i++) {
            Keyed brick = shell.items[i / 2];
            ARRAY_PUSH(shell, (Keyed){brick_beside(brick.key, shift, axis, i % 2), brick.value});
        }
        keep_first(&shell);
    }
    Messages outgoing = messages_to_owners(map, shell);
    deliver_loads(ranks, &outgoing, bricks);
    ARRAY_FREE(shell);
    keep_first(bricks);
}

static void publish_map(Ranks *ranks, BlockOwners *map, Loads loads, const int32_t *rank_of_load, int shift) {
    Loads bricks = {0};
    for (int64_t i = 0; i < loads.count; i++) ARRAY_PUSH(bricks, (Keyed){loads.items[i].key, rank_of_load[i]});
    add_shell(ranks, map, shift, &bricks);
    /* No other rank has a brick within one of this rank's old runs, so there a new run starts only with a new rank. */
    int64_t kept = 0, total;
    ARRAY_EACH (brick, bricks) {
        const Keyed *last = kept ? &bricks.items[kept - 1] : NULL;
        if (!last || brick->value != last->value || !block_owners_in_one_run(map, last->key, brick->key))
            bricks.items[kept++] = *brick;
    }
    Keyed *runs = ranks_gather_all(ranks, bricks.items, kept, sizeof *runs, &total);
    block_owners_assign(map, runs, total);
    free(runs);
    ARRAY_FREE(bricks);
}

static void link_brick(Atom atom, int shift, Vec3 down, AtomLink links[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double length = shift % 3 > axis ? 2 : 1; /* a brick's longer sides have the smaller faces at their ends */
        links[axis] = (AtomLink){atom.id, (int64_t)brick_beside((uint64_t)atom.id, shift, axis, true),
                                 atom.work / length * (1 + DOWNWARD_TRAFFIC * fabs(vec_axis(down, axis)))};
    }
}

static void map_bricks(const World *world, GrainState *state, Loads *loads) {
    Ranks *ranks = world->ranks;
    int shift = gather_bricks(ranks, &state->map, loads);
    Atom *atoms = NEW(Atom, loads->count);
    AtomLink *links = NEW(AtomLink, 3 * loads->count);
    int32_t *rank_of_atom = NEW(int32_t, loads->count);
    for (int64_t i = 0; i < loads->count; i++) {
        atoms[i] = (Atom){(int64_t)loads->items[i].key, (double)loads->items[i].value};
        link_brick(atoms[i], shift, vec_unit(world->scene->gravity), links + 3 * i);
    }
    graph_map(ranks, atoms, loads->count, links, 3 * loads->count, MAP_CUT, rank_of_atom);
    publish_map(ranks, &state->map, *loads, rank_of_atom, shift);
    state_forget_neighbours(state);
    state->balanced = imbalance_of(mapped_workload(ranks, &state->map, *loads));
    state->remap = (RemapBudget){.price = ATOM_PRICE * (double)loads->count};
    ranks_reduce_doubles(ranks, REDUCE_SUM, &state->remap.price, 1);
    free(atoms);
    free(links);
    free(rank_of_atom);
}

static int64_t timed(const GrainState *state, int64_t work) {
    return (int64_t)((double)work * state->rank_speed.slowness + 0.5);
}

static Loads loads_of(const GrainState *state, BirthSites expected) {
    Loads loads = {0};
    ARRAY_EACH (grain, state->set.grains) add_load(&loads, block_code(&state->map, grain->position), work_of(grain));
    ARRAY_EACH (site, expected) add_load(&loads, block_code(&state->map, site->position), AWAKE_WORK);
    ARRAY_EACH (load, loads) load->value = timed(state, load->value);
    return loads;
}

static bool is_worth_mapping(GrainState *state, Workload workload) {
    if (imbalance_of(workload) > state->balanced + LEAST_GAIN)
        return remap_is_due(&state->remap, workload.most - workload.mean * state->balanced);
    state->balanced = (3 * state->balanced + 1) / 4; /* what could not be evened out then may be by now */
    return false;
}

void state_balance(Grains *grains, GrainState *state, BirthSites expected) {
    if (!grains_are_split(grains)) return;
    Phase before = timers_enter(grains->world->timers, PHASE_BALANCE);
    Loads loads = loads_of(state, expected);
    if (is_worth_mapping(state, mapped_workload(grains->world->ranks, &state->map, loads)))
        map_bricks(grains->world, state, &loads);
    ARRAY_FREE(loads);
    state_migrate(grains, state);
    timers_enter(grains->world->timers, before);
}

double state_held_work(const GrainState *state) {
    int64_t work = 0;
    ARRAY_EACH (grain, state->set.grains) {
        grain_fetch_ahead(grain);
        work += work_of(grain);
    }
    return (double)work;
}

/* Packed beads go home in every substep, so what each rank holds is what the map gives it. */
void state_rebalance(Grains *grains, GrainState *state, Workload workload) {
    if (!grains_are_split(grains)) return;
    timers_enter(grains->world->timers, PHASE_BALANCE);
    if (!state->model->packed) {
        state_balance(grains, state, (BirthSites){0});
    } else if (is_worth_mapping(state, workload)) {
        Loads loads = loads_of(state, (BirthSites){0});
        map_bricks(grains->world, state, &loads);
        ARRAY_FREE(loads);
        state_migrate(grains, state);
    }
}
