/* Groups a mesh into leaves, the smallest units of the search for contacts; see LeafShape in cloth/model/topology.h. */
#pragma once

#include "cloth/model/topology.h"

typedef struct {
    int32_t corner[4];           /* slots */
    int32_t edge[EDGES_IN_LEAF]; /* in Topology.edges, or NONE */
    LeafShape shape;
    int32_t place; /* once it is packed: its block among all those of leaves, times BATCH, plus its lane */
} Leaf;

typedef struct {
    ARRAY(Leaf) all;        /* those with triangles come first */
    int32_t *first_at, *at; /* the leaves at slot s are at[first_at[s]] to at[first_at[s + 1]], in ascending order */
} Leaves;

/* For a topology that has its patches and edges. */
Leaves leaves_create(const Topology *topology);
void leaves_free(Leaves *leaves);

/* Writes the link of a slot's star, as FEATURE_STAR describes it, and returns how many sectors it has. */
int leaves_find_link(const Leaves *leaves, int32_t slot, int32_t link[2 * MOST_SECTORS]);

/* These two fill in the topology: its blocks, and then which leaves of those touch. */
void topology_make_blocks(Topology *topology, Leaves *leaves);
void topology_find_touching_leaves(Topology *topology, const Leaves *leaves);
