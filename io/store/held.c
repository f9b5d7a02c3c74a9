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

static void replay(const Store *store, const unsigned char **next, Store *file) {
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
}

/* HDF5 makes the file in memory, and hands that memory over instead of freeing it. */
static void *resize_image(void *image, size_t size, H5FD_file_image_op_t why, void *kept) {
    (void)why, (void)kept;
    return memory_resize(image, 1, size);
}

static herr_t keep_image(void *image, H5FD_file_image_op_t why, void *kept) {
    (void)why;
    free(*(void **)kept);
    *(void **)kept = image;
    return 0;
}

static void *same_keeper(void *kept) { return kept; }

static herr_t leave_keeper(void *kept) {
    (void)kept;
    return 0;
}

static bool save_draft(Store *store, const void *image, size_t size) {
    FileDraft *draft = &store->held->draft;
    if (!file_begin(draft, store->path, &store->error)) return false;
    fwrite(image, 1, size, draft->stream);
    return file_flush(draft, store->durable, &store->error);
}

static void write_draft(Store *store, Ranks *alone, const unsigned char **next) {
    void *image = NULL;
    hid_t access = store_file_access();
    H5Pset_fapl_core(access, 1, false);
    H5Pset_file_image_callbacks(access, &(H5FD_file_image_callbacks_t){.image_realloc = resize_image,
                                                                       .image_free = keep_image,
                                                                       .udata_copy = same_keeper,
                                                                       .udata_free = leave_keeper,
                                                                       .udata = (void *)&image});
    Store *file = store_new(alone, store->path);
    file->partial_path = memory_format("%s/in memory", store->path);
    file->checked = store->checked;
    store_create_file(file, access);
    replay(store, next, file);
    hsize_t size = store_close_file(file);
    store->failed = !store_close(file, &store->error) || !save_draft(store, image, size);
    free(image);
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
static bool publish_in_turn(Stores stores, Error *error) {
    ARRAY_EACH (each, stores) {
        Store *store = *each;
        if (store->held->draft.stream && !store->failed)
            store->failed = !file_commit(&store->held->draft, &store->error);
        if (store_healthy(store)) continue;
        *error = store->error;
        return false;
    }
    return true;
}

bool store_close_held(Stores *stores, Error *error) {
    if (!stores->count) return true;
    Ranks *ranks = stores->items[0]->ranks, *alone = ranks_open(NULL);
    Mail notes = send_to_writers(ranks, *stores);
    const unsigned char **next = NEW(const unsigned char *, notes.count);
    for (int64_t i = 0; i < notes.count; i++) next[i] = notes.items[i].bytes.items;
    ARRAY_EACH (store, *stores)
        if ((*store)->held->writer == ranks_self(ranks)) write_draft(*store, alone, next);
    bool ok = publish_in_turn(*stores, error);
    free((void *)next);
    mail_free(&notes);
    ranks_close(alone);
    ARRAY_EACH (store, *stores) store_free(*store);
    free((void *)stores->items);
    *stores = (Stores){0};
    return ok;
}

bool store_close_one_held(Store *store, Error *error) {
    Stores stores = {0};
    ARRAY_PUSH(stores, store);
    return store_close_held(&stores, error);
}

void store_held_free(Held *held) {
    if (!held) return;
    ARRAY_EACH (attribute, held->attributes) {
        free(attribute->name);
        H5Tclose(attribute->type);
        free(attribute->value);
    }
    ARRAY_EACH (dataset, held->datasets) H5Tclose(dataset->type);
    file_abandon(&held->draft);
    ARRAY_FREE(held->attributes);
    ARRAY_FREE(held->datasets);
    ARRAY_FREE(held->notes);
    free(held);
}
