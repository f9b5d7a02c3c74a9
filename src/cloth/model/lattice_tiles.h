/* The part of a lattice that moves some vertices, folded into the lanes of a vector.
 *
 * Each lane takes an equal run of the part's sites, with CELL_REACH more at both ends that it only reads. A tile also
 * has the rings of vertices around its own, so that it can take as many iterations with no news from outside. A site's
 * force does not depend on its lane or its tile. */
#pragma once

#include "cloth/model/model.h"

/* CellMaterial, with a lane for each. */
typedef struct {
    float axis[2][2][2][BATCH], own[2][STRAINS][BATCH], shared[STRAINS][BATCH];
    float frequency2[BATCH], relaxation[BATCH], limit[BATCH];
} CellBatch;

_Static_assert(sizeof(CellBatch) == BATCH * sizeof(CellMaterial), "a batch has the members of a cell");

/* Offsets of rows. Sites that have no vertex, or no result to give, have the spare row. */
typedef struct {
    int32_t read[BATCH], written[BATCH];
} SiteRows;

/* Bits by lane. Of a vertex's sites only the leading one takes its load and its momentum. */
typedef struct {
    uint16_t rising, leading;
} SiteFlags;

/* Few vertices have more sites than this. */
enum { MOST_JOINED = 4 };

typedef struct {
    int32_t length;    /* batches of cells; there are CELL_REACH more batches of sites */
    int64_t first_law; /* the sites' place among those of all tiles */
    CellBatch *cells;
    SiteRows *rows;
    SiteFlags *flags;
    /* In this order they give all sites of a vertex the sum of their moves. A site is named by the place of its x in an
     * array of Lanes3. */
    Indices adds;                   /* in twos: the second is added to the first */
    Indices joins[MOST_JOINED + 1]; /* in groups of as many as the index: each gets their sum */
    Indices copies;                 /* in twos: the second is copied to the first */
} LatticeTile;

typedef ARRAY(LatticeTile) LatticeTiles;

/* Where the rows come from. `row_for` adds a ghost for a slot that has none. */
typedef struct {
    int32_t (*row_for)(void *context, int32_t slot);
    void *context;
    int32_t spare_row;
} RowSource;

/* Divides some patches into tiles that fit the cache, each with `depth` rings. */
LatticeTiles lattice_tiles_create(const ClothModel *model, Indices patches, int depth, RowSource rows);
void lattice_tiles_free(LatticeTiles *tiles);
