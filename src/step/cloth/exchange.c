#include "step/cloth/exchange.h"

/* The most that a rank's share of the pairs changes in a step: when it took all the time, and its neighbour none. */
enum { SHARE_GAIN = 3 * WHOLE_SHARE / 2 };

/* Runs a statement in the exchange phase, if there is anyone to exchange with. */
#define EXCHANGING(exchange, ...)                                                                                      \
    do {                                                                                                               \
        if (!(exchange)->shared) break;                                                                                \
        Phase phase = timers_enter((exchange)->world->timers, PHASE_EXCHANGE);                                         \
        __VA_ARGS__;                                                                                                   \
        timers_enter((exchange)->world->timers, phase);                                                                \
    } while (0)

Exchange exchange_create(const World *world) {
    return (Exchange){world, .extra_share = NEW(int32_t, ranks_count(world->ranks))};
}

void exchange_free_halos(Exchange *exchange) {
    Halo *halos[] = {&exchange->all_ghosts, &exchange->rope_ghosts, &exchange->watched_ghosts,
                     &exchange->contact_ghosts, &exchange->face_ghosts};
    for (int i = 0; i < COUNT_OF(halos); i++) halo_free(halos[i]);
    ARRAY_EACH (garment, exchange->garments)
        for (int k = 0; k < TRAVELLING_ARRAYS; k++) halo_free(&garment->lattice[k]);
    ARRAY_FREE(exchange->garments);
}

GarmentHalos *exchange_garment_halos(const Exchange *exchange, int64_t garment) {
    return exchange->shared && exchange->garments.items[garment].lattice[0].links.count
               ? &exchange->garments.items[garment]
               : NULL;
}

void exchange_free(Exchange *exchange) {
    exchange_free_halos(exchange);
    neighbour_comm_free(&exchange->connected);
    free(exchange->extra_share);
}

void exchange_begin(Exchange *exchange, Halo *halo, const void *rows) {
    EXCHANGING(exchange, halo_begin(exchange->world->ranks, halo, rows, sizeof(Row)));
}

void exchange_end(Exchange *exchange, Halo *halo, void *rows) {
    EXCHANGING(exchange, halo_end(exchange->world->ranks, halo, rows, sizeof(Row)));
}

void exchange_rows(Exchange *exchange, Halo *halo, void *rows) {
    exchange_begin(exchange, halo, rows);
    exchange_end(exchange, halo, rows);
}

void exchange_records(Exchange *exchange, Halo *halo, void *records, size_t size) {
    EXCHANGING(exchange, halo_begin(exchange->world->ranks, halo, records, size));
    EXCHANGING(exchange, halo_end(exchange->world->ranks, halo, records, size));
}

RowReports exchange_reports(Exchange *exchange, HaloDirection way, void *rows) {
    RowReports reports = {0};
    EXCHANGING(exchange, halo_report_begin(exchange->world->ranks, &exchange->all_ghosts, way, rows));
    EXCHANGING(exchange, reports = halo_report_end(&exchange->all_ghosts, way));
    return reports;
}

void exchange_sums_begin(Exchange *exchange, RowSums sums) {
    EXCHANGING(exchange,
               halo_report_begin(exchange->world->ranks, &exchange->contact_ghosts, HALO_REVERSE, sums.items));
}

bool exchange_sums_end(Exchange *exchange, RowSums sums) {
    RowReports reports = {0};
    EXCHANGING(exchange, reports = halo_report_end(&exchange->contact_ghosts, HALO_REVERSE));
    sums_add_reports(sums, reports);
    return reports.count;
}

void exchange_follow_contacts(Exchange *exchange, ContactSet *contacts, bool afresh) {
    if (afresh) halo_clear(&exchange->contact_ghosts);
    EXCHANGING(exchange, halo_widen(exchange->world->ranks, &exchange->all_ghosts, contacts->border_rows.items,
                                    &exchange->contact_ghosts));
}

void exchange_follow_rows(Exchange *exchange, Halo *halo, uint8_t *wanted) {
    halo_clear(halo);
    EXCHANGING(exchange, halo_widen(exchange->world->ranks, &exchange->all_ghosts, wanted, halo));
}

bool exchange_face_sums(Exchange *exchange, RowSums sums) {
    RowReports reports = {0};
    EXCHANGING(exchange, halo_report_begin(exchange->world->ranks, &exchange->face_ghosts, HALO_REVERSE, sums.items));
    EXCHANGING(exchange, reports = halo_report_end(&exchange->face_ghosts, HALO_REVERSE));
    sums_add_reports(sums, reports);
    return reports.count;
}

static double seconds_on_pairs(const Timers *timers) {
    return timers->seconds[PHASE_SEARCH] + timers->seconds[PHASE_CONTACTS] + timers->seconds[PHASE_GUARD];
}

void exchange_deal_pairs(Exchange *exchange, BroadPhase *broad, const IslandLayout *layout, const int32_t *owner) {
    exchange->pair_seconds = seconds_on_pairs(exchange->world->timers);
    for (int64_t i = 0; i < layout->patches.count; i++)
        broad->patches.items[i].share = WHOLE_SHARE / 2 + exchange->extra_share[owner[layout->patches.items[i].id]];
}

/* Both ranks of a link make the same change from the same two integers. */
static void shift_shares(Exchange *exchange) {
    int64_t own = (int64_t)(1e6 * (seconds_on_pairs(exchange->world->timers) - exchange->pair_seconds)) + 1;
    Messages told = {0}, heard = {0};
    ARRAY_EACH (link, exchange->all_ghosts.links) bytes_append(messages_to(&told, link->rank), &own, sizeof own);
    ranks_exchange_mutual(exchange->world->ranks, &told, &heard);
    ARRAY_EACH (message, heard) {
        int64_t other = *(const int64_t *)message->bytes.items;
        int64_t extra = exchange->extra_share[message->rank] + SHARE_GAIN * (other - own) / (other + own);
        exchange->extra_share[message->rank] = (int32_t)MAX(MIN(extra, WHOLE_SHARE / 2), -WHOLE_SHARE / 2);
    }
    messages_free(&told);
    messages_free(&heard);
}

void exchange_pair_times(Exchange *exchange) {
    if (ranks_run_freely(exchange->world->ranks)) EXCHANGING(exchange, shift_shares(exchange));
}

uint8_t exchange_any(Exchange *exchange, uint8_t bits) {
    EXCHANGING(exchange, bits = neighbour_comm_any(&exchange->connected, bits));
    return bits;
}

void exchange_add_up(Exchange *exchange, int64_t *numbers, int64_t count) {
    EXCHANGING(exchange, ranks_reduce_integers(exchange->world->ranks, REDUCE_SUM, numbers, (int)count));
}
