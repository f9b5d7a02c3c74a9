#include "core/timers.h"

#include <time.h>

double timers_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

Timers timers_start(void) { return (Timers){.since = timers_now(), .current = PHASE_SETUP}; }

Phase timers_enter(Timers *timers, Phase phase) {
    Phase before = timers->current;
    double now = timers_now();
    timers->seconds[before] += now - timers->since;
    timers->since = now;
    timers->current = phase;
    return before;
}

const char *timers_phase_name(Phase phase) {
    static const char *const names[PHASE_COUNT] = {"setup",    "bodies",   "colliders", "material",   "search",
                                                   "contacts", "guard",    "births",    "neighbours", "packing",
                                                   "air",      "exchange", "balance",   "output",     "checkpoint"};
    return names[phase];
}
