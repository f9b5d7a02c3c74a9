/* The ropes that move the vertices of some patches, in batches.
 *
 * Each vertex gets the bits that it would if one rank had the whole garment. A rope comes after every earlier one that
 * shares a vertex, and those on patch boundaries that it waits for are repeated here. */
#pragma once

#include "cloth/model/row_source.h"

typedef struct {
    int32_t offset[2][BATCH];
    float length[BATCH], longest[BATCH];
} RopeBatch;

/* Work on the inner part needs no ghost row, so it is done while those travel. */
typedef enum { PART_INNER, PART_BORDER, PARTS } Part;

/* The ropes of one colour share no vertex, so any of them may go in one batch. Spare lanes have the spare row. */
typedef struct {
    ARRAY(RopeBatch) batches;
    Indices first_batch; /* by colour, and one more */
    int32_t first_colour[PARTS + 1];
} Ropes;

Ropes ropes_create(const ClothModel *model, Indices patches, RowSource rows);
void ropes_free(Ropes *ropes);
