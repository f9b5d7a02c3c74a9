/* Shuffling rows into one contiguous slab a rank, by a sample sort on their ids. */
#include "io/store/inside.h"

#include "core/hash.h"
#include "core/rows.h"
#include "core/sort.h"
#include "core/vec.h"

/* Many small writes cost more than sending the rows to fewer ranks. */
enum { LEAST_SLAB_ROWS = 1 << 14, SAMPLES_A_SLAB = 32 };

static StoreOrder *new_order(Store *store, int64_t given) {
    StoreOrder *order = NEW(StoreOrder, 1);
    order->given = order->total = order->slab.count = given;
    ARRAY_PUSH(store->orders, order);
    return order;
}

void store_order_free(StoreOrder *order) {
    free(order->sent_rows);
    free(order->places);
    free(order->ids);
    ARRAY_FREE(order->sent);
    ARRAY_FREE(order->received);
    free(order);
}

int64_t store_order_total(const StoreOrder *order) { return order->total; }

const StoreOrder *store_order_shared(Store *store, int64_t count) {
    StoreOrder *order = new_order(store, ranks_self(store->ranks) == 0 ? count : 0);
    order->total = count;
    return order;
}

static StoreOrder *order_by_rank(Store *store, int64_t count) {
    StoreOrder *order = new_order(store, count);
    ranks_reduce_integers(store->ranks, REDUCE_SUM, &order->total, 1);
    order->slab.first = ranks_sum_before(store->ranks, count);
    return order;
}

const StoreOrder *store_order_by_rank(Store *store, int64_t count) { return order_by_rank(store, count); }

/* Every `stride`th id of all ranks, sorted. Each rank starts at another offset, so that their errors cancel. */
static Keyed *sample_ids(Ranks *ranks, const Keyed *sorted, int64_t count, int64_t stride, int64_t *sample_count) {
    ARRAY(Keyed) own = {0};
    int64_t offset = (int64_t)(hash_with(0, (uint64_t)ranks_self(ranks)) % (uint64_t)stride);
    for (int64_t i = offset; i < count; i += stride) ARRAY_PUSH(own, sorted[i]);
    Keyed *samples = ranks_gather_all(ranks, own.items, own.count, sizeof *own.items, sample_count);
    sort_keyed(samples, *sample_count);
    ARRAY_FREE(own);
    return samples;
}

static void choose_slabs(Ranks *ranks, StoreOrder *order, const Keyed *sorted) {
    int64_t slabs = MAX(1, MIN(order->total / LEAST_SLAB_ROWS, ranks_count(ranks))), sample_count = 0;
    int64_t stride = order->total / (slabs * SAMPLES_A_SLAB);
    Keyed *samples = slabs > 1 ? sample_ids(ranks, sorted, order->given, stride, &sample_count) : NULL;
    for (int64_t slab = 0, first = 0; slab < slabs; slab++) {
        int64_t border = (slab + 1) * sample_count / slabs;
        int64_t end = border < sample_count ? sort_find(sorted, order->given, samples[border].key) : order->given;
        if (end > first) ARRAY_PUSH(order->sent, (Consignment){(int)(slab * ranks_count(ranks) / slabs), end - first});
        first = end;
    }
    free(samples);
}

/* Sends each consignment of the rows to its rank. */
static Mail consign(Ranks *ranks, const StoreOrder *order, void *rows, size_t size) {
    Mail outgoing = {0};
    unsigned char *next = rows;
    ARRAY_EACH (consignment, order->sent) {
        ARRAY_PUSH(outgoing, (Parcel){consignment->rank, {next, consignment->count * (int64_t)size, 0}});
        next += (size_t)consignment->count * size;
    }
    Mail incoming = ranks_deliver(ranks, &outgoing);
    ARRAY_FREE(outgoing);
    return incoming;
}

static void find_places(Ranks *ranks, StoreOrder *order, const Keyed *sorted) {
    uint64_t *ids = NEW(uint64_t, order->given);
    for (int64_t i = 0; i < order->given; i++) ids[i] = sorted[i].key;
    Mail incoming = consign(ranks, order, ids, sizeof *ids);
    free(ids);
    ARRAY(Keyed) arrived = {0};
    ARRAY_EACH (parcel, incoming) {
        int64_t count = parcel->bytes.count / (int64_t)sizeof(uint64_t), first = arrived.count;
        ARRAY_PUSH(order->received, (Consignment){parcel->rank, count});
        ARRAY_RESIZE(arrived, first + count);
        for (int64_t i = 0; i < count; i++)
            arrived.items[first + i] = (Keyed){((const uint64_t *)parcel->bytes.items)[i], first + i};
    }
    mail_free(&incoming);
    sort_keyed(arrived.items, arrived.count);
    order->places = NEW(int32_t, arrived.count);
    for (int64_t i = 0; i < arrived.count; i++) order->places[arrived.items[i].value] = (int32_t)i;
    order->slab = (StoreRange){ranks_sum_before(ranks, arrived.count), arrived.count};
    ARRAY_FREE(arrived);
}

/* Whether the ranks hold large slabs already, one after another, as they do for a crowd whose agents stay apart. */
static bool already_in_slabs(Ranks *ranks, const StoreOrder *order, const Keyed *sorted) {
    if (order->total < (int64_t)LEAST_SLAB_ROWS * ranks_count(ranks)) return false;
    int64_t count;
    const uint64_t ends[2] = {order->given ? sorted[0].key : 0, order->given ? sorted[order->given - 1].key : 0};
    uint64_t *all = ranks_gather_all(ranks, ends, order->given ? 2 : 0, sizeof *ends, &count);
    bool ascending = true;
    for (int64_t i = 2; i < count; i += 2) ascending &= all[i - 1] < all[i];
    free(all);
    return ascending;
}

static const StoreOrder *held_order(Store *store, Keyed *rows, int64_t count) {
    StoreOrder *order = order_by_rank(store, count);
    order->ids = NEW(int64_t, count);
    for (int64_t i = 0; i < count; i++) order->ids[rows[i].value] = (int64_t)rows[i].key;
    free(rows);
    return order;
}

/* Takes over `sorted`: the given rows with their ids as keys. For a held store they need not be sorted. */
static const StoreOrder *order_of_sorted(Store *store, Keyed *sorted, int64_t count) {
    if (store->held) return held_order(store, sorted, count);
    StoreOrder *order = new_order(store, count);
    order->shuffled = true;
    order->sent_rows = NEW(int32_t, count);
    for (int64_t i = 0; i < count; i++) order->sent_rows[i] = (int32_t)sorted[i].value;
    if (ranks_count(store->ranks) > 1) {
        ranks_reduce_integers(store->ranks, REDUCE_SUM, &order->total, 1);
        if (already_in_slabs(store->ranks, order, sorted)) {
            order->slab.first = ranks_sum_before(store->ranks, count);
        } else {
            choose_slabs(store->ranks, order, sorted);
            find_places(store->ranks, order, sorted);
        }
    }
    free(sorted);
    return order;
}

const StoreOrder *store_order_by_id(Store *store, const int64_t *ids, int64_t count) {
    Keyed *sorted = memory_resize(NULL, count, sizeof *sorted);
    for (int64_t i = 0; i < count; i++) sorted[i] = (Keyed){(uint64_t)ids[i], i};
    if (!store->held) sort_keyed(sorted, count);
    return order_of_sorted(store, sorted, count);
}

const StoreOrder *store_order_by_range(Store *store, const StoreRange *ranges, int64_t range_count) {
    Keyed *by_first = NEW(Keyed, range_count);
    int64_t *first_row = NEW(int64_t, range_count), count = 0;
    for (int64_t r = 0; r < range_count; count += ranges[r++].count) {
        by_first[r] = (Keyed){(uint64_t)ranges[r].first, r};
        first_row[r] = count;
    }
    sort_keyed(by_first, range_count);
    Keyed *sorted = memory_resize(NULL, count, sizeof *sorted), *next = sorted;
    for (const Keyed *range = by_first; range < by_first + range_count; range++)
        for (int64_t i = 0; i < ranges[range->value].count; i++)
            *next++ = (Keyed){range->key + (uint64_t)i, first_row[range->value] + i};
    free(by_first);
    free(first_row);
    return order_of_sorted(store, sorted, count);
}

void *store_order_exchange(Ranks *ranks, const StoreOrder *order, void *sorted, size_t size) {
    if (!order->places) return sorted;
    Mail incoming = consign(ranks, order, sorted, size);
    free(sorted);
    unsigned char *slab = memory_resize(NULL, order->slab.count, size);
    const int32_t *place = order->places;
    ARRAY_EACH (parcel, incoming) {
        int64_t count = parcel->bytes.count / (int64_t)size;
        rows_scatter(slab, place, parcel->bytes.items, count, size);
        place += count;
    }
    mail_free(&incoming);
    return slab;
}
