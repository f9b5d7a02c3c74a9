/* The inside of a Store, for io/store/ alone. */
#pragma once

#include "io/file.h"
#include "io/store.h"

#include <hdf5.h>

/* So many consecutive rows go to, or come from, one rank. */
typedef struct {
    int rank;
    int64_t count;
} Consignment;

typedef ARRAY(Consignment) Consignments;

/* Each rank writes one slab of consecutive rows. Unless `shuffled`, those are the rows that it gives. */
struct StoreOrder {
    int64_t given, total;
    StoreRange slab;
    bool shuffled;
    int32_t *sent_rows; /* the given rows in file order */
    int32_t *places;    /* in the slab, of the rows as they arrive; NULL where there is one rank */
    Consignments sent, received;
    int64_t *ids; /* of the given rows, in a held store, which leaves the shuffling to its writer */
};

typedef struct {
    const char *name;
    hid_t type;
    int columns;
} Dataset;

static inline size_t dataset_row_size(Dataset dataset) { return H5Tget_size(dataset.type) * (size_t)dataset.columns; }

typedef struct {
    char *name;
    const StoreOrder *order;
    void *slab; /* kept by a store in memory */
} Written;

typedef struct {
    char *name;
    hid_t type;
    void *value;
} HeldAttribute;

typedef struct {
    int writer;
    ARRAY(HeldAttribute) attributes;
    ARRAY(Dataset) datasets; /* as in Store.written, which has their names */
    Bytes notes;             /* this rank's ids and rows */
    FileDraft draft;         /* on the writer */
} Held;

struct Store {
    Ranks *ranks;
    char *path, *partial_path; /* no partial path when reading */
    hid_t file;
    int descriptor; /* rank 0's own handle on the partial file */
    StoreUnits units;
    bool checked, durable, in_memory, failed;
    Error error;
    Held *held; /* or NULL */
    ARRAY(StoreOrder *) orders;
    ARRAY(Written) written;
};

Store *store_new(Ranks *ranks, const char *path);
/* Collective. Takes over `access`. */
void store_create_file(Store *store, hid_t access);
/* Collective. Returns the size of a file that one rank wrote alone. */
hsize_t store_close_file(Store *store);
void store_free(Store *store);
hid_t store_file_access(void);
hid_t store_text_type(size_t size);
/* Collective. False, on all ranks, if any has failed. */
bool store_healthy(Store *store);
/* Collective. Claims disk space up to this offset. */
bool store_reserve(Store *store, hsize_t end);
/* Fails the store if `result` is one of HDF5's failures. */
bool store_succeeded(Store *store, int64_t result);
void store_put_attribute(Store *store, hid_t object, const char *name, hid_t type, const void *value);

/* Collective. For rows that are in the dataset's own type. */
void store_write_unchanged(Store *store, const StoreOrder *order, Dataset dataset, const void *rows);

void store_hold_attribute(Store *store, const char *name, hid_t type, const void *value);
/* For the dataset that was last added to `written`. */
void store_hold_rows(Store *store, const StoreOrder *order, Dataset dataset, const void *rows);
bool store_close_one_held(Store *store, Error *error);
void store_held_free(Held *held);

/* A sum over rows, so it does not depend on how they are divided. */
uint64_t store_checksum(const char *name, const void *rows, int64_t count, size_t size);
/* Collective. */
uint64_t store_sum_over_ranks(Store *store, uint64_t checksum);

void store_order_free(StoreOrder *order);
/* Collective. Turns this rank's rows, already in file order, into its slab. It frees `sorted` or returns it. */
void *store_order_exchange(Ranks *ranks, const StoreOrder *order, void *sorted, size_t size);
