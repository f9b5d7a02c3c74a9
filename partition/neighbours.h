/* Ranks that expect parcels from each other, so that they can exchange them without waiting for the rest. */
#pragma once

#include "partition/ranks.h"

/* A zeroed one has none. */
typedef struct {
    Mail known; /* an empty parcel for each */
} Neighbours;

/* Collective. Adds the ranks that this one names, and those that name it. A list may repeat, and hold this rank. */
void neighbours_add(Ranks *ranks, Neighbours *neighbours, Indices named);
bool neighbours_include(const Ranks *ranks, const Neighbours *neighbours, Indices named);
void neighbours_free(Neighbours *neighbours);

/* As ranks_deliver, which it is if `neighbours` is NULL. Otherwise it is collective among them only, brings a parcel
 * from each, and leaves out those for any other rank. */
Mail neighbours_deliver(Ranks *ranks, const Neighbours *neighbours, const Mail *outgoing);
