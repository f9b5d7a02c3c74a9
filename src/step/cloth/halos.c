/* Makes the halos of the shared island: where each ghost comes from, and which of them each phase reads. */
#include "step/cloth/assemble.h"
#include "step/cloth/boulders.h"

#include <stddef.h>

/* An id is a slot among those of all instances.
 * The owner of a vertex that others want is always in the shared island. */
static int32_t row_of_id(void *context, int64_t id) {
    const Cloth *cloth = context;
    const GarmentInstance *instance = instance_of_slot(cloth->instances, id);
    const Topology *topology = instance_topology(instance);
    int32_t slot = (int32_t)(id - instance->first_slot), index = topology->patch_of_slot[slot];
    const IslandLayout *layout = &cloth->context->layout;
    int64_t at = count_below(layout->patches.items, layout->patches.count, sizeof(IslandPatch),
                             offsetof(IslandPatch, id), instance->first_patch + index);
    return layout->patches.items[at].first_row + slot - topology->patches.items[index].first_slot;
}

typedef ARRAY(GhostRequest) GhostRequests;

static GhostRequests request_ghosts(const Cloth *cloth) {
    const IslandLayout *layout = &cloth->context->layout;
    GhostRequests requests = {0};
    ARRAY_EACH (garment, layout->garments) {
        const GarmentInstance *instance = cloth_instance(cloth, garment->id);
        const int32_t *owner = cloth->owner + instance->first_patch,
                      *patch = instance_topology(instance)->patch_of_slot;
        for (int32_t row = garment->first_ghost; row < garment->end_row; row++) {
            int32_t slot = layout->slot.items[row];
            if (slot != NONE)
                ARRAY_PUSH(requests, (GhostRequest){instance->first_slot + slot, owner[patch[slot]], row});
        }
    }
    return requests;
}

typedef enum { FOR_ROPES, FOR_LATTICE } Reader;

/* Gives a halo those of all ghosts that one part of the material reads. */
static void narrow_to_material(Exchange *exchange, const IslandLayout *layout, Reader reader, Halo *halo) {
    uint8_t *states = NEW(uint8_t, layout->slot.count);
    ARRAY_EACH (garment, layout->garments) {
        const LocalPartition *local = garment->local;
        if (!local) continue;
        const int32_t rows[] = {local->rope_rows, local->lattice_rows};
        memset(states + garment->first_row, ROW_WANTED, (size_t)rows[reader]);
    }
    halo_widen(exchange->world->ranks, &exchange->all_ghosts, states, halo);
    free(states);
}

/* Both ends of a link keep the order of its rows, so this needs no message. */
static void divide_by_garment(Exchange *exchange, const IslandLayout *layout, const Halo *whole, int which) {
    ARRAY_EACH (link, whole->links)
        for (int sends = 0; sends < 2; sends++)
            ARRAY_EACH (row, *(sends ? &link->sent : &link->received)) {
                GarmentHalos *halos = &exchange->garments.items[layout->garment_of_row.items[*row]];
                HaloLink *own = halo_link(&halos->lattice[which], link->rank);
                ARRAY_PUSH(*(sends ? &own->sent : &own->received), *row - layout_garment_of(layout, *row)->first_row);
            }
}

static void make_material_halos(Exchange *exchange, const IslandLayout *layout) {
    Halo lattice_ghosts = {0};
    narrow_to_material(exchange, layout, FOR_ROPES, &exchange->rope_ghosts);
    narrow_to_material(exchange, layout, FOR_LATTICE, &lattice_ghosts);
    ARRAY_RESIZE(exchange->garments, layout->garments.count);
    CLEAR(exchange->garments.items, exchange->garments.count);
    for (int k = 0; k < TRAVELLING_ARRAYS; k++) divide_by_garment(exchange, layout, &lattice_ghosts, k);
    halo_free(&lattice_ghosts);
}

static void make_halos(Cloth *cloth, GhostRequests requests, bool reconnects) {
    Exchange *exchange = &cloth->context->exchange;
    exchange_free_halos(exchange);
    exchange->all_ghosts = halo_create(cloth->world->ranks, requests.items, requests.count, row_of_id, cloth);
    make_material_halos(exchange, &cloth->context->layout);
    if (reconnects) {
        neighbour_comm_free(&exchange->connected);
        exchange->connected = boulders_join_ranks(cloth)
                                  ? neighbour_comm_of_all(cloth->world->ranks)
                                  : neighbour_comm_create(cloth->world->ranks, &exchange->all_ghosts);
    }
    exchange->shared = exchange->connected.members.count > 1;
}

static bool stays_connected(const Cloth *cloth, GhostRequests requests) {
    const NeighbourComm *connected = &cloth->context->exchange.connected;
    return boulders_join_ranks(cloth) ? connected->members.count == ranks_count(cloth->world->ranks)
                                      : neighbour_comm_covers(connected, requests.items, requests.count);
}

bool island_connect(Cloth *cloth, bool wanted) {
    GhostRequests requests = request_ghosts(cloth);
    enum { WANTED, RECONNECTS, NEEDS };
    int64_t needs[NEEDS] = {wanted, !stays_connected(cloth, requests)};
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, needs, NEEDS);
    if (needs[WANTED]) make_halos(cloth, requests, needs[RECONNECTS]);
    ARRAY_FREE(requests);
    return needs[WANTED];
}
