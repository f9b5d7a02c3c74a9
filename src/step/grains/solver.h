/* The inside of Grains, for this folder alone.
 *
 * A frame has a few STEPS, at whose ends particles are born, moved by hand and deleted; if nothing of the kind happens,
 * a frame of packed particles is one step. Such a step has one or more SUBSTEPS, as their speeds demand: each finds
 * contacts afresh and ends with a sweep. A substep has many PASSES, in which only neighbouring ranks talk. All three
 * follow from the state of one model's particles alone. */
#pragma once

#include "grains/backlog.h"
#include "grains/block_owners.h"
#include "grains/packing.h"
#include "grains/pass_control.h"
#include "grains/samples.h"
#include "grains/speeds.h"
#include "partition/halo.h"
#include "partition/neighbours.h"
#include "step/grains.h"
#include "step/rank_speed.h"

/* This rank's particles of one model, and how they are shared out. */
typedef struct {
    const GrainModel *model;
    GrainSet set;
    PassControl control;
    Overlaps overlaps; /* on this rank, in this frame's last substep */

    BlockOwners map;
    double balanced; /* the imbalance that the last mapping left */
    RemapBudget remap;
    RankSpeed rank_speed;
    double work;           /* of this rank's beads at the last plan, */
    double busiest;        /* and the most on any rank, scaled by its slowness */
    Neighbours neighbours; /* that its particles have come near since the last mapping */
    MotionGrid visited;    /* the cells of the last steady plan, around which all ranks are neighbours */
    Messages ghosts_sent, ghosts_received; /* kept for their memory */
    bool steady;                           /* the last plan had something awake, and nothing very fast */
} GrainState;

struct Grains {
    const World *world;
    GrainModels models;
    ARRAY(GrainState) states; /* by model */
    Sources sources;
    Backlog *backlog;    /* by source */
    Ids *waiting;        /* by source: this rank's share of the serial numbers */
    GrainCounts *counts; /* by system: the births and deaths on this rank */
    Obstacles obstacles;
    Walls *birth_walls; /* set to the moment of each birth */
    PackingScratch packing;
    Samples samples;
    bool started; /* the births of time 0 are made, or a checkpoint has taken their place */
};

/* A step or a substep: passes `first` up to `end` of the `count` in a slice. */
typedef struct {
    Slice slice;
    int64_t count, first, end;
    Span time;
    double pass_seconds;
    float shortening; /* a pass's length over that of a usual one: a power of two */
} PassRange;

static inline bool grains_are_split(const Grains *grains) { return ranks_count(grains->world->ranks) > 1; }

typedef struct {
    PassRange range; /* which may end sooner or later than was asked for */
    Subdivision cut;
    bool halve;                   /* plan each half of the range by itself, instead */
    const Neighbours *neighbours; /* the only ranks that particles are in or near as they stand, or NULL for any */
} StepPlan;

/* Everything below is collective, unless it says otherwise. */

/* ownership.c */
/* Sends each particle to the owner of its place. */
void state_migrate(Grains *grains, GrainState *state);
/* The same; then appends ghosts: copies of other ranks' particles that may meet this rank's under that plan. `owned`
 * gets the count without those. The halo's rows are indices of particles. */
Halo state_gather_ghosts(Grains *grains, GrainState *state, StepPlan plan, int32_t *owned);
/* Not collective, but all ranks must call it. Keeps in a halo the particles that are in a border pair. */
void narrow_to_border(Halo *halo, const Beads *beads, const NearPairs *border);

/* balance.c */
/* Maps the blocks afresh if that pays, counting `expected` births too, and migrates. */
void state_balance(Grains *grains, GrainState *state, BirthSites expected);
/* The same at the end of a frame, by the work that the ranks hold, as scaled by the time that it takes them. */
void state_rebalance(Grains *grains, GrainState *state, Workload workload);
/* Not collective. */
double state_held_work(const GrainState *state);

/* births.c: those asked for after `since` and up to `now`, and at the end of a frame those that are due for a retry.
 * `ending_frame` is NONE within a frame. */
void state_give_births(Grains *grains, GrainState *state, double since, double now, int64_t ending_frame);

/* Not collective, but all ranks must call it. Adds this rank's share of these serial numbers to those that wait. */
void grains_queue_births(Grains *grains, const Source *source, int64_t first, int64_t count);

/* fill.c: the births of `fill` emitters, before all others. */
void state_fill(Grains *grains, GrainState *state);

/* solver.c */
/* Filling takes long, so it is put off until it is clear that no checkpoint will replace it. */
void grains_ensure_started(Grains *grains);

/* slice.c */
bool state_advance(Grains *grains, GrainState *state, Slice slice, Air *air, Error *error);
/* A frame of packed particles' motion alone, with no births, deaths or air. */
void state_settle(Grains *grains, GrainState *state, int64_t frame);

/* events.c */
/* Hauls, births, moves by hand and deaths, at the end of a step. */
void state_apply_events(Grains *grains, GrainState *state, Span step, int64_t ending_frame);
void state_sample_air(Grains *grains, GrainState *state, Air *air, Span step);
void state_wake_for_walls(Grains *grains, GrainState *state);
/* Once the near pairs are found. */
void state_wake_struck(Grains *grains, GrainState *state, Halo *halo);

/* plan.c */
/* Plans the first of the substeps up to pass `last`, or else all those of `range`, which is at most a usual step. Also
 * moves sleepers that are far from all that is awake into `parked`. */
StepPlan state_plan_step(Grains *grains, GrainState *state, PassRange range, int64_t last, GrainSet *parked);
/* Not collective, but all ranks must call it when the map changes. */
void state_forget_neighbours(GrainState *state);

/* step.c */
void state_step(Grains *grains, GrainState *state, Air *air, PassRange step);
/* Only the motion, of packed particles. */
void state_step_beads(Grains *grains, GrainState *state, PassRange step);
/* As much of that as one plan covers; see state_plan_step. Returns the pass that it has come to. */
int64_t state_follow_plan(Grains *grains, GrainState *state, PassRange range, int64_t last);
/* Not collective. Other passes of the same slice. */
PassRange range_of(const Grains *grains, PassRange range, int64_t first, int64_t end);
/* Not collective. Part `index` of `count` nearly equal parts. */
PassRange range_part(const Grains *grains, PassRange whole, int index, int count);
