/* What the ranks of the shared crew tell each other within a step. */
#include "step/cloth/workshop.h"

/* Runs a statement in the exchange phase, if there is anyone to exchange with. */
#define EXCHANGING(shop, ...)                                                                                          \
    do {                                                                                                               \
        if (!(shop)->shared) break;                                                                              \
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
    EXCHANGING(shop, halo_report_begin(shop->world->ranks, &shop->contact_ghosts, HALO_HOMEWARD, shop->island.sums.items));
}

bool workshop_receive_sums(Workshop *shop) {
    RowReports sums = {0};
    EXCHANGING(shop, sums = halo_report_end(&shop->contact_ghosts, HALO_HOMEWARD));
    island_add_sums(&shop->island, sums);
    return sums.count;
}

static void want_rows_of(const Columns *contacts, uint8_t *states) {
    for (int k = 0; k < PAIR_COLUMNS; k++)
        for (int64_t line = 0; line < contacts->count; line++) {
            uint8_t *state = &states[*columns_int(contacts, k, line)];
            *state = MAX(*state, GHOST_WANTED);
        }
}

static void follow_contacts(Workshop *shop, bool afresh, bool searched) {
    if (afresh) {
        ARRAY_RENEW(shop->in_contact, shop->island.start.count);
        CLEAR(shop->in_contact.items, shop->in_contact.count);
        halo_clear(&shop->contact_ghosts);
    }
    for (PairKind kind = 0; searched && kind < PAIR_KINDS; kind++)
        want_rows_of(&shop->island.contacts[PART_BORDER][kind], shop->in_contact.items);
    halo_widen(shop->world->ranks, &shop->all_ghosts, shop->in_contact.items, &shop->contact_ghosts);
}

void workshop_follow_contacts(Workshop *shop, bool afresh, bool searched) {
    EXCHANGING(shop, follow_contacts(shop, afresh, searched));
}

bool workshop_anywhere(Workshop *shop, bool here) {
    EXCHANGING(shop, here = circle_any(shop->world->ranks, &shop->circle, here));
    return here;
}
