#include "io/store/queue.h"

#include <glib.h>
#include <pthread.h>

/* A few files may wait, which evens out frames of uneven cost. Only one does where it alone has more bytes than this
 * for each rank. */
enum { MOST_WAITING_FILES = 32, MOST_WAITING_BYTES = 8 << 20 };

/* A file that only rank 0 writes can be one job. Any other gets its name in a second, once all ranks have done the
 * first. */
typedef struct {
    FileParts file;
    bool writes, publishes;
    bool ok;
    Error error;
} Job;

struct WriteQueue {
    Ranks *ranks;
    ARRAY(Job *) waiting; /* the oldest first */
    int64_t done_count;   /* of those, that the thread has handed back */
    int64_t given, given_when_met, published;
    bool failed;
    Error error;
    GAsyncQueue *to_do, *done;
    pthread_t thread;
    bool has_thread;
    bool writing_failed, publishing_failed; /* these belong to the thread */
};

static bool write_file(const FileParts *file, Error *error) {
    bool makes = !file->shared && file->pieces.count;
    return (!makes || draft_resize(file->path, file->size, true, error)) &&
           draft_write(file->path, &file->pieces, error);
}

/* A file that all have written gets its name even if a later one has failed since. */
static void do_job(WriteQueue *queue, Job *job) {
    job->ok = !queue->publishing_failed;
    if (job->writes) {
        job->ok = job->ok && !queue->writing_failed && write_file(&job->file, &job->error);
        queue->writing_failed = !job->ok;
    }
    if (job->ok && job->publishes && ranks_self(queue->ranks) == 0) {
        job->ok = draft_publish(job->file.path, &job->error);
        queue->publishing_failed = !job->ok;
    }
    pieces_free(&job->file.pieces);
    g_async_queue_push(queue->done, job);
}

/* The queue itself stands for the end of the work. */
static void *work(void *context) {
    WriteQueue *queue = context;
    for (void *job; (job = g_async_queue_pop(queue->to_do)) != queue;) do_job(queue, job);
    return NULL;
}

WriteQueue *queue_create(Ranks *ranks) {
    WriteQueue *queue = NEW(WriteQueue, 1);
    *queue = (WriteQueue){ranks, .to_do = g_async_queue_new(), .done = g_async_queue_new()};
    /* Under a limit on threads, the files are written on the spot. */
    queue->has_thread = pthread_create(&queue->thread, NULL, work, queue) == 0;
    return queue;
}

static void start_job(WriteQueue *queue, Job *job) {
    ARRAY_PUSH(queue->waiting, job);
    if (queue->has_thread)
        g_async_queue_push(queue->to_do, job);
    else
        do_job(queue, job);
}

/* Waits until the thread has done so many of the waiting jobs. */
static void await_jobs(WriteQueue *queue, int64_t count) {
    for (; queue->done_count < count; queue->done_count++) g_async_queue_pop(queue->done);
}

/* All ranks have done it, and know whether it was `ok` on all. */
static void close_oldest(WriteQueue *queue, bool ok) {
    Job *job = queue->waiting.items[0];
    queue->done_count--;
    queue->waiting.count--;
    COPY(queue->waiting.items, queue->waiting.items + 1, queue->waiting.count);
    if (!ok && !queue->failed) queue->error = job->error;
    queue->failed |= !ok;
    if (!queue->failed && !job->publishes) {
        *job = (Job){.file.path = job->file.path, .publishes = true};
        start_job(queue, job);
        return;
    }
    if (ok && job->publishes)
        queue->published++;
    else if (ranks_self(queue->ranks) == 0)
        draft_discard(job->file.path);
    free(job->file.path);
    free(job);
}

static void finish_oldest(WriteQueue *queue) {
    await_jobs(queue, 1);
    Job *job = queue->waiting.items[0];
    close_oldest(queue, ranks_agree(queue->ranks, job->ok, &job->error));
}

static bool report(WriteQueue *queue, Error *error) {
    while (queue->failed && queue->waiting.count) finish_oldest(queue);
    if (queue->failed) *error = queue->error;
    return !queue->failed;
}

static bool is_too_full(const WriteQueue *queue) {
    int64_t bytes = 0;
    ARRAY_EACH (job, queue->waiting) bytes += (*job)->file.size / ((*job)->file.shared ? ranks_count(queue->ranks) : 1);
    return queue->waiting.count >= MOST_WAITING_FILES || bytes > MOST_WAITING_BYTES;
}

/* In one meeting, closes the jobs that all ranks have done. */
static void close_done(WriteQueue *queue) {
    await_jobs(queue, queue->done_count + g_async_queue_length(queue->done));
    enum { DONE, SOUND, COUNTS };
    int64_t counts[COUNTS] = {[DONE] = queue->done_count};
    while (counts[SOUND] < counts[DONE] && queue->waiting.items[counts[SOUND]]->ok) counts[SOUND]++;
    ranks_reduce_integers(queue->ranks, REDUCE_MIN, counts, COUNTS);
    for (int64_t i = 0; i < counts[SOUND]; i++) close_oldest(queue, true);
    if (counts[DONE] > counts[SOUND]) finish_oldest(queue);
}

void queue_make_room(WriteQueue *queue) {
    if (queue->given_when_met < queue->given) close_done(queue);
    queue->given_when_met = queue->given;
    while (is_too_full(queue)) finish_oldest(queue);
}

bool queue_add(WriteQueue *queue, FileParts file, Error *error) {
    Job *job = NEW(Job, 1);
    *job = (Job){file, .writes = true, .publishes = !file.shared && !queue->failed};
    ARRAY_EACH (earlier, queue->waiting) job->publishes &= (*earlier)->publishes;
    queue->given++;
    start_job(queue, job);
    return report(queue, error);
}

bool queue_drain(WriteQueue *queue, Error *error) {
    while (queue->waiting.count) finish_oldest(queue);
    return report(queue, error);
}

int64_t queue_given(const WriteQueue *queue) { return queue->given; }
int64_t queue_published(const WriteQueue *queue) { return queue->published; }

void queue_destroy(WriteQueue *queue) {
    if (!queue) return;
    queue_drain(queue, &(Error){0});
    g_async_queue_push(queue->to_do, queue);
    if (queue->has_thread) pthread_join(queue->thread, NULL);
    g_async_queue_unref(queue->to_do);
    g_async_queue_unref(queue->done);
    ARRAY_FREE(queue->waiting);
    free(queue);
}
