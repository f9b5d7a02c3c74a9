/* The ranks of a run and the ways they talk. No MPI type shows here, and with one rank nothing needs MPI. */
#pragma once

#include "core/error.h"
#include "core/memory.h"

typedef struct Ranks Ranks;

/* Collective. The ranks of the caller's MPI_Comm, given by its address; NULL is this process alone, with no MPI. */
Ranks *ranks_open(const void *communicator);
/* Collective. All that mpirun or srun started, with MPI started here; a single process needs no MPI. NULL, on each
 * process by itself, if the launcher's processes cannot reach each other. */
Ranks *ranks_launch(Error *error);
/* Collective. */
void ranks_close(Ranks *ranks);
/* The address of an MPI_Comm of these ranks; NULL for a process alone. */
const void *ranks_communicator(const Ranks *ranks);

int ranks_self(const Ranks *ranks);
int ranks_count(const Ranks *ranks);
/* Bytes that this rank has sent to others for halos and migration. */
int64_t ranks_bytes_sent(const Ranks *ranks);
/* Bytes that this rank has been given of what all ranks have. */
int64_t ranks_bytes_gathered(const Ranks *ranks);

/* The ranks on this rank's node, and the processors that they may use between them. */
typedef struct {
    int ranks, processors;
} Crowding;

Crowding ranks_crowding(const Ranks *ranks);
/* Whether every rank has a processor to itself. If not, the time that work takes says nothing about the work. */
bool ranks_run_freely(const Ranks *ranks);

/* Collective. True if `ok` on all ranks; otherwise every rank gets the error of the lowest rank that failed. */
bool ranks_agree(Ranks *ranks, bool ok, Error *error);

typedef enum { REDUCE_SUM, REDUCE_MIN, REDUCE_MAX } Reduction;

/* Collective, in place. Sums of doubles depend on the rank count, so they may never reach the physics. */
void ranks_reduce_integers(Ranks *ranks, Reduction how, int64_t *values, int count);
void ranks_reduce_doubles(Ranks *ranks, Reduction how, double *values, int count);

/* Collective. The sum of `value` over the lower ranks. */
int64_t ranks_sum_before(Ranks *ranks, int64_t value);
/* Collective. For each of `count` values, that sum and the one over all ranks. */
void ranks_sum_up(Ranks *ranks, const int64_t *values, int count, int64_t *before, int64_t *total);
/* Collective. Copies rank 0's bytes to all. */
void ranks_broadcast(Ranks *ranks, void *data, size_t size);

/* Collective. Every rank's items in rank order, in a new block. */
void *ranks_gather_all(Ranks *ranks, const void *items, int64_t count, size_t size, int64_t *total);
/* The same for one item from each, which takes one exchange and not two. */
void *ranks_gather_each(Ranks *ranks, const void *item, size_t size);

/* Bytes for one rank, or from one rank. */
typedef struct {
    int rank;
    Bytes bytes;
} Message;

/* Visits the records of a message that holds nothing else. */
#define MESSAGE_EACH(Type, record, message)                                                                            \
    for (__typeof__(Type) *record = (void *)(message)->bytes.items;                                                    \
         record && (const unsigned char *)record < (message)->bytes.items + (message)->bytes.count; record++)

/* At most one message a rank, in ascending order of rank. */
typedef ARRAY(Message) Messages;

/* The bytes for `rank`, added empty if there are none yet. Adding moves the other messages. */
Bytes *messages_to(Messages *messages, int rank);
/* NULL if there is no message for `rank`. */
const Bytes *messages_find(const Messages *messages, int rank);
void messages_free(Messages *messages);

/* Collective. Delivers messages to any ranks, this one included; the receivers need not expect them. It makes
 * all ranks wait for each other, so inside a frame ranks_exchange_mutual scales better. */
Messages ranks_exchange(Ranks *ranks, const Messages *outgoing);

/* Collective. Rank 0's bytes get those of all others after them, in rank order; the others' are freed. They travel up
 * a tree, so no rank takes a message from each. */
void ranks_join_at_first(Ranks *ranks, Bytes *bytes);

/* Without a meeting of all ranks: `incoming` has a message for each rank whose `outgoing` names this one, and its bytes
 * are replaced. */
void ranks_exchange_expected(Ranks *ranks, const Messages *outgoing, Messages *incoming);
/* The same among neighbours: every rank in `outgoing` must name this one in its own, if only with an empty message.
 * `incoming` gets one message from each; its memory is reused from call to call. */
void ranks_exchange_mutual(Ranks *ranks, const Messages *outgoing, Messages *incoming);
