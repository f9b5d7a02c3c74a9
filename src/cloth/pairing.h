/* From an island's moves to its pairs: which patches meet, which pairs the guard must watch, and which repel. */
#pragma once

#include "cloth/contacts.h"
#include "core/bvh.h"

/* Fits the boxes to `start` and `end`, and lists the pairs of patches that meet, of which at least one is flagged, and
 * that this rank takes. The lower id comes first, and a patch meets itself. The caller frees the list. */
BvhPairs pairing_patches(Island *island, bool fit_all);

typedef enum {
    PAIRING_FIRST, /* forgets all pairs, and searches all rows */
    PAIRING_AGAIN, /* replaces the pairs and contacts of rows that have strayed */
    PAIRING_GUARD  /* replaces only their watched pairs */
} Pairing;

/* Flags the owned rows that need a search. Their rows of `end` must then reach their ghosts. */
void pairing_flag(Island *island, Pairing what);
/* Takes the owners' reports, which the first search does without, and searches. Returns whether any row was flagged. */
bool pairing_update(Island *island, Pairing what, RowReports ends);

/* The last line before `before` that has a row whose mark is not zero, or NONE. */
int64_t pairs_last_marked(const Columns *pairs, int64_t before, const uint8_t *marks);
