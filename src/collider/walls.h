/* The colliders and bodies during one step, as particles, air and cloth meet them.
 *
 * Each solver keeps its own Walls and sets it for each step. Setting costs little, however many walls there are: a
 * wall is posed, and a body skinned, when something comes near it. An answer depends on the step and the arguments
 * alone. Questions about one moment are about the START of the step. Positions are in the scene, in metres.
 *
 * A wall stops what is in front of it: outside an obstacle or a body, inside a container, on either side of an open
 * mesh. What is behind a wall passes through it to the front. */
#pragma once

#include "collider/colliders.h"

/* A stopped particle stays about this far from a wall, so its position may be rounded by a tenth of it. */
#define WALL_SKIN 4e-6

#define ALL_GROUPS (~(Groups)0)

typedef struct Walls Walls;
typedef struct Cast Cast;

/* Without a cast, there are no bodies. Both must outlive it. */
Walls *walls_create(const Colliders *colliders, const Cast *cast);
void walls_destroy(Walls *walls);

/* `to` may equal `from`, for a single moment. */
void walls_set(Walls *walls, double from, double to);

/* From now on the walls stand as they do at `time`, but with their doors shut and no bounce, whatever they are set to.
 * Call it before any query. */
void walls_freeze(Walls *walls, double time);

/* Contacts */

typedef struct {
    Vec3 normal;     /* unit, toward the particle */
    double distance; /* from the centre to the surface; the gap is this less the offset and the radius */
    Vec3 velocity;   /* of the surface */
    Vec3 turning;    /* its angular velocity, if it is rigid */
    double offset, friction, bounce;
    double threshold; /* impacts slower than this do not bounce; by default from gravity and the step's length */
    int32_t wall;     /* a collider's index; bodies follow the colliders, in the order of Scene.agents */
    int32_t feature;  /* a face of the wall; with `wall`, it names the contact from step to step */
    bool faceted;     /* it has many small faces */
} WallContact;

typedef struct {
    const WallContact *items; /* valid until the next query */
    int64_t count;
} WallContacts;

/* The tangent plane at each point where a wall is locally nearest and within `reach` plus its offset: one on a flat or
 * convex part, several in a corner. */
WallContacts walls_contacts(Walls *walls, Groups groups, Vec3 centre, double reach);

/* A distance from `point`, at most `limit`, that no wall or its offset comes within at ANY time in the step. While a
 * particle's radius plus its distance from `point` is below it, the particle needs no contacts; while its distance
 * alone is, it needs no sweep. It is exact for still walls, and is 0 within an offset. */
double walls_clearance(Walls *walls, Groups groups, Vec3 point, double limit);

/* Motion. `position` is where the particle was at the start of the step; it becomes where it is at the end. */

/* Goes as near to `wanted` as the walls and their offsets let it: it slides along them, and is pushed by those that
 * move, without friction. The velocity loses what would carry it into them. Returns whether any was in the way.
 * This must be the last thing that moves a particle in a step. Over a single moment, it is a move by hand.
 *
 * Where walls leave no room, offsets give way first; then bodies, moving obstacles, still obstacles and containers,
 * in that order, pass over the particle. */
bool walls_sweep(Walls *walls, Groups groups, Vec3 *position, Vec3 wanted, Vec3 *velocity);

/* Flies a point through the step under a constant acceleration, with offsets, friction and bounce, and sweeps it.
 * Returns whether it met a wall. A point at rest on still walls keeps its bits. */
bool walls_advance_point(Walls *walls, Groups groups, Vec3 *position, Vec3 *velocity, Vec3 acceleration);

/* Regions */

/* Whether a sphere may be born here: outside obstacles and bodies, inside a container if there is any, and with its
 * radius clear of all walls. One that lies on a face is lifted clear of it, to its front. */
bool walls_admit(Walls *walls, Groups groups, Vec3 *centre, double radius);

/* The same, where only these containers count. They are in ascending order, and may be none. */
bool walls_admit_among(Walls *walls, Groups groups, const Indices *containers, Vec3 *centre, double radius);
/* Replaces `containers` by the active ones that may reach into the box, in ascending order. */
void walls_containers_near(Walls *walls, Groups groups, Box box, Indices *containers);

/* For `kill`, whatever the collider's groups and faces. Inside a plane is below it; inside an open mesh is behind its
 * nearest face. A collider that is not active is no region, so ask that first. */
bool walls_is_active(const Walls *walls, int32_t collider);
bool walls_is_inside(Walls *walls, int32_t collider, Vec3 point);

/* An evenly spread random point of a collider's surface, lifted to its front by its offset plus `radius`, or by a skin.
 * False if the collider is not active, or the draw fell in an open door. */
bool walls_sample(Walls *walls, int32_t collider, uint64_t hash, double radius, Vec3 *point);

/* Of the collider's surface, where that is nearest to the point. */
Vec3 walls_surface_velocity(Walls *walls, int32_t collider, Vec3 point);

/* Whether some collider has appeared, or jumped, after `since` and up to the start of the step. Then, and only then,
 * every particle needs walls_haul. */
bool walls_have_appeared(const Walls *walls, double since);
/* Takes a particle into the nearest container that hauls, if it is in none, and out of any obstacle, as far as other
 * walls let it. Returns whether it moved. */
bool walls_haul(Walls *walls, Groups groups, Vec3 *centre, double radius);

/* Whether any wall that comes near the box moves, deforms, opens, appears or leaves in the step, its ends included. */
bool walls_change_near(Walls *walls, Groups groups, Box box);
bool walls_change_anywhere(Walls *walls, Groups groups);
/* The most that any wall's surface in the box moves in a second. */
double walls_speed_near(Walls *walls, Groups groups, Box box);

/* Whether a wall crosses the segment, from either side and ignoring offsets. Then `*velocity` is its surface's. */
bool walls_block(Walls *walls, Groups groups, Vec3 from, Vec3 to, Vec3 *velocity);
/* Whether the point is inside a closed obstacle or a body. */
bool walls_is_solid(Walls *walls, Groups groups, Vec3 point);
