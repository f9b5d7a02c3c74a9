/* Wall time by phase of a run. It is for reports and for balancing, and never reaches the physics. */
#pragma once

typedef enum {
    PHASE_SETUP,
    PHASE_BODIES,
    PHASE_COLLIDERS,
    PHASE_MATERIAL,
    PHASE_SEARCH,
    PHASE_CONTACTS,
    PHASE_GUARD,
    PHASE_BIRTHS,
    PHASE_NEIGHBOURS,
    PHASE_PACKING,
    PHASE_AIR,
    PHASE_EXCHANGE,
    PHASE_BALANCE,
    PHASE_OUTPUT,
    PHASE_CHECKPOINT,
    PHASE_COUNT
} Phase;

typedef struct {
    double seconds[PHASE_COUNT];
    double since;
    Phase current;
} Timers;

double timers_now(void);
Timers timers_start(void);
/* Charges the time from now on to `phase`. Returns the phase before it, for callers that switch back. */
Phase timers_enter(Timers *timers, Phase phase);
const char *timers_phase_name(Phase phase);
