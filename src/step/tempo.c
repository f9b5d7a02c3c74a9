#include "step/tempo.h"

/* The share of the sums that is kept from frame to frame. */
static const double MEMORY = 0.8;
/* A rank is taken for at most this much slower or faster than the mean, since time is a noisy measure. */
static const double MOST_FACTOR = 1.2;

static double seconds_at_work(const World *world) {
    const Timers *timers = world->timers;
    timers_enter(world->timers, timers->current);
    double seconds = 0;
    for (int phase = 0; phase < PHASE_COUNT; phase++) seconds += phase == PHASE_EXCHANGE ? 0 : timers->seconds[phase];
    return seconds;
}

void tempo_begin(Tempo *tempo, const World *world) { tempo->seconds -= seconds_at_work(world); }
void tempo_end(Tempo *tempo, const World *world) { tempo->seconds += seconds_at_work(world); }

double tempo_weigh(Tempo *tempo, const World *world, double work) {
    Tempo own = {tempo->seconds, tempo->work + work};
    *tempo = (Tempo){MEMORY * own.seconds, MEMORY * own.work};
    if (!ranks_run_freely(world->ranks)) return 1;
    double all[] = {own.seconds, own.work};
    ranks_reduce_doubles(world->ranks, REDUCE_SUM, all, COUNT_OF(all));
    if (!(own.seconds > 0 && own.work > 0)) return 1;
    return clamp(own.seconds / own.work / (all[0] / all[1]), 1 / MOST_FACTOR, MOST_FACTOR);
}
