/* An overloaded rank offers its lightest lots. All ranks then deal the offers alike: the heaviest first, each to the
 * idlest rank. One that a heavy lot has overloaded offers light ones in the next pass. */
#include "partition/trade.h"

#include "core/sort.h"
#include "core/vec.h"

/* A third seldom helps, and each takes two meetings of all ranks. */
enum { MOST_PASSES = 2 };
/* Of the mean load: what a rank may have beyond it, and what a move must gain. */
static const double TOLERATED_EXCESS = 0.03, LEAST_GAIN = 0.01;

typedef struct {
    double weight;
    int32_t rank, lot;
} Offer;

typedef struct {
    Ranks *ranks;
    Lot *lots;
    int64_t count, common_count;
    double *load, mean; /* the first by rank */
} Market;

static double most_load(const Market *market) {
    double most = 0;
    for (int rank = 0; rank < ranks_count(market->ranks); rank++) most = MAX(most, market->load[rank]);
    return most;
}

static Offer *gather_offers(const Market *market, int64_t *count) {
    int self = ranks_self(market->ranks);
    ARRAY(Keyed) own = {0};
    for (int64_t i = 0; i < market->count; i++)
        if (market->lots[i].rank == self && market->lots[i].weight > 0)
            ARRAY_PUSH(own, (Keyed){sort_key_of(market->lots[i].weight), i});
    sort_keyed(own.items, own.count);
    double excess = market->load[self] - (1 + TOLERATED_EXCESS) * market->mean;
    int64_t end = 0;
    while (end < own.count && excess > 0) excess -= market->lots[own.items[end++].value].weight;
    ARRAY(Offer) offers = {0};
    while (end-- > 0) {
        double weight = market->lots[own.items[end].value].weight;
        if (excess + weight <= 0)
            excess += weight;
        else
            ARRAY_PUSH(offers, (Offer){weight, self, (int32_t)own.items[end].value});
    }
    Offer *all = ranks_gather_all(market->ranks, offers.items, offers.count, sizeof *all, count);
    ARRAY_FREE(offers);
    ARRAY_FREE(own);
    return all;
}

/* A tournament: entry count + r is rank r, and entry i below that is the idler of entries 2i and 2i + 1. */
static void play_match(const double *load, int32_t *idlest, int64_t i) {
    idlest[i] = load[idlest[2 * i + 1]] < load[idlest[2 * i]] ? idlest[2 * i + 1] : idlest[2 * i];
}

/* Returns whether any lot has moved. */
static bool deal(Market *market, const Offer *offers, int64_t count) {
    int32_t rank_count = ranks_count(market->ranks), *idlest = NEW(int32_t, 2 * (int64_t)rank_count);
    Keyed *order = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) {
        order[i] = (Keyed){sort_key_of(-offers[i].weight), i};
        market->load[offers[i].rank] -= offers[i].weight;
    }
    sort_keyed(order, count);
    for (int32_t rank = 0; rank < rank_count; rank++) idlest[rank_count + rank] = rank;
    for (int64_t i = rank_count - 1; i > 0; i--) play_match(market->load, idlest, i);
    bool moved = false;
    for (int64_t i = 0; i < count; i++) {
        Offer offer = offers[order[i].value];
        bool gains = market->load[idlest[1]] + LEAST_GAIN * market->mean < market->load[offer.rank];
        int32_t to = gains ? idlest[1] : offer.rank;
        market->load[to] += offer.weight;
        for (int64_t match = (rank_count + to) / 2; match > 0; match /= 2) play_match(market->load, idlest, match);
        if (offer.lot < market->common_count || offer.rank == ranks_self(market->ranks))
            market->lots[offer.lot].rank = to;
        moved |= gains;
    }
    free(order);
    free(idlest);
    return moved;
}

Traded trade_lots(Ranks *ranks, Lot *lots, int64_t count, int64_t common_count, double fixed) {
    for (int64_t i = 0; i < count; i++) fixed += lots[i].rank == ranks_self(ranks) ? lots[i].weight : 0;
    Market market = {ranks, lots, count, common_count, .load = ranks_gather_each(ranks, &fixed, sizeof fixed)};
    for (int rank = 0; rank < ranks_count(ranks); rank++) market.mean += market.load[rank] / ranks_count(ranks);
    bool moved = true;
    for (int pass = 0; pass < MOST_PASSES && moved && most_load(&market) > (1 + TOLERATED_EXCESS) * market.mean;
         pass++) {
        int64_t offer_count;
        Offer *offers = gather_offers(&market, &offer_count);
        moved = deal(&market, offers, offer_count);
        free(offers);
    }
    Traded loads = {most_load(&market), market.mean, market.load[ranks_self(ranks)]};
    free(market.load);
    return loads;
}
