/* What is inside a Skin, for the files that implement cloth/skin.h. */
#pragma once

#include "cloth/skin.h"
#include "cloth/skin_query.h"

/* Metres. A plane is offered when it leaves less room than this, since the real motion differs from the expected. */
#define SKIN_MARGIN 0.012f

struct Skin {
    const Cast *cast;
    int64_t agent;
    double from, to;
    Pose pose; /* at `to` */
    MovingSkin moving;
    Vec3 origin; /* of the rows at the start */
    float scale, offset, friction;
    int steps_between_searches;
    bool searches; /* in this step */
    ARRAY(Row) rows[2];

    PosedSites sites;
    bool sites_posed;
    ARRAY(float) site_numbers;

    /* Scratch for one run. */
    int32_t room;
    Probes probes;
    int32_t *probed;     /* the vertex of each probe */
    Row *points, *known; /* by vertex, as in Search */
    int32_t *found;
};

/* A worn vertex follows two sheets of skin: its home, which it started on, and the nearest other one, its guest. */
typedef struct {
    uint32_t home : 31; /* triangle + 1, or 0 */
    uint32_t far : 1;   /* from home: nothing to do until the next search */
    uint32_t guest : 31;
    uint32_t passing : 1; /* the guest has gone through the cloth, and is ignored until it has come back or left */
} Recall;

_Static_assert(sizeof(Recall) == sizeof(SkinMemory), "a Recall is stored as a SkinMemory");

static inline Recall recall_of(SkinMemory memory) {
    Recall recall;
    memcpy(&recall, &memory, sizeof recall);
    return recall;
}

static inline SkinMemory memory_of(Recall recall) {
    SkinMemory memory;
    memcpy(&memory, &recall, sizeof memory);
    return memory;
}

static inline float row_dot(Row a, Row b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Row row_sub(Row a, Row b) { return (Row){a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }

/* Whether a probe found skin under it, and not the rim of an open body or the end of its walk. */
static inline bool probe_landed(Row plane, Row motion) { return motion.w < 0.5f * plane.w * plane.w + 5e-5f; }

/* Makes room for a run, and fills `points`: each vertex in the skin's frame, and how far it must look to be safe for a
 * number of steps. */
void skin_take_run(Skin *skin, const TouchRun *run, int steps);
/* Fills `found` from `points` and `known`. */
void skin_search_run(Skin *skin, int32_t count);

static inline void skin_add_probe(Skin *skin, int32_t vertex, int32_t triangle) {
    int32_t probe = skin->probes.count++;
    skin->probed[probe] = vertex;
    skin->probes.point[probe] = skin->points[vertex];
    skin->probes.triangle[probe] = triangle;
}

static inline void skin_follow_probes(Skin *skin) {
    SIMD_PICK(skin->cast->simd, skin_follow)(&skin->moving, &skin->probes);
}

/* A probe's plane, with the gap that the vertex must keep taken off. */
static inline Row skin_plane(const Skin *skin, const TouchRun *run, int32_t vertex, Row plane) {
    plane.w -= skin->offset + run->from[vertex].w;
    return plane;
}

static inline void skin_offer(const Skin *skin, const TouchRun *run, int32_t vertex, Row plane, Row motion) {
    plane = skin_plane(skin, run, vertex, plane);
    motion.w = skin->friction;
    if (touch_room(plane, motion, run->move[vertex]) < SKIN_MARGIN + run->from[vertex].w)
        touch_offer(run, vertex, plane, motion);
}
