/* The patches of a garment that one rank owns, with the tiles and ropes that move them. */
#pragma once

#include "cloth/model/lattice_tiles.h"
#include "cloth/model/ropes.h"

typedef struct {
    int32_t offset[4][BATCH];
    float drag[BATCH], mass[BATCH]; /* the model's */
} StencilBatch;

/* Rows are the owned vertices, patch by patch; then at least one spare row, up to a whole batch; then the ghosts. */
typedef struct {
    Indices patches; /* ascending */
    Indices slots;   /* by row; NONE for a spare one */
    int32_t owned_count, first_ghost;
    int32_t rope_rows, lattice_rows; /* ropes and tiles read only the rows before these */
    int32_t *pinned_rows;            /* by ClothModel.pinned; NONE where not owned */
    LatticeTiles tiles;
    int depth; /* the iterations that a tile can take by itself */
    Ropes ropes;
    ARRAY(StencilBatch) stencil;
} LocalPartition;

LocalPartition *local_partition_create(const ClothModel *model, const int32_t *patches, int32_t patch_count, int depth);
void local_partition_destroy(LocalPartition *local);
