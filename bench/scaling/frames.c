/* Times frames of a scene on a cluster that SimGrid models: the real solvers run, and the clock is the model's.
 *
 *   smpirun ... frames SCENE RANKS WARM_UP_FRAMES [FOLDER]
 *
 * Each group of RANKS runs the scene by itself, and with a folder writes its frames there. It prints the seconds a
 * frame after the warm-up, and then the ranks' mean and most in each phase. */
#include "core/derived.h"
#include "disk.h"
#include "io/scene.h"
#include "run/recording.h"
#include "stopwatch.h"
#include "touching.h"
#include "wraps.h"

#include <malloc.h>
#include <mpi.h>
#include <sys/stat.h>

/* The modelled nodes are all alike, so work is shared out by its weights alone. */
WRAPS(bool, ranks_run_freely, const Ranks *ranks) {
    (void)ranks;
    return false;
}

/* All ranks live in one process here, so they can share the constant scene instead of reading it a thousand times. */
static Scene *load_once(Ranks *ranks, const char *path, Error *error) {
    Scene *scene = ranks_self(ranks) == 0 ? scene_load(path, NULL, error) : NULL;
    if (!ranks_agree(ranks, scene || ranks_self(ranks) != 0, error)) return NULL;
    ranks_broadcast(ranks, &scene, sizeof(Scene *));
    return scene;
}

/* All ranks meet after each frame, as they do in a run. The last frame's files may still be on their way at the end,
 * but no earlier ones. `recording` may be NULL. */
static bool advance_to(Simulation *simulation, Recording *recording, int64_t frame, Error *error) {
    Timers *timers = simulation->world.timers;
    bool ok = true;
    while (ok && simulation->frame < frame) {
        double earlier_files = disk_busy_until();
        ok = simulation_advance(simulation, error);
        timers_enter(timers, PHASE_OUTPUT);
        if (ok && recording && simulation->frame >= 0) ok = recording_write_moment(recording, error);
        if (simulation->frame == frame) stopwatch_wait_until(earlier_files);
        timers_enter(timers, PHASE_EXCHANGE);
        ok = ranks_agree(simulation->world.ranks, ok, error);
    }
    timers_enter(timers, PHASE_EXCHANGE);
    return ok;
}

static void print_times(Ranks *ranks, const Timers *timers, double frames) {
    double sum[PHASE_COUNT], most[PHASE_COUNT], total = 0, collectives = (double)stopwatch_collectives() / frames;
    for (int phase = 0; phase < PHASE_COUNT; phase++) sum[phase] = most[phase] = timers->seconds[phase] / frames;
    ranks_reduce_doubles(ranks, REDUCE_SUM, sum, PHASE_COUNT);
    ranks_reduce_doubles(ranks, REDUCE_MAX, most, PHASE_COUNT);
    if (ranks_self(ranks) != 0) return;
    for (int phase = 0; phase < PHASE_COUNT; phase++) total += sum[phase] / ranks_count(ranks);
    printf("%.6f, with %.0f collectives\n", total, collectives);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        if (most[phase] > total / 200)
            printf("  %-12s %10.6f %10.6f\n", timers_phase_name((Phase)phase), sum[phase] / ranks_count(ranks),
                   most[phase]);
}

/* The simulation is left for the end of the process, because its ranks share tables. */
static bool time_frames(Ranks *everyone, World *world, int64_t warm_up, const char *folder, Error *error) {
    Simulation *simulation = simulation_create(world, error);
    if (!simulation) return false;
    simulation->world.derived = &(Derived){0};
    Recording kept = folder ? recording_create(simulation, folder) : (Recording){0}, *recording = folder ? &kept : NULL;
    bool ok = (!recording || recording_write_constants(recording, error)) &&
              advance_to(simulation, recording, warm_up, error);
    if (!ranks_agree(everyone, ok, error)) return false;
    stopwatch_start();
    *world->timers = timers_start();
    ok = advance_to(simulation, recording, world->scene->frames, error);
    ok = ranks_agree(
        everyone, ok && (stopwatch_stop() || error_set(error, STATUS_FAILED, "the runs differ, or cannot be stored")),
        error);
    if (ok) print_times(everyone, world->timers, (double)(world->scene->frames - warm_up));
    if (ok && world->scene->agents.count && ranks_count(world->ranks) == ranks_count(everyone))
        print_touching(simulation->cloth, simulation->frame);
    return ok && (!recording || recording_flush(recording, error));
}

static Ranks *open_group(int group) {
    MPI_Comm communicator;
    MPI_Comm_split(MPI_COMM_WORLD, group, 0, &communicator);
    Ranks *ranks = ranks_open(&communicator);
    MPI_Comm_free(&communicator);
    return ranks;
}

static bool run(Ranks *everyone, char **arguments, Error *error) {
    int group = (int)(ranks_self(everyone) / MAX(strtol(arguments[1], NULL, 10), 1));
    Timers timers = timers_start();
    World world = {.ranks = open_group(group), .timers = &timers};
    char *folder = arguments[3] ? memory_format("%s%d", arguments[3], group) : NULL;
    if (folder) mkdir(folder, 0777);
    if (simd_choose(&world.simd, error)) world.scene = load_once(everyone, arguments[0], error);
    bool ok = world.scene && time_frames(everyone, &world, strtol(arguments[2], NULL, 10), folder, error);
    ranks_close(world.ranks);
    free(folder);
    return ok;
}

int main(int argc, char **argv) {
    /* SimGrid frees millions of small blocks in this heap; the next rank to want a large one would sweep them. */
    mallopt(M_MXFAST, 0);
    memory_keep_large_blocks_apart();
    /* Or one rank would be timed while it gives the system back what all have freed. */
    mallopt(M_TRIM_THRESHOLD, -1);
    MPI_Init(&argc, &argv);
    Ranks *everyone = ranks_open(&(MPI_Comm){MPI_COMM_WORLD});
    if (ranks_self(everyone) == 0) {
        stopwatch_open(ranks_count(everyone));
        disk_open(ranks_count(everyone));
    }
    Error error = {STATUS_BAD_INPUT, "usage: frames SCENE RANKS WARM_UP_FRAMES [FOLDER]"};
    bool ok = argc >= 4 && run(everyone, argv + 1, &error);
    if (!ok && ranks_self(everyone) == 0) fprintf(stderr, "%s\n", error.message);
    ranks_close(everyone);
    MPI_Finalize();
    return ok ? 0 : 1;
}
