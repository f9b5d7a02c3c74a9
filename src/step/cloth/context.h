/* What one island at a time is stepped in: its layout and state, and each phase's scratch, which all islands reuse. */
#pragma once

#include "body/nearby.h"
#include "cloth/collision/guard.h"
#include "cloth/collision/untangle.h"
#include "cloth/constraints/pins.h"
#include "cloth/constraints/stitches.h"
#include "cloth/solids/collider_faces.h"
#include "cloth/solids/posed_skins.h"
#include "cloth/solids/stand_in_contacts.h"
#include "cloth/state/patches.h"
#include "collider/walls.h"
#include "step/cloth/exchange.h"

/* One step: `index`, from 0, of the `count` in its frame. */
typedef struct {
    double from, to;
    float seconds;
    int index, count;
    const Staging *staging;
} Step;

/* The stored moments in the step's frame. A pre-roll has no sub-frames. */
static inline int step_samples(Step step) {
    return staging_is_seen(step.staging) ? step.staging->cast->scene->output.samples : 1;
}

/* A garment with owned rows, on its way through the material passes. */
typedef struct {
    const IslandGarment *garment;
    MaterialSolve solve;
    SoftPins soft_pins;
    GarmentHalos *ghosts; /* NULL unless it is split over ranks */
} GarmentStep;

typedef struct {
    ARRAY(GarmentStep) garments; /* those beyond the count keep their memory */
    int64_t most_garments;
    SiteScratch sites;
    ARRAY(PinTarget) pin_targets;
    Pose pin_pose;
    StitchRows stitches;
} MaterialScratch;

/* The pairs of one patch with one agent's skin that come next in a list. */
typedef struct {
    int64_t patch, agent, count;
} SkinPairRun;

/* A garment's, from its last search. */
typedef struct {
    SkinPairs pairs;
    ARRAY(SkinPairRun) runs;
} SkinPairList;

typedef struct {
    Walls *walls;
    Nearby *nearby;
    Indices near_agents;
    PosedSkins skins;
    ARRAY(BaseLanes) bases;            /* of one garment */
    ARRAY(float) thickness_shares;     /* the same */
    Indices patch_sizes;               /* the same */
    ARRAY(Row) from;                   /* of one patch */
    bool sharp_colliders, meets_faces; /* the scene has colliders, or any solids, that could pass between vertices */
    bool meets_colliders;              /* in this step */
    RidgeCache ridges;
    ARRAY(FaceCorner) corners, stray_corners;
    ARRAY(uint16_t) stray_lanes;
    ARRAY(FaceBounds) block_bounds; /* of one patch */
    ARRAY(SkinPairList) skin_pairs; /* by garment; it never shrinks */
    ARRAY(Bytes) kept_skin_pairs;   /* by patch: views of what the last slice left; empty after the first step */
    Columns skin_contacts, collider_contacts; /* of faces */
    Bytes wanted_rows;
    Indices pushed_batches; /* their first rows */
} SolidsScratch;

typedef struct {
    StandInContacts contacts;
    int64_t shared; /* how many of the first stand-ins are the same on all ranks */
    BvhPairs near;  /* a stand-in and an owned patch */
} BoulderScratch;

typedef struct {
    BroadPhase broad;
    PairLists pairs;
    ContactSet contacts;
    RowSums sums;
    Guard guard;
} CollisionScratch;

/* What the steps of an island add up to. */
typedef struct {
    MoveTotals totals;
    GarmentPairs *tangles; /* gets the garments that are crossed, unless it is NULL */
    Indices failed;        /* the island's garments that were the first to fail on this rank; see step/cloth/rescue.h */
    double failed_at;      /* when, on a scale that tells the checks of one step apart */
    bool stopped;          /* one has on some connected rank, and all of those stop after this step */
} StepOutcome;

typedef struct StepContext {
    const World *world;
    const int32_t *owner; /* by patch id */
    IslandLayout layout;
    IslandState state;
    Exchange exchange;
    MaterialScratch material;
    SolidsScratch solids;
    BoulderScratch boulders;
    CollisionScratch collision;
    Indices row_of_slot; /* see layout_add_patch; zero between garments, so that most of it is never in memory */
} StepContext;

StepContext *context_create(const World *world, const int32_t *owner);
void context_destroy(StepContext *context);
/* After the layout has been filled: makes the state and the scratch fit it. */
void context_reset(StepContext *context);

static inline void context_enter(const StepContext *context, Phase phase) {
    timers_enter(context->world->timers, phase);
}
