#include "core/hash.h"
#include "partition/halo.h"
#include "support/launch.h"
#include "support/suite.h"

/* What `from` has for `to` in a round: none for a third of the pairs, else a seeded number of seeded words. */
static int64_t words_between(int from, int to, int round) {
    uint64_t hash = hash_with(hash_with((uint64_t)round, (uint64_t)from), (uint64_t)to);
    return hash % 3 == 0 ? -1 : (int64_t)(hash >> 8 & 3) * 7000;
}

static Mail mail_of_round(const Ranks *ranks, int round, bool to_all) {
    Mail mail = {0};
    for (int to = ranks_count(ranks) - 1; to >= 0; to--) {
        int64_t count = words_between(ranks_self(ranks), to, round);
        Bytes *bytes = count >= 0 || to_all ? mail_to(&mail, to) : NULL;
        for (int64_t i = 0; i < count; i++) bytes_append(bytes, &(int64_t){i + ranks_self(ranks)}, sizeof i);
    }
    return mail;
}

static void check_mail(const Ranks *ranks, const Mail *mail, int round, bool from_all) {
    int64_t at = 0, wrong = 0;
    for (int from = 0; from < ranks_count(ranks); from++) {
        int64_t count = words_between(from, ranks_self(ranks), round);
        if (count < 0 && !from_all) continue;
        CU_ASSERT_FATAL(at < mail->count);
        const Parcel *parcel = &mail->items[at++];
        CU_ASSERT_FATAL(parcel->rank == from && parcel->bytes.count == (count < 0 ? 0 : 8 * count));
        for (int64_t i = 0; i < count; i++) wrong += ((const int64_t *)parcel->bytes.items)[i] != i + from;
    }
    CU_ASSERT(at == mail->count && wrong == 0);
}

static void check_parcels(Ranks *ranks) {
    Mail swapped = {0};
    for (int round = 0; round < 12; round++) {
        Mail sparse = mail_of_round(ranks, round, false), full = mail_of_round(ranks, round, true);
        Mail delivered = ranks_deliver(ranks, &sparse);
        check_mail(ranks, &delivered, round, false);
        ranks_swap(ranks, &full, &swapped);
        check_mail(ranks, &swapped, round, true);
        mail_free(&sparse);
        mail_free(&full);
        mail_free(&delivered);
    }
    mail_free(&swapped);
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
    HaloWish wishes[GHOSTS];
    for (int g = 0; g < GHOSTS; g++) {
        int64_t id = (int64_t)(hash_with((uint64_t)self, (uint64_t)g) % (uint64_t)(OWNED * ranks_count(ranks)));
        wishes[g] = (HaloWish){id, (int32_t)(id / OWNED), OWNED + g};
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

static void one_process_needs_no_mpi(void) {
    Ranks *ranks = ranks_open(NULL);
    check_parcels(ranks);
    check_collectives(ranks);
    check_halo(ranks);
    CU_ASSERT(!ranks_communicator(ranks) && ranks_bytes_sent(ranks) == 0);
    ranks_close(ranks);
}

static void four_ranks_talk(void) {
    if (relaunched(4, __func__)) return;
    Ranks *ranks = launched_ranks();
    check_parcels(ranks);
    check_collectives(ranks);
    check_halo(ranks);
    CU_ASSERT(ranks_crowding(ranks).ranks == 4 && ranks_bytes_sent(ranks) > 0);
}

SUITE(TEST(one_process_needs_no_mpi), TEST(four_ranks_talk))
