/* Where cloth meets solids. Once a step, colliders and bodies give each vertex up to two moving planes, and the
 * material passes keep the vertex in front of them. */
#pragma once

#include "cloth/state/state.h"

/* The gap of a plane that is not there. */
#define NO_PLANE 1e9f
/* How an overlap with a solid is closed: by a share of it in each step, and at no more metres a second than this. */
#define MENDED_SHARE 0.5f
#define MENDING_SPEED 1.0f
/* Two planes pinch cloth if the cosine between their normals is under the first. It keeps the second as room between
 * them, in thicknesses. */
#define PINCH_COSINE (-0.5f)
#define PINCH_ROOM 1.6f

/* A vertex that has moved by `d` after a share `s` of the step must keep gap + normal . (d - s * motion) >= 0.
 * The gap counts from the vertex's start, less its thickness and the solid's offset. A negative one is closed over
 * a few steps and gives no speed. Two planes that leave no room are read as a pinch, and both give way. */
typedef struct {
    Row plane;   /* unit normal, and gap */
    Row surface; /* the surface's motion over the step, and friction */
} SolidPlane;

static inline SolidPlane plane_in_lane(const PlaneLanes *planes, int lane) {
    return (SolidPlane){row_of(lanes_get(&planes->normal, lane), planes->gap[lane]),
                        row_of(lanes_get(&planes->motion, lane), planes->friction[lane])};
}

static inline void plane_into_lane(PlaneLanes *planes, int lane, SolidPlane solid) {
    lanes_set(&planes->normal, lane, row_vec(solid.plane));
    lanes_set(&planes->motion, lane, row_vec(solid.surface));
    planes->gap[lane] = solid.plane.w;
    planes->friction[lane] = solid.surface.w;
}

/* The room that a plane leaves once the expected motion is made. */
static inline float plane_room(SolidPlane solid, Row move) {
    Row plane = solid.plane, surface = solid.surface;
    return plane.w + plane.x * (move.x - surface.x) + plane.y * (move.y - surface.y) + plane.z * (move.z - surface.z);
}

/* What a batch of worn vertices knows of its bases, which are the skin that each lies on. */
typedef struct {
    PlaneLanes planes;     /* however far away; the normal is zero without a base, and the gap NO_PLANE while unknown */
    float kept[BATCH];     /* the gap that the vertex keeps from its wearer */
    float encloses[BATCH]; /* 1 if the garment goes all around the base, else 0 */
} BaseLanes;

/* The vertices from `first` up to `end` of some whole batches. Solids offer planes straight into those, the tighter one
 * first; gaps start as NO_PLANE. */
typedef struct {
    VertexBatch *batches;
    BaseLanes *bases; /* of worn cloth, once its wearer has been asked */
    const Row *move;  /* the expected motion; the real one may differ by some millimetres, more in an impact */
    int32_t first, end;
} PlaneRows;

static inline SolidPlane offered_plane(const PlaneRows *rows, int32_t vertex, int which) {
    return plane_in_lane(&rows->batches[(uint32_t)vertex / BATCH].planes[which], (uint32_t)vertex % BATCH);
}

static inline SolidPlane base_plane(const PlaneRows *rows, int32_t vertex) {
    return plane_in_lane(&rows->bases[(uint32_t)vertex / BATCH].planes, (uint32_t)vertex % BATCH);
}

static inline float kept_from_wearer(const PlaneRows *rows, int32_t vertex) {
    return rows->bases[(uint32_t)vertex / BATCH].kept[(uint32_t)vertex % BATCH];
}

/* Offers a vertex one more plane; it keeps the two tightest. */
static inline void offer_plane(const PlaneRows *rows, int32_t vertex, SolidPlane solid) {
    PlaneLanes *planes = rows->batches[vertex / BATCH].planes;
    SolidPlane first = offered_plane(rows, vertex, 0);
    Row move = rows->move[vertex];
    float room = plane_room(solid, move);
    if (room < plane_room(first, move)) {
        plane_into_lane(&planes[1], vertex % BATCH, first);
        plane_into_lane(&planes[0], vertex % BATCH, solid);
    } else if (room < plane_room(offered_plane(rows, vertex, 1), move)) {
        plane_into_lane(&planes[1], vertex % BATCH, solid);
    }
}

/* One patch's vertices, as solids are asked about them. */
typedef struct {
    PlaneRows rows;
    Vec3 origin;     /* near the patch, and the same on any rank */
    const Row *from; /* at the start of the step, relative to `origin`; w is the thickness */
    Box bounds;      /* in the world: holds from, from + move, and the thickness around both */
    float longest_move, thickest;
} SolidQuery;

/* Where vertices start a step, and how thick they are. */
typedef struct {
    const FixedRow *start;
    float thickness;
    const float *shares; /* of that for each vertex, or NULL */
} VertexStarts;
