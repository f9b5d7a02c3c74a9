/* What all agents of one character share: its skin, and the tables that pose and search it. Constant once made. */
#pragma once

#include "body/rig.h"
#include "body/skin_samples.h"
#include "body/skinning.h"
#include "scene/scene.h"

typedef struct {
    const Character *character;
    const Rig *rig;          /* or NULL */
    const PointCache *cache; /* or NULL; with neither, the body is rigid */

    int32_t point_count, triangle_count;
    Vec3 *points;        /* the bind pose, in the character's own space */
    Triangle *triangles; /* wound outward */
    Uv *uvs;             /* three for each triangle, or NULL */
    Face *faces;         /* the same triangles */
    float size_class;    /* the power of two that is nearest to its size over a person's */
    Sites sites;
    SkinSamples samples;

    Affine *bind_bones; /* with a rig: each bone in the bind pose */
    Skinning skinning;  /* with a rig */
    Box *bone_boxes;    /* with a rig: around the points that each bone moves, in its mesh's space */
} Body;

Body *body_create(const Scene *scene, const Character *character);
void body_destroy(Body *body);

/* The body's triangles over the points of some pose. */
static inline SkinMesh body_mesh(const Body *body, const Vec3 *points) {
    return (SkinMesh){points, body->triangles, body->point_count, body->triangle_count};
}
