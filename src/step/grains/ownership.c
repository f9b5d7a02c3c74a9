/* Who holds which particles: migration and ghosts. */
#include "step/grains/inside.h"

/* Returns a Where for each particle that is left or has come. Those that come count as coastal. */
static Bytes migrate(Grains *grains, Swarm *swarm, double range) {
    Ranks *ranks = grains->world->ranks;
    GrainSet *set = &swarm->set;
    Mail leaving = {0};
    Bytes where = {0};
    ARRAY_RESIZE(where, set->grains.count);
    territory_locate(&swarm->territory, ranks_self(ranks), range, set->grains.items, where.count, where.items);
    for (int64_t i = set->grains.count - 1; i >= 0; i--) {
        if (where.items[i] != WHERE_ABROAD) continue;
        const Grain *grain = &set->grains.items[i];
        grain_pack(set, grain, mail_to(&leaving, territory_owner(&swarm->territory, grain->position)));
        grain_set_remove(set, i);
        where.items[i] = where.items[--where.count];
    }
    Mail arriving = ranks_deliver(ranks, &leaving);
    mail_free(&leaving);
    ARRAY_EACH (parcel, arriving) grain_set_unpack(set, parcel->bytes);
    mail_free(&arriving);
    while (where.count < set->grains.count) ARRAY_PUSH(where, WHERE_COAST);
    return where;
}

void swarm_migrate(Grains *grains, Swarm *swarm) { free(migrate(grains, swarm, 0).items); }

Halo swarm_gather_company(Grains *grains, Swarm *swarm, double range, int32_t *owned) {
    Halo halo = {0};
    GrainSet *set = &swarm->set;
    Bytes where = grains_are_split(grains) ? migrate(grains, swarm, range) : (Bytes){0};
    *owned = (int32_t)set->grains.count;
    if (!grains_are_split(grains)) return halo;
    Mail shown = {0};
    for (int32_t i = 0; i < set->grains.count; i++) {
        if (where.items[i] == WHERE_INLAND) continue;
        int ranks[MOST_NEIGHBOURS];
        int count = territory_neighbours(&swarm->territory, set->grains.items[i].position, range, ranks);
        for (int k = 0; k < count; k++) {
            grain_pack(set, &set->grains.items[i], mail_to(&shown, ranks[k]));
            Indices *sent = &halo_link(&halo, ranks[k])->sent;
            ARRAY_PUSH(*sent, i);
        }
    }
    ARRAY_FREE(where);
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

static void keep_marked(Indices *beads, const int32_t *marks, int32_t mark) {
    int64_t kept = 0;
    ARRAY_EACH (bead, *beads)
        if (marks[*bead] == mark) beads->items[kept++] = *bead;
    beads->count = kept;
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
    const Keyed *pair = pairs;
    for (mark = 1; mark <= halo->links.count; mark++) {
        for (; pair < pairs + border->a.count && pair->key == (uint64_t)mark; pair++)
            marks[border->a.items[pair->value]] = marks[border->b.items[pair->value]] = mark;
        keep_marked(&halo->links.items[mark - 1].sent, marks, mark);
        keep_marked(&halo->links.items[mark - 1].received, marks, mark);
    }
    free(pairs);
    free(marks);
}
