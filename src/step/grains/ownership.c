/* Which rank holds which particles: migration and ghosts. */
#include "step/grains/solver.h"

void state_migrate(Grains *grains, GrainState *state) {
    Ranks *ranks = grains->world->ranks;
    GrainSet *set = &state->set;
    Messages leaving = {0};
    for (int64_t i = set->grains.count - 1; i >= 0; i--) {
        int owner = block_owner(&state->map, set->grains.items[i].position);
        if (owner == ranks_self(ranks)) continue;
        grain_pack(set, &set->grains.items[i], messages_to(&leaving, owner));
        grain_set_remove(set, i);
    }
    Messages arriving = ranks_exchange(ranks, &leaving);
    messages_free(&leaving);
    ARRAY_EACH (message, arriving) grain_set_unpack(set, message->bytes);
    messages_free(&arriving);
}

/* Migrants and ghosts travel together. A migrant's old owner shows it to all who need it, and they and its new owner
 * put it into their halos by its id, after the others.
 *
 * A message holds the sender's own beads, then migrants, then the size of those. */
typedef struct {
    BlockOwners *map;
    GrainSet *set;
    int self;
    double range;
    Halo halo;
    GrainSet migrants; /* into or near this rank's space */
} Gathering;

static void send_migrant(Gathering *gathering, const Grain *grain, Messages *messages) {
    int ranks[MOST_NEIGHBOURS + 1];
    int count = block_owners_neighbours(gathering->map, grain->position, gathering->range, ranks);
    ranks[count++] = block_owner(gathering->map, grain->position);
    for (int k = 0; k < count; k++) {
        if (ranks[k] == gathering->self)
            grain_set_add(&gathering->migrants, gathering->set, grain);
        else
            grain_pack(gathering->set, grain, messages_to(messages, ranks[k]));
    }
}

/* `messages` is NULL if the others have the bead already. */
static void show(Gathering *gathering, int32_t bead, Messages *messages) {
    const Grain *grain = &gathering->set->grains.items[bead];
    int ranks[MOST_NEIGHBOURS];
    int count = block_owners_neighbours(gathering->map, grain->position, gathering->range, ranks);
    for (int k = 0; k < count; k++) {
        if (messages) grain_pack(gathering->set, grain, messages_to(messages, ranks[k]));
        Indices *sent = &halo_link(&gathering->halo, ranks[k])->sent;
        ARRAY_PUSH(*sent, bead);
    }
}

static void write_messages(Gathering *gathering, Messages *messages) {
    GrainSet *set = gathering->set;
    unsigned char *where = memory_resize(NULL, set->grains.count, 1);
    block_owners_locate(gathering->map, gathering->self, gathering->range, set->grains.items, set->grains.count, where);
    Messages migrants = {0};
    ARRAY_EACH (message, *messages) message->bytes.count = 0;
    for (int64_t i = set->grains.count - 1; i >= 0; i--) {
        if (where[i] != WHERE_FOREIGN) continue;
        send_migrant(gathering, &set->grains.items[i], &migrants);
        grain_set_remove(set, i);
        where[i] = where[set->grains.count];
    }
    for (int32_t i = 0; i < set->grains.count; i++)
        if (where[i] == WHERE_BORDER) show(gathering, i, messages);
    ARRAY_EACH (message, migrants)
        bytes_append(messages_to(messages, message->rank), message->bytes.items, (size_t)message->bytes.count);
    ARRAY_EACH (message, *messages)
        bytes_append(&message->bytes, &messages_to(&migrants, message->rank)->count, sizeof(int64_t));
    messages_free(&migrants);
    free(where);
}

typedef struct {
    Bytes shown, migrants;
} Parts;

static Parts parts_of(Bytes bytes) {
    if (!bytes.count) return (Parts){0};
    int64_t last, both = bytes.count - (int64_t)sizeof last;
    memcpy(&last, bytes.items + both, sizeof last);
    return (Parts){{bytes.items, .count = both - last}, {bytes.items + both - last, .count = last}};
}

/* Each key is that migrant's owner. */
static Keyed *migrants_by_id(Gathering *gathering) {
    const Grain *grains = gathering->migrants.grains.items;
    int64_t count = gathering->migrants.grains.count;
    Keyed *order = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) order[i] = (Keyed){(uint64_t)grains[i].id, i};
    sort_keyed(order, count);
    for (int64_t i = 0; i < count; i++)
        order[i].key = (uint64_t)block_owner(gathering->map, grains[order[i].value].position);
    return order;
}

static void note_ghosts(Gathering *gathering, int owner, int32_t first) {
    if (first == gathering->set->grains.count) return;
    Indices *received = &halo_link(&gathering->halo, owner)->received;
    for (int32_t row = first; row < gathering->set->grains.count; row++) ARRAY_PUSH(*received, row);
}

/* Returns the count of owned beads. */
static int32_t read_messages(Gathering *gathering, Messages messages) {
    GrainSet *set = gathering->set, *migrants = &gathering->migrants;
    ARRAY_EACH (message, messages) grain_set_unpack(migrants, parts_of(message->bytes).migrants);
    Keyed *order = migrants_by_id(gathering), *end = order + migrants->grains.count;
    for (const Keyed *migrant = order; migrant < end; migrant++) {
        if ((int)migrant->key != gathering->self) continue;
        grain_set_add(set, migrants, &migrants->grains.items[migrant->value]);
        show(gathering, (int32_t)set->grains.count - 1, NULL);
    }
    int32_t owned = (int32_t)set->grains.count;
    ARRAY_EACH (message, messages) {
        int32_t first = (int32_t)set->grains.count;
        grain_set_unpack(set, parts_of(message->bytes).shown);
        note_ghosts(gathering, message->rank, first);
    }
    for (const Keyed *migrant = order; migrant < end; migrant++) {
        if ((int)migrant->key == gathering->self) continue;
        grain_set_add(set, migrants, &migrants->grains.items[migrant->value]);
        note_ghosts(gathering, (int)migrant->key, (int32_t)set->grains.count - 1);
    }
    free(order);
    return owned;
}

Halo state_gather_ghosts(Grains *grains, GrainState *state, StepPlan plan, int32_t *owned) {
    Ranks *ranks = grains->world->ranks;
    *owned = (int32_t)state->set.grains.count;
    if (!grains_are_split(grains)) return (Halo){0};
    Gathering gathering = {&state->map, &state->set, ranks_self(ranks),
                           .range = (state->model->reach + plan.cut.margin) * 1.001};
    if (!plan.neighbours) messages_free(&state->ghosts_sent); /* or all that ever got one would get one now */
    write_messages(&gathering, &state->ghosts_sent);
    neighbours_exchange(ranks, plan.neighbours, &state->ghosts_sent, &state->ghosts_received);
    *owned = read_messages(&gathering, state->ghosts_received);
    grain_set_free(&gathering.migrants);
    return gathering.halo;
}

static void keep_marked(Indices *beads, const int32_t *marks, int32_t mark) {
    int64_t kept = 0;
    ARRAY_EACH (bead, *beads)
        if (marks[*bead] == mark) beads->items[kept++] = *bead;
    beads->count = kept;
}

/* Both ranks of a link find the same pairs across it, so they drop the same ghosts without a word. */
void narrow_to_border(Halo *halo, const Beads *beads, const NearPairs *border) {
    if (!halo->links.count) return;
    int32_t *marks = NEW(int32_t, beads->set->grains.count), mark = 0;
    ARRAY_EACH (link, halo->links) {
        mark++;
        ARRAY_EACH (ghost, link->received) marks[*ghost] = -mark;
    }
    Keyed *pairs = NEW(Keyed, border->a.count);
    for (int64_t i = 0; i < border->a.count; i++)
        pairs[i] = (Keyed){(uint64_t)-marks[bead_at_offset(MAX(border->a.items[i], border->b.items[i]))], i};
    sort_keyed(pairs, border->a.count);
    const Keyed *pair = pairs;
    for (mark = 1; mark <= halo->links.count; mark++) {
        for (; pair < pairs + border->a.count && pair->key == (uint64_t)mark; pair++)
            marks[bead_at_offset(border->a.items[pair->value])] = marks[bead_at_offset(border->b.items[pair->value])] =
                mark;
        keep_marked(&halo->links.items[mark - 1].sent, marks, mark);
        keep_marked(&halo->links.items[mark - 1].received, marks, mark);
    }
    free(pairs);
    free(marks);
}
