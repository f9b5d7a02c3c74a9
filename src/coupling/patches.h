/* The cloth as particles meet it in one slice: patches whose triangles move in straight lines. Times are shares of the
 * slice, 0 at its start and 1 at its end; beyond that the motion carries on. */
#pragma once

#include "core/bvh.h"
#include "coupling/boulder.h"
#include "coupling/face.h"

/* Space in which there is cloth, or a particle, of some groups. */
typedef struct {
    Box bounds;
    uint64_t groups;
} Region;

typedef ARRAY(Region) Regions;

static inline Region region_union(Region a, Region b) {
    return (Region){box_union(a.bounds, b.bounds), a.groups | b.groups};
}

/* One patch of cloth. Its triangles are fetched when a particle first comes near. */
typedef struct {
    Box bounds;
    uint64_t groups;
    int64_t id;           /* the cloth solver's number for it; negative if it came from another rank */
    int64_t first, count; /* in `faces`; `first` is negative until they are there */
} ClothPatch;

typedef struct {
    ARRAY(ClothPatch) all;
    Bvh tree; /* over the patches */
    ClothFaces faces;
    ARRAY(Box) face_bounds, run_bounds; /* of each face, and of each run of consecutive faces */
    Indices near;
    void (*fetch)(const void *context, int64_t patch, ClothFaces *faces); /* appends a patch's triangles */
    const void *context;
} ClothPatches;

/* Drops all patches, and keeps the memory. */
void patches_clear(ClothPatches *patches);
void patches_free(ClothPatches *patches);

/* A patch that `fetch` knows. */
void patches_announce(ClothPatches *patches, int64_t id, Box bounds, uint64_t groups);
/* A patch with its triangles. */
void patches_add(ClothPatches *patches, Box bounds, uint64_t groups, const ClothFace *faces, int64_t count);
/* Call after adding patches, and before any search. */
void patches_index(ClothPatches *patches);

/* Fetches the patch's triangles, unless they are there. This may move `faces`. */
void patches_fetch(ClothPatches *patches, ClothPatch *patch);

/* What one particle may meet: the patches in its groups that overlap its `horizon`. Its rank is sure to have those, and
 * may have others, which it must not see. */
typedef struct {
    ClothPatches *patches;
    uint64_t groups;
    Box horizon;
} PatchView;

/* Replaces `faces` by those in view that, with their thickness, may enter `box` in this slice or the next. Their order
 * depends on the ranks. This may move `patches->faces`. */
void patches_find(const PatchView *view, Box box, Indices *faces);

static inline Vec3 face_corner(const ClothFace *face, int corner, double time) {
    return time == 1 ? face->to[corner] : vec_lerp(face->from[corner], face->to[corner], time);
}

Vec3 face_point(const ClothFace *face, Vec3 weights, double time);
/* Whether a corner can give no way to a push against `normal`. */
static inline bool corner_is_backed(const ClothFace *face, int corner, Vec3 normal) {
    return face->mass[corner] == 0 || vec_dot(floats_vec(face->backing[corner]), normal) > BACKING_COSINE;
}

/* How far a point of the triangle can stand in for a wall against a particle of `mass`: 1 if it weighed as much in its
 * last step, or is pinned. */
double face_firmness(const ClothFace *face, Vec3 weights, double mass);
/* An order of triangles that does not depend on the ranks, to break ties. */
bool face_precedes(const ClothFace *a, const ClothFace *b);
