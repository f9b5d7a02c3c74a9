/* A boulder's stand-in in the steps of one garment; see coupling/boulder.h. In each pass it flies on, puts the cloth
 * out of its way, and takes the momentum that this got. */
#pragma once

#include "cloth/state/layout.h"
#include "coupling/boulder.h"

/* What the cloth took in one pass, over the boulder's mass. They are whole numbers, so that ranks may add them. */
typedef struct {
    int64_t velocity[3], turning[3], mass;
    int64_t faces; /* how many it pushed */
} StandInSums;

typedef struct {
    const Boulder *boulder;
    const IslandGarment *garment; /* NULL if this rank has none of it */
    FixedRow origin;              /* where it began the slice */
    Vec3 centre;                  /* from there */
    Vec3 velocity;
    BoulderPush push;
    int64_t faces; /* that it pushed in the last pass */
    int64_t crowd; /* how many stand-ins its garment has */
} StandIn;

typedef ARRAY(StandIn) StandIns;

/* A point of cloth in one pass. */
typedef struct {
    Vec3 position; /* from the stand-in's origin */
    Vec3 move;     /* in this pass */
    double radius; /* how far from the centre it belongs */
    double inverse_mass, friction;
    double relaxation; /* the share of the way out that it goes */
} ClothPoint;

StandIn stand_in_create(const Boulder *boulder, const IslandGarment *garment);

/* The metres of cloth that pull against each boulder of a crowd, whose rim grows with the root of its number. */
static inline double bearing_width(const Boulder *boulder, int64_t crowd) {
    return boulder->radius / sqrt((double)crowd);
}

/* The three parts of a pass. The second returns what a point's move changes by, times its mass. Before the third, ranks
 * that share the garment add up their sums. */
void stand_in_fly(StandIn *stand_in, Vec3 gravity, double pass_seconds);
Vec3 stand_in_push(const StandIn *stand_in, const ClothPoint *point, double pass_seconds, StandInSums *sums);
void stand_in_recoil(StandIn *stand_in, const StandInSums *sums, double pass_seconds);
