/* Times frames of a scene on a cluster that SimGrid models: the real solvers run, and the clock is the model's.
 *
 *   smpirun ... frames SCENE RANKS WARM_UP_FRAMES [phases]
 *
 * Each group of RANKS runs the scene by itself. It prints the mean of the seconds a frame after the warm-up, and if
 * asked the ranks' mean and most in each phase. */
#include "io/scene.h"
#include "step/simulation.h"
#include "stopwatch.h"
#include "wraps.h"

#include <malloc.h>
#include <mpi.h>

static const char TIMES_FILE[] = "times";
static bool times_phases;

/* Reading the model's clock hands the processor to another rank, which empties the caches as no real node would. */
WRAPS(Phase, timers_enter, Timers *timers, Phase phase) {
    if (!times_phases) return timers->current;
    stopwatch_settle();
    return real_timers_enter(timers, phase);
}

/* The modelled nodes are all alike, and work that was shared out by its measured time would differ from run to run. */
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

/* Ends when all ranks are there, as the writing of a frame would. */
static bool advance_to(Simulation *simulation, int64_t frame, Error *error) {
    bool ok = true;
    while (ok && simulation->frame < frame) {
        ok = simulation_advance(simulation, error);
        timers_enter(simulation->world.timers, PHASE_EXCHANGE);
        ok = ranks_agree(simulation->world.ranks, ok, error);
    }
    stopwatch_settle();
    real_timers_enter(simulation->world.timers, PHASE_EXCHANGE);
    return ok;
}

static void print_times(Ranks *ranks, const Timers *timers, double frames) {
    double sum[PHASE_COUNT], most[PHASE_COUNT], total = 0;
    for (int phase = 0; phase < PHASE_COUNT; phase++) sum[phase] = most[phase] = timers->seconds[phase] / frames;
    ranks_reduce_doubles(ranks, REDUCE_SUM, sum, PHASE_COUNT);
    ranks_reduce_doubles(ranks, REDUCE_MAX, most, PHASE_COUNT);
    if (ranks_self(ranks) != 0) return;
    for (int phase = 0; phase < PHASE_COUNT; phase++) total += sum[phase] / ranks_count(ranks);
    printf("%.6f\n", total);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        if (times_phases && most[phase] > total / 200)
            printf("  %-12s %10.6f %10.6f\n", timers_phase_name((Phase)phase), sum[phase] / ranks_count(ranks),
                   most[phase]);
}

/* The simulation is left for the end of the process, because its ranks share tables. */
static bool time_frames(Ranks *everyone, World *world, int64_t warm_up, Error *error) {
    if (ranks_self(everyone) == 0) stopwatch_open(TIMES_FILE, ranks_count(everyone));
    Simulation *simulation = simulation_create(world, error);
    bool ok = ranks_agree(everyone, simulation && advance_to(simulation, warm_up, error), error);
    *world->timers = timers_start();
    stopwatch_start();
    ok = ok && advance_to(simulation, world->scene->frames, error);
    stopwatch_stop();
    if (ok) print_times(everyone, world->timers, (double)(world->scene->frames - warm_up));
    if (ok && ranks_self(everyone) == 0) stopwatch_save(TIMES_FILE);
    return ok;
}

static Ranks *open_group(const Ranks *everyone, long size) {
    MPI_Comm group;
    MPI_Comm_split(MPI_COMM_WORLD, (int)(ranks_self(everyone) / MAX(size, 1)), 0, &group);
    Ranks *ranks = ranks_open(&group);
    MPI_Comm_free(&group);
    return ranks;
}

int main(int argc, char **argv) {
    memory_keep_large_blocks_apart();
    /* SimGrid frees millions of small blocks in this heap; the next rank to want a large one would sweep them. */
    mallopt(M_MXFAST, 0);
    MPI_Init(&argc, &argv);
    Ranks *everyone = ranks_open(&(MPI_Comm){MPI_COMM_WORLD});
    Timers timers = timers_start();
    World world = {.ranks = open_group(everyone, argc > 2 ? strtol(argv[2], NULL, 10) : 1), .timers = &timers};
    Error error = {STATUS_BAD_INPUT, "usage: frames SCENE RANKS WARM_UP_FRAMES [phases]"};
    times_phases = argc > 4;
    if (argc >= 4 && simd_choose(&world.simd, &error)) world.scene = load_once(everyone, argv[1], &error);
    bool ok = world.scene && time_frames(everyone, &world, strtol(argv[3], NULL, 10), &error);
    if (!ok && ranks_self(everyone) == 0) fprintf(stderr, "%s\n", error.message);
    ranks_close(world.ranks);
    ranks_close(everyone);
    MPI_Finalize();
    return ok ? 0 : 1;
}
