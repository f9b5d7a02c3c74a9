/* The inside of Walls: each collider or body as it is posed during the span. For the files that answer queries. */
#pragma once

#include "body/pose.h"
#include "collider/solid.h"
#include "collider/walls.h"

/* A part of one of the span's legs, in shares of the leg. */
typedef struct {
    int32_t leg;
    double from, to;
} Stint;

static inline Stint stint_of_leg(int32_t leg) { return (Stint){leg, 0, 1}; }
static inline Stint stint_at_start(void) { return (Stint){0, 0, 0}; }

/* A wall during a stint. Its two poses are those at the start and at the end. */
typedef struct {
    Affine to_scene[2], to_own[2];
    double magnify; /* the most that to_own lengthens anything */
    View view;
    bool active, rigidly_still;
} Stance;

typedef struct {
    int64_t first_knot;
    Flex flex;
} KnotFlex;

/* Where a deforming wall's triangles go between two knots, in its own frame. It is far smaller than all the flexes. */
typedef struct {
    int64_t first_knot, last_knot;
    Bvh tree;
    double *speeds; /* the most, for each triangle */
} Roam;

typedef struct {
    const Solid *solid; /* NULL for a body */
    const Shape *shape;
    Groups groups;
    CrossingSides front; /* which sides stop things; the outside is CROSS_FROM_FRONT */
    double offset, friction, bounce, threshold;
    bool is_constant; /* at all times */
    bool deforms;

    int64_t posed_for; /* the span that the rest is about */
    bool changes;
    ARRAY(Stance) stances; /* for each leg, or one for all if it does not change */
    ARRAY(KnotFlex *) flexes;
    Roam roam;
} Wall;

/* A tangent plane of a wall, in the scene. */
typedef struct {
    Vec3 normal, point;
    Vec3 motion;     /* of the surface, over the stint */
    double distance; /* of the point that was asked about; negative behind the wall */
    int32_t wall, face;
} Touch;

typedef ARRAY(Touch) Touches;

struct Walls {
    const Colliders *colliders;
    const Cast *cast;
    ARRAY(Wall) all;
    Shape *body_shapes; /* by character */
    bool are_constant;

    /* The whole frames around the span. */
    Span window;
    int64_t first_span_of_window;
    Box *bounds; /* with offsets; empty for planes and for walls that are not active in the window */
    Bvh tree;
    Indices planes;
    Times events;
    double turn_rate;

    Span span;
    int64_t span_number;
    Times leg_ends;
    double default_threshold;

    /* Scratch. */
    Indices found, faces;
    Spots spots;
    Touches touches;
    ARRAY(WallContact) contacts;
    Pose pose;
};

static inline int32_t walls_leg_count(const Walls *walls) { return (int32_t)walls->leg_ends.count - 1; }

static inline double walls_leg_seconds(const Walls *walls, int32_t leg) {
    return walls->leg_ends.items[leg + 1] - walls->leg_ends.items[leg];
}

/* The moment that says what holds throughout a leg. */
static inline double walls_era(const Walls *walls, int32_t leg) {
    return walls->leg_ends.items[leg] + MAX(walls_leg_seconds(walls, leg) / 2, INSTANT);
}

static inline int64_t wall_agent(const Walls *walls, int32_t wall) { return wall - walls->colliders->solids.count; }

static inline bool wall_is_plane(const Wall *wall) { return wall->solid && wall->solid->source->shape == SHAPE_PLANE; }
static inline bool wall_is_container(const Wall *wall) { return wall->front == CROSS_FROM_BACK; }

static inline double wall_threshold(const Walls *walls, const Wall *wall) {
    return is_set(wall->threshold) ? wall->threshold : walls->default_threshold;
}

/* Leaves in `found`, and returns, the walls of these groups that may come into the box with their offsets. */
const Indices *walls_find(Walls *walls, Groups groups, Box box);

/* Whether it moves, deforms, opens, appears or leaves. */
bool wall_changes(const Walls *walls, int32_t index, Span span);

/* Poses the wall if need be. The result may be put in `spare`. */
const Stance *wall_stance(Walls *walls, int32_t index, Stint stint, Stance *spare);

static inline const Stance *wall_at_start(Walls *walls, int32_t wall) {
    return wall_stance(walls, wall, stint_of_leg(0), NULL);
}

/* The wall with its stances set, but not yet deformed. */
Wall *wall_placed(Walls *walls, int32_t index);

/* For walls that deform. What they compute is kept until a whole window has passed without a call. */
void wall_deform(Walls *walls, int32_t index, int32_t leg, View *view);
const Roam *wall_roam(Walls *walls, int32_t index);
void wall_forget_deformation(Wall *wall);

/* Questions to one wall that is active. */

static inline bool stance_contains(const Stance *stance, Vec3 point) {
    return stance->view.shape->methods->contains(&stance->view, affine_point(&stance->to_own[0], point));
}

/* The nearest spot at the start; see ShapeMethods. */
static inline Spot stance_nearest(const Stance *stance, Vec3 point, double limit) {
    return stance->view.shape->methods->nearest(&stance->view, affine_point(&stance->to_own[0], point), limit);
}

/* The plane through a spot whose normal is `normal` in the wall's own frame. Its distance is left 0. */
Touch stance_touch(const Stance *stance, int32_t wall, const Spot *spot, Vec3 normal, bool at_end);

/* Appends to `touches` the planes where the wall is locally nearest and within reach, those from behind included. */
void wall_touch(Walls *walls, int32_t wall, const Stance *stance, Vec3 point, double reach, bool at_end);

/* Whether a point that goes from one place at the start to another at the end crosses the wall from one of the sides,
 * before `*share` of the way. Then that is set, and `*touch` is the plane at the end. */
bool wall_cast(int32_t wall, const Stance *stance, Move3 path, CrossingSides sides, double *share, Touch *touch);

/* As walls_clearance, for one wall and without its offset. */
double wall_clearance(Walls *walls, int32_t index, Vec3 point, double limit);
