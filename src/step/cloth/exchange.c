/* What the ranks of the shared crew tell each other within a step. */
#include "step/cloth/workshop.h"

/* How far a share moves in a step for which one rank took all the time and the other none. */
enum { SHARE_GAIN = 3 * WHOLE_SHARE / 2 };

/* Runs a statement in the exchange phase, if there is anyone to exchange with. */
#define EXCHANGING(shop, ...)                                                                                          \
    do {                                                                                                               \
        if (!(shop)->shared) break;                                                                                    \
        Phase phase = timers_enter((shop)->world->timers, PHASE_EXCHANGE);                                             \
        __VA_ARGS__;                                                                                                   \
        timers_enter((shop)->world->timers, phase);                                                                    \
    } while (0)

void workshop_send(Workshop *shop, Halo *halo, const void *rows) {
    EXCHANGING(shop, halo_begin(shop->world->ranks, halo, rows, sizeof(Row)));
}

void workshop_receive(Workshop *shop, Halo *halo, void *rows) {
    EXCHANGING(shop, halo_end(shop->world->ranks, halo, rows, sizeof(Row)));
}

void workshop_exchange(Workshop *shop, Halo *halo, void *rows) {
    workshop_send(shop, halo, rows);
    workshop_receive(shop, halo, rows);
}

RowReports workshop_report(Workshop *shop, HaloWay way, void *rows) {
    RowReports reports = {0};
    EXCHANGING(shop, halo_report_begin(shop->world->ranks, &shop->all_ghosts, way, rows));
    EXCHANGING(shop, reports = halo_report_end(&shop->all_ghosts, way));
    return reports;
}

void workshop_send_sums(Workshop *shop) {
    EXCHANGING(shop,
               halo_report_begin(shop->world->ranks, &shop->contact_ghosts, HALO_HOMEWARD, shop->island.sums.items));
}

bool workshop_receive_sums(Workshop *shop) {
    RowReports sums = {0};
    EXCHANGING(shop, sums = halo_report_end(&shop->contact_ghosts, HALO_HOMEWARD));
    island_add_sums(&shop->island, sums);
    return sums.count;
}

void workshop_follow_contacts(Workshop *shop, bool afresh) {
    if (afresh) halo_clear(&shop->contact_ghosts);
    EXCHANGING(shop,
               halo_widen(shop->world->ranks, &shop->all_ghosts, shop->island.in_contact.items, &shop->contact_ghosts));
}

static double seconds_on_pairs(const Timers *timers) {
    return timers->seconds[PHASE_SEARCH] + timers->seconds[PHASE_CONTACTS] + timers->seconds[PHASE_GUARD];
}

void workshop_take_shares(Cloth *cloth) {
    Workshop *shop = cloth->workshop;
    shop->pair_seconds = seconds_on_pairs(shop->world->timers);
    ARRAY_EACH (patch, shop->island.patches)
        patch->share = WHOLE_SHARE / 2 + shop->extra_share[cloth->owner[patch->id]];
}

/* Both ranks of a link make the same change from the same two integers. */
static void shift_shares(Workshop *shop) {
    int64_t own = (int64_t)(1e6 * (seconds_on_pairs(shop->world->timers) - shop->pair_seconds)) + 1;
    Mail told = {0}, heard = {0};
    ARRAY_EACH (link, shop->all_ghosts.links) bytes_append(mail_to(&told, link->rank), &own, sizeof own);
    ranks_swap(shop->world->ranks, &told, &heard);
    ARRAY_EACH (parcel, heard) {
        int64_t other = *(const int64_t *)parcel->bytes.items;
        int64_t extra = shop->extra_share[parcel->rank] + SHARE_GAIN * (other - own) / (other + own);
        shop->extra_share[parcel->rank] = (int32_t)MAX(MIN(extra, WHOLE_SHARE / 2), -WHOLE_SHARE / 2);
    }
    mail_free(&told);
    mail_free(&heard);
}

void workshop_shift_shares(Workshop *shop) {
    if (ranks_run_freely(shop->world->ranks)) EXCHANGING(shop, shift_shares(shop));
}

uint8_t workshop_anywhere(Workshop *shop, uint8_t bits) {
    EXCHANGING(shop, bits = circle_any(shop->world->ranks, &shop->circle, bits));
    return bits;
}
