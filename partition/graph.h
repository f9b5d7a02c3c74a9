/* Cutting graphs with METIS: meshes into patches, and atoms of work over ranks. */
#pragma once

#include "partition/ranks.h"

/* Cuts an undirected graph, in compressed rows, into at most `parts` parts of similar size. The result depends on
 * the arguments alone. Some parts may be empty. */
void graph_cut(int32_t count, const int32_t *first_neighbour, const int32_t *neighbours, int32_t parts, int32_t *part);

typedef struct {
    int64_t id; /* unique over all ranks */
    double work;
} Atom;

/* Two atoms that exchange data, by id. Either may be on another rank; repeats add up and unknown ids are skipped. */
typedef struct {
    int64_t a, b;
    double traffic;
} AtomLink;

/* Where the present map comes from. One dealt out by id may be even and still leave ranks in pieces. */
typedef enum { MAP_DEALT, MAP_CUT } MapOrigin;

/* Collective. Each rank gives the atoms that it holds and gets the rank that should hold each: even in work, with
 * little traffic between ranks and less between nodes, and with as much as possible left where it is. */
void graph_map(Ranks *ranks, const Atom *atoms, int64_t atom_count, const AtomLink *links, int64_t link_count,
               MapOrigin origin, int32_t *rank_of_atom);

/* The same choice, made by one process that holds all atoms, for `rank_count` ranks on one node. `rank_of_atom` comes
 * in as the present map; all zeros will do. */
void graph_map_alone(const Atom *atoms, int64_t atom_count, const AtomLink *links, int64_t link_count,
                     int32_t rank_count, MapOrigin origin, int32_t *rank_of_atom);
