/* What is inside a Skin, for the files that implement cloth/solids/skin.h. */
#pragma once

#include "cloth/solids/skin_query.h"

struct Skin {
    const Cast *cast;
    Staging staging;
    int64_t agent;
    double to;
    Pose pose; /* at `to` */
    MovingSkin moving;
    float size_class; /* of its body */
    ARRAY(Row) rows[2];

    /* Posed when first asked for in a step. */
    PosedSites sites;
    PosedSamples samples;
    bool sites_posed, samples_posed;
    ARRAY(float) site_numbers;

    /* Scratch for one query. */
    int32_t room;
    SearchPoints points;
    Probes probes;
    int32_t *probed; /* the vertex of each probe */
};

static inline float row_dot(Row a, Row b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

/* Makes room for so many vertices, with no probes. */
void skin_begin_query(Skin *skin, int32_t count);
/* Fills in the search points' triangles. */
void skin_search_query(Skin *skin, const SolidQuery *query);

static inline void skin_add_probe(Skin *skin, int32_t vertex, int32_t triangle) {
    int32_t probe = skin->probes.count++;
    skin->probed[probe] = vertex;
    skin->probes.point[probe] = skin->points.point[vertex];
    skin->probes.triangle[probe] = triangle;
}

static inline void skin_follow_probes(const Skin *skin) {
    SIMD_PICK(skin->cast->simd, skin_follow)(&skin->moving, &skin->probes);
}

/* A probe's plane, with the gap that its vertex keeps taken off. */
static inline Row skin_plane(const Skin *skin, int32_t probe, float gap) {
    Row plane = skin->probes.plane[probe];
    plane.w -= gap;
    return plane;
}

static inline void skin_offer(const Skin *skin, const SolidQuery *query, int32_t probe, Row plane) {
    int32_t vertex = skin->probed[probe];
    Row motion = skin->probes.motion[probe];
    float room = MIN(plane.w, plane_room(plane, motion, query->move[vertex]));
    if (room < SKIN_MARGIN * skin->moving.scale + query->from[vertex].w)
        query_offer_plane(query, vertex, plane, motion);
}

/* The room that a probe's plane and the vertex's base leave between them at the end of the step. */
static inline float room_over_base(const Skin *skin, const SolidQuery *query, int32_t probe, Row plane) {
    int32_t vertex = skin->probed[probe];
    Row base = query->bases.planes.plane[vertex], motion = skin->probes.motion[probe];
    Vec3 closing = vec_sub(row_vec(motion), row_vec(query->bases.planes.surface[vertex]));
    return plane.w + base.w + 0.5f * (float)vec_dot(vec_sub(row_vec(base), row_vec(plane)), closing);
}
