/* Messages of any size between ranks. */
#include "partition/ranks_mpi.h"

#include "core/vec.h"

/* A message goes in pieces, so that the receiver need not know its size. Each may be as long as all before it together,
 * within these bounds, and the first that is shorter ends the message. */
enum { SHORTEST_PIECE = 1 << 15, LONGEST_PIECE = 1 << 22 };
/* Messages that are awaited at once, so that their latencies overlap. */
enum { MOST_AWAITED = 64 };

static int piece_after(int64_t bytes) { return (int)MIN(MAX(bytes, SHORTEST_PIECE), LONGEST_PIECE); }

static int64_t place_of(const Messages *messages, int rank) {
    int64_t low = 0, high = messages->count;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (messages->items[middle].rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Bytes *messages_find(const Messages *messages, int rank) {
    int64_t at = place_of(messages, rank);
    return at < messages->count && messages->items[at].rank == rank ? &messages->items[at].bytes : NULL;
}

Bytes *messages_to(Messages *messages, int rank) {
    int64_t at = place_of(messages, rank);
    if (at == messages->count || messages->items[at].rank != rank) {
        ARRAY_RESIZE(*messages, messages->count + 1);
        COPY(messages->items + at + 1, messages->items + at, messages->count - 1 - at);
        messages->items[at] = (Message){.rank = rank};
    }
    return &messages->items[at].bytes;
}

void messages_free(Messages *messages) {
    ARRAY_EACH (message, *messages) ARRAY_FREE(message->bytes);
    ARRAY_FREE(*messages);
}

static void send_message(Ranks *ranks, const Message *message, int tag, Requests *requests) {
    ranks->bytes_sent += message->bytes.count;
    for (int64_t at = 0; at <= message->bytes.count; at += piece_after(at)) {
        MPI_Isend(at ? message->bytes.items + at : message->bytes.items,
                  (int)MIN(message->bytes.count - at, piece_after(at)), MPI_BYTE, message->rank,
                  at ? TAG_LATER_PIECE : tag, ranks->communicator, requests_add(requests));
    }
}

/* Awaits the next piece of each open message, and leaves open those of which more follow. */
static int receive_pieces(Ranks *ranks, Message **open, int count, int tag) {
    MPI_Request requests[MOST_AWAITED];
    MPI_Status statuses[MOST_AWAITED];
    for (int i = 0; i < count; i++) {
        Bytes *bytes = &open[i]->bytes;
        ARRAY_RESERVE(*bytes, bytes->count + piece_after(bytes->count));
        MPI_Irecv(bytes->items + bytes->count, piece_after(bytes->count), MPI_BYTE, open[i]->rank, tag,
                  ranks->communicator, &requests[i]);
    }
    MPI_Waitall(count, requests, statuses); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    int still_open = 0;
    for (int i = 0; i < count; i++) {
        Message *message = open[i];
        int size;
        MPI_Get_count(&statuses[i], MPI_BYTE, &size);
        if (size == piece_after(message->bytes.count)) open[still_open++] = message;
        message->rank = statuses[i].MPI_SOURCE;
        message->bytes.count += size;
    }
    return still_open;
}

/* Into up to MOST_AWAITED empty messages, whose ranks may be MPI_ANY_SOURCE. One from this rank is left out. */
static void receive_messages(Ranks *ranks, Message *messages, int64_t count, int tag) {
    Message *open[MOST_AWAITED];
    int open_count = 0;
    for (int64_t i = 0; i < count; i++)
        if (messages[i].rank != ranks->self) open[open_count++] = &messages[i];
    for (; open_count; tag = TAG_LATER_PIECE) open_count = receive_pieces(ranks, open, open_count, tag);
}

static void receive_unexpected(Ranks *ranks, int count, Messages *incoming) {
    Message messages[MOST_AWAITED];
    for (int i = 0; i < count; i++) messages[i] = (Message){.rank = MPI_ANY_SOURCE};
    receive_messages(ranks, messages, count, TAG_EXCHANGE);
    for (int i = 0; i < count; i++) {
        Bytes bytes = messages[i].bytes;
        bytes.items = memory_resize(bytes.items, bytes.capacity = bytes.count, 1);
        *messages_to(incoming, messages[i].rank) = bytes;
    }
}

static void finish_sending(Requests *requests) {
    requests_finish(requests);
    ARRAY_FREE(*requests);
}

/* No rank can leave this before all have finished the exchange before, so exchanges never mix. */
static int count_senders(Ranks *ranks, const Messages *outgoing) {
    if (ranks->count == 1) return 0;
    int *sends_to = NEW(int, ranks->count), senders = 0;
    ARRAY_EACH (message, *outgoing) sends_to[message->rank] = message->rank != ranks->self;
    MPI_Reduce_scatter_block(sends_to, &senders, 1, MPI_INT, MPI_SUM, ranks->communicator);
    free(sends_to);
    return senders;
}

Messages ranks_exchange(Ranks *ranks, const Messages *outgoing) {
    Messages incoming = {0};
    Requests requests = {0};
    int senders = count_senders(ranks, outgoing);
    ARRAY_EACH (message, *outgoing) {
        if (message->rank == ranks->self)
            bytes_append(messages_to(&incoming, ranks->self), message->bytes.items, (size_t)message->bytes.count);
        else
            send_message(ranks, message, TAG_EXCHANGE, &requests);
    }
    for (; senders > 0; senders -= MOST_AWAITED) receive_unexpected(ranks, MIN(senders, MOST_AWAITED), &incoming);
    finish_sending(&requests);
    return incoming;
}

void ranks_exchange_expected(Ranks *ranks, const Messages *outgoing, Messages *incoming) {
    Requests requests = {0};
    ARRAY_EACH (message, *incoming) message->bytes.count = 0;
    ARRAY_EACH (message, *outgoing) {
        if (message->rank == ranks->self)
            bytes_append(messages_to(incoming, ranks->self), message->bytes.items, (size_t)message->bytes.count);
        else
            send_message(ranks, message, TAG_EXPECTED, &requests);
    }
    for (int64_t first = 0; first < incoming->count; first += MOST_AWAITED)
        receive_messages(ranks, incoming->items + first, MIN(incoming->count - first, MOST_AWAITED), TAG_EXPECTED);
    finish_sending(&requests);
}

void ranks_exchange_mutual(Ranks *ranks, const Messages *outgoing, Messages *incoming) {
    for (; incoming->count > outgoing->count; incoming->count--) free(incoming->items[incoming->count - 1].bytes.items);
    while (incoming->count < outgoing->count) ARRAY_PUSH(*incoming, (Message){0});
    for (int64_t i = 0; i < outgoing->count; i++) incoming->items[i].rank = outgoing->items[i].rank;
    ranks_exchange_expected(ranks, outgoing, incoming);
}

void ranks_join_at_first(Ranks *ranks, Bytes *bytes) {
    int stride = 1;
    for (; stride < ranks->count && !(ranks->self & stride); stride *= 2) {
        if (ranks->self + stride >= ranks->count) continue;
        Message branch = {.rank = ranks->self + stride};
        receive_messages(ranks, &branch, 1, TAG_TO_FIRST);
        bytes_append(bytes, branch.bytes.items, (size_t)branch.bytes.count);
        ARRAY_FREE(branch.bytes);
    }
    if (ranks->self == 0) return;
    Requests requests = {0};
    send_message(ranks, &(Message){ranks->self - stride, *bytes}, TAG_TO_FIRST, &requests);
    finish_sending(&requests);
    ARRAY_FREE(*bytes);
}
