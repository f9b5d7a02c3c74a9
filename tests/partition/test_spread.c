/* The searches and decisions that ranks make together, against brute force. Every rank makes all the data from one
 * seed, and keeps its own part. */
#include "core/hash.h"
#include "partition/box_search.h"
#include "partition/components.h"
#include "partition/trade.h"
#include "support/launch.h"
#include "support/suite.h"

enum { RANKS = 4, MOST = 300 };

static int owner_of(int64_t id) { return (int)(hash_with(7, (uint64_t)id) % RANKS); }

typedef struct {
    Box box;
    int64_t id;
} NamedBox;

/* Most are alike, and a few are empty, vast or endless. */
static NamedBox box_number(int64_t id) {
    uint64_t seed = (uint64_t)id;
    Vec3 at = {hash_draw(&seed, -150, 150), hash_draw(&seed, -1, 1), hash_draw(&seed, -150, 150)};
    Box box = box_grown((Box){at, at}, id == 5 ? 90 : id == 6 ? 1e300 : hash_draw(&seed, 0.1, 4));
    return (NamedBox){id % 50 == 3 ? box_empty() : box, id};
}

static void check_overlaps(Ranks *ranks, int64_t count) {
    ARRAY(NamedBox) own = {0};
    for (int64_t id = 0; id < count; id++)
        if (owner_of(id) == ranks_self(ranks)) ARRAY_PUSH(own, box_number(id));
    int64_t found_count, wrong = 0;
    NamedBox *found = ranks_find_overlaps(ranks, own.items, own.count, sizeof *found, &found_count);
    bool given[MOST] = {0};
    for (int64_t i = 0; i < found_count; i++) {
        given[found[i].id] = true;
        wrong += owner_of(found[i].id) == ranks_self(ranks);
    }
    for (int64_t id = 0; id < count; id++)
        ARRAY_EACH (each, own)
            wrong += owner_of(id) != ranks_self(ranks) && !given[id] && box_overlaps(each->box, box_number(id).box);
    CU_ASSERT_EQUAL(wrong, 0);
    free(found);
    ARRAY_FREE(own);
}

static NodeLink link_number(int64_t i) {
    return (NodeLink){(int64_t)(hash_with(1, (uint64_t)i) % MOST), (int64_t)(hash_with(2, (uint64_t)i) % MOST)};
}

/* A link is known to the owner of its first end alone. */
static void check_components(Ranks *ranks, int64_t link_count) {
    int64_t label[MOST];
    bool linked_from_afar[MOST] = {0};
    for (int64_t id = 0; id < MOST; id++) label[id] = id;
    NodeLinks links = {0};
    for (int64_t i = 0; i < link_count; i++) {
        NodeLink link = link_number(i);
        for (int64_t id = 0, from = label[link.a], to = label[link.b]; id < MOST; id++)
            if (label[id] == from) label[id] = to;
        linked_from_afar[link.b] |= owner_of(link.a) != owner_of(link.b);
        if (owner_of(link.a) == ranks_self(ranks)) ARRAY_PUSH(links, link);
    }
    Nodes nodes = {0};
    for (int32_t id = 0; id < MOST; id++)
        if (owner_of(id) == ranks_self(ranks)) ARRAY_PUSH(nodes, (Node){id, id, id % 17, linked_from_afar[id]});
    Components components = components_find(ranks, nodes, links);
    int64_t wrong = 0;
    ARRAY_EACH (node, nodes) {
        Component expected = {0}, got = components.all.items[components.of_node[node - nodes.items]];
        bool at_home = false;
        for (int32_t id = 0; id < MOST; id++) {
            if (label[id] != label[node->id]) continue;
            expected = (Component){expected.weight + id, .peak = MAX(expected.peak, id % 17)};
            at_home |= owner_of(id) == got.home;
        }
        wrong += got.weight != expected.weight || got.peak != expected.peak || !at_home;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    components_free(&components);
    ARRAY_FREE(nodes);
    ARRAY_FREE(links);
}

/* Rank 0 starts with nearly all. */
static void check_trade(Ranks *ranks) {
    enum { COMMON = 3 };
    int self = ranks_self(ranks);
    ARRAY(Lot) lots = {0};
    for (int i = 0; i < COMMON; i++) ARRAY_PUSH(lots, (Lot){12, 0});
    uint64_t seed = (uint64_t)self;
    for (int i = 0; i < (self ? 4 : 60); i++) ARRAY_PUSH(lots, (Lot){hash_draw(&seed, 0.5, 3), self});
    Traded traded = trade_lots(ranks, lots.items, lots.count, COMMON, self);
    double loads[RANKS] = {0}, most = 0;
    loads[self] = self;
    ARRAY_EACH (lot, lots)
        if (lot >= lots.items + COMMON || lot->rank == self) loads[lot->rank] += lot->weight;
    ranks_reduce_doubles(ranks, REDUCE_SUM, loads, RANKS);
    for (int rank = 0; rank < RANKS; rank++) most = MAX(most, loads[rank]);
    CU_ASSERT_DOUBLE_EQUAL(most, traded.most, 1e-9);
    CU_ASSERT(most < 1.04 * traded.mean);
    ARRAY_FREE(lots);
}

static void ranks_agree_with_brute_force(void) {
    if (relaunched(RANKS, __func__)) return;
    Ranks *ranks = launched_ranks();
    for (int64_t count = 0; count <= MOST; count = 4 * count + 4) check_overlaps(ranks, count);
    check_overlaps(ranks, MOST);
    for (int64_t links = 0; links <= MOST; links += MOST / 4) check_components(ranks, links);
    check_trade(ranks);
}

SUITE(TEST(ranks_agree_with_brute_force))
