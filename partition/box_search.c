/* Space is cut into cells, and each cell is dealt to a rank by a hash. Boxes meet on the ranks of their cells, so it
 * does not matter how scattered a rank's own boxes are. */
#include "partition/box_search.h"

#include "core/bvh.h"
#include "core/hash.h"
#include "core/sort.h"
#include "partition/ranks_mpi.h"

/* With up to so many boxes a rank, it is quicker that all get all. */
enum { FEW_BOXES = 4 };
/* A cell has room for this many ranks' boxes, side by side on the ground. Smaller cells would take more messages. */
static const double RANKS_A_CELL = 12;

typedef struct {
    const unsigned char *bytes;
    int64_t count;
    size_t size;
} Items;

static const void *item_at(Items items, int64_t index) { return items.bytes + (size_t)index * items.size; }
static Box box_at(Items items, int64_t index) { return *(const Box *)item_at(items, index); }

typedef struct {
    int32_t count, filled; /* the second leaves out empty boxes */
    int64_t exponents;     /* of their longest sides, summed */
} Census;

static Census take_census(Items items) {
    Census census = {.count = (int32_t)items.count};
    for (int64_t i = 0; i < items.count; i++) {
        if (box_is_empty(box_at(items, i))) continue;
        Vec3 size = box_size(box_at(items, i));
        census.filled++;
        census.exponents += ilogb(fmin(fmax(fmax(fmax(size.x, size.y), size.z), 0x1p-20), 0x1p20));
    }
    return census;
}

static Bytes gather_others(Ranks *ranks, Items items, const int *counts) {
    int64_t total, before = 0;
    unsigned char *all = ranks_gather_counted(ranks, items.bytes, counts, items.size, &total);
    int64_t size = (int64_t)items.size;
    for (int rank = 0; rank < ranks->self; rank++) before += counts[rank];
    COPY(all + before * size, all + (before + items.count) * size, (total - before - items.count) * size);
    return (Bytes){all, (total - items.count) * size, total * size};
}

static int64_t cell_of(double coordinate, double side) {
    return (int64_t)fmin(fmax(floor(coordinate / side), -0x1p20), 0x1p20);
}

/* A box with more cells than there are ranks goes to all. */
static void list_hosts(Box box, double side, int rank_count, Indices *hosts) {
    int64_t x = cell_of(box.low.x, side), y = cell_of(box.low.y, side), z = cell_of(box.low.z, side);
    int64_t wide = cell_of(box.high.x, side) - x + 1, high = cell_of(box.high.y, side) - y + 1;
    double cells = (double)(wide * high) * (double)(cell_of(box.high.z, side) - z + 1);
    hosts->count = 0;
    for (int64_t i = 0; (double)i < fmin(cells, rank_count); i++) {
        uint64_t hash = hash_with(hash_with((uint64_t)(x + i % wide), (uint64_t)(y + i / wide % high)),
                                  (uint64_t)(z + i / wide / high));
        ARRAY_PUSH(*hosts, (int32_t)(cells > rank_count ? (uint64_t)i : hash % (uint64_t)rank_count));
    }
}

static Messages address_to_hosts(const Ranks *ranks, Items items, double side) {
    Messages outgoing = {0};
    Indices hosts = {0};
    int64_t *sent_up_to = NEW(int64_t, ranks->count);
    for (int64_t i = 0; i < items.count; i++) {
        if (box_is_empty(box_at(items, i))) continue;
        list_hosts(box_at(items, i), side, ranks->count, &hosts);
        ARRAY_EACH (host, hosts) {
            if (sent_up_to[*host] <= i) bytes_append(messages_to(&outgoing, *host), item_at(items, i), items.size);
            sent_up_to[*host] = i + 1;
        }
    }
    free(sent_up_to);
    ARRAY_FREE(hosts);
    return outgoing;
}

/* Gives each rank that sent boxes here those of other ranks that they overlap. */
static void introduce(const Messages *guests, size_t size, Messages *replies) {
    ARRAY(Box) boxes = {0};
    ARRAY(const void *) records = {0};
    Indices senders = {0};
    ARRAY_EACH (message, *guests) {
        messages_to(replies, message->rank);
        for (int64_t at = 0; at < message->bytes.count; at += (int64_t)size) {
            ARRAY_PUSH(records, message->bytes.items + at);
            ARRAY_PUSH(boxes, *(const Box *)(message->bytes.items + at));
            ARRAY_PUSH(senders, message->rank);
        }
    }
    Bvh tree = bvh_build(boxes.items, (int32_t)boxes.count);
    BvhPairs pairs = {0};
    bvh_pairs(&tree, &tree, 0, &pairs);
    ARRAY(Keyed) wanted = {0};
    ARRAY_EACH (pair, pairs) {
        if (senders.items[pair->a] == senders.items[pair->b]) continue;
        ARRAY_PUSH(wanted, (Keyed){(uint64_t)senders.items[pair->a] << 32 | (uint64_t)pair->b, pair->b});
        ARRAY_PUSH(wanted, (Keyed){(uint64_t)senders.items[pair->b] << 32 | (uint64_t)pair->a, pair->a});
    }
    sort_keyed(wanted.items, wanted.count);
    ARRAY_EACH (each, wanted)
        if (each == wanted.items || each->key != each[-1].key)
            bytes_append(messages_to(replies, (int)(each->key >> 32)), records.items[each->value], size);
    bvh_free(&tree);
    void *blocks[] = {boxes.items, records.items, senders.items, pairs.items, wanted.items};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

static Bytes meet_in_cells(Ranks *ranks, Items items, double side) {
    Messages sent = address_to_hosts(ranks, items, side), guests = ranks_exchange(ranks, &sent), replies = {0},
             answers = {0};
    ARRAY_EACH (message, sent) messages_to(&replies, message->rank);
    introduce(&guests, items.size, &replies);
    ranks_exchange_mutual(ranks, &replies, &answers);
    Bytes found = {0};
    ARRAY_EACH (message, answers) bytes_append(&found, message->bytes.items, (size_t)message->bytes.count);
    Messages *all[] = {&sent, &guests, &replies, &answers};
    for (int i = 0; i < COUNT_OF(all); i++) messages_free(all[i]);
    return found;
}

void *ranks_find_overlaps(Ranks *ranks, const void *items, int64_t count, size_t size, int64_t *found) {
    *found = 0;
    if (ranks->count == 1) return NULL;
    Items own = {items, count, size};
    Census census = take_census(own), *each = ranks_gather_each(ranks, &census, sizeof census);
    int *counts = NEW(int, ranks->count);
    int64_t total = 0, filled = 0, exponents = 0;
    for (int rank = 0; rank < ranks->count; rank++) {
        total += counts[rank] = each[rank].count;
        filled += each[rank].filled;
        exponents += each[rank].exponents;
    }
    double typical_side = ldexp(M_SQRT2, (int)floor((double)exponents / (double)MAX(filled, 1) + 0.5));
    Bytes others = total <= (int64_t)FEW_BOXES * ranks->count
                       ? gather_others(ranks, own, counts)
                       : meet_in_cells(ranks, own, typical_side * sqrt(RANKS_A_CELL * (double)total / ranks->count));
    free(counts);
    free(each);
    *found = others.count / (int64_t)size;
    return others.items;
}
