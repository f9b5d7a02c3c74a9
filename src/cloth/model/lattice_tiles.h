/* The part of a lattice that moves some vertices, folded into the lanes of a vector.
 *
 * Each lane takes an equal run of the part's sites, with CELL_REACH more at both ends that it only reads. A tile also
 * has the rings of vertices around its own, so that it can take as many iterations with no news from outside, and one
 * more ring for its bending. A site's force does not depend on its lane or its tile. */
#pragma once

#include "cloth/model/row_source.h"

/* CellMaterial, with a lane for each. */
typedef struct {
    float axis[2][2][2][BATCH], own[2][STRAINS][BATCH], shared[STRAINS][BATCH];
    float frequency2[BATCH], relaxation[BATCH], limit[BATCH];
} CellBatch;

_Static_assert(sizeof(CellBatch) == BATCH * sizeof(CellMaterial), "a batch has the members of a cell");

/* HalfBending and CellBending, likewise. */
typedef struct {
    float stiffness[SIDES][BATCH], coupling[SIDES][BATCH], inverse_area2[BATCH], frequency2[BATCH], relaxation[BATCH];
} HalfBatch;

typedef struct {
    HalfBatch half[2];
    float rest[SIDES][2][BATCH];
} BendBatch;

_Static_assert(sizeof(BendBatch) == BATCH * sizeof(CellBending), "a batch has the members of a cell");

/* A number for each edge of a batch of sites. */
typedef struct {
    float edge[SIDES][BATCH];
} EdgeLanes;

/* CutHinge, with a lane for each. An edge is named by its place in an array of EdgeLanes. Spare lanes have place 0. */
typedef struct {
    int32_t place[2][BATCH], offset[4][BATCH];
    float rest[2][BATCH], inverse_area2[2][BATCH], sign[BATCH];
} CutBatch;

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
    BendBatch *bending;
    ARRAY(CutBatch) cuts;
    SiteRows *rows;
    SiteFlags *flags;
    /* In this order they give all sites of a vertex the sum of their moves, in the lanes that have their whole forces.
     * A site is named by the place of its x in an array of Lanes3. */
    Indices adds;                   /* in twos: the second is added to the first */
    Indices joins[MOST_JOINED + 1]; /* in groups of as many as the index: each gets their sum */
    Indices copies;                 /* in twos: the second is copied to the first */
} LatticeTile;

typedef ARRAY(LatticeTile) LatticeTiles;

/* Divides some patches into tiles that fit the cache, each with `depth` rings. */
LatticeTiles lattice_tiles_create(const ClothModel *model, Indices patches, int depth, RowSource rows);
void lattice_tiles_free(LatticeTiles *tiles);
