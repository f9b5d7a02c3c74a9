#include "core/hash.h"
#include "io/store.h"
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ROWS = 60000, RANGE = 100 };

static const char *shared_folder(Ranks *ranks) {
    char path[4096];
    snprintf(path, sizeof path, "%s", scratch_path("."));
    ranks_broadcast(ranks, path, sizeof path);
    return scratch_text("%s", path);
}

/* The last of several ranks gets nothing. */
static int owner_of(const Ranks *ranks, int64_t thing) {
    return ranks_count(ranks) == 1 ? 0 : (int)(hash_with(3, (uint64_t)thing) % (uint64_t)(ranks_count(ranks) - 1));
}

/* Row i has the id i * i, and is given in a scrambled order. */
static void write_by_id(Store *store, const Ranks *ranks) {
    Ids ids = {0};
    ARRAY(double) lengths = {0};
    for (int64_t turn = 0; turn < ROWS; turn++) {
        int64_t row = turn * 7919 % ROWS;
        if (owner_of(ranks, row) != ranks_self(ranks)) continue;
        ARRAY_PUSH(ids, row * row);
        for (int axis = 0; axis < 3; axis++) ARRAY_PUSH(lengths, (double)(3 * row + axis) / 4);
    }
    const StoreOrder *order = store_order_by_id(store, ids.items, ids.count);
    CU_ASSERT_EQUAL(store_order_total(order), ROWS);
    store_write(store, order, "points/id", STORE_INT64, 1, ids.items);
    store_write(store, order, "points/position", STORE_LENGTH, 3, lengths.items);
    store_write_senders(store, "points/rank", store, "points/id");
    ARRAY_FREE(ids);
    ARRAY_FREE(lengths);
}

static void write_by_range(Store *store, const Ranks *ranks) {
    ARRAY(StoreRange) ranges = {0};
    Ids rows = {0};
    for (int64_t first = ROWS - RANGE; first >= 0; first -= RANGE) {
        if (owner_of(ranks, first) != ranks_self(ranks)) continue;
        ARRAY_PUSH(ranges, (StoreRange){first, RANGE});
        for (int64_t i = 0; i < RANGE; i++) ARRAY_PUSH(rows, first + i);
    }
    store_write_records(store, store_order_by_range(store, ranges.items, ranges.count), "records", 8, rows.items);
    ARRAY_FREE(ranges);
    ARRAY_FREE(rows);
}

static Store *with_every_kind(Store *store, const Ranks *ranks) {
    store_put_text(store, "title", "every kind");
    write_by_id(store, ranks);
    write_by_range(store, ranks);
    store_write(store, store_order_by_rank(store, 0), "none", STORE_FLOAT, 3, NULL);
    store_write(store, store_order_shared(store, 2), "shared", STORE_INT32, 1, (int32_t[]){5, 6});
    store_write_texts(store, store_order_by_rank(store, 1), "names", (const char *[]){&"<naïve>"[ranks_self(ranks)]});
    return store;
}

static void check_rows_in_order(Ranks *ranks) {
    const char *folder = shared_folder(ranks), *path = scratch_text("%s/a: b.h5", folder);
    Store *store = with_every_kind(store_create(ranks, path, (StoreUnits){0.25, false}), ranks);
    CU_ASSERT(access(path, F_OK) != 0);
    Error error;
    CU_ASSERT_FATAL(store_close(store, &error));
    int64_t count, wrong = 0;
    double *ids = read_numbers(folder, "a: b.h5", "points/id", &count);
    double *owners = read_numbers(folder, "a: b.h5", "points/rank", &count);
    double *positions = read_numbers(folder, "a: b.h5", "points/position", &count);
    CU_ASSERT_FATAL(count == 3L * ROWS);
    for (int64_t i = 0; i < count; i++) wrong += positions[i] != (double)i;
    for (int64_t i = 0; i < ROWS; i++) wrong += ids[i] != (double)(i * i) || owners[i] != owner_of(ranks, i);
    CU_ASSERT_EQUAL(wrong, 0);
    free(ids);
    free(owners);
    free(positions);
}

static Store *create_checked(Ranks *ranks, const char *path, bool holds) {
    StoreUnits units = {1, true};
    Store *store = holds ? store_create_held(ranks, path, units, 0) : store_create(ranks, path, units);
    store_add_checksums(store);
    store_make_durable(store);
    return store;
}

static const char *write_checked(Ranks *ranks, bool holds) {
    const char *path = scratch_text("%s/checked.h5", shared_folder(ranks));
    Store *store = create_checked(ranks, path, holds);
    store_put_integer(store, "answer", -42);
    write_by_range(store, ranks);
    Error error;
    CU_ASSERT_FATAL(store_close(store, &error));
    return path;
}

static void check_reading(Ranks *ranks, const char *path) {
    Error error;
    Store *store = store_open_checked(ranks, path, &error);
    CU_ASSERT_PTR_NOT_NULL_FATAL(store);
    CU_ASSERT_EQUAL(store_get_integer(store, "answer"), -42);
    int64_t count, *share = store_read_share(store, "records", 8, &count), first = ranks_sum_before(ranks, count);
    CU_ASSERT(count == ROWS / ranks_count(ranks) && share[0] == first && share[count - 1] == first + count - 1);
    int64_t *some = store_read_ranges(store, "records", 8, (StoreRange[]){{500, 2}, {7, 0}, {99, 2}}, 3);
    CU_ASSERT(some[0] == 500 && some[1] == 501 && some[2] == 99 && some[3] == 100);
    free(share);
    free(some);
    if (ranks_self(ranks) == ranks_count(ranks) - 1) free(store_read_all(store, "records", 12, &count));
    CU_ASSERT(!store_close(store, &error) && strstr(error.message, "8 bytes, not 12"));
}

static void check_full_disk(Ranks *ranks, bool holds) {
    const char *path = scratch_text("%s/full.h5", shared_folder(ranks));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t room = 10000; room < 2000000; room *= 4) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max});
        Store *store = create_checked(ranks, path, holds);
        write_by_id(store, ranks);
        Error error;
        CU_ASSERT(!store_close(store, &error) && strstr(error.message, "full.h5") && error.status == STATUS_FAILED);
        setrlimit(RLIMIT_FSIZE, &usual);
        ranks_agree(ranks, true, &error);
        CU_ASSERT(access(path, F_OK) != 0 && access(scratch_text("%s" STORE_PARTIAL_SUFFIX, path), F_OK) != 0);
        ranks_agree(ranks, true, &error);
    }
}

/* Large groups keep records that HDF5 only places at the very end. */
static void check_many_datasets(Ranks *ranks) {
    const char *path = scratch_text("%s/many.h5", shared_folder(ranks));
    for (int datasets = 1; datasets < 40; datasets += ranks_count(ranks) | 1) {
        Store *store = create_checked(ranks, path, datasets % 2);
        const StoreOrder *order = store_order_shared(store, 1);
        for (int i = 0; i < datasets; i++) store_write(store, order, scratch_text("group/%d", i), STORE_INT32, 1, &i);
        Error error;
        CU_ASSERT(store_close(store, &error));
        store = store_open_checked(ranks, path, &error);
        CU_ASSERT(store && store_close(store, &error));
    }
}

static bool same_dataset(const char *folder, const char *file, const char *other_file, const char *name) {
    int64_t count, other_count;
    double *one = read_numbers(folder, file, name, &count),
           *other = read_numbers(folder, other_file, name, &other_count);
    bool same = one && other && count == other_count;
    for (int64_t i = 0; same && i < count; i++) same = one[i] == other[i];
    free(one);
    free(other);
    return same;
}

/* After check_rows_in_order, whose file is the measure. The third file's folder does not exist. */
static void check_held_stores(Ranks *ranks) {
    const char *folder = shared_folder(ranks), *names[] = {"first.h5", "second.h5", "no/third.h5", "fourth.h5"};
    Stores held = {0};
    for (int i = 0; i < COUNT_OF(names); i++) {
        Store *store = store_create_held(ranks, scratch_text("%s/%s", folder, names[i]), (StoreUnits){0.25, false},
                                         (3 * i) % ranks_count(ranks));
        ARRAY_PUSH(held, with_every_kind(store, ranks));
    }
    Error error;
    CU_ASSERT(!store_close_held(&held, &error) && strstr(error.message, "third.h5") && held.count == 0);
    const char *datasets[] = {"points/id", "points/position", "points/rank", "records", "shared"};
    for (int i = 0; i < 2 * COUNT_OF(datasets); i++)
        CU_ASSERT(same_dataset(folder, "a: b.h5", names[i % 2], datasets[i / 2]));
    ranks_agree(ranks, true, &error);
    CU_ASSERT(access(scratch_text("%s/fourth.h5", folder), F_OK) != 0);
    CU_ASSERT(access(scratch_text("%s/fourth.h5" STORE_PARTIAL_SUFFIX, folder), F_OK) != 0);
}

static void one_rank_writes_and_reads(void) {
    Ranks *ranks = ranks_open(NULL);
    check_rows_in_order(ranks);
    check_held_stores(ranks);
    check_reading(ranks, write_checked(ranks, false));
    check_many_datasets(ranks);
    check_full_disk(ranks, false);
    check_full_disk(ranks, true);
    ranks_close(ranks);
}

static void four_ranks_write_and_any_read(void) {
    if (relaunched(4, __func__)) return;
    Ranks *ranks = launched_ranks(), *alone = ranks_open(NULL);
    check_rows_in_order(ranks);
    check_held_stores(ranks);
    const char *path = write_checked(ranks, false);
    check_reading(alone, path);
    check_reading(ranks, path);
    check_reading(ranks, write_checked(ranks, true));
    check_many_datasets(ranks);
    check_full_disk(ranks, false);
    check_full_disk(ranks, true);
    ranks_close(alone);
}

static void damage_is_found(void) {
    Ranks *ranks = ranks_open(NULL);
    const long places[] = {0, 60, 100000, 8L * ROWS};
    Error error;
    for (int i = 0; i < COUNT_OF(places); i++) {
        const char *path = write_checked(ranks, false);
        FILE *file = fopen(path, "r+be");
        fseek(file, places[i], SEEK_SET);
        fputc(0x5a, file);
        fclose(file);
        CU_ASSERT(!store_open_checked(ranks, path, &error) && strstr(error.message, "checked.h5"));
    }
    const char *path = write_checked(ranks, false);
    CU_ASSERT(truncate(path, 200000) == 0 && !store_open_checked(ranks, path, &error));
    ranks_close(ranks);
}

/* Each rank but the second holds one large run of ids, in falling order. */
static void rows_that_are_in_slabs_already_stay_put(void) {
    if (relaunched(3, __func__)) return;
    Ranks *ranks = launched_ranks();
    const char *folder = shared_folder(ranks);
    int64_t count = ranks_self(ranks) == 1 ? 0 : ROWS, *ids = NEW(int64_t, count), wrong = 0;
    for (int64_t i = 0; i < count; i++) ids[i] = (int64_t)ROWS * (ranks_self(ranks) / 2 + 1) - 1 - i;
    Store *store = store_create(ranks, scratch_text("%s/slabs.h5", folder), (StoreUnits){1, false});
    store_write(store, store_order_by_id(store, ids, count), "id", STORE_INT64, 1, ids);
    Error error;
    CU_ASSERT(store_close(store, &error));
    double *stored = read_numbers(folder, "slabs.h5", "id", &count);
    for (int64_t i = 0; i < count; i++) wrong += stored[i] != (double)i;
    CU_ASSERT(count == 2L * ROWS && wrong == 0);
    ranks_reduce_integers(ranks, REDUCE_SUM, &wrong, 1); /* the folder must outlast every rank's reading */
    free(stored);
    free(ids);
}

SUITE(TEST(rows_that_are_in_slabs_already_stay_put), TEST(one_rank_writes_and_reads),
      TEST(four_ranks_write_and_any_read), TEST(damage_is_found))
