/* Writing a store's datasets. */
#include "io/store/inside.h"

#include "core/rows.h"
#include "core/vec.h"

static hid_t space_for(Dataset dataset, int64_t rows) {
    return H5Screate_simple(dataset.columns == 1 ? 1 : 2, (hsize_t[]){(hsize_t)rows, (hsize_t)dataset.columns}, NULL);
}

/* Made here, not by HDF5 on the way, because those would carry the time of day. */
static void create_groups(Store *store, const char *name) {
    hid_t creation = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_obj_track_times(creation, false);
    for (const char *slash = strchr(name + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *group = memory_format("%.*s", (int)(slash - name), name);
        if (H5Lexists(store->file, group, H5P_DEFAULT) == 0)
            H5Gclose(H5Gcreate2(store->file, group, H5P_DEFAULT, creation, H5P_DEFAULT));
        free(group);
    }
    H5Pclose(creation);
}

static hid_t create_dataset(Store *store, Dataset dataset, int64_t rows) {
    create_groups(store, dataset.name);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE), space = space_for(dataset, rows);
    H5Pset_obj_track_times(creation, false);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    hid_t created = H5Dcreate2(store->file, dataset.name, dataset.type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    store_succeeded(store, created);
    H5Pclose(creation);
    H5Sclose(space);
    return created;
}

static void transfer(Store *store, hid_t target, Dataset dataset, StoreRange slab, const void *rows) {
    hid_t memory = space_for(dataset, slab.count), file = H5Dget_space(target), how = H5Pcreate(H5P_DATASET_XFER);
    H5Sselect_hyperslab(file, H5S_SELECT_SET, (hsize_t[]){(hsize_t)slab.first, 0}, NULL,
                        (hsize_t[]){(hsize_t)slab.count, (hsize_t)dataset.columns}, NULL);
#ifdef H5_HAVE_PARALLEL
    if (ranks_count(store->ranks) > 1) H5Pset_dxpl_mpio(how, H5FD_MPIO_COLLECTIVE);
#endif
    store_succeeded(store, H5Dwrite(target, dataset.type, memory, file, how, slab.count ? rows : ""));
    H5Pclose(how);
    H5Sclose(file);
    H5Sclose(memory);
}

static void put_checksum(Store *store, hid_t target, Dataset dataset, const void *rows, int64_t count) {
    uint64_t sum = store_sum_over_ranks(store, store_checksum(dataset.name, rows, count, dataset_row_size(dataset)));
    store_put_attribute(store, target, "checksum", H5T_NATIVE_UINT64, &sum);
}

static void write_slab(Store *store, const StoreOrder *order, Dataset dataset, const void *slab) {
    size_t size = dataset_row_size(dataset);
    void *kept = store->in_memory ? memory_duplicate(slab, order->slab.count, size) : NULL;
    ARRAY_PUSH(store->written, (Written){memory_format("%s", dataset.name + (dataset.name[0] == '/')), order, kept});
    if (store->held) store_hold_rows(store, order, dataset, slab);
    if (store->in_memory || store->held || !store_healthy(store)) return;
    hid_t target = create_dataset(store, dataset, order->total);
    haddr_t start = H5Dget_offset(target);
    bool has_room = store_reserve(store, start == HADDR_UNDEF ? 0 : start + (hsize_t)order->total * size);
    /* Empty ranks must join a collective write, but all must skip one that is empty everywhere. */
    if (has_room && order->total) transfer(store, target, dataset, order->slab, slab);
    if (store->checked) put_checksum(store, target, dataset, slab, order->slab.count);
    if (target < 0) return;
    store_succeeded(store, H5Dclose(target));
    if (!has_room) H5Ldelete(store->file, dataset.name, H5P_DEFAULT);
}

static int64_t given_row(const StoreOrder *order, int64_t i) { return order->shuffled ? order->sent_rows[i] : i; }

/* Takes over `sorted`: this rank's rows in file order. */
static void write_sorted(Store *store, const StoreOrder *order, Dataset dataset, void *sorted) {
    void *slab = store_order_exchange(store->ranks, order, sorted, dataset_row_size(dataset));
    write_slab(store, order, dataset, slab);
    free(slab);
}

void store_write_unchanged(Store *store, const StoreOrder *order, Dataset dataset, const void *rows) {
    if (!order->shuffled) {
        write_slab(store, order, dataset, rows);
        return;
    }
    size_t size = dataset_row_size(dataset);
    void *sorted = memory_resize(NULL, order->given, size);
    rows_gather(sorted, rows, order->sent_rows, order->given, size);
    write_sorted(store, order, dataset, sorted);
}

static void write_reals(Store *store, const StoreOrder *order, Dataset dataset, const double *rows, double unit) {
    void *sorted = memory_resize(NULL, order->given, dataset_row_size(dataset));
    bool precise = store->units.double_precision;
    for (int64_t i = 0, at = 0; i < order->given; i++) {
        const double *row = rows + given_row(order, i) * dataset.columns;
        for (int column = 0; column < dataset.columns; column++, at++) {
            if (precise)
                ((double *)sorted)[at] = row[column] / unit;
            else
                ((float *)sorted)[at] = (float)(row[column] / unit);
        }
    }
    write_sorted(store, order, dataset, sorted);
}

void store_write(Store *store, const StoreOrder *order, const char *name, StoreType type, int columns,
                 const void *rows) {
    hid_t real = store->units.double_precision ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
    const hid_t types[] = {[STORE_UINT8] = H5T_NATIVE_UINT8,
                           [STORE_INT32] = H5T_NATIVE_INT32,
                           [STORE_INT64] = H5T_NATIVE_INT64,
                           [STORE_FLOAT] = H5T_NATIVE_FLOAT,
                           [STORE_DOUBLE] = H5T_NATIVE_DOUBLE,
                           [STORE_REAL] = real,
                           [STORE_LENGTH] = real};
    Dataset dataset = {name, types[type], columns};
    if (type == STORE_REAL || type == STORE_LENGTH)
        write_reals(store, order, dataset, rows, type == STORE_LENGTH ? store->units.metres_per_unit : 1);
    else
        store_write_unchanged(store, order, dataset, rows);
}

void store_write_records(Store *store, const StoreOrder *order, const char *name, size_t size, const void *records) {
    store_write(store, order, name, STORE_UINT8, (int)size, records);
}

/* Parallel HDF5 cannot write strings of varying length, so all are padded to the longest. */
void store_write_texts(Store *store, const StoreOrder *order, const char *name, const char *const *texts) {
    int64_t size = 1;
    for (int64_t i = 0; i < order->given; i++) size = MAX(size, (int64_t)strlen(texts[i]) + 1);
    ranks_reduce_integers(store->ranks, REDUCE_MAX, &size, 1);
    char *sorted = memory_zeroed(order->given, (size_t)size);
    for (int64_t i = 0; i < order->given; i++) {
        const char *text = texts[given_row(order, i)];
        memcpy(sorted + i * size, text, strlen(text) + 1);
    }
    Dataset dataset = {name, store_text_type((size_t)size), 1};
    write_sorted(store, order, dataset, sorted);
    H5Tclose(dataset.type);
}

static const Written *find_written(const Store *store, const char *name) {
    ARRAY_EACH (written, store->written) {
        if (strcmp(written->name, name) == 0) return written;
    }
    return NULL;
}

StoreSlab store_slab(const Store *store, const char *name) {
    const Written *written = find_written(store, name);
    return written ? (StoreSlab){written->slab, written->order->slab, written->order->total} : (StoreSlab){0};
}

void store_write_senders(Store *store, const char *name, const Store *from, const char *dataset) {
    const Written *written = find_written(from, dataset);
    if (!written) return;
    const StoreOrder *order = written->order;
    int32_t *senders = NEW(int32_t, order->slab.count);
    for (int64_t i = 0; i < order->slab.count; i++) senders[i] = ranks_self(store->ranks);
    const int32_t *place = order->places;
    ARRAY_EACH (consignment, order->received) {
        for (int64_t i = 0; i < consignment->count; i++) senders[*place++] = consignment->rank;
    }
    write_slab(store, order, (Dataset){name, H5T_NATIVE_INT32, 1}, senders);
    free(senders);
}
