/* The inside of Cloth, for the files of this folder: what every rank knows, and the patches that this one owns. */
#pragma once

#include "body/nearby.h"
#include "cloth/collision/pairs.h"
#include "cloth/state/meeting.h"
#include "cloth/state/patches.h"
#include "cloth/wearer/bulk.h"
#include "cloth/wearer/staging.h"
#include "cloth/wearer/tucks.h"
#include "core/bvh.h"
#include "core/sort.h"
#include "partition/node_shared.h"
#include "step/cloth.h"
#include "step/rank_speed.h"

/* The constant tables that instances share. */
typedef struct {
    Topology *topologies;          /* by mesh; zeroed for those that are no garment */
    ARRAY(SharedModel) models;     /* by garment of the scene file */
    ARRAY(NodeShared) node_shared; /* the large ones' tables, of which a node has one copy */
} ModelTables;

/* The air's velocity through a frame: at each owned vertex, patch after patch, or if there are none one for all. */
typedef struct {
    Vec3 uniform;
    Points velocities;
    Ids first_of_owned;
} Winds;

/* A garment that failed in a frame; see step/cloth/rescue.h. It is a record of checkpoints. */
typedef struct {
    int64_t instance, frame;
} Rescue;

typedef ARRAY(Rescue) Rescues;

/* Each key is a garment's id and then, in the lower half, the place of a boulder that may meet it. */
typedef ARRAY(Keyed) Meetings;

/* Of the present slice; see step/cloth/boulders.h. */
typedef struct {
    Boulders all;    /* a view */
    Bvh tree;        /* around their ways */
    Meetings shared; /* in order: all those of outfits that may be split over ranks */
} ExpectedBoulders;

/* For those of a crowd's agents that are dressed in the same garments; see step/cloth/layering.h. */
typedef struct {
    int32_t crowd, character;
    uint64_t worn;
    Tucks tucks;
} OutfitTucks;

typedef struct StepContext StepContext;

struct Cloth {
    const World *world;
    int steps_per_frame; /* at the lowest level */
    Slice first_slice;
    ModelTables tables;
    GarmentInstances instances;
    ARRAY(Keyed) cues; /* the frames, in order, about which an instance comes or goes; see step/cloth/presence.h */
    int32_t *owner;    /* by patch id. Of another rank's whole outfit, it is only right while that has ghosts here */

    OwnedPatches owned;
    double time; /* of their state */
    bool keeps_faces;
    bool is_rehearsal; /* see step/cloth/rehearsal.h */
    StepContext *context;

    RankSpeed rank_speed;
    RemapBudget remap;
    double work_done;      /* on this rank, with all retries */
    double largest_whole;  /* the most work of an outfit that is never split over ranks */
    bool any_whole;        /* there is such an outfit */
    bool any_known;        /* all ranks know the owners of some patches */
    bool drawn_together;   /* see groups_draw_together */
    bool groups_are_apart; /* each has lain on one rank, so far in this frame */
    bool has_mixed_groups; /* some small one had several levels, at the last count */
    bool balanced;         /* rank 0 has been asked for a map */

    /* Of the present frame. */
    int64_t simulated_in;  /* that frame */
    bool *simulated;       /* by instance */
    uint8_t *wanted_level; /* by outfit, for this rank's and the impossible ones; see step/cloth/levels.h */
    uint8_t *steady_level; /* the same for the half second that ends with the frame below */
    int64_t steady_until;
    Winds winds;
    ExpectedBoulders boulders;

    /* See step/cloth/overlaps.h. Only rank 0 keeps the overlaps that have ended. */
    Overlaps overlaps, past_overlaps;
    Nearby *nearby_ahead;
    Bulk *bulk;

    ARRAY(OutfitTucks) tucks;
    GarmentPairs crossed_as_modelled; /* this rank's that were tucked at the start */

    Rescues rescues; /* in ascending frame */
    MoveTotals totals;
};

static inline GarmentInstance *cloth_instance(const Cloth *cloth, int64_t id) {
    return instance_at(cloth->instances, id);
}

static inline double cloth_step_seconds(const Cloth *cloth) {
    return 1 / (cloth->world->scene->fps * cloth->steps_per_frame);
}

/* Frames up to 0 are the pre-roll. */
static inline Staging cloth_staging(const Cloth *cloth, int64_t frame) {
    return (Staging){cloth->world->cast, frame > 0 ? STAGE_SHOT : STAGE_PREROLL, MAX(frame, 0)};
}

static inline Meeting cloth_meeting(const Cloth *cloth, const Staging *staging) {
    return (Meeting){staging->stage == STAGE_SHOT ? MEET_IN_SHOT : MEET_IN_PREROLL, .overlaps = cloth->overlaps};
}
