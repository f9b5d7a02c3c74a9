#include "stopwatch.h"

#include "core/memory.h"
#include "core/vec.h"
#include "wraps.h"

#include <glib.h>
#include <mpi.h>
#include <simgrid/engine.h>
#include <time.h>

/* Before a call that does not wait, less than this is owed until the next; spending it hands the processor on. */
static const double LEAST_SECONDS = 5e-6;

/* Ranks that compute for long take turns of this length. This machine's speed drifts, and would otherwise make a
 * straggler of whichever rank had the processor at the time. */
static const double LONGEST_TURN = 4e-3;

enum { USUAL_LAPS = 1 << 15 };

typedef enum { GOES_ON, WAITS, MEETS_ALL } Call;

typedef struct {
    double began, owed;
    long collectives;
    bool running;
    ARRAY(float) laps; /* the least that each stretch between two calls has taken, in any run */
    int64_t lap_count; /* in this run */
    int64_t earlier_count;
} Watch;

static Watch *watches;

int real_clock_gettime(clockid_t clock, struct timespec *time) __asm__("__real_clock_gettime");

static double cpu_seconds(void) {
    struct timespec now;
    real_clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static Watch *own_watch(void) {
    static Watch idle;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return watches ? &watches[rank] : &idle;
}

static void spend(Watch *watch) {
    smpi_execute(watch->owed);
    watch->owed = 0;
}

static void end_lap(Watch *watch) {
    double now = cpu_seconds();
    if (watch->lap_count == watch->laps.count) ARRAY_PUSH(watch->laps, INFINITY);
    float *least = &watch->laps.items[watch->lap_count++];
    *least = MIN(*least, (float)(now - watch->began));
    watch->owed += *least;
    watch->began = now;
}

static Watch *pause_watch(Call call) {
    Watch *watch = own_watch();
    if (!watch->running) return watch;
    end_lap(watch);
    watch->collectives += call == MEETS_ALL;
    if (call != GOES_ON || watch->owed >= LEAST_SECONDS) spend(watch);
    return watch;
}

static void resume_watch(Watch *watch) {
    if (watch->running) watch->began = cpu_seconds();
}

void stopwatch_open(int rank_count) { watches = NEW(Watch, rank_count); }

static char *laps_path(void) { return g_strdup_printf("laps_%td", own_watch() - watches); }

void stopwatch_start(void) {
    Watch *watch = own_watch();
    g_autofree char *path = laps_path(), *earlier = NULL;
    gsize size = 0;
    g_file_get_contents(path, &earlier, &size, NULL);
    ARRAY_RESERVE(watch->laps, USUAL_LAPS);
    ARRAY_RESIZE(watch->laps, (int64_t)(size / sizeof(float)));
    COPY(watch->laps.items, earlier, watch->laps.count);
    watch->earlier_count = watch->laps.count;
    watch->running = true;
    watch->began = cpu_seconds();
}

bool stopwatch_stop(void) {
    Watch *watch = pause_watch(WAITS);
    watch->running = false;
    g_autofree char *path = laps_path();
    return (!watch->earlier_count || watch->earlier_count == watch->lap_count) &&
           g_file_set_contents_full(path, (const char *)watch->laps.items, watch->lap_count * (gssize)sizeof(float),
                                    G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

double stopwatch_now(void) {
    const Watch *watch = own_watch();
    return simgrid_get_clock() + (watch->running ? watch->owed + cpu_seconds() - watch->began : 0);
}

void stopwatch_wait_until(double time) {
    Watch *watch = pause_watch(WAITS);
    if (time > simgrid_get_clock()) smpi_execute(time - simgrid_get_clock());
    resume_watch(watch);
}

void stopwatch_set_back(double time) { own_watch()->began += stopwatch_now() - time; }

long stopwatch_collectives(void) { return own_watch()->collectives; }

#undef clock_gettime
WRAPS(int, clock_gettime, clockid_t clock, struct timespec *time) {
    (void)clock;
    Watch *watch = own_watch();
    if (watch->running) end_lap(watch);
    double now = simgrid_get_clock() + watch->owed;
    if (watch->owed > LONGEST_TURN) {
        spend(watch);
        resume_watch(watch);
    }
    *time = (struct timespec){(time_t)now, (long)(1e9 * (now - floor(now)))};
    return 0;
}

/* Every call in which the model may run another rank. The build wraps each name that is given here. */
#define PAUSES(name, call, arguments, ...)                                                                             \
    WRAPS(int, name, __VA_ARGS__) {                                                                                    \
        Watch *watch = pause_watch(call);                                                                              \
        int result = real_##name arguments;                                                                            \
        resume_watch(watch);                                                                                           \
        return result;                                                                                                 \
    }

typedef MPI_Datatype Type;
typedef MPI_Comm Comm;

/* SimGrid walks a list of all messages that have left without their receivers, each time that one arrives. With
 * thousands on their way that takes hours, so here a message waits for its receiver, which is slower than Open MPI.
 * Those for rank 0 do not, or it would wait a latency for each rank in turn. */
WRAPS(int, MPI_Isend, const void *data, int count, Type type, int to, int tag, Comm ranks, MPI_Request *request) {
    Watch *watch = pause_watch(GOES_ON);
    int result = (to == 0 ? real_MPI_Isend : MPI_Issend)(data, count, type, to, tag, ranks, request);
    resume_watch(watch);
    return result;
}

PAUSES(MPI_Irecv, GOES_ON, (a, n, t, r, g, c, q), void *a, int n, Type t, int r, int g, Comm c, MPI_Request *q)
PAUSES(MPI_Waitall, WAITS, (n, q, s), int n, MPI_Request *q, MPI_Status *s)
PAUSES(MPI_Comm_split, MEETS_ALL, (c, g, k, n), Comm c, int g, int k, Comm *n)
PAUSES(MPI_Bcast, MEETS_ALL, (a, n, t, r, c), void *a, int n, Type t, int r, Comm c)
PAUSES(MPI_Allreduce, MEETS_ALL, (a, b, n, t, o, c), const void *a, void *b, int n, Type t, MPI_Op o, Comm c)
PAUSES(MPI_Reduce_scatter_block, MEETS_ALL, (a, b, n, t, o, c), const void *a, void *b, int n, Type t, MPI_Op o, Comm c)
PAUSES(MPI_Allgather, MEETS_ALL, (a, n, t, b, m, u, c), const void *a, int n, Type t, void *b, int m, Type u, Comm c)
PAUSES(MPI_Allgatherv, MEETS_ALL, (a, n, t, b, m, f, u, c), const void *a, int n, Type t, void *b, const int *m,
       const int *f, Type u, Comm c)
PAUSES(MPI_Gather, MEETS_ALL, (a, n, t, b, m, u, r, c), const void *a, int n, Type t, void *b, int m, Type u, int r,
       Comm c)
PAUSES(MPI_Gatherv, MEETS_ALL, (a, n, t, b, m, f, u, r, c), const void *a, int n, Type t, void *b, const int *m,
       const int *f, Type u, int r, Comm c)
PAUSES(MPI_Scatterv, MEETS_ALL, (a, n, f, t, b, m, u, r, c), const void *a, const int *n, const int *f, Type t, void *b,
       int m, Type u, int r, Comm c)
