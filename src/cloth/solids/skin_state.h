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
    ARRAY(Row) rows[2];

    /* Posed when first asked for in a step. */
    PosedSites sites;
    PosedSamples samples;
    bool sites_posed;
    int sample_steps; /* how far the samples look ahead, or 0 */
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
void skin_search_points(Skin *skin, int32_t first, int32_t end);

static inline void skin_add_probe(Skin *skin, int32_t vertex, int32_t triangle) {
    int32_t probe = skin->probes.count++;
    skin->probed[probe] = vertex;
    skin->probes.point[probe] = search_point(&skin->points, vertex);
    skin->probes.triangle[probe] = triangle;
    __builtin_prefetch(&skin->moving.body->faces[triangle]);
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

static inline void skin_offer(const Skin *skin, const PlaneRows *rows, int32_t probe, Row plane) {
    int32_t vertex = skin->probed[probe];
    SolidPlane solid = {plane, skin->probes.motion[probe]};
    float room = MIN(plane.w, plane_room(solid, rows->move[vertex]));
    if (room < SKIN_MARGIN * skin->moving.scale + skin->points.thickness[vertex]) offer_plane(rows, vertex, solid);
}

/* The room that a probe's plane and the vertex's base leave between them at the end of the step. */
static inline float room_over_base(const Skin *skin, SolidPlane base, int32_t probe, Row plane) {
    Vec3 closing = vec_sub(row_vec(skin->probes.motion[probe]), row_vec(base.surface));
    return plane.w + base.plane.w + 0.5f * (float)vec_dot(vec_sub(row_vec(base.plane), row_vec(plane)), closing);
}
