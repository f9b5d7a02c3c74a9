/* A skinned body as its file gives it: one welded skin, a tree of joints, and clips. Constant once it is finished. */
#pragma once

#include "body/quaternion.h"
#include "scene/common.h"
#include "scene/mesh.h"

/* A joint's place in its parent: scaled, then turned, then moved. */
typedef struct {
    Vec3 position;
    Quaternion rotation;
    Vec3 scale;
} Local;

typedef struct {
    int32_t parent; /* an earlier joint, or NONE */
    Local rest;     /* where a clip leaves it if it has no keys for it */
    Local bind;     /* in the pose that garments are modelled around */
} Joint;

/* A joint as the skin sees it. Meshes that were bound in different places have a bone each for one joint. */
typedef struct {
    int32_t joint;
    Affine from_mesh; /* into the joint's frame */
} Bone;

typedef struct {
    int32_t bone;
    float weight;
} Influence;

typedef ARRAY(Influence) Influences;

typedef enum { CHANNEL_POSITION, CHANNEL_ROTATION, CHANNEL_SCALE } ChannelKind;
typedef enum { KEYS_LINEAR, KEYS_STEP, KEYS_CUBIC } Interpolation;

typedef struct {
    int32_t joint;
    ChannelKind kind;
    Interpolation interpolation;
    ARRAY(double) times;      /* seconds, never descending; at least one */
    ARRAY(Quaternion) values; /* w is unused but for rotations; cubic keys have three: slope in, value, slope out */
} Channel;

typedef struct {
    char *name; /* may be empty */
    double duration;
    ARRAY(Channel) channels;
} Clip;

typedef struct Rig {
    Affine from_file; /* into metres and the scene's axes */
    Points points;    /* as their meshes hold them */
    Triangles triangles;
    Indices first_influence; /* one for each point, and one more */
    Influences influences;   /* each point's are in ascending order of bone, and add up to 1 */
    ARRAY(Joint) joints;
    ARRAY(Bone) bones;
    ARRAY(Clip) clips;
} Rig;

/* The influences on one point. */
#define EACH_INFLUENCE(influence, rig, point)                                                                          \
    for (const Influence *influence = (rig)->influences.items + (rig)->first_influence.items[point];                   \
         influence < (rig)->influences.items + (rig)->first_influence.items[(point) + 1]; influence++)

int32_t rig_heaviest_bone(const Rig *rig, int64_t point);

/* For readers. Influences may come in any order and need not add up to 1. A point with none follows `spare_bone`. */
void rig_add_point(Rig *rig, Vec3 point, const Influence *influences, int64_t count, int32_t spare_bone);
/* For readers. Welds points that always coincide, drops unused ones, and puts those with the same bones together. */
void rig_finish(Rig *rig);
void rig_free(Rig *rig);

static inline bool affine_mirrors(const Affine *map) { return vec_dot(map->x, vec_cross(map->y, map->z)) < 0; }

static inline double looped_time(double time, double duration) {
    return duration > 0 ? time - duration * floor(time / duration) : 0;
}

Affine local_affine(Local local);
/* Shear is lost. */
Local local_of_affine(const Affine *map);

/* Moves the joints that the clip has keys for to where they are at a time. The clip loops. */
void clip_sample(const Clip *clip, double time, Local *locals);
/* Each joint's frame in the character's own space. */
void rig_place_joints(const Rig *rig, const Local *locals, Affine *frames);
