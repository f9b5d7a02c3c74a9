/* The writer is refused its thread, so it does each job on the spot. This machine's own disk takes no time. What the
 * thread would have waited for is kept on a clock of its own, and a job counts as done only when that time has come. */
#include "disk.h"

#include "core/vec.h"
#include "io/store/queue.h"
#include "stopwatch.h"
#include "wraps.h"

#include <errno.h>
#include <glib.h>
#include <mpi.h>
#include <pthread.h>

/* Bytes a second. */
static const double NODE_BANDWIDTH = 1e9, TOTAL_BANDWIDTH = 1e10;
/* Seconds that a caller waits. One server does all opens and renames, so many a second. */
static const double OPEN = 1e-3, SYNC = 5e-3, RENAME = 2e-3, SERVER_RATE = 5e4;

typedef struct {
    bool in_thread;
    double busy_until;
    ARRAY(double) done_at; /* of the jobs that the rank has yet to take back */
} Writer;

static Writer *writers;
static double server_free_at, disks_free_at;

void disk_open(int rank_count) { writers = NEW(Writer, rank_count); }

static Writer *own_writer(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return &writers[rank];
}

double disk_busy_until(void) { return own_writer()->busy_until; }

/* Callers are served in the order in which they call. */
static double served(double *free_at, double seconds) { return *free_at = MAX(*free_at, stopwatch_now()) + seconds; }

static void wait_for(double served_at, double seconds) {
    Writer *writer = own_writer();
    double until = MAX(MAX(stopwatch_now(), served_at), writer->in_thread ? writer->busy_until : 0) + seconds;
    if (writer->in_thread)
        writer->busy_until = until;
    else
        stopwatch_wait_until(until);
}

static void ask_server(double seconds) { wait_for(served(&server_free_at, 1 / SERVER_RATE), seconds); }

#define RETURN_UNTIMED(call)                                                                                           \
    double began = stopwatch_now();                                                                                    \
    bool ok = call;                                                                                                    \
    stopwatch_set_back(began);                                                                                         \
    return ok

WRAPS(bool, draft_resize, const char *path, int64_t size, bool fresh, Error *error) {
    ask_server(OPEN);
    RETURN_UNTIMED(real_draft_resize(path, size, fresh, error));
}

WRAPS(bool, draft_write, const char *path, const FilePieces *pieces, Error *error) {
    if (!pieces->count) return true;
    double bytes = 0;
    ARRAY_EACH (piece, *pieces) bytes += (double)piece->size;
    ask_server(OPEN);
    wait_for(served(&disks_free_at, bytes / TOTAL_BANDWIDTH), bytes / NODE_BANDWIDTH + SYNC);
    RETURN_UNTIMED(real_draft_write(path, pieces, error));
}

WRAPS(bool, draft_publish, const char *path, Error *error) {
    ask_server(RENAME);
    RETURN_UNTIMED(real_draft_publish(path, error));
}

WRAPS(int, fsync, int file) {
    (void)file;
    return 0;
}

WRAPS(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *), void *context) {
    (void)thread, (void)attributes, (void)work, (void)context;
    return EAGAIN;
}

/* The calls that may start a job. */
WRAPS(bool, queue_add, WriteQueue *queue, FileParts file, Error *error) {
    stopwatch_wait_until(0);
    own_writer()->in_thread = true;
    bool ok = real_queue_add(queue, file, error);
    own_writer()->in_thread = false;
    return ok;
}

WRAPS(void, queue_make_room, WriteQueue *queue) {
    own_writer()->in_thread = true;
    real_queue_make_room(queue);
    own_writer()->in_thread = false;
}

WRAPS(void, g_async_queue_push, GAsyncQueue *done, gpointer job) {
    Writer *writer = own_writer();
    ARRAY_PUSH(writer->done_at, writer->busy_until);
    real_g_async_queue_push(done, job);
}

WRAPS(gint, g_async_queue_length, GAsyncQueue *done) {
    (void)done;
    gint count = 0;
    ARRAY_EACH (time, own_writer()->done_at) count += *time <= stopwatch_now();
    return count;
}

WRAPS(gpointer, g_async_queue_pop, GAsyncQueue *done) {
    Writer *writer = own_writer();
    if (writer->done_at.count) {
        stopwatch_wait_until(writer->done_at.items[0]);
        writer->done_at.count--;
        COPY(writer->done_at.items, writer->done_at.items + 1, writer->done_at.count);
    }
    return real_g_async_queue_pop(done);
}
