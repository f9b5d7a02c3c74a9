#include "partition/launcher.h"
#include "partition/placement.h"
#include "partition/ranks_mpi.h"

#include <limits.h>

static void locate(Ranks *ranks, bool bind) {
    MPI_Comm_split_type(ranks->communicator, MPI_COMM_TYPE_SHARED, ranks->self, MPI_INFO_NULL, &ranks->node);
    Location location = {.node = ranks->self};
    MPI_Bcast(&location.node, 1, MPI_INT32_T, 0, ranks->node);
    NodePlace place = place_on_node(ranks->node, bind);
    location.socket = place.socket;
    ranks->crowding = (Crowding){place.ranks, place.processors};
    int64_t crowded = place.ranks > place.processors;
    ranks_reduce_integers(ranks, REDUCE_MAX, &crowded, 1);
    ranks->crowded_anywhere = crowded;
    ranks->locations = ranks_gather_each(ranks, &location, sizeof location);
}

static Ranks *open_on(MPI_Comm communicator, bool bind) {
    Ranks *ranks = NEW(Ranks, 1);
    ranks->uses_mpi = true;
    MPI_Comm_dup(communicator, &ranks->communicator);
    MPI_Comm_set_errhandler(ranks->communicator, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(ranks->communicator, &ranks->self);
    MPI_Comm_size(ranks->communicator, &ranks->count);
    locate(ranks, bind);
    return ranks;
}

Ranks *ranks_open(const void *communicator) {
    if (communicator) return open_on(*(const MPI_Comm *)communicator, false);
    Ranks *ranks = NEW(Ranks, 1);
    ranks->count = 1;
    ranks->crowding = (Crowding){1, 1};
    return ranks;
}

Ranks *ranks_launch(Error *error) {
    Launcher launcher = launcher_detect();
    if (launcher.count == 1) return ranks_open(NULL);
    if (launcher.lacks_plugin) {
        error_set(error, STATUS_BAD_INPUT, "srun started %d tasks with no support for MPI; use `srun --mpi=pmix`",
                  launcher.count);
        return NULL;
    }
    if (launcher.mpi_is_spent) {
        error_set(error, STATUS_BAD_INPUT,
                  "a Slurm step can start MPI only once; give this command an `srun` of its own");
        return NULL;
    }
    launcher_prepare_mpi();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0}); /* frames are written by a thread of their own */
    Ranks *ranks = open_on(MPI_COMM_WORLD, !launcher_forbids_binding());
    ranks->started_mpi = true;
    if (ranks->count >= launcher.count) return ranks;
    ranks_close(ranks);
    error_set(error, STATUS_BAD_INPUT,
              "the launcher started %d processes that cannot reach each other, as another MPI's does; use Open MPI's "
              "`mpirun`, or `srun --mpi=pmix`",
              launcher.count);
    return NULL;
}

void ranks_close(Ranks *ranks) {
    if (!ranks) return;
    if (ranks->uses_mpi) {
        MPI_Comm_free(&ranks->node);
        MPI_Comm_free(&ranks->communicator);
    }
    if (ranks->started_mpi) MPI_Finalize();
    free(ranks->locations);
    free(ranks);
}

const void *ranks_communicator(const Ranks *ranks) { return ranks->uses_mpi ? &ranks->communicator : NULL; }
int ranks_self(const Ranks *ranks) { return ranks->self; }
int ranks_count(const Ranks *ranks) { return ranks->count; }
int64_t ranks_bytes_sent(const Ranks *ranks) { return ranks->bytes_sent; }
int64_t ranks_bytes_gathered(const Ranks *ranks) { return ranks->bytes_gathered; }
Crowding ranks_crowding(const Ranks *ranks) { return ranks->crowding; }
bool ranks_run_freely(const Ranks *ranks) { return !ranks->crowded_anywhere; }

bool ranks_agree(Ranks *ranks, bool ok, Error *error) {
    if (ranks->count == 1) return ok;
    int64_t first_failed = ok ? ranks->count : ranks->self;
    ranks_reduce_integers(ranks, REDUCE_MIN, &first_failed, 1);
    if (first_failed == ranks->count) return true;
    MPI_Bcast(error, sizeof *error, MPI_BYTE, (int)first_failed, ranks->communicator);
    return false;
}

static void reduce(Ranks *ranks, Reduction how, void *values, int count, MPI_Datatype type) {
    MPI_Op operation = how == REDUCE_SUM ? MPI_SUM : how == REDUCE_MIN ? MPI_MIN : MPI_MAX;
    MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, ranks->communicator);
}

void ranks_reduce_integers(Ranks *ranks, Reduction how, int64_t *values, int count) {
    if (ranks->count > 1 && count > 0) reduce(ranks, how, values, count, MPI_INT64_T);
}

void ranks_reduce_doubles(Ranks *ranks, Reduction how, double *values, int count) {
    if (ranks->count > 1 && count > 0) reduce(ranks, how, values, count, MPI_DOUBLE);
}

/* Open MPI's own scan passes the sum from each rank to the next, which takes as many latencies as there are ranks. */
void ranks_sum_up(Ranks *ranks, const int64_t *values, int count, int64_t *before, int64_t *total) {
    int64_t *all = ranks_gather_each(ranks, values, (size_t)count * sizeof *values);
    CLEAR(total, count);
    for (int rank = 0; rank < ranks->count; rank++) {
        if (rank == ranks->self) COPY(before, total, count);
        for (int i = 0; i < count; i++) total[i] += all[(int64_t)rank * count + i];
    }
    free(all);
}

int64_t ranks_sum_before(Ranks *ranks, int64_t value) {
    int64_t before = 0, total;
    ranks_sum_up(ranks, &value, 1, &before, &total);
    return before;
}

void ranks_broadcast(Ranks *ranks, void *data, size_t size) {
    for (size_t at = 0; ranks->count > 1 && at < size; at += INT_MAX)
        MPI_Bcast((char *)data + at, (int)(size - at < INT_MAX ? size - at : INT_MAX), MPI_BYTE, 0,
                  ranks->communicator);
}

void *ranks_gather_each(Ranks *ranks, const void *item, size_t size) {
    if (ranks->count == 1) return memory_duplicate(item, 1, size);
    void *all = memory_resize(NULL, ranks->count, size);
    ranks->bytes_gathered += ranks->count * (int64_t)size;
    MPI_Allgather(item, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, ranks->communicator);
    return all;
}

void *ranks_gather_counted(Ranks *ranks, const void *items, const int *counts, size_t size, int64_t *total) {
    int own = counts[ranks->self], *firsts = NEW(int, ranks->count);
    *total = 0;
    for (int rank = 0; rank < ranks->count; rank++) {
        firsts[rank] = (int)*total;
        *total += counts[rank];
    }
    void *all = memory_resize(NULL, *total, size);
    ranks->bytes_gathered += *total * (int64_t)size;
    MPI_Datatype item;
    MPI_Type_contiguous((int)size, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    if (*total) MPI_Allgatherv(items, own, item, all, counts, firsts, item, ranks->communicator);
    MPI_Type_free(&item);
    free(firsts);
    return all;
}

void *ranks_gather_all(Ranks *ranks, const void *items, int64_t count, size_t size, int64_t *total) {
    *total = count;
    if (ranks->count == 1) return memory_duplicate(items, count, size);
    int *counts = ranks_gather_each(ranks, &(int){(int)count}, sizeof(int));
    void *all = ranks_gather_counted(ranks, items, counts, size, total);
    free(counts);
    return all;
}
