/* A communicator of the ranks that a halo joins, directly or through others. They can reduce a value among themselves
 * without waiting for the rest. */
#pragma once

#include "partition/halo.h"

typedef struct {
    Indices members;    /* ascending */
    void *communicator; /* an MPI_Comm; NULL for a rank with no neighbours */
} NeighbourComm;

/* These are collective. */
NeighbourComm neighbour_comm_create(Ranks *ranks, const Halo *halo);
NeighbourComm neighbour_comm_of_all(Ranks *ranks);
void neighbour_comm_free(NeighbourComm *comm);

/* Whether, for all this rank knows, it may be kept for a halo made from these requests: it holds their owners, and
 * no other rank if there are none. A zeroed one never may. */
bool neighbour_comm_covers(const NeighbourComm *comm, const GhostRequest *requests, int64_t count);

/* Collective among the members. The bits that any of them has set. */
uint8_t neighbour_comm_any(const NeighbourComm *comm, uint8_t bits);
