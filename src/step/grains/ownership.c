/* Who holds which particles: migration, ghosts and balance. */
#include "step/grains/inside.h"

#include "partition/graph.h"

/* Atoms are cubes of blocks, as small as this many a rank allows. */
enum { MOST_ATOMS = 2048, LARGEST_SHIFT = 3 * CELL_BITS - 3 };

/* Work: that of a lone awake bead, of each of its contacts, and of a sleeper. */
enum { AWAKE_WORK = 20, CONTACT_WORK = 3, ASLEEP_WORK = 1 };

/* A new map must promise to save this share of the time, and the work of this many beads. */
static const double LEAST_GAIN = 0.04, LEAST_BEADS = 32;

void swarm_migrate(Grains *grains, Swarm *swarm) {
    if (!grains_are_split(grains)) return;
    Ranks *ranks = grains->world->ranks;
    GrainSet *set = &swarm->set;
    Mail leaving = {0};
    int self = ranks_self(ranks);
    for (int64_t i = set->grains.count - 1; i >= 0; i--) {
        int owner = territory_owner(&swarm->territory, set->grains.items[i].position);
        if (owner == self) continue;
        grain_pack(set, &set->grains.items[i], mail_to(&leaving, owner));
        grain_set_remove(set, i);
    }
    Mail arriving = ranks_deliver(ranks, &leaving);
    mail_free(&leaving);
    ARRAY_EACH (parcel, arriving) grain_set_unpack(set, parcel->bytes);
    mail_free(&arriving);
}

Halo swarm_add_ghosts(Grains *grains, Swarm *swarm, double range) {
    Halo halo = {0};
    if (!grains_are_split(grains)) return halo;
    GrainSet *set = &swarm->set;
    Mail shown = {0};
    for (int32_t i = 0; i < set->grains.count; i++) {
        int ranks[MOST_NEIGHBOURS];
        int count = territory_neighbours(&swarm->territory, set->grains.items[i].position, range, ranks);
        for (int k = 0; k < count; k++) {
            grain_pack(set, &set->grains.items[i], mail_to(&shown, ranks[k]));
            Indices *sent = &halo_link(&halo, ranks[k])->sent;
            ARRAY_PUSH(*sent, i);
        }
    }
    Mail seen = ranks_deliver(grains->world->ranks, &shown);
    ARRAY_EACH (parcel, seen) {
        Indices *received = &halo_link(&halo, parcel->rank)->received;
        int32_t row = (int32_t)set->grains.count;
        grain_set_unpack(set, parcel->bytes);
        for (; row < set->grains.count; row++) ARRAY_PUSH(*received, row);
    }
    mail_free(&shown);
    mail_free(&seen);
    return halo;
}

/* Keeps the beads that are marked, and lists each one's place and motion. */
static void keep_marked(Indices *beads, const int32_t *marks, int32_t mark, int32_t first_motion) {
    int64_t kept = 0;
    ARRAY_EACH (bead, *beads)
        if (marks[*bead] == mark) beads->items[kept++] = *bead;
    ARRAY_RESIZE(*beads, 2 * kept);
    for (int64_t i = 0; i < kept; i++) beads->items[kept + i] = first_motion + beads->items[i];
}

/* Both ranks of a link find the same pairs across it, so they drop the same ghosts without a word. */
void narrow_to_border(Halo *halo, const Company *company, const NearPairs *border) {
    if (!halo->links.count) return;
    int32_t *marks = NEW(int32_t, company->set->grains.count), mark = 0;
    ARRAY_EACH (link, halo->links) {
        mark++;
        ARRAY_EACH (ghost, link->received) marks[*ghost] = -mark;
    }
    Keyed *pairs = NEW(Keyed, border->a.count);
    for (int64_t i = 0; i < border->a.count; i++)
        pairs[i] = (Keyed){(uint64_t)-marks[MAX(border->a.items[i], border->b.items[i])], i};
    sort_keyed(pairs, border->a.count);
    int32_t first_motion = (int32_t)((Row *)company->motions - (Row *)company->places);
    const Keyed *pair = pairs;
    for (mark = 1; mark <= halo->links.count; mark++) {
        for (; pair < pairs + border->a.count && pair->key == (uint64_t)mark; pair++)
            marks[border->a.items[pair->value]] = marks[border->b.items[pair->value]] = mark;
        keep_marked(&halo->links.items[mark - 1].sent, marks, mark, first_motion);
        keep_marked(&halo->links.items[mark - 1].received, marks, mark, first_motion);
    }
    free(pairs);
    free(marks);
}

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

static void map_cubes(Ranks *ranks, Territory *territory, Loads *loads) {
    int shift = gather_cubes(ranks, territory, loads);
    Atom *atoms = NEW(Atom, loads->count);
    AtomLink *links = NEW(AtomLink, 3 * loads->count);
    int32_t *rank_of_atom = NEW(int32_t, loads->count);
    for (int64_t i = 0; i < loads->count; i++) {
        uint64_t code = loads->items[i].key >> shift;
        atoms[i] = (Atom){(int64_t)code, (double)loads->items[i].value};
        for (int axis = 0; axis < 3; axis++)
            links[3 * i + axis] = (AtomLink){atoms[i].id, (int64_t)territory_code_beside(code, axis), atoms[i].work};
    }
    graph_map(ranks, atoms, loads->count, links, 3 * loads->count, rank_of_atom);
    for (int64_t i = 0; i < loads->count; i++) loads->items[i].value = rank_of_atom[i];
    int64_t total;
    Keyed *runs = ranks_gather_all(ranks, loads->items, loads->count, sizeof *runs, &total);
    territory_assign(territory, runs, total);
    free(runs);
    free(atoms);
    free(links);
    free(rank_of_atom);
}

static Loads loads_of(const Swarm *swarm, Spots expected) {
    Loads loads = {0};
    ARRAY_EACH (grain, swarm->set.grains)
        add_load(&loads, territory_code(&swarm->territory, grain->position), work_of(grain));
    ARRAY_EACH (spot, expected) add_load(&loads, territory_code(&swarm->territory, spot->position), AWAKE_WORK);
    return loads;
}

/* The most work that the map gives a rank, over the mean; 1 where the difference is trifling. */
static double imbalance(Ranks *ranks, Swarm *swarm, Spots expected) {
    int count = ranks_count(ranks);
    int64_t *work = NEW(int64_t, count), most = 0, total = 0;
    ARRAY_EACH (grain, swarm->set.grains) work[territory_owner(&swarm->territory, grain->position)] += work_of(grain);
    ARRAY_EACH (spot, expected) work[territory_owner(&swarm->territory, spot->position)] += AWAKE_WORK;
    ranks_reduce_integers(ranks, REDUCE_SUM, work, count);
    for (int rank = 0; rank < count; rank++) {
        most = MAX(most, work[rank]);
        total += work[rank];
    }
    free(work);
    double mean = (double)total / count;
    return (double)most - mean > LEAST_BEADS * AWAKE_WORK ? (double)most / mean : 1;
}

void swarm_balance(Grains *grains, Swarm *swarm, Spots expected) {
    if (!grains_are_split(grains)) return;
    Ranks *ranks = grains->world->ranks;
    Phase before = timers_enter(grains->world->timers, PHASE_BALANCE);
    if (imbalance(ranks, swarm, expected) > swarm->balanced + LEAST_GAIN) {
        Loads loads = loads_of(swarm, expected);
        map_cubes(ranks, &swarm->territory, &loads);
        ARRAY_FREE(loads);
        swarm->balanced = imbalance(ranks, swarm, expected);
    } else {
        swarm->balanced = (3 * swarm->balanced + 1) / 4; /* what could not be evened out then may be by now */
    }
    swarm_migrate(grains, swarm);
    timers_enter(grains->world->timers, before);
}
