/* Held stores: each rank notes its rows, and one rank later gets all the notes and writes the file alone. */
#include "io/store/inside.h"

Store *store_create_held(Ranks *ranks, const char *path, StoreUnits units, int writer) {
    Store *store = store_new(ranks, path);
    store->units = units;
    store->held = NEW(Held, 1);
    store->held->writer = writer;
    return store;
}

void store_hold_attribute(Store *store, const char *name, hid_t type, const void *value) {
    ARRAY_PUSH(store->held->attributes, (HeldAttribute){memory_format("%s", name), H5Tcopy(type),
                                                        memory_duplicate(value, 1, H5Tget_size(type))});
}

static bool starts_order(const Store *store, int64_t dataset) {
    return dataset == 0 || store->written.items[dataset].order != store->written.items[dataset - 1].order;
}

static void note(Held *held, const void *items, int64_t count, size_t size) {
    bytes_append(&held->notes, &count, sizeof count);
    bytes_append(&held->notes, items, (size_t)count * size);
}

void store_hold_rows(Store *store, const StoreOrder *order, Dataset dataset, const void *rows) {
    if (order->ids && starts_order(store, store->written.count - 1))
        note(store->held, order->ids, order->given, sizeof *order->ids);
    note(store->held, rows, order->given, dataset_row_size(dataset));
    ARRAY_PUSH(store->held->datasets, (Dataset){NULL, H5Tcopy(dataset.type), dataset.columns});
}

/* The next note of every rank, end to end. `next` is where each rank's notes go on. */
static void join_notes(const unsigned char **next, int64_t rank_count, size_t size, Bytes *joined) {
    joined->count = 0;
    for (int64_t rank = 0; rank < rank_count; rank++) {
        int64_t count;
        memcpy(&count, next[rank], sizeof count);
        bytes_append(joined, next[rank] + sizeof count, (size_t)count * size);
        next[rank] += sizeof count + (size_t)count * size;
    }
}

static Store *write_alone(const Store *store, Ranks *alone, const unsigned char **next) {
    Store *file = store_create(alone, store->path, store->units);
    ARRAY_EACH (attribute, store->held->attributes)
        store_put_attribute(file, file->file, attribute->name, attribute->type, attribute->value);
    int rank_count = ranks_count(store->ranks);
    const StoreOrder *order = NULL;
    Bytes joined = {0};
    for (int64_t i = 0; i < store->written.count; i++) {
        const StoreOrder *noted = store->written.items[i].order;
        if (starts_order(store, i) && noted->ids) join_notes(next, rank_count, sizeof *noted->ids, &joined);
        if (starts_order(store, i))
            order = noted->ids ? store_order_by_id(file, (const int64_t *)joined.items, noted->total)
                               : store_order_by_rank(file, noted->total);
        Dataset dataset = store->held->datasets.items[i];
        dataset.name = store->written.items[i].name;
        join_notes(next, rank_count, dataset_row_size(dataset), &joined);
        store_write_unchanged(file, order, dataset, joined.items);
    }
    ARRAY_FREE(joined);
    store_finish(file);
    return file;
}

static Mail send_to_writers(Ranks *ranks, Stores stores) {
    Mail notes = {0};
    ARRAY_EACH (store, stores) {
        Held *held = (*store)->held;
        bytes_append(mail_to(&notes, held->writer), held->notes.items, (size_t)held->notes.count);
        ARRAY_FREE(held->notes);
    }
    Mail received = ranks_deliver(ranks, &notes);
    mail_free(&notes);
    return received;
}

/* One after another, so that no file appears before one that was given earlier. */
static bool publish_in_turn(Ranks *ranks, Store **files, int64_t count, Error *error) {
    bool ok = true;
    for (int64_t i = 0; i < count; i++) {
        if (ok) {
            ok = ranks_agree(ranks, !files[i] || store_close(files[i], error), error);
        } else if (files[i]) {
            store_fail(files[i], "an earlier file failed");
            store_close(files[i], &(Error){0});
        }
    }
    return ok;
}

bool store_close_held(Stores *stores, Error *error) {
    if (!stores->count) return true;
    Ranks *ranks = stores->items[0]->ranks, *alone = ranks_open(NULL);
    Mail notes = send_to_writers(ranks, *stores);
    const unsigned char **next = NEW(const unsigned char *, notes.count);
    for (int64_t i = 0; i < notes.count; i++) next[i] = notes.items[i].bytes.items;
    Store **files = NEW(Store *, stores->count);
    for (int64_t i = 0; i < stores->count; i++)
        if (stores->items[i]->held->writer == ranks_self(ranks)) files[i] = write_alone(stores->items[i], alone, next);
    bool ok = publish_in_turn(ranks, files, stores->count, error);
    free((void *)files);
    free((void *)next);
    mail_free(&notes);
    ranks_close(alone);
    ARRAY_EACH (store, *stores) store_free(*store);
    free((void *)stores->items);
    *stores = (Stores){0};
    return ok;
}

void store_held_free(Held *held) {
    if (!held) return;
    ARRAY_EACH (attribute, held->attributes) {
        free(attribute->name);
        H5Tclose(attribute->type);
        free(attribute->value);
    }
    ARRAY_EACH (dataset, held->datasets) H5Tclose(dataset->type);
    ARRAY_FREE(held->attributes);
    ARRAY_FREE(held->datasets);
    ARRAY_FREE(held->notes);
    free(held);
}
