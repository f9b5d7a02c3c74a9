/* The patches of a garment that one rank owns, with the tiles and ropes that move them.
 *
 * Each vertex gets the bits that it would if one rank had the whole garment. A rope comes after every earlier one that
 * shares a vertex, and those on patch boundaries that it waits for are repeated here. */
#pragma once

#include "cloth/model/lattice_tiles.h"

/* Ropes that share no vertex. */
typedef struct {
    int32_t offset[2][BATCH];
    float length[BATCH], longest[BATCH];
} LimitBatch;

typedef struct {
    int32_t offset[4][BATCH];
    float drag[BATCH], mass[BATCH]; /* the model's */
} StencilBatch;

/* Work on the inner part needs no ghost row, so it is done while those travel. */
typedef enum { PART_INNER, PART_BORDER, PARTS } Part;

/* Rows are the owned vertices, patch by patch; then at least one spare row, up to a whole batch; then the ghosts. */
typedef struct {
    Indices patches; /* ascending */
    Indices slots;   /* by row; NONE for a spare one */
    int32_t owned_count, first_ghost;
    int32_t rope_rows, lattice_rows; /* ropes and tiles read only the rows before these */
    int32_t *pinned_rows;            /* by ClothModel.pinned; NONE where not owned */
    LatticeTiles tiles;
    int depth; /* the iterations that a tile can take by itself */
    ARRAY(LimitBatch) limits;
    ARRAY(StencilBatch) stencil;
    int32_t first_limit[PARTS + 1]; /* the batches of each part */
} LocalPartition;

LocalPartition *local_partition_create(const ClothModel *model, const int32_t *patches, int32_t patch_count, int depth);
void local_partition_destroy(LocalPartition *local);
