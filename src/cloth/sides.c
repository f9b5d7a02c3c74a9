#include "cloth/sides.h"

#include "cloth/rules.h"

/* A memory must expire, or it would pull cloth through when it next comes by from the other side. */
enum { REMEMBERED_RUNS = 24, ONE_RUN = 2 };

static uint32_t memory_of(Vec3 way) {
    uint32_t bytes = 0;
    for (int axis = 0; axis < 3; axis++) bytes = bytes << 8 | (uint32_t)rint(128 + 127 * vec_axis(way, axis));
    return bytes << 8 | REMEMBERED_RUNS * ONE_RUN;
}

static Vec3 way_back(uint32_t marks) {
    if (!(marks & MARK_SIDE_AGE)) return (Vec3){0, 0, 0};
    return vec_scale(vec_sub((Vec3){marks >> 24, marks >> 16 & 255, marks >> 8 & 255}, vec_all(128)), 1.0 / 127);
}

/* Of several new memories the greatest stays, so that the order of the contacts does not matter. */
static void offer_crossed_contacts(Island *island, PairKind kind, const Columns *contacts) {
    for (int64_t line = 0; line < contacts->count; line++) {
        Vec3 normal = line_normal(contacts, line);
        double start = *columns_float(contacts, CONTACT_GAP, line) + *columns_float(contacts, CONTACT_TARGET, line);
        if (start <= 0 || start + vec_dot(normal, line_between(kind, contacts, line, island->move.items)) >= 0)
            continue;
        for (int k = 0; k < 4; k++) {
            uint32_t *offer = &island->sums.items[*columns_int(contacts, k, line)].w;
            uint32_t memory = memory_of(vec_scale(normal, k < pair_first_corners(kind) ? 1 : -1));
            *offer = MAX(*offer, memory);
        }
    }
}

void sides_offer(Island *island) {
    for (Part part = 0; part < PARTS; part++)
        for (PairKind kind = 0; kind < PAIR_KINDS; kind++)
            offer_crossed_contacts(island, kind, &island->contacts[part][kind]);
}

void sides_remember(Island *island, RowReports offers) {
    ARRAY_EACH (offer, offers)
        island->sums.items[offer->row].w = MAX(island->sums.items[offer->row].w, reported_row(offer).w);
    for (int64_t row = 0; row < island->start.count; row++) {
        uint32_t *marks = &island->start.items[row].w;
        *marks =
            (*marks & MARK_SIDE_AGE) > ONE_RUN ? *marks - ONE_RUN : (*marks & MARK_TANGLED) | island->sums.items[row].w;
    }
    CLEAR(island->sums.items, island->sums.count);
}

static bool remembered_otherwise(const Island *island, PairKind kind, int64_t line) {
    double weights[4], agreement[2] = {0, 0};
    line_weights(kind, &island->near, line, weights);
    for (int k = 0; k < 4; k++) {
        Vec3 way = way_back(island->start.items[*columns_int(&island->near, k, line)].w);
        agreement[k >= pair_first_corners(kind)] += weights[k] * vec_dot(way, line_normal(&island->near, line));
    }
    return agreement[0] < -0.25 && agreement[1] < -0.25;
}

void sides_restore(Island *island, PairKind kind) {
    for (int64_t line = 0; line < island->near.count; line++) {
        if (!remembered_otherwise(island, kind, line)) continue;
        for (int column = NEAR_NORMAL; column <= NEAR_START; column++)
            *columns_float(&island->near, column, line) *= -1;
    }
}
