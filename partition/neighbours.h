/* Ranks that expect messages from each other, so that they can exchange them without waiting for the rest. */
#pragma once

#include "partition/ranks.h"

/* A zeroed one has none. */
typedef struct {
    Messages known; /* an empty message for each */
} Neighbours;

/* Collective. Adds the ranks that this one names, and those that name it. A list may repeat, and hold this rank. */
void neighbours_add(Ranks *ranks, Neighbours *neighbours, Indices named);
bool neighbours_include(const Ranks *ranks, const Neighbours *neighbours, Indices named);
void neighbours_free(Neighbours *neighbours);

/* As ranks_exchange, which it is if `neighbours` is NULL. Otherwise it is collective among them only, brings a message
 * from each, and leaves out those for any other rank. It replaces `incoming`, whose memory it reuses. */
void neighbours_exchange(Ranks *ranks, const Neighbours *neighbours, const Messages *outgoing, Messages *incoming);
