#include "core/hash.h"
#include "partition/distinct.h"
#include "partition/neighbour_comm.h"
#include "partition/neighbours.h"
#include "support/launch.h"
#include "support/suite.h"

#include <sched.h>

/* What `from` has for `to` in a round: none for a third of the pairs, else a seeded number of words. Some
 * fill the pieces of a message exactly. */
static int64_t words_between(int from, int to, int round) {
    uint64_t hash = hash_with(hash_with((uint64_t)round, (uint64_t)from), (uint64_t)to);
    return hash % 3 == 0 ? -1 : (int64_t)(hash >> 8 & 7) * 2048;
}

static Messages messages_of_round(const Ranks *ranks, int round, bool to_all) {
    Messages messages = {0};
    for (int to = ranks_count(ranks) - 1; to >= 0; to--) {
        int64_t count = words_between(ranks_self(ranks), to, round);
        Bytes *bytes = count >= 0 || to_all ? messages_to(&messages, to) : NULL;
        for (int64_t i = 0; i < count; i++) bytes_append(bytes, &(int64_t){i + ranks_self(ranks)}, sizeof i);
    }
    return messages;
}

static void check_received(const Ranks *ranks, const Messages *messages, int round, bool from_all) {
    int64_t at = 0, wrong = 0;
    for (int from = 0; from < ranks_count(ranks); from++) {
        int64_t count = words_between(from, ranks_self(ranks), round);
        if (count < 0 && !from_all) continue;
        CU_ASSERT_FATAL(at < messages->count);
        const Message *message = &messages->items[at++];
        CU_ASSERT_FATAL(message->rank == from && message->bytes.count == (count < 0 ? 0 : 8 * count));
        for (int64_t i = 0; i < count; i++) wrong += ((const int64_t *)message->bytes.items)[i] != i + from;
    }
    CU_ASSERT(at == messages->count && wrong == 0);
}

static void check_join(Ranks *ranks, int round) {
    Bytes joined = {0}, expected = {0};
    for (int from = 0; from < ranks_count(ranks); from++)
        for (int64_t i = 0; i < words_between(from, 0, round); i++) {
            if (ranks_self(ranks) == from) bytes_append(&joined, &(int64_t){i + from}, sizeof i);
            if (ranks_self(ranks) == 0) bytes_append(&expected, &(int64_t){i + from}, sizeof i);
        }
    ranks_join_at_first(ranks, &joined);
    CU_ASSERT(joined.count == expected.count &&
              (!joined.count || !memcmp(joined.items, expected.items, (size_t)joined.count)));
    ARRAY_FREE(joined);
    ARRAY_FREE(expected);
}

static void check_messages(Ranks *ranks) {
    for (int round = 0; round < 6; round++) check_join(ranks, round);
    Messages swapped = {0};
    for (int round = 0; round < 12; round++) {
        Messages sparse = messages_of_round(ranks, round, false), full = messages_of_round(ranks, round, true);
        Messages delivered = ranks_exchange(ranks, &sparse);
        check_received(ranks, &delivered, round, false);
        ranks_exchange_mutual(ranks, &full, &swapped);
        check_received(ranks, &swapped, round, true);
        messages_free(&sparse);
        messages_free(&full);
        messages_free(&delivered);
    }
    messages_free(&swapped);
}

static void check_collectives(Ranks *ranks) {
    int64_t self = ranks_self(ranks), count = ranks_count(ranks), sum = self, total;
    ranks_reduce_integers(ranks, REDUCE_SUM, &sum, 1);
    CU_ASSERT_EQUAL(sum, count * (count - 1) / 2);
    CU_ASSERT_EQUAL(ranks_sum_before(ranks, self), self * (self - 1) / 2);
    int64_t own[] = {self, self, self, self}, *all = ranks_gather_all(ranks, own, self, sizeof *own, &total);
    CU_ASSERT(total == sum && (total == 0 || (all[0] == 1 && all[total - 1] == count - 1)));
    free(all);
    Error error = {0};
    CU_ASSERT(ranks_agree(ranks, true, &error));
    bool ok = self < count / 2 || error_set(&error, STATUS_BAD_INPUT, "%d", (int)self);
    CU_ASSERT_FALSE(ranks_agree(ranks, ok, &error));
    CU_ASSERT(error.status == STATUS_BAD_INPUT && error.message[0] == '0' + count / 2);
}

enum { OWNED = 10, GHOSTS = 6 };

static int32_t row_of_id(void *context, int64_t id) {
    (void)context;
    return (int32_t)(id % OWNED);
}

static void check_halo(Ranks *ranks) {
    int64_t self = ranks_self(ranks), rows[OWNED + GHOSTS][3];
    GhostRequest wishes[GHOSTS];
    for (int g = 0; g < GHOSTS; g++) {
        int64_t id = (int64_t)(hash_with((uint64_t)self, (uint64_t)g) % (uint64_t)(OWNED * ranks_count(ranks)));
        wishes[g] = (GhostRequest){id, (int32_t)(id / OWNED), OWNED + g};
    }
    Halo halo = halo_create(ranks, wishes, GHOSTS, row_of_id, NULL);
    for (int round = 1; round <= 3; round++) {
        for (int i = 0; i < OWNED; i++) rows[i][0] = rows[i][1] = rows[i][2] = round * (self * OWNED + i);
        halo_begin(ranks, &halo, rows, sizeof *rows);
        halo_end(ranks, &halo, rows, sizeof *rows);
        for (int g = 0; g < GHOSTS; g++) CU_ASSERT_EQUAL(rows[OWNED + g][2], round * wishes[g].id);
    }
    halo_free(&halo);
}

/* Each rank has ghosts of the next one's rows, in reverse. */
static Halo ring_of_ghosts(Ranks *ranks, int next) {
    GhostRequest wishes[GHOSTS];
    for (int g = 0; g < GHOSTS; g++) wishes[g] = (GhostRequest){next * OWNED + GHOSTS - 1 - g, next, OWNED + g};
    return halo_create(ranks, wishes, next == ranks_self(ranks) ? 0 : GHOSTS, row_of_id, NULL);
}

static RowReports report(Ranks *ranks, Halo *halo, HaloDirection way, void *rows) {
    halo_report_begin(ranks, halo, way, rows);
    return halo_report_end(halo, way);
}

static void check_reports(Ranks *ranks) {
    uint32_t self = (uint32_t)ranks_self(ranks), rows[OWNED + GHOSTS][4] = {[1] = {self, 0, 0, 7}, [2] = {9, 9, 9, 0}};
    Halo halo = ring_of_ghosts(ranks, (int)(self + 1) % 4);
    RowReports heard = report(ranks, &halo, HALO_FORWARD, rows);
    CU_ASSERT_FATAL(heard.count == 1);
    CU_ASSERT(heard.items->row == OWNED + GHOSTS - 2 && heard.items->words[0] == (self + 1) % 4 && rows[1][3] == 7);
    rows[OWNED][0] = rows[OWNED][3] = self + 1;
    heard = report(ranks, &halo, HALO_REVERSE, rows);
    CU_ASSERT_FATAL(heard.count == 1);
    CU_ASSERT(heard.items->row == GHOSTS - 1 && heard.items->words[3] == (self + 3) % 4 + 1 && rows[OWNED][0] == 0);
    CU_ASSERT_EQUAL(report(ranks, &halo, HALO_FORWARD, NULL).count, 0);
    halo_free(&halo);
}

static void check_widening(Ranks *ranks) {
    Halo whole = ring_of_ghosts(ranks, (ranks_self(ranks) + 1) % 4), part = {0};
    uint8_t states[OWNED + GHOSTS] = {0};
    for (int wanted = 1; wanted <= GHOSTS; wanted += 2) {
        for (int g = 0; g < wanted; g++) states[OWNED + g] |= ROW_WANTED;
        halo_widen(ranks, &whole, states, &part);
        int32_t rows[OWNED + GHOSTS] = {1, 2, 3, 4, 5, 6};
        int64_t sent = ranks_bytes_sent(ranks);
        halo_begin(ranks, &part, rows, sizeof *rows);
        halo_end(ranks, &part, rows, sizeof *rows);
        for (int g = 0; g < GHOSTS; g++) CU_ASSERT_EQUAL(rows[OWNED + g], g < wanted ? GHOSTS - g : 0);
        CU_ASSERT_EQUAL(ranks_bytes_sent(ranks) - sent, 4L * wanted);
    }
    halo_free(&part);
    halo_free(&whole);
}

/* Ranks 0, 1 and 3 form a chain, and rank 2 takes no part in its questions. */
static void check_neighbour_comm(Ranks *ranks) {
    int self = ranks_self(ranks);
    Halo halo = ring_of_ghosts(ranks, self < 2 ? 2 * self + 1 : self);
    NeighbourComm neighbour_comm = neighbour_comm_create(ranks, &halo);
    CU_ASSERT_EQUAL(neighbour_comm.members.count, self == 2 ? 1 : 3);
    if (self != 2) CU_ASSERT_EQUAL(neighbour_comm_any(&neighbour_comm, (uint8_t)(1 << self)), 1 | 2 | 8);
    const GhostRequest wishes[] = {{.owner = 3}, {.owner = 0}, {.owner = 2}};
    CU_ASSERT_EQUAL(neighbour_comm_covers(&neighbour_comm, wishes, 2), self != 2);
    CU_ASSERT_FALSE(neighbour_comm_covers(&neighbour_comm, wishes, 3));
    CU_ASSERT_EQUAL(neighbour_comm_covers(&neighbour_comm, NULL, 0), self == 2);
    CU_ASSERT_FALSE(neighbour_comm_covers(&(NeighbourComm){0}, NULL, 0));
    neighbour_comm_free(&neighbour_comm);
    halo_free(&halo);
}

/* Ranks 1 and 3 name rank 0, and rank 2 names nobody else and takes no part in the deliveries. */
static void check_neighbours(Ranks *ranks) {
    int32_t self = ranks_self(ranks), wanted[] = {self, self % 2 ? 0 : self};
    Indices named = {wanted, 2, 2};
    Neighbours neighbours = {0};
    CU_ASSERT_EQUAL(neighbours_include(ranks, &neighbours, named), self % 2 == 0);
    neighbours_add(ranks, &neighbours, named);
    CU_ASSERT(neighbours_include(ranks, &neighbours, named));
    if (self == 2) return;
    Messages to_all = {0};
    for (int to = 0; to < 4; to++) bytes_append(messages_to(&to_all, to), &(int){10 * self + to}, sizeof(int));
    Messages heard = {0};
    neighbours_exchange(ranks, &neighbours, &to_all, &heard);
    CU_ASSERT_EQUAL(heard.count, self ? 1 : 2);
    ARRAY_EACH (message, heard) CU_ASSERT_EQUAL(*(const int *)message->bytes.items, 10 * message->rank + self);
    messages_free(&to_all);
    messages_free(&heard);
    neighbours_free(&neighbours);
}

/* Each rank's keys overlap nine tenths of the next one's. */
static void check_distinct(Ranks *ranks) {
    for (int64_t count = 1000; count <= 100000; count *= 10) {
        Keyed *items = NEW(Keyed, count);
        for (int64_t i = 0; i < count; i++) items[i].key = (uint64_t)(i + ranks_self(ranks) * count / 10) << 7;
        CU_ASSERT_DOUBLE_EQUAL(ranks_count_distinct(ranks, items, count) / (1.3 * (double)count), 1, 0.35);
        free(items);
    }
}

static void one_process_needs_no_mpi(void) {
    Ranks *ranks = ranks_open(NULL);
    check_messages(ranks);
    check_collectives(ranks);
    check_halo(ranks);
    CU_ASSERT(!ranks_communicator(ranks) && ranks_bytes_sent(ranks) == 0);
    ranks_close(ranks);
}

static void four_ranks_talk(void) {
    if (relaunched(4, __func__)) return;
    Ranks *ranks = launched_ranks();
    check_messages(ranks);
    check_collectives(ranks);
    check_halo(ranks);
    check_reports(ranks);
    check_widening(ranks);
    check_neighbour_comm(ranks);
    check_neighbours(ranks);
    check_distinct(ranks);
    CU_ASSERT(ranks_crowding(ranks).ranks == 4 && ranks_bytes_sent(ranks) > 0);
    CU_ASSERT_EQUAL(ranks_run_freely(ranks), ranks_crowding(ranks).processors >= 4);
}

/* mpirun leaves them free, and the ranks are not told that this was asked for. */
static void free_ranks_are_bound_apart(void) {
    if (relaunched(2, __func__)) return;
    cpu_set_t granted, own, common;
    sched_getaffinity(0, sizeof granted, &granted);
    unsetenv("OMPI_MCA_hwloc_base_binding_policy");
    Ranks *ranks = launched_ranks();
    sched_getaffinity(0, sizeof own, &own);
    int64_t count;
    cpu_set_t *both = ranks_gather_all(ranks, &own, 1, sizeof own, &count);
    CPU_AND(&common, &both[0], &both[1]);
    CU_ASSERT_EQUAL(CPU_COUNT(&common), CPU_COUNT(&granted) == 1);
    CPU_OR(&common, &both[0], &both[1]);
    CU_ASSERT(CPU_EQUAL(&common, &granted));
    free(both);
}

SUITE(TEST(one_process_needs_no_mpi), TEST(four_ranks_talk), TEST(free_ranks_are_bound_apart))
