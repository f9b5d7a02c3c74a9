/* One HDF5 file that all ranks write, or read back, together; no rank ever holds more than its share of it.
 *
 * A file is written under a temporary name and renamed when whole. The first failure sticks: later calls do nothing,
 * reads give zeros, and store_close reports it. Names of datasets are paths such as "cloth/position"; groups are made
 * as needed. Every call on a store that is being written is collective, with the same names and types on all ranks. */
#pragma once

#include "partition/ranks.h"

typedef struct Store Store;

/* What a file's name ends with until it is whole. */
#define STORE_PARTIAL_SUFFIX ".partial"

/* How STORE_LENGTH and STORE_REAL values are kept. */
typedef struct {
    double metres_per_unit;
    bool double_precision;
} StoreUnits;

/* Collective. Never NULL. */
Store *store_create(Ranks *ranks, const char *path, StoreUnits units);
/* Before the first dataset: gives each a checksum. */
void store_add_checksums(Store *store);
/* Makes store_close wait until the file is on the disk, so that it outlives a crash of the machine. */
void store_make_durable(Store *store);
/* Collective. Frees the store and its orders. A file that failed is removed. */
bool store_close(Store *store, Error *error);
/* Makes the store fail, from any one rank: for a reader that finds records which make no sense. */
void store_fail(Store *store, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Where each of this rank's rows goes in the file. Any number of datasets may share one; the store frees it. */
typedef struct StoreOrder StoreOrder;

typedef struct {
    int64_t first, count;
} StoreRange;

/* Rows go in ascending order of id (0 or more) over all ranks. Ids may have gaps and may repeat. */
const StoreOrder *store_order_by_id(Store *store, const int64_t *ids, int64_t count);
/* This rank's rows, end to end, fill these ranges of the file, given in any order. All ranks' ranges must together
 * cover the dataset once. */
const StoreOrder *store_order_by_range(Store *store, const StoreRange *ranges, int64_t range_count);
/* Rank 0's rows, then rank 1's, and so on. */
const StoreOrder *store_order_by_rank(Store *store, int64_t count);
/* Every rank has the same few rows; they are written once. */
const StoreOrder *store_order_shared(Store *store, int64_t count);
/* The rows of all ranks. */
int64_t store_order_total(const StoreOrder *order);

typedef enum {
    STORE_UINT8,
    STORE_INT32,
    STORE_INT64,
    STORE_FLOAT,
    STORE_DOUBLE,
    STORE_REAL,  /* given as doubles, kept in the store's precision */
    STORE_LENGTH /* given as doubles in metres (or metres a second), kept in the store's units and precision */
} StoreType;

/* Packed rows of `columns` values. The dataset is [N] for one column, else [N, columns]. */
void store_write(Store *store, const StoreOrder *order, const char *name, StoreType type, int columns,
                 const void *rows);
/* One UTF-8 string a row. */
void store_write_texts(Store *store, const StoreOrder *order, const char *name, const char *const *texts);
/* Opaque records, for checkpoints. Their padding should be zeroed. */
void store_write_records(Store *store, const StoreOrder *order, const char *name, size_t size, const void *records);

/* For each row of `dataset`, which has been written to `from`, the rank that gave it. Nothing if it has not. */
void store_write_senders(Store *store, const char *name, const Store *from, const char *dataset);

/* Attributes of the file: small values that are the same on all ranks. */
void store_put_integer(Store *store, const char *name, int64_t value);
void store_put_number(Store *store, const char *name, double value);
void store_put_text(Store *store, const char *name, const char *text);

/* Files so small that one rank writes them sooner than all can. Such a store only holds what it is given; when several
 * are closed together, their writers work at the same time. One may be closed like any other store. */
typedef ARRAY(Store *) Stores;

Store *store_create_held(Ranks *ranks, const char *path, StoreUnits units, int writer);
/* Collective. The files appear in this order, up to the first that fails. Frees the stores and empties the list. */
bool store_close_held(Stores *stores, Error *error);

/* A store with no file: each rank keeps its slab of every dataset until the store is closed. */
Store *store_create_in_memory(Ranks *ranks, StoreUnits units);

typedef struct {
    const void *rows;
    StoreRange range;
    int64_t total;
} StoreSlab;

/* Not collective. All zero for a dataset that has not been written; `rows` is only set for a store in memory. */
StoreSlab store_slab(const Store *store, const char *name);

/* Collective. Opens a file for the calls below, which are not collective; NULL if it cannot. */
Store *store_open(Ranks *ranks, const char *path, Error *error);
/* Collective. The same for a file with checksums; NULL also if any checksum is wrong. */
Store *store_open_checked(Ranks *ranks, const char *path, Error *error);
int64_t store_get_integer(Store *store, const char *name);
double store_get_number(Store *store, const char *name);
int64_t store_row_count(Store *store, const char *name);
/* The rows of the ranges, end to end, in a new block. `size` is the bytes in a row, and must be what was written. */
void *store_read_ranges(Store *store, const char *name, size_t size, const StoreRange *ranges, int64_t range_count);
/* This rank's even share of the rows, in a new block; shares follow each other in rank order. */
void *store_read_share(Store *store, const char *name, size_t size, int64_t *count);
/* All rows of a small dataset, in a new block. */
void *store_read_all(Store *store, const char *name, size_t size, int64_t *count);
