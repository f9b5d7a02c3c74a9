/* Writing a frame's datasets in the compact format. Each garment and body is coded whole by one rank. */
#pragma once

#include "io/compact/block.h"
#include "io/record/catalogue.h"
#include "io/shot/blocking.h"

typedef struct FrameCoder FrameCoder;

/* Both must outlive it. */
FrameCoder *frame_coder_create(const ShotTarget *target, const Catalogue *catalogue);
void frame_coder_destroy(FrameCoder *coder);

/* Collective. Adds to scene.h5 what it takes to decode the frames. */
void frame_coder_write_constants(FrameCoder *coder, Store *store);

/* The first vertex of the garments that each rank codes, and last the total. */
const int64_t *frame_coder_garment_borders(const FrameCoder *coder);

/* Collective. Garments that are off stage may lie anywhere, so nothing is done to keep them apart. */
void frame_coder_set_active(FrameCoder *coder, const Order *order, const uint8_t *active);

/* Collective. Takes over this rank's slab of a dataset, in the shape that the table gives. */
void frame_coder_add(FrameCoder *coder, Store *store, const DatasetInfo *info, const Order *order, void *slab);
/* Collective. Writes all that has been added to its stores. The ranks wait for each other's coding only here. */
void frame_coder_flush(FrameCoder *coder);
