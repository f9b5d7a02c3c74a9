/* Reading a checked store back. Each rank opens the file for itself, so reads need no other rank. */
#include "io/store/inside.h"

#include "core/vec.h"

enum { CHECKED_BYTES_AT_ONCE = 1 << 22 };

typedef struct {
    hid_t dataset, type, space;
    hsize_t shape[2];
    size_t row_size;
} Table;

static bool open_table(Store *store, const char *name, Table *table) {
    if (store->failed) return false;
    *table = (Table){.dataset = H5Dopen2(store->file, name, H5P_DEFAULT), .shape = {0, 1}};
    if (!store_succeeded(store, table->dataset)) return false;
    table->type = H5Dget_type(table->dataset);
    table->space = H5Dget_space(table->dataset);
    if (H5Sget_simple_extent_ndims(table->space) <= 2) H5Sget_simple_extent_dims(table->space, table->shape, NULL);
    table->row_size = H5Tget_size(table->type) * table->shape[1];
    return true;
}

static void close_table(const Table *table) {
    H5Sclose(table->space);
    H5Tclose(table->type);
    H5Dclose(table->dataset);
}

static void read_range(Store *store, const Table *table, StoreRange range, void *rows) {
    if (store->failed || !range.count) return;
    hsize_t first[2] = {(hsize_t)range.first, 0}, shape[2] = {(hsize_t)range.count, table->shape[1]};
    hid_t memory = H5Screate_simple(H5Sget_simple_extent_ndims(table->space), shape, NULL);
    H5Sselect_hyperslab(table->space, H5S_SELECT_SET, first, NULL, shape, NULL);
    store_succeeded(store, H5Dread(table->dataset, table->type, memory, table->space, H5P_DEFAULT, rows));
    H5Sclose(memory);
}

static StoreRange share_of(const Store *store, int64_t rows) {
    int64_t self = ranks_self(store->ranks), count = ranks_count(store->ranks), first = rows * self / count;
    return (StoreRange){first, rows * (self + 1) / count - first};
}

static void get_attribute(Store *store, hid_t object, const char *name, hid_t type, void *value) {
    if (store->failed) return;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    if (!store_succeeded(store, attribute)) return;
    hid_t space = H5Aget_space(attribute);
    store_succeeded(store, H5Sget_simple_extent_npoints(space) == 1 ? H5Aread(attribute, type, value) : -1);
    H5Sclose(space);
    H5Aclose(attribute);
}

typedef struct {
    Store *store;
    uint64_t difference; /* of what was read from what was promised; over all ranks it must sum to zero */
} Audit;

static void audit_table(Audit *audit, const char *name, const Table *table) {
    uint64_t promised = 0;
    if (ranks_self(audit->store->ranks) == 0)
        get_attribute(audit->store, table->dataset, "checksum", H5T_NATIVE_UINT64, &promised);
    audit->difference -= promised;
    StoreRange share = share_of(audit->store, (int64_t)table->shape[0]);
    int64_t at_once = MIN(share.count, CHECKED_BYTES_AT_ONCE / (int64_t)MAX(table->row_size, 1) + 1);
    void *rows = memory_zeroed(at_once, table->row_size);
    for (int64_t done = 0; done < share.count && !audit->store->failed; done += at_once) {
        StoreRange part = {share.first + done, MIN(at_once, share.count - done)};
        read_range(audit->store, table, part, rows);
        audit->difference += store_checksum(name, rows, part.count, table->row_size);
    }
    free(rows);
}

static herr_t audit_object(hid_t root, const char *name, const H5L_info_t *link, void *context) {
    (void)link;
    Audit *audit = context;
    hid_t object = H5Oopen(root, name, H5P_DEFAULT);
    if (!store_succeeded(audit->store, object)) return -1;
    Table table;
    if (H5Iget_type(object) == H5I_DATASET && open_table(audit->store, name, &table)) {
        audit_table(audit, name, &table);
        close_table(&table);
    }
    return H5Oclose(object);
}

static Store *unless_failed(Store *store, Error *error) {
    if (store_healthy(store)) return store;
    store_close(store, error);
    return NULL;
}

Store *store_open(Ranks *ranks, const char *path, Error *error) {
    Store *store = store_new(ranks, path);
    hid_t access = store_file_access();
    store->file = H5Fopen(path, H5F_ACC_RDONLY, access);
    store_succeeded(store, store->file);
    H5Pclose(access);
    return unless_failed(store, error);
}

Store *store_open_checked(Ranks *ranks, const char *path, Error *error) {
    Store *store = store_open(ranks, path, error);
    if (!store) return NULL;
    Audit audit = {.store = store};
    store_succeeded(store, H5Lvisit(store->file, H5_INDEX_NAME, H5_ITER_NATIVE, audit_object, &audit));
    if (store_healthy(store) && store_sum_over_ranks(store, audit.difference) != 0)
        store_fail(store, "its checksum does not match");
    return unless_failed(store, error);
}

int64_t store_get_integer(Store *store, const char *name) {
    int64_t value = 0;
    get_attribute(store, store->file, name, H5T_NATIVE_INT64, &value);
    return value;
}

double store_get_number(Store *store, const char *name) {
    double value = 0;
    get_attribute(store, store->file, name, H5T_NATIVE_DOUBLE, &value);
    return value;
}

int64_t store_row_count(Store *store, const char *name) {
    Table table;
    if (!open_table(store, name, &table)) return 0;
    close_table(&table);
    return (int64_t)table.shape[0];
}

void *store_read_ranges(Store *store, const char *name, size_t size, const StoreRange *ranges, int64_t range_count) {
    int64_t count = 0;
    for (int64_t r = 0; r < range_count; r++) count += ranges[r].count;
    unsigned char *rows = memory_zeroed(count, size), *next = rows;
    Table table;
    if (!open_table(store, name, &table)) return rows;
    if (table.row_size != size) store_fail(store, "%s has rows of %zu bytes, not %zu", name, table.row_size, size);
    for (int64_t r = 0; r < range_count; r++) {
        read_range(store, &table, ranges[r], next);
        next += (size_t)ranges[r].count * size;
    }
    close_table(&table);
    return rows;
}

static void *read_counted(Store *store, const char *name, size_t size, StoreRange range, int64_t *count) {
    void *rows = store_read_ranges(store, name, size, &range, 1);
    *count = store->failed ? 0 : range.count;
    return rows;
}

void *store_read_share(Store *store, const char *name, size_t size, int64_t *count) {
    return read_counted(store, name, size, share_of(store, store_row_count(store, name)), count);
}

void *store_read_all(Store *store, const char *name, size_t size, int64_t *count) {
    return read_counted(store, name, size, (StoreRange){0, store_row_count(store, name)}, count);
}
