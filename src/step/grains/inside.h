/* The inside of Grains, for this folder alone.
 *
 * Time is cut three ways. A frame has a few TICKS, at whose ends particles are born, moved by hand and deleted. A tick
 * of a packed family has one or more SPANS, as its pace demands: each finds contacts afresh and ends with a sweep. A
 * span has many PASSES, in which only neighbouring ranks talk. All three follow from the family's state alone. */
#pragma once

#include "grains/contacts.h"
#include "grains/districts.h"
#include "grains/emitter.h"
#include "grains/territory.h"
#include "partition/halo.h"
#include "partition/neighbours.h"
#include "step/grains.h"
#include "step/tempo.h"

/* What a swarm's part of a checkpoint holds besides its particles; the same on all ranks. */
typedef struct {
    int32_t passes;          /* in a frame */
    int32_t strained_frames; /* in a row, with too much overlap */
} Effort;

/* Of calm contacts. */
typedef struct {
    int64_t count, millionths;
} Overlaps;

/* A family and this rank's particles of it. */
typedef struct {
    const Family *family;
    GrainSet set;
    Territory territory;
    double balanced; /* the imbalance that the last mapping left */
    Reckoning reckoning;
    Tempo tempo;
    Effort effort;
    Neighbours neighbours; /* that its particles have come near since the last mapping */
    Districts visited;     /* those of the last steady tick, around which all ranks are neighbours */
    bool steady;           /* the last tick had something awake, and nothing fast */
    Overlaps overlaps;     /* on this rank, in this frame's last span */
} Swarm;

/* Where a source stands with those that wait for room; the same on all ranks. */
typedef struct {
    int64_t waiting, attempts;
    int64_t pause, due_frame;
} Patience;

/* The memory of a span, kept for the next. */
typedef struct {
    ARRAY(Row) rows; /* the beads' places, then their motions */
    ARRAY(BeadLabel) labels;
    ARRAY(Kick) kicks;
    ARRAY(Row) drives;
    Search search;
    Contacts contacts;
    ARRAY(GrainView) views;
    GrainPlanes planes;
} Workspace;

struct Grains {
    const World *world;
    Families families;
    ARRAY(Swarm) swarms;
    Sources sources;
    Patience *patience;  /* by source */
    Ids *waiting;        /* by source: this rank's share of the serial numbers */
    GrainCounts *counts; /* by system: the births and deaths on this rank */
    Walls *walls;        /* set to the tick, the span or the moment at hand */
    Walls *frame_walls;  /* set to the frame, for clearances */
    Workspace work;
};

/* Passes `first` up to `end` of the `steps` in a slice. */
typedef struct {
    Slice slice;
    int steps, first, end;
    double start_time, end_time, pass_seconds;
    const GrainSurfaces *surfaces;
} Stretch;

static inline bool stretch_ends_frame(Stretch stretch) {
    return slice_ends_frame(stretch.slice) && stretch.end == stretch.steps;
}

static inline const ParticleSystem *system_of(const Grains *grains, const Grain *grain) {
    return &grains->world->scene->particles.items[grain->system];
}

static inline bool grains_are_split(const Grains *grains) { return ranks_count(grains->world->ranks) > 1; }

/* The most by which the search for pairs looks beyond their reach, in sizes. */
#define MOST_MARGIN 0.6

typedef struct {
    int spans;                    /* 0 if nothing is awake */
    double margin;                /* that the search needs, in metres */
    const Neighbours *neighbours; /* the only ranks that particles are in or near as they stand, or NULL for any */
} Pace;

/* Everything below is collective, unless it says otherwise. */

/* ownership.c */
/* Sends each particle to the owner of its place. */
void swarm_migrate(Grains *grains, Swarm *swarm);
/* The same; then appends copies of other ranks' particles that may meet this rank's at that pace. `owned` gets the
 * count without those. The halo's rows are indices of particles. */
Halo swarm_gather_company(Grains *grains, Swarm *swarm, Pace pace, int32_t *owned);
/* Not collective, but all ranks must call it. Keeps in a halo the particles that are in a border pair. */
void narrow_to_border(Halo *halo, const Company *company, const NearPairs *border);

/* balance.c */
/* Maps the blocks afresh if that pays, counting `expected` births too, and migrates. */
void swarm_balance(Grains *grains, Swarm *swarm, Spots expected);
/* The same at the end of a frame, by the time that it took. */
void swarm_rebalance(Grains *grains, Swarm *swarm);

/* births.c: those asked for after `since` and up to `now`, and at the end of a frame those that are due for a retry.
 * `ending_frame` is NONE within a frame. */
void swarm_bear(Grains *grains, Swarm *swarm, double since, double now, int64_t ending_frame);

/* events.c: hauls, moves by hand, births and deaths, at the end of a tick. */
void swarm_meet_moment(Grains *grains, Swarm *swarm, Stretch tick, int64_t ending_frame);
/* Gives the particles the air's velocity, and wakes sleepers for which it has changed. */
void swarm_feel_air(Grains *grains, Swarm *swarm, Air *air, Stretch tick);

/* motion.c */
/* Asks the surfaces, if any, for the planes of the first `count` particles; they land in the workspace. */
GrainSpan surfaces_touch(Grains *grains, const Swarm *swarm, int64_t count, Stretch stretch, Vec3 move);
void surfaces_finish(Grains *grains, const GrainSurfaces *surfaces, const GrainSpan *span);
/* Not collective. Looks for walls up to `limit` away. */
void grain_renew_clearance(Grains *grains, Grain *grain, double limit);
/* Not collective. The last act of every step: takes a particle as near to `to` as surfaces and walls let it go. */
void grain_arrive(Grains *grains, const GrainSurfaces *surfaces, const GrainSpan *span, int32_t index, Grain *grain,
                  Vec3 to, Vec3 velocity);
void swarm_fly_points(Grains *grains, Swarm *swarm, Stretch tick);

/* pace.c */
/* Also moves sleepers that are far from all that is awake into `parked`. */
Pace swarm_pace(Grains *grains, Swarm *swarm, Stretch tick, GrainSet *parked);
/* Not collective, but all ranks must call it when the map changes. */
void swarm_forget_neighbours(Swarm *swarm);

/* effort.c, in which nothing is collective */
/* Those of the span just run. */
Overlaps overlaps_of(const Company *company, const Contacts *contacts);
/* At the end of a frame, with the overlaps of all ranks. Adds passes if a calm pile has stayed too soft. */
void swarm_adapt(Swarm *swarm, Slice slice, Overlaps overlaps);

/* packing.c */
void swarm_pack(Grains *grains, Swarm *swarm, Stretch span, Pace pace);

/* sleep.c */
typedef ARRAY(Vec3) Places;

/* Not collective. */
void grain_wake(Grain *grain);
void swarm_wake_all(Swarm *swarm);
void swarm_drowse(const Grains *grains, Swarm *swarm);
/* Wakes the sleepers at, beside and above these places. */
void swarm_wake_above(Grains *grains, Swarm *swarm, Places places);
void swarm_wake_for_walls(Grains *grains, Swarm *swarm);
/* Wakes the sleepers that a near pair's other side is about to strike or leave. */
void swarm_wake_struck(Grains *grains, Swarm *swarm, Halo *halo, double seconds);
