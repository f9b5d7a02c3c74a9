/* The connected components of a graph that is spread over the ranks. A rank learns of those that it has a node of, and
 * of those that reach a border between ranks. */
#pragma once

#include "partition/ranks.h"

typedef struct {
    int64_t id;
    double weight;
    int32_t peak;
    bool on_border; /* it must be set if another rank has this node too, or has a link to it */
} Node;

/* By id. Either end may be another rank's. */
typedef struct {
    int64_t a, b;
} NodeLink;

typedef ARRAY(Node) Nodes; /* in ascending id */
typedef ARRAY(NodeLink) NodeLinks;

typedef struct {
    double weight; /* the sum of its nodes' */
    int32_t peak;  /* the highest of its nodes' */
    int32_t home;  /* the rank with its heaviest piece */
} Component;

typedef struct {
    ARRAY(Component) all;
    int64_t border_count; /* the first so many reach a border, and are the same on all ranks */
    int32_t *of_node;
} Components;

/* Collective. */
Components components_find(Ranks *ranks, Nodes nodes, NodeLinks links);
void components_free(Components *components);
