/* The inside of Walls, for this folder alone. */
#pragma once

#include "body/pose.h"
#include "collider/solid.h"
#include "collider/wall.h"

typedef struct {
    int64_t first_knot;
    Deformation deformation;
} KnotDeformation;

/* Where a deforming wall's triangles go between two knots, in its own frame. It takes far less memory than
 * a Deformation for each knot. */
typedef struct {
    int64_t first_knot, last_knot;
    Bvh tree;
    double *speeds; /* the most, for each triangle */
} SweptTree;

/* What is kept about a wall from query to query. */
typedef struct {
    const Solid *solid; /* NULL for a body */
    bool is_constant;   /* at all times */
    bool deforms;

    int64_t posed_for; /* the step that the rest is about */
    bool changes;
    ARRAY(WallPose) poses; /* for each substep, or one for all if it does not change */
    ARRAY(KnotDeformation *) deformations;
    SweptTree swept;
} WallState;

typedef struct {
    int64_t agent;
    Wall wall;
    WallState state;
    Box bounds;
} BodyWall;

typedef struct BodyWalls BodyWalls;

/* The arrays and the tree are of the colliders alone. */
struct Walls {
    const Colliders *colliders;
    const Cast *cast;
    ARRAY(Wall) all;
    WallState *states;
    BodyWalls *bodies; /* or NULL; see collider/bodies.h */
    bool are_constant, frozen;

    /* The whole frames around the step. */
    Span window;
    int64_t first_step_of_window;
    Box *bounds; /* with offsets; empty for planes and for walls that are not active in the window */
    Bvh tree;
    Indices planes;
    Times events;
    double turn_rate;

    Span step;
    int64_t step_number;
    Times substep_ends;
    double default_threshold;

    /* Scratch. */
    Indices found, faces, near_bodies;
    SurfacePoints spots;
    TangentPlanes touches;
    ARRAY(WallContact) contacts;
    Pose body_pose;
};

/* A time inside a substep. What is active, open or followed then is so throughout the substep. */
static inline double walls_reference_time(const Walls *walls, int32_t substep) {
    return walls->substep_ends.items[substep] + MAX(walls_substep_seconds(walls, substep) / 2, INSTANT);
}

static inline int64_t wall_agent(const Walls *walls, int32_t wall) { return wall - walls->colliders->solids.count; }

/* Made if need be. It stays where it is until the window moves. */
BodyWall *body_wall(const Walls *walls, int32_t index);

static inline const Wall *wall_of(const Walls *walls, int32_t index) {
    return index < walls->all.count ? &walls->all.items[index] : &body_wall(walls, index)->wall;
}

static inline WallState *wall_state(const Walls *walls, int32_t index) {
    return index < walls->all.count ? &walls->states[index] : &body_wall(walls, index)->state;
}

void wall_state_free(WallState *wall);

static inline bool is_off_stage(Span active, Span span) {
    return active.to < span.from - INSTANT || span.to + INSTANT < active.from;
}

static inline double wall_threshold(const Walls *walls, const Wall *wall) {
    if (walls->frozen) return INFINITY;
    return is_set(wall->threshold) ? wall->threshold : walls->default_threshold;
}

/* As walls_find, without the bodies. */
Indices *walls_find_colliders(Walls *walls, Groups groups, Box box);

/* Whether it moves, deforms, opens, appears or leaves. */
bool wall_changes(const Walls *walls, int32_t index, Span span);

/* The wall with its poses set, but not yet deformed. */
WallState *wall_placed(Walls *walls, int32_t index);

/* For walls that deform. What they compute is kept until a whole window has passed without a call. */
void wall_deform(Walls *walls, int32_t index, int32_t substep, View *view);
const SweptTree *wall_swept_tree(Walls *walls, int32_t index);

/* As wall_planes, but appends to `touches`. */
void wall_touch(Walls *walls, int32_t wall, const WallPose *pose, Vec3 point, double reach, bool at_end);
