/* Finding the boxes of other ranks that overlap this rank's, at a cost that follows a rank's own boxes and not all. */
#pragma once

#include "core/vec.h"
#include "partition/ranks.h"

/* Collective. The items are records of `size` bytes that begin with a Box. Returns, in a new block, every item of
 * another rank whose box overlaps one of these. There may be others too, and one may come more than once. */
void *ranks_find_overlaps(Ranks *ranks, const void *items, int64_t count, size_t size, int64_t *found);
