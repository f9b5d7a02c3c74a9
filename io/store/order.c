/* A sample sort on the rows' ids. */
#include "io/store/order.h"

#include "core/hash.h"
#include "core/rows.h"
#include "core/sort.h"
#include "core/vec.h"

/* Many small writes cost more than sending the rows to fewer ranks. */
enum { LEAST_SLAB_ROWS = 1 << 14, SAMPLES_A_SLAB = 32 };

void order_free(Order *order) {
    free(order->sorted_rows);
    free(order->places);
    ARRAY_FREE(order->sent);
    ARRAY_FREE(order->received);
    *order = (Order){0};
}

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

static void choose_slabs(Ranks *ranks, Order *order, const Keyed *sorted) {
    int64_t slabs = MAX(1, MIN((order->total + LEAST_SLAB_ROWS - 1) / LEAST_SLAB_ROWS, ranks_count(ranks))),
            sample_count = 0;
    int64_t stride = order->total / (slabs * SAMPLES_A_SLAB);
    Keyed *samples = slabs > 1 ? sample_ids(ranks, sorted, order->given, stride, &sample_count) : NULL;
    for (int64_t slab = 0, first = 0; slab < slabs; slab++) {
        int64_t border = (slab + 1) * sample_count / slabs;
        int64_t end = border < sample_count ? sort_find(sorted, order->given, samples[border].key) : order->given;
        if (end > first) ARRAY_PUSH(order->sent, (Transfer){(int)(slab * ranks_count(ranks) / slabs), end - first});
        first = end;
    }
    free(samples);
}

/* Ranks that do not yet know who sends to them have to meet. */
static Messages send_rows(Ranks *ranks, const Order *order, bool senders_known, void *rows, size_t size) {
    Messages outgoing = {0}, incoming = {0};
    unsigned char *next = rows;
    ARRAY_EACH (transfer, order->sent) {
        ARRAY_PUSH(outgoing, (Message){transfer->rank, {next, transfer->count * (int64_t)size, 0}});
        next += (size_t)transfer->count * size;
    }
    if (senders_known) {
        ARRAY_EACH (transfer, order->received) messages_to(&incoming, transfer->rank);
        ranks_exchange_expected(ranks, &outgoing, &incoming);
    } else {
        incoming = ranks_exchange(ranks, &outgoing);
    }
    ARRAY_FREE(outgoing);
    return incoming;
}

static void find_places(Ranks *ranks, Order *order, const Keyed *sorted) {
    uint64_t *ids = NEW(uint64_t, order->given);
    for (int64_t i = 0; i < order->given; i++) ids[i] = sorted[i].key;
    Messages incoming = send_rows(ranks, order, false, ids, sizeof *ids);
    free(ids);
    ARRAY(Keyed) arrived = {0};
    ARRAY_EACH (message, incoming) {
        int64_t count = message->bytes.count / (int64_t)sizeof(uint64_t), first = arrived.count;
        ARRAY_PUSH(order->received, (Transfer){message->rank, count});
        ARRAY_RESIZE(arrived, first + count);
        for (int64_t i = 0; i < count; i++)
            arrived.items[first + i] = (Keyed){((const uint64_t *)message->bytes.items)[i], first + i};
    }
    messages_free(&incoming);
    sort_keyed(arrived.items, arrived.count);
    order->places = NEW(int32_t, arrived.count);
    for (int64_t i = 0; i < arrived.count; i++) order->places[arrived.items[i].value] = (int32_t)i;
    order->slab.count = arrived.count;
    ARRAY_FREE(arrived);
}

/* Whether the ranks hold large slabs already, one after another, as they do for a crowd whose agents stay apart. */
static bool already_in_slabs(Ranks *ranks, const Order *order, const Keyed *sorted) {
    if (ranks_count(ranks) == 1) return true;
    if (order->total < (int64_t)LEAST_SLAB_ROWS * ranks_count(ranks)) return false;
    int64_t count;
    const uint64_t ends[2] = {order->given ? sorted[0].key : 0, order->given ? sorted[order->given - 1].key : 0};
    uint64_t *all = ranks_gather_all(ranks, ends, order->given ? 2 : 0, sizeof *ends, &count);
    bool ascending = true;
    for (int64_t i = 2; i < count; i += 2) ascending &= all[i - 1] < all[i];
    free(all);
    return ascending;
}

static Order order_by_rank(Ranks *ranks, int64_t count) {
    Order order = {count, .slab.count = count};
    ranks_sum_up(ranks, &count, 1, &order.slab.first, &order.total);
    return order;
}

static int32_t *rows_of_sorted(const Keyed *sorted, int64_t count) {
    int32_t *rows = NEW(int32_t, count);
    for (int64_t i = 0; i < count; i++) rows[i] = (int32_t)sorted[i].value;
    return rows;
}

/* Takes over `sorted`: the given rows with their ids as keys. */
static Order order_of_sorted(Ranks *ranks, Keyed *sorted, int64_t count) {
    Order order = order_by_rank(ranks, count);
    order.sorted_rows = rows_of_sorted(sorted, count);
    if (!already_in_slabs(ranks, &order, sorted)) {
        choose_slabs(ranks, &order, sorted);
        find_places(ranks, &order, sorted);
        order.slab.first = ranks_sum_before(ranks, order.slab.count);
    }
    free(sorted);
    return order;
}

/* The same with slabs that are given, which takes one meeting of the ranks and not six. */
static Order order_within(Ranks *ranks, Keyed *sorted, int64_t count, const int64_t *borders) {
    Order order = {count, borders[ranks_count(ranks)], .slab.first = borders[ranks_self(ranks)],
                   .sorted_rows = rows_of_sorted(sorted, count), .borders = borders};
    for (int64_t first = 0, rank = 0; first < count; rank++) {
        if ((int64_t)sorted[first].key >= borders[rank + 1]) continue;
        int64_t end = sort_find(sorted, count, (uint64_t)borders[rank + 1]);
        ARRAY_PUSH(order.sent, (Transfer){(int)rank, end - first});
        first = end;
    }
    find_places(ranks, &order, sorted);
    free(sorted);
    return order;
}

static Order order_by_id(Ranks *ranks, RowOrder rows) {
    Keyed *sorted = memory_resize(NULL, rows.count, sizeof *sorted);
    for (int64_t i = 0; i < rows.count; i++) sorted[i] = (Keyed){(uint64_t)rows.ids[i], i};
    sort_keyed(sorted, rows.count);
    if (rows.borders && ranks_count(ranks) > 1) return order_within(ranks, sorted, rows.count, rows.borders);
    return order_of_sorted(ranks, sorted, rows.count);
}

static Order order_by_range(Ranks *ranks, const Rows *ranges, int64_t range_count) {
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
    return order_of_sorted(ranks, sorted, count);
}

Order order_create(Ranks *ranks, RowOrder rows) {
    if (rows.kind == ROWS_BY_ID || rows.kind == ROWS_BY_VERTEX) return order_by_id(ranks, rows);
    if (rows.kind == ROWS_BY_RANGE) return order_by_range(ranks, rows.ranges, rows.count);
    if (rows.kind == ROWS_BY_RANK) return order_by_rank(ranks, rows.count);
    int64_t given = ranks_self(ranks) == 0 ? rows.count : 0;
    return (Order){given, rows.count, .slab = {rows.count - given, given}};
}

void *order_exchange(Ranks *ranks, const Order *order, void *sorted, size_t size) {
    if (!order->places) return sorted;
    Messages incoming = send_rows(ranks, order, true, sorted, size);
    free(sorted);
    unsigned char *slab = memory_resize(NULL, order->slab.count, size);
    const int32_t *place = order->places;
    ARRAY_EACH (message, incoming) {
        int64_t count = message->bytes.count / (int64_t)size;
        rows_scatter(slab, place, message->bytes.items, count, size);
        place += count;
    }
    messages_free(&incoming);
    return slab;
}

void *order_slab(Ranks *ranks, const Order *order, const void *rows, size_t size) {
    if (!order->sorted_rows) return memory_duplicate(rows, order->given, size);
    void *sorted = memory_resize(NULL, order->given, size);
    rows_gather(sorted, rows, order->sorted_rows, order->given, size);
    return order_exchange(ranks, order, sorted, size);
}

int32_t *order_senders(const Ranks *ranks, const Order *order) {
    int32_t *senders = NEW(int32_t, order->slab.count);
    for (int64_t i = 0; i < order->slab.count; i++) senders[i] = ranks_self(ranks);
    const int32_t *place = order->places;
    ARRAY_EACH (transfer, order->received)
        for (int64_t i = 0; i < transfer->count; i++) senders[*place++] = transfer->rank;
    return senders;
}

/* How many of some rows lie in each rank's slab. */
static Transfers shares_of(const Ranks *ranks, Rows rows, const int64_t *firsts) {
    Transfers shares = {0};
    for (int rank = 0; rank < ranks_count(ranks); rank++) {
        int64_t count = rows_in_both(rows, (Rows){firsts[rank], firsts[rank + 1] - firsts[rank]}).count;
        if (count > 0) ARRAY_PUSH(shares, (Transfer){rank, count});
    }
    return shares;
}

void *slabs_move(Ranks *ranks, const Order *order, const int64_t *firsts, void *rows, size_t size) {
    if (ranks_count(ranks) == 1 || order->borders == firsts) return rows;
    Rows wanted = {firsts[ranks_self(ranks)], firsts[ranks_self(ranks) + 1] - firsts[ranks_self(ranks)]};
    Order moves = {.sent = shares_of(ranks, order->slab, firsts)};
    if (order->borders) moves.received = shares_of(ranks, wanted, order->borders);
    Messages incoming = send_rows(ranks, &moves, order->borders, rows, size);
    free(rows);
    order_free(&moves);
    Bytes joined = {0};
    ARRAY_RESERVE(joined, wanted.count * (int64_t)size);
    ARRAY_EACH (message, incoming) bytes_append(&joined, message->bytes.items, (size_t)message->bytes.count);
    messages_free(&incoming);
    return joined.items;
}
