/* Collision detection between cloth and cloth: from an island's moves, through the broad phase, the narrow phase and
 * CCD, to the pairs that the guard must watch and the contacts that repel. */
#pragma once

#include "cloth/collision/contacts.h"
#include "cloth/collision/kept_pairs.h"

/* A zeroed one is ready. */
typedef struct {
    Columns watched[PAIR_KINDS];                  /* see cloth/collision/watched.h */
    Columns candidates[PAIR_LISTS], near, unsure; /* scratch, for a few pairs of patches at a time */
    KeptPairs kept;
} PairLists;

void pair_lists_free(PairLists *lists);

typedef enum {
    DETECT_ALL,      /* forgets all pairs, and searches all rows */
    DETECT_STRAYED,  /* replaces the pairs and contacts of flagged rows */
    DETECT_FOR_GUARD /* replaces only their watched pairs */
} Detection;

/* After broad_phase_flag_rows. `ends` are the other owners' reports, which DETECT_ALL does without. Returns whether any
 * row was flagged. */
bool detect_pairs(PairLists *lists, ContactSet *contacts, BroadPhase *broad, const IslandLayout *layout,
                  const IslandState *state, Detection what, RowReports ends);

/* After a search: lists the touched batches, or `all` where other ranks have contacts too. */
void contact_set_list_batches(ContactSet *contacts, const IslandLayout *layout, bool all);

/* Appends the two garments of each contact; a pair may come more than once. */
void contacts_list_garments(GarmentPairs *found, const ContactSet *contacts, const IslandLayout *layout);
