#include "partition/neighbours.h"

void neighbours_add(Ranks *ranks, Neighbours *neighbours, Indices named) {
    Messages requests = {0};
    ARRAY_EACH (rank, named)
        if (*rank != ranks_self(ranks) && !messages_find(&neighbours->known, *rank)) messages_to(&requests, *rank);
    Messages received = ranks_exchange(ranks, &requests);
    ARRAY_EACH (message, requests) messages_to(&neighbours->known, message->rank);
    ARRAY_EACH (message, received) messages_to(&neighbours->known, message->rank);
    messages_free(&requests);
    messages_free(&received);
}

bool neighbours_include(const Ranks *ranks, const Neighbours *neighbours, Indices named) {
    ARRAY_EACH (rank, named)
        if (*rank != ranks_self(ranks) && !messages_find(&neighbours->known, *rank)) return false;
    return true;
}

void neighbours_free(Neighbours *neighbours) { messages_free(&neighbours->known); }

void neighbours_exchange(Ranks *ranks, const Neighbours *neighbours, const Messages *outgoing, Messages *incoming) {
    if (!neighbours) {
        messages_free(incoming);
        *incoming = ranks_exchange(ranks, outgoing);
        return;
    }
    Messages borrowed = {0};
    ARRAY_EACH (neighbour, neighbours->known) {
        const Bytes *bytes = messages_find(outgoing, neighbour->rank);
        ARRAY_PUSH(borrowed, (Message){neighbour->rank, bytes ? *bytes : (Bytes){0}});
    }
    ranks_exchange_mutual(ranks, &borrowed, incoming);
    ARRAY_FREE(borrowed);
}
