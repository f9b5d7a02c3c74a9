/* How many passes a frame needs: more are added while a calm pile stays too soft. */
#pragma once

#include "grains/packing.h"

/* The same on all ranks, and part of a checkpoint. */
typedef struct {
    int32_t passes;          /* in a frame */
    int32_t strained_frames; /* in a row, with too much overlap */
} PassControl;

/* Of calm contacts: their number, and the sum of their overlaps in millionths of their distance. */
typedef struct {
    int64_t count, millionths;
} Overlaps;

/* Those of the substep just run. */
Overlaps overlaps_of(const PackingScratch *packing);
/* Adds those that are held by one of the first `owned` beads, and in which the beads differ by at most `slow`. */
SIMD_DECLARE(void, pass_add_overlaps, const Pass *pass, const PairBatch *batches, int64_t batch_count, int32_t owned,
             float slow, Overlaps *sums);
/* At the end of a frame, with the overlaps of all ranks. */
void pass_control_update(PassControl *control, const GrainModel *model, Overlaps overlaps);
/* The cache is in units of one pass, so it must follow when passes become `shorter` times as long. */
void contact_cache_rescale(ContactCache *cache, float shorter);
