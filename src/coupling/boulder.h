/* A boulder is a large bead. Lent to vertices, its mass would neither keep its shape nor slide over them. So a garment
 * is stepped with a rigid stand-in for it, whose push the bead then takes. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

/* In metres and kg. A stand-in does not feel the beads that lie on it, so cloth comes some millimetres into the
 * boulders under a deep pile. That is too much for small beads, and cloth could throw lighter ones about. */
#define LEAST_BOULDER_RADIUS 0.025F
#define LEAST_BOULDER_MASS 0.02

/* Cloth is backed where a solid lies close behind it, within this cosine of the way that it is pushed. It cannot give
 * way there, so it is a wall to a boulder, as to any bead. */
#define BACKING_COSINE 0.5

static inline bool is_boulder(double mass, double radius) {
    return mass >= LEAST_BOULDER_MASS && radius >= LEAST_BOULDER_RADIUS;
}

/* As a slice begins. */
typedef struct {
    int64_t id;
    uint64_t groups;
    Vec3 position, velocity, spin;
    double radius, mass;
    double friction, rolling;
    double spin_gain; /* its mass times its radius squared, over its moment of inertia; 0 if it does not spin */
} Boulder;

typedef ARRAY(Boulder) Boulders;

/* Around its way through a slice, with room for what is not foreseen. */
static inline Box boulder_bounds(const Boulder *boulder, double seconds) {
    const double unforeseen_speed = 2;
    Vec3 end = vec_along(boulder->position, boulder->velocity, seconds);
    return box_grown(box_with((Box){end, end}, boulder->position), boulder->radius + unforeseen_speed * seconds);
}

/* What cloth has added to a boulder's free flight by the end of a slice. */
typedef struct {
    int64_t id;
    Vec3 shift, velocity, spin;
} BoulderPush;

typedef ARRAY(BoulderPush) BoulderPushes;
