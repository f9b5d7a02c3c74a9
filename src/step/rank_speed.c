#include "step/rank_speed.h"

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

void rank_speed_begin(RankSpeed *rank_speed, const World *world) { rank_speed->seconds -= seconds_at_work(world); }
void rank_speed_end(RankSpeed *rank_speed, const World *world) { rank_speed->seconds += seconds_at_work(world); }

static double slowness_of(RankSpeed own, RankSpeed all) {
    if (!(own.seconds > 0 && own.work > 0 && all.seconds > 0 && all.work > 0)) return 1;
    return clamp(own.seconds / own.work / (all.seconds / all.work), 1 / MOST_FACTOR, MOST_FACTOR);
}

RankSpeed rank_speed_sums(const RankSpeed *rank_speed, const World *world, double work) {
    bool timed = rank_speed->seconds > 0 && ranks_run_freely(world->ranks);
    return (RankSpeed){.seconds = timed ? rank_speed->seconds : 0, .work = timed ? rank_speed->work + work : 0};
}

void rank_speed_compare(RankSpeed *rank_speed, RankSpeed own, RankSpeed all) {
    *rank_speed = (RankSpeed){MEMORY * own.seconds, MEMORY * own.work, slowness_of(own, all)};
}

typedef struct {
    RankSpeed sums;
    double latest_work;
} Account;

Workload rank_speed_weigh(RankSpeed *rank_speed, const World *world, double work) {
    int count = ranks_count(world->ranks);
    Account own = {rank_speed_sums(rank_speed, world, work), work};
    Account *accounts = ranks_gather_each(world->ranks, &own, sizeof own);
    RankSpeed all = {0};
    for (int rank = 0; rank < count; rank++) {
        all.seconds += accounts[rank].sums.seconds;
        all.work += accounts[rank].sums.work;
    }
    Workload workload = {0};
    for (int rank = 0; rank < count; rank++) {
        double share = accounts[rank].latest_work * slowness_of(accounts[rank].sums, all);
        workload = (Workload){MAX(workload.most, share), workload.mean + share / count};
    }
    free(accounts);
    rank_speed_compare(rank_speed, own.sums, all);
    return workload;
}
