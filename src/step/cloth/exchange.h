/* What the ranks of a shared island tell each other within a step. In an island that lies on one rank, none of these
 * calls does anything; otherwise all are collective among its ranks. */
#pragma once

#include "cloth/collision/broad_phase.h"
#include "cloth/collision/contacts.h"
#include "partition/neighbour_comm.h"
#include "step/world.h"

enum { TRAVELLING_ARRAYS = 3 }; /* of one garment, at once */

/* The ghosts that one garment's stretch and bending read, by rows that count from its first. Garments take different
 * numbers of iterations, so each has its own. */
typedef struct {
    Halo lattice[TRAVELLING_ARRAYS];
} GarmentHalos;

typedef struct {
    const World *world;
    bool shared;         /* the island has ghosts, on this rank or another */
    bool marks_anywhere; /* some vertex of the island, on any rank, may have a mark */
    Halo all_ghosts, rope_ghosts, watched_ghosts, contact_ghosts, face_ghosts;
    ARRAY(GarmentHalos) garments; /* of the layout */
    NeighbourComm connected;      /* the ranks whose cloth may touch this one's, directly or through others */
    int32_t *extra_share; /* by rank: of the pairs between it and this one, how many more than half this one takes */
    double pair_seconds;  /* on the timers at the start of the step */
} Exchange;

Exchange exchange_create(const World *world);
void exchange_free_halos(Exchange *exchange);
void exchange_free(Exchange *exchange);
/* NULL for a garment that needs no ghost, and gives none. */
GarmentHalos *exchange_garment_halos(const Exchange *exchange, int64_t garment);

/* Copies owned rows to their ghosts; in one call, or in two with other work between them. */
void exchange_rows(Exchange *exchange, Halo *halo, void *rows);
void exchange_begin(Exchange *exchange, Halo *halo, const void *rows);
void exchange_end(Exchange *exchange, Halo *halo, void *rows);
void exchange_records(Exchange *exchange, Halo *halo, void *records, size_t size);
/* The same for the rows whose w is not zero, or with NULL for none; see halo_report_begin. */
RowReports exchange_reports(Exchange *exchange, HaloDirection way, void *rows);

/* Reports the sums of the ghosts in contacts, and adds other ranks' to this one's. Returns whether any came. */
void exchange_sums_begin(Exchange *exchange, RowSums sums);
bool exchange_sums_end(Exchange *exchange, RowSums sums);
/* After a search: gives contact_ghosts the ghosts that contacts read, in place of those it had if `afresh`. */
void exchange_follow_contacts(Exchange *exchange, ContactSet *contacts, bool afresh);

/* Gives any other halo the ghosts for whose rows `wanted` has ROW_WANTED, in place of those it had. */
void exchange_follow_rows(Exchange *exchange, Halo *halo, uint8_t *wanted);
/* For face_ghosts, what the two calls on sums are for contact_ghosts. */
bool exchange_face_sums(Exchange *exchange, RowSums sums);

/* Before and after a step. The neighbour that spends less time on pairs takes more of theirs in the next. */
void exchange_deal_pairs(Exchange *exchange, BroadPhase *broad, const IslandLayout *layout, const int32_t *owner);
void exchange_pair_times(Exchange *exchange);

/* The bits that are set on any connected rank. */
uint8_t exchange_any(Exchange *exchange, uint8_t bits);
/* Among all ranks, which must then all be connected. */
void exchange_add_up(Exchange *exchange, int64_t *numbers, int64_t count);
