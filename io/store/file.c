/* The life of a store's file, and its attributes. */
#include "io/store/inside.h"

#include "core/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

/* HDF5 cannot close a file on a full disk, and ranks that fail unevenly inside it hang. So space is claimed before
 * HDF5 needs it, with this much to spare for its own records. */
enum { SPARE_BYTES = 1 << 16 };

void store_fail(Store *store, const char *format, ...) {
    if (store->failed) return;
    store->failed = true;
    store->error.status = STATUS_FAILED;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(store->error.message, sizeof store->error.message, format, arguments);
    va_end(arguments);
    error_prefix(&store->error, "cannot %s %s: ", store->partial_path ? "write" : "read", store->path);
}

static herr_t fail_with_first_cause(unsigned depth, const H5E_error2_t *cause, void *store) {
    if (depth == 0) store_fail(store, "%s", cause->desc);
    return 0;
}

bool store_succeeded(Store *store, int64_t result) {
    if (result >= 0) return true;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, fail_with_first_cause, store);
    store_fail(store, "HDF5 failed");
    return false;
}

bool store_healthy(Store *store) {
    store->failed = !ranks_agree(store->ranks, !store->failed, &store->error);
    return !store->failed;
}

static void claim_space(Store *store, hsize_t bytes) {
    if (fallocate(store->descriptor, 0, 0, (off_t)bytes + SPARE_BYTES) == 0) return;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) store_fail(store, "%s", g_strerror(errno));
}

bool store_reserve(Store *store, hsize_t end) {
    if (store->descriptor >= 0) claim_space(store, end);
    return store_healthy(store);
}

Store *store_new(Ranks *ranks, const char *path) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    Store *store = NEW(Store, 1);
    *store = (Store){ranks, memory_format("%s", path), .file = H5I_INVALID_HID, .descriptor = -1, .units = {1, true}};
    return store;
}

hid_t store_file_access(void) {
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* The 1.8 format has checksums on its own records, and attributes of any size. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    H5Pset_file_locking(access, false, true);
    return access;
}

static void share_among_ranks(Store *store, hid_t access) {
#ifdef H5_HAVE_PARALLEL
    /* Slabs are contiguous, so MPI-IO's usual 32 MB for gathering rows would only swell the rank that gathers. */
    MPI_Info hints;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "cb_buffer_size", "4194304");
    H5Pset_fapl_mpio(access, *(const MPI_Comm *)ranks_communicator(store->ranks), hints);
    MPI_Info_free(&hints);
#else
    (void)access;
    store_fail(store, "this build's HDF5 is not the parallel one");
#endif
}

void store_create_file(Store *store, hid_t access) {
    hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_obj_track_times(creation, false);
    if (ranks_count(store->ranks) > 1) share_among_ranks(store, access);
    if (!store->failed) store->file = H5Fcreate(store->partial_path, H5F_ACC_TRUNC, creation, access);
    store_succeeded(store, store->file);
    H5Pclose(access);
    H5Pclose(creation);
}

Store *store_create(Ranks *ranks, const char *path, StoreUnits units) {
    Store *store = store_new(ranks, path);
    store->units = units;
    store->partial_path = memory_format("%s" STORE_PARTIAL_SUFFIX, path);
    if (ranks_self(ranks) == 0) {
        store->descriptor = open(store->partial_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
        if (store->descriptor < 0)
            store_fail(store, "%s", g_strerror(errno));
        else
            claim_space(store, 0);
    }
    if (store_healthy(store)) store_create_file(store, store_file_access());
    store_reserve(store, 0);
    return store;
}

Store *store_create_in_memory(Ranks *ranks, StoreUnits units) {
    Store *store = store_new(ranks, "memory");
    store->units = units;
    store->in_memory = true;
    return store;
}

void store_add_checksums(Store *store) { store->checked = true; }
void store_make_durable(Store *store) { store->durable = true; }

/* On rank 0, once all ranks have closed the file. The spare space is cut off here, unless MPI-IO has done so. */
static void publish(Store *store, hsize_t size) {
    bool whole = !store->failed && (!size || ftruncate(store->descriptor, (off_t)size) == 0) &&
                 (!store->durable || fsync(store->descriptor) == 0) && rename(store->partial_path, store->path) == 0;
    if (!whole) {
        store_fail(store, "%s", g_strerror(errno));
        unlink(store->partial_path);
    }
    close(store->descriptor);
}

void store_free(Store *store) {
    ARRAY_EACH (order, store->orders) store_order_free(*order);
    ARRAY_EACH (written, store->written) {
        free(written->name);
        free(written->slab);
    }
    store_held_free(store->held);
    ARRAY_FREE(store->orders);
    ARRAY_FREE(store->written);
    free(store->path);
    free(store->partial_path);
    free(store);
}

hsize_t store_close_file(Store *store) {
    hsize_t size = 0;
    if (store->file < 0) return size;
    /* HDF5 places its last records when it flushes, so only then is the size final. */
    bool alone = ranks_count(store->ranks) == 1;
    if ((store->durable || alone) && store_healthy(store))
        store_succeeded(store, H5Fflush(store->file, H5F_SCOPE_LOCAL));
    if (alone) store_succeeded(store, H5Fget_filesize(store->file, &size));
    store_succeeded(store, H5Fclose(store->file));
    store->file = H5I_INVALID_HID;
    return size;
}

bool store_close(Store *store, Error *error) {
    if (store->held) return store_close_one_held(store, error);
    hsize_t size = store_close_file(store);
    store_healthy(store);
    if (store->descriptor >= 0) publish(store, size);
    bool ok = store_healthy(store);
    if (!ok) *error = store->error;
    store_free(store);
    return ok;
}

void store_put_attribute(Store *store, hid_t object, const char *name, hid_t type, const void *value) {
    if (store->held) store_hold_attribute(store, name, type, value);
    if (store->in_memory || store->held || !store_healthy(store)) return;
    hid_t space = H5Screate(H5S_SCALAR), attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    if (store_succeeded(store, attribute)) {
        store_succeeded(store, H5Awrite(attribute, type, value));
        H5Aclose(attribute);
    }
    H5Sclose(space);
}

void store_put_integer(Store *store, const char *name, int64_t value) {
    store_put_attribute(store, store->file, name, H5T_NATIVE_INT64, &value);
}

void store_put_number(Store *store, const char *name, double value) {
    store_put_attribute(store, store->file, name, H5T_NATIVE_DOUBLE, &value);
}

hid_t store_text_type(size_t size) {
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

void store_put_text(Store *store, const char *name, const char *text) {
    hid_t type = store_text_type(strlen(text) + 1);
    store_put_attribute(store, store->file, name, type, text);
    H5Tclose(type);
}

uint64_t store_checksum(const char *name, const void *rows, int64_t count, size_t size) {
    uint64_t seed = hash_text(0, name + (name[0] == '/')), sum = 0;
    for (int64_t i = 0; i < count; i++) sum += hash_bytes(seed, (const char *)rows + (size_t)i * size, size);
    return sum;
}

/* In halves, because signed sums may not overflow. */
uint64_t store_sum_over_ranks(Store *store, uint64_t checksum) {
    int64_t halves[2] = {(int64_t)(checksum >> 32), (int64_t)(checksum & UINT32_MAX)};
    ranks_reduce_integers(store->ranks, REDUCE_SUM, halves, 2);
    return ((uint64_t)halves[0] << 32) + (uint64_t)halves[1];
}
