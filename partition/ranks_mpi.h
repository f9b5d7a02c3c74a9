/* The inside of Ranks, for partition/ alone. */
#pragma once

#include "partition/ranks.h"

#include <mpi.h>

enum { TAG_EXCHANGE, TAG_EXPECTED, TAG_TO_FIRST, TAG_LATER_PIECE, TAG_HALO };

/* Where a rank runs. A node is named by its lowest rank. */
typedef struct {
    int32_t node, socket;
} Location;

struct Ranks {
    MPI_Comm communicator, node;
    int self, count;
    bool uses_mpi, started_mpi, crowded_anywhere;
    int64_t bytes_sent, bytes_gathered;
    Location *locations; /* of every rank */
    Crowding crowding;
};

/* As ranks_gather_all, for several ranks that all know each one's count. */
void *ranks_gather_counted(Ranks *ranks, const void *items, const int *counts, size_t size, int64_t *total);

typedef ARRAY(MPI_Request) Requests;

static inline MPI_Request *requests_add(Requests *requests) {
    ARRAY_PUSH(*requests, MPI_REQUEST_NULL);
    return &requests->items[requests->count - 1];
}

/* Waits for all, and forgets them. */
static inline void requests_finish(Requests *requests) {
    if (requests->count) MPI_Waitall((int)requests->count, requests->items, MPI_STATUSES_IGNORE);
    requests->count = 0;
}
