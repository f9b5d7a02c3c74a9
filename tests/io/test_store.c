#include "core/hash.h"
#include "core/vec.h"
#include "io/file.h"
#include "io/store/reader.h"
#include "io/store/store.h"
#include "support/api_run.h"
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Many rows are written by several ranks, and few are sent to rank 0. */
enum { MANY = 70000, FEW = 5000, RANGE = 100 };

static void wait_for_all(Ranks *ranks) { ranks_agree(ranks, true, &(Error){0}); }

/* The last of several ranks gets nothing. */
static int owner_of(const Ranks *ranks, int64_t thing) {
    return ranks_count(ranks) == 1 ? 0 : (int)(hash_with(3, (uint64_t)thing) % (uint64_t)(ranks_count(ranks) - 1));
}

/* Row i has the id i * i, and is given in a scrambled order. */
static void write_by_id(Store *store, const Ranks *ranks, int64_t rows) {
    Ids ids = {0};
    ARRAY(double) lengths = {0};
    for (int64_t turn = 0; turn < rows; turn++) {
        int64_t row = turn * 7919 % rows;
        if (owner_of(ranks, row) != ranks_self(ranks)) continue;
        ARRAY_PUSH(ids, row * row);
        for (int axis = 0; axis < 3; axis++) ARRAY_PUSH(lengths, (double)(3 * row + axis) / 4);
    }
    const Order *order = store_order(store, rows_by_id(ids.items, ids.count));
    CU_ASSERT_EQUAL(order->total, rows);
    store_write(store, "points/id", STORE_INT64, 1, ids.items);
    store_write_reals(store, "points/position", (RowShape){STORE_FLOAT, 3}, lengths.items, 0.25);
    store_write_slab(store, "points/rank", (RowShape){STORE_INT32, 1}, order->slab, rows, order_senders(ranks, order));
    ARRAY_FREE(ids);
    ARRAY_FREE(lengths);
}

static void write_by_range(Store *store, const Ranks *ranks, int64_t rows) {
    ARRAY(Rows) ranges = {0};
    Ids numbers = {0};
    for (int64_t first = rows - RANGE; first >= 0; first -= RANGE) {
        if (owner_of(ranks, first) != ranks_self(ranks)) continue;
        ARRAY_PUSH(ranges, (Rows){first, RANGE});
        for (int64_t i = 0; i < RANGE; i++) ARRAY_PUSH(numbers, first + i);
    }
    store_order(store, rows_by_range(ranges.items, ranges.count));
    store_write(store, "records", STORE_UINT8, 8, numbers.items);
    ARRAY_FREE(ranges);
    ARRAY_FREE(numbers);
}

static bool write_every_kind(Ranks *ranks, const char *path, int64_t rows, WriteQueue *queue, Error *error) {
    Store *store = store_create(ranks, path, queue);
    store_put_text(store, "title", "every kind");
    store_put_integer(store, "answer", INT64_MIN + 1);
    write_by_id(store, ranks, rows);
    write_by_range(store, ranks, rows);
    store_order(store, rows_by_rank(0));
    store_write(store, "none", STORE_FLOAT, 3, NULL);
    store_order(store, rows_by_rank(1));
    store_write_texts(store, "names", (const char *[]){&"<abcé>"[ranks_self(ranks)]});
    store_order(store, rows_shared(1));
    for (int i = 0; i < 40; i++) store_write(store, scratch_text("group/%d", i), STORE_INT32, 1, &i);
    return store_close(store, error);
}

static void check_every_kind(const Ranks *ranks, const char *path, int64_t rows) {
    Reader *reader = reader_open(path);
    int64_t *ids = reader_column(reader, "points/id", rows, -1),
            *owners = reader_column(reader, "points/rank", rows, -1);
    int64_t wrong = 0, count = 0;
    double *positions = reader_append(reader, "points/position", READ_DOUBLE, 3, 0, rows, NULL, &count);
    for (int64_t i = 0; i < 3 * count; i++) wrong += positions[i] != (double)i;
    for (int64_t i = 0; i < rows; i++) wrong += ids[i] != i * i || owners[i] != owner_of(ranks, i);
    CU_ASSERT(count == rows && wrong == 0);
    int64_t *some = reader_records(reader, "records", 8, (Rows[]){{4095, 2}, {7, 0}, {99, 1}}, 3);
    CU_ASSERT(some[0] == 4095 && some[1] == 4096 && some[2] == 99);
    Texts names = reader_texts(reader, "names");
    CU_ASSERT(names.count == ranks_count(ranks) && strcmp(names.items[0], "<abcé>") == 0);
    CU_ASSERT(reader_integer(reader, "answer", 0) == INT64_MIN + 1 && reader_has(reader, "group/39"));
    CU_ASSERT(!reader_has(reader, "no/such") && reader_verify(reader, 0, 1) == 0 && reader_sound(reader));
    free(reader_records(reader, "records", 12, NULL, 0));
    Error error;
    CU_ASSERT(!reader_close(reader, &error) && strstr(error.message, "8 bytes, not 12"));
    texts_free(&names);
    free(some);
    free(positions);
    free(owners);
    free(ids);
}

static void check_round_trips(Ranks *ranks) {
    WriteQueue *queue = queue_create(ranks);
    Error error;
    for (int way = 0; way < 4; way++) {
        const char *path = shared_path(ranks, scratch_text("a: %d.h5", way));
        int64_t rows = way % 2 ? MANY : FEW;
        CU_ASSERT(write_every_kind(ranks, path, rows, way < 2 ? queue : NULL, &error) && queue_drain(queue, &error));
        if (ranks_self(ranks) == 0) check_every_kind(ranks, path, rows);
    }
    queue_destroy(queue);
}

static bool leaves_no_trace(const char *path) {
    return access(path, F_OK) != 0 && access(scratch_text("%s" FILE_PARTIAL_SUFFIX, path), F_OK) != 0;
}

/* A limit on the size of files fails one rank's writes as a full disk does. */
static void check_failure_of(Ranks *ranks, int failing, bool queued) {
    const char *path = shared_path(ranks, "full.h5"), *later = shared_path(ranks, "later.h5");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    if (ranks_self(ranks) == failing) setrlimit(RLIMIT_FSIZE, &(struct rlimit){400000, usual.rlim_max});
    WriteQueue *queue = queue_create(ranks);
    Error error;
    bool written = write_every_kind(ranks, path, MANY, queued ? queue : NULL, &error) &&
                   write_every_kind(ranks, later, FEW, queue, &error) && queue_drain(queue, &error);
    CU_ASSERT(!written && strstr(error.message, "full.h5") && error.status == STATUS_FAILED);
    CU_ASSERT_EQUAL(queue_published(queue), 0);
    queue_destroy(queue);
    setrlimit(RLIMIT_FSIZE, &usual);
    wait_for_all(ranks);
    CU_ASSERT(leaves_no_trace(path) && leaves_no_trace(later));
    wait_for_all(ranks);
}

static void one_rank_writes_and_fails_cleanly(void) {
    Ranks *ranks = ranks_open(NULL);
    check_round_trips(ranks);
    for (int queued = 0; queued < 2; queued++) check_failure_of(ranks, 0, queued);
    ranks_close(ranks);
}

/* Each rank but the second holds one large run of ids, in falling order. */
static void check_slabs_stay_put(Ranks *ranks) {
    int64_t self = ranks_self(ranks), count = self == 1 ? 0 : MANY, *ids = NEW(int64_t, count), wrong = 0;
    for (int64_t i = 0; i < count; i++) ids[i] = MANY * MAX(self, 1) - 1 - i;
    Order order = order_create(ranks, rows_by_id(ids, count));
    CU_ASSERT(!order.places && order.slab.count == count);
    const int64_t firsts[] = {0, 10, 10, 2L * MANY + 1, 3L * MANY};
    int64_t *moved = slabs_move(ranks, &order, firsts, order_slab(ranks, &order, ids, sizeof *ids), sizeof *ids);
    for (int64_t i = firsts[self]; i < firsts[self + 1]; i++) wrong += moved[i - firsts[self]] != i;
    CU_ASSERT_EQUAL(wrong, 0);
    order_free(&order);
    free(moved);
    free(ids);
}

/* The ranks hold every fourth vertex, in falling order, and the second is to get none. */
static void check_given_borders(Ranks *ranks) {
    const int64_t borders[] = {0, 10, 10, 2L * MANY + 1, 4L * MANY};
    int64_t self = ranks_self(ranks), *ids = NEW(int64_t, MANY), wrong = 0;
    for (int64_t i = 0; i < MANY; i++) ids[i] = 4 * (MANY - 1 - i) + self;
    RowOrder rows = rows_by_vertex(ids, MANY);
    rows.borders = borders;
    Order order = order_create(ranks, rows);
    CU_ASSERT(order.total == 4L * MANY && order.slab.first == borders[self] &&
              order.slab.count == borders[self + 1] - borders[self]);
    int64_t *slab = order_slab(ranks, &order, ids, sizeof *ids);
    int32_t *senders = order_senders(ranks, &order);
    for (int64_t i = 0; i < order.slab.count; i++) wrong += slab[i] != borders[self] + i || senders[i] != slab[i] % 4;
    const int64_t firsts[] = {0, MANY, 3L * MANY, 3L * MANY, 4L * MANY};
    slab = slabs_move(ranks, &order, firsts, slab, sizeof *slab);
    for (int64_t i = firsts[self]; i < firsts[self + 1]; i++) wrong += slab[i - firsts[self]] != i;
    CU_ASSERT_EQUAL(wrong, 0);
    order_free(&order);
    free(senders);
    free(slab);
    free(ids);
}

/* A folder in its place keeps the second of three files from its name. */
static void check_failed_naming(Ranks *ranks) {
    const char *paths[] = {shared_path(ranks, "first.h5"), shared_path(ranks, "blocked.h5"),
                           shared_path(ranks, "third.h5")};
    if (ranks_self(ranks) == 0) mkdir(paths[1], 0777);
    WriteQueue *queue = queue_create(ranks);
    Error error;
    bool written = true;
    for (int i = 0; i < 3 && written; i++) written = write_every_kind(ranks, paths[i], MANY, queue, &error);
    CU_ASSERT(!(written && queue_drain(queue, &error)) && strstr(error.message, "blocked.h5"));
    CU_ASSERT_EQUAL(queue_published(queue), 1);
    queue_destroy(queue);
    wait_for_all(ranks);
    CU_ASSERT(access(paths[0], F_OK) == 0 && leaves_no_trace(paths[2]));
    CU_ASSERT(access(scratch_text("%s" FILE_PARTIAL_SUFFIX, paths[1]), F_OK) != 0);
    wait_for_all(ranks);
}

static void four_ranks_write_and_any_may_fail(void) {
    if (relaunched(4, __func__)) return;
    Ranks *ranks = launched_ranks();
    check_round_trips(ranks);
    check_slabs_stay_put(ranks);
    check_given_borders(ranks);
    check_failed_naming(ranks);
    for (int way = 0; way < 4; way++) check_failure_of(ranks, way / 2 * 3, way % 2);
}

static bool is_found_damaged(const char *path) {
    Reader *reader = reader_open(path);
    reader_verify(reader, 0, 1);
    Error error;
    return !reader_close(reader, &error) && error.status == STATUS_BAD_INPUT && strstr(error.message, "checked.h5");
}

static void damage_is_found_where_it_is_read(void) {
    Ranks *ranks = ranks_open(NULL);
    const char *path = scratch_path("checked.h5");
    Error error;
    Bytes whole;
    CU_ASSERT(write_every_kind(ranks, path, FEW, NULL, &error));
    CU_ASSERT_FATAL(file_read(path, INT32_MAX, &whole, &error));
    const int64_t square = 4500L * 4500;
    int64_t late_id = (unsigned char *)memmem(whole.items, (size_t)whole.count, &square, sizeof square) - whole.items;
    const int64_t places[] = {0, 60, whole.count / 2, late_id};
    for (int i = 0; i < COUNT_OF(places); i++) {
        whole.items[places[i]] ^= 1;
        CU_ASSERT(file_write(path, whole.items, (size_t)whole.count, &error) && is_found_damaged(path));
        whole.items[places[i]] ^= 1;
    }
    Reader *reader = reader_open(path);
    free(reader_column(reader, "points/id", CHECKSUM_ROWS, 0));
    CU_ASSERT(reader_sound(reader));
    free(reader_column(reader, "points/id", CHECKSUM_ROWS + 1, 0));
    CU_ASSERT(!reader_close(reader, &error) && strstr(error.message, "rows 4096 to 4999"));
    CU_ASSERT(file_write(path, whole.items, (size_t)whole.count / 2, &error) && is_found_damaged(path));
    ARRAY_FREE(whole);
    ranks_close(ranks);
}

SUITE(TEST(one_rank_writes_and_fails_cleanly), TEST(four_ranks_write_and_any_may_fail),
      TEST(damage_is_found_where_it_is_read))
