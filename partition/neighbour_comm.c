#include "partition/neighbour_comm.h"

#include "core/sets.h"
#include "partition/ranks_mpi.h"

typedef struct {
    int32_t low, high;
} RankLink;

static MPI_Comm *split_off(Ranks *ranks, Indices members) {
    MPI_Comm part;
    MPI_Comm_split(ranks->communicator, members.count > 1 ? members.items[0] : MPI_UNDEFINED, ranks->self, &part);
    return part == MPI_COMM_NULL ? NULL : memory_duplicate(&part, 1, sizeof(MPI_Comm));
}

NeighbourComm neighbour_comm_create(Ranks *ranks, const Halo *halo) {
    ARRAY(RankLink) own = {0};
    ARRAY_EACH (link, halo->links)
        if (link->rank > ranks->self) ARRAY_PUSH(own, (RankLink){ranks->self, link->rank});
    int64_t count;
    RankLink *links = ranks_gather_all(ranks, own.items, own.count, sizeof *links, &count);
    int32_t *root = sets_create(ranks->count);
    for (int64_t i = 0; i < count; i++) sets_join(root, links[i].low, links[i].high);
    NeighbourComm comm = {0};
    for (int32_t rank = 0, own_root = set_root(root, ranks->self); rank < ranks->count; rank++)
        if (set_root(root, rank) == own_root) ARRAY_PUSH(comm.members, rank);
    if (count) comm.communicator = split_off(ranks, comm.members);
    free(root);
    free(links);
    ARRAY_FREE(own);
    return comm;
}

NeighbourComm neighbour_comm_of_all(Ranks *ranks) {
    NeighbourComm comm = {0};
    for (int32_t rank = 0; rank < ranks->count; rank++) ARRAY_PUSH(comm.members, rank);
    comm.communicator = split_off(ranks, comm.members);
    return comm;
}

void neighbour_comm_free(NeighbourComm *comm) {
    if (comm->communicator) MPI_Comm_free(comm->communicator);
    free(comm->communicator);
    ARRAY_FREE(comm->members);
    comm->communicator = NULL;
}

static int compare_ranks(const void *a, const void *b) { return *(const int32_t *)a - *(const int32_t *)b; }

bool neighbour_comm_covers(const NeighbourComm *comm, const GhostRequest *requests, int64_t count) {
    Indices members = comm->members;
    if (!members.count) return false;
    if (!count) return members.count == 1;
    for (int64_t i = 0; i < count; i++) {
        if (i && requests[i].owner == requests[i - 1].owner) continue;
        if (!bsearch(&requests[i].owner, members.items, (size_t)members.count, sizeof(int32_t), compare_ranks))
            return false;
    }
    return true;
}

uint8_t neighbour_comm_any(const NeighbourComm *comm, uint8_t bits) {
    if (comm->communicator)
        MPI_Allreduce(MPI_IN_PLACE, &bits, 1, MPI_UINT8_T, MPI_BOR, *(MPI_Comm *)comm->communicator);
    return bits;
}
