/* What the sites of a lattice tile hold during a step. */
#pragma once

#include "cloth/model/lattice_tiles.h"

/* A sweep measures this many cells ahead of the site that it moves, and so reads past the end of a tile. */
enum { SWEEP_LEAD = 2 };

/* For one step, an edge's tension is `at_zero` plus `stiffness` times its length, plus what its cells add. */
typedef struct {
    float at_zero[BATCH], stiffness[BATCH];
} EdgeLaw;

typedef enum { UPPER_SIDE, LOWER_SIDE, LEFT_SIDE, RIGHT_SIDE, DIAGONAL, CELL_EDGES } CellEdge;

/* Numbers the pairs of a cell's edges, the lower number first. */
static inline int edge_pair(int lower, int higher) { return higher * (higher - 1) / 2 + lower; }

enum { EDGE_PAIRS = CELL_EDGES * (CELL_EDGES - 1) / 2 };

/* What moves a batch of sites, with the cells whose upper left corners they are. */
typedef struct {
    EdgeLaw upper, left, diagonal;
    float coupling[EDGE_PAIRS][BATCH]; /* the tension of one edge for each unit of the other's length */
    Lanes3 load;                       /* the acceleration from all but stretch */
    float inverse_mass[BATCH];
} SiteLaw;

/* A cell's own parts of the laws of its sides, and what they were made from. */
typedef struct {
    float length2[CELL_EDGES + 1][BATCH]; /* and last across the diagonal; infinite for an empty cell */
    EdgeLaw side[DIAGONAL];
    /* As the step began. */
    float strain[2][STRAINS][BATCH], worst_strain[BATCH];
    float unloaded[BATCH]; /* the largest of its corners' SiteShares */
} CellLaw;

/* The share of each site's mass that is its own, and no load's. */
typedef struct {
    float own[BATCH];
} SiteShares;

/* What one tile at a time is iterated in. Garments share one, which so stays in the cache. */
typedef struct {
    ARRAY(Lanes3) origins, offsets[2];
    ARRAY(SiteShares) shares;
} SiteScratch;

static inline void site_scratch_free(SiteScratch *sites) {
    ARRAY_FREE(sites->origins);
    ARRAY_FREE(sites->shares);
    for (int k = 0; k < 2; k++) ARRAY_FREE(sites->offsets[k]);
}
