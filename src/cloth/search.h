/* Finds the pairs of features whose boxes come within the search range of each other during the step.
 *
 * Boxes are integers, so the answer is exact and the same on every rank. There are three levels (patches, blocks and
 * features), and the last two are tested a vector at a time. */
#pragma once

#include "cloth/island.h"

/* The columns of a pair: its four rows. The first feature's come first. */
enum { PAIR_COLUMNS = 4 };

/* Two moving boxes are apart if one face parts them both at the start and at the end. */
static inline bool moving_boxes_meet(const MovingBox *a, const MovingBox *b) {
    uint32_t apart = 0;
    for (int axis = 0; axis < 3; axis++) {
        apart |= (a->high[0][axis] - b->low[0][axis]) & (a->high[1][axis] - b->low[1][axis]);
        apart |= (b->high[0][axis] - a->low[0][axis]) & (b->high[1][axis] - a->low[1][axis]);
    }
    return (int32_t)apart >= 0;
}

/* Sets `end` from the move and flags the owned rows that need a search: all, or those that have strayed beyond their
 * slack. Returns whether there is one. */
SIMD_DECLARE(bool, search_flag_rows, Island *island, bool all);

/* Notes whether a patch has a flagged row, and its marks; if it has one, or `anyway`, fits its own box. */
SIMD_DECLARE(void, search_refit, Island *island, int32_t patch, bool anyway);
/* Then, before its pairs are searched for: fits the boxes of its edges and triangles, if they need it. */
SIMD_DECLARE(void, search_refit_faces, Island *island, int32_t patch);

/* Replaces island->candidates by the pairs of a feature of each patch that share no vertex, and of which at least one
 * has a flagged row. Within one patch, a pair of edges comes once. */
SIMD_DECLARE(void, search_pairs, Island *island, PairKind kind, int32_t first, int32_t second);

/* The same for an edge and a triangle that both have a flagged row. Each is given as block * BATCH + lane. */
SIMD_DECLARE(void, search_piercings, Island *island, int32_t first, int32_t second);
