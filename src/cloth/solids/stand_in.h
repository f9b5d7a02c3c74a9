/* A boulder's stand-in in the steps of one garment; see coupling/boulder.h. In each pass it flies on, puts the vertices
 * out of its way, and takes the momentum that they got. */
#pragma once

#include "cloth/state/state.h"
#include "coupling/boulder.h"

/* What the vertices took in one pass, over the boulder's mass. They are whole numbers, so that ranks may add them. */
typedef struct {
    int64_t velocity[3], turning[3], mass;
} StandInSums;

typedef struct {
    const Boulder *boulder;
    const IslandGarment *garment;
    FixedRow origin; /* where it began the slice */
    Vec3 centre;     /* from there */
    Vec3 last_move;  /* in a pass */
    BoulderPush push;
    double seconds; /* since the slice began */
} StandIn;

typedef ARRAY(StandIn) StandIns;

/* An owned vertex that is near a stand-in through one step. */
typedef struct {
    int32_t row, stand_in;
    Vec3 from;             /* where it starts, from the stand-in's origin */
    float radius, overlap; /* how far from the centre it belongs, and how much of that it lacks at the start */
} StandInContact;

typedef ARRAY(StandInContact) StandInContacts;

StandIn stand_in_create(const Boulder *boulder, const IslandGarment *garment);

/* The force that cloth can put on a boulder in passes of some seconds, and still hold together. */
double cloth_strength(const ClothModel *model, double scale, double radius, double pass_seconds);

/* Once the vertices have their planes: appends those of a patch that may meet `stand_ins[index]` in this step. */
void stand_in_find_contacts(StandInContacts *contacts, StandIns stand_ins, int32_t index, const IslandLayout *layout,
                            const IslandState *state, const IslandPatch *patch, double step_seconds);

/* The three parts of a pass. Between the last two, ranks that share the garment add up their sums. */
void stand_in_fly(StandIn *stand_in, Vec3 gravity, double pass_seconds);
void stand_ins_push_cloth(StandIns stand_ins, StandInSums *sums, StandInContacts contacts, const IslandLayout *layout,
                          IslandState *state, int pass, double pass_seconds);
void stand_in_recoil(StandIn *stand_in, const StandInSums *sums, Vec3 gravity, double pass_seconds);
