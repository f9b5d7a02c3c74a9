/* All the cloth of a scene, spread over the ranks by patch. Vertex ids are rows of a frame's cloth. */
#pragma once

#include "coupling/boulder.h"
#include "coupling/face.h"
#include "scene/datasets.h"
#include "scene/incidents.h"
#include "step/world.h"

typedef struct Cloth Cloth;

/* Steps in a frame: `substeps`, or else the base count, of which fast agents take a multiple. */
int cloth_steps_per_frame(const Scene *scene);
/* In a retake the stored cloth changes course at each sub-frame, so a frame's slices come in as many parts. */
static inline int stored_parts(const Scene *scene) { return scene->against ? scene->output.samples : 1; }

/* Collective. The cloth as it is at the start of `first`, the first slice of the run, pre-roll included. A scene
 * with no cloth gets one that does nothing. */
Cloth *cloth_create(const World *world, Slice first);
void cloth_destroy(Cloth *cloth);

/* Collective. Fills in the air's velocity at some points for the frame. */
typedef struct {
    void (*sample)(void *context, const Vec3 *points, int64_t count,
                   Vec3 *velocities); /* may work in place; NULL: `uniform` holds */
    void *context;
    Vec3 uniform;
} ClothAir;

/* Collective. It cannot fail: a garment that cannot do what is asked is rescued. */
void cloth_advance(Cloth *cloth, Slice slice, const ClothAir *air);

/* Collective. The last frame, or with a `sample` above 0 that sub-frame on the way to it. */
void cloth_write_frame(const Cloth *cloth, int sample, FrameSink *sink);
/* Collective. Loading replaces the state of a cloth just created from the same scene. */
void cloth_save(const Cloth *cloth, StateSink *sink);
void cloth_load(Cloth *cloth, StateSource *source);

typedef struct {
    int64_t owned_vertices; /* by this rank; the rest is over all ranks and the whole run */
    double motion;          /* metres that vertices moved, summed */
    double motion_cut;      /* metres by which the guard changed those moves, summed */
} ClothCounts;

/* Whether the ranks of a node share one copy of the tables of garments with this mesh. */
static inline bool mesh_is_in_common(const Mesh *mesh) { return mesh->points.count >= 1 << 15; }

/* The cost of a vertex that is not simulated, beside one that is. */
#define IDLE_WORK 0.02
/* An outfit is cut up if it is more than this part of a rank's work. */
#define LARGEST_WHOLE_SHARE 0.3

/* Collective. */
ClothCounts cloth_counts(const Cloth *cloth);
/* Of the whole run, on rank 0. */
ClothIncidents cloth_incidents(const Cloth *cloth);

/* Asks cloth_advance to keep what cloth_patch_faces needs; call it once, before the first slice. */
void cloth_keep_faces(Cloth *cloth);

/* A patch is a hundred or so vertices and their triangles; each triangle is in one patch, on one rank. The index
 * runs over this rank's patches and holds until the next cloth_advance. */
int64_t cloth_patch_count(const Cloth *cloth);
/* Holds the patch's triangles, with their thickness, through the last slice. */
Box cloth_patch_bounds(const Cloth *cloth, int64_t index, uint64_t *groups);
/* Appends the patch's triangles. */
void cloth_patch_faces(const Cloth *cloth, int64_t index, ClothFaces *faces);

/* Collective. Loads on one vertex add up in fixed point, so their order and the ranks that give them do not matter. */
void cloth_add_loads(Cloth *cloth, const ClothLoad *loads, int64_t count);

/* Where a patch is expected to be through the next slice. */
Box cloth_patch_expected_bounds(const Cloth *cloth, int64_t index);
/* Before cloth_advance, with the same list on all ranks. It must last until the next call. */
void cloth_expect_boulders(Cloth *cloth, Boulders boulders);
/* Collective, after it. A new list with one push for each of those. */
BoulderPushes cloth_boulder_pushes(const Cloth *cloth);
