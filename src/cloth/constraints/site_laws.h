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
    float inverse_mass[BATCH];
} SiteLaw;

/* The squared lengths for which a cell's law was made, and last that across its diagonal; infinite for an empty cell.
 * Every pass reads them, so only the upper half of each float is kept. */
typedef struct {
    uint32_t pairs[(CELL_EDGES + 1) / 2][BATCH];
} LawShape;

/* A cell's own parts of the laws of its sides, and what they were made from. */
typedef struct {
    EdgeLaw side[DIAGONAL];
    /* As the step began. */
    float strain[2][STRAINS][BATCH], worst_strain[BATCH];
    float unloaded[BATCH]; /* the largest of its corners' SiteShares */
} CellLaw;

/* For one step, the moments of a cell's half follow from `gain` times its angles, less `offset`. */
typedef struct {
    float gain[BATCH], offset[SIDES][BATCH];
} BendLaw;

/* The share of each site's mass that is its own, and no load's. */
typedef struct {
    float own[BATCH];
} SiteShares;

/* What one tile at a time is iterated in. Garments share one, which so stays in the cache. */
typedef struct {
    ARRAY(Lanes3) origins, offsets[2];
    ARRAY(SiteShares) shares;
    ARRAY(Lanes3) bent; /* the positions at which bending is measured */
    /* The angle from rest, and the share of stiffness that the triangles at the edge keep. `turning` has the edge's
     * length, and then its moment over that. */
    ARRAY(EdgeLanes) angles, kept, turning;
} SiteScratch;

static inline void site_scratch_free(SiteScratch *sites) {
    void *blocks[] = {sites->origins.items, sites->offsets[0].items, sites->offsets[1].items, sites->shares.items,
                      sites->bent.items,    sites->angles.items,     sites->kept.items,       sites->turning.items};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
    *sites = (SiteScratch){0};
}
