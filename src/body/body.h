/* What all agents of one character share: its skin, and the tables that pose and search it. Constant once made. */
#pragma once

#include "body/rig.h"
#include "body/skinning.h"
#include "scene/scene.h"

/* A small connected piece of skin. Searches for the nearest skin start from these. */
typedef struct {
    int32_t triangle; /* in its middle */
    float radius;
} Site;

typedef ARRAY(Site) Sites;

/* Boxes in the character's own space that hold the skin through equal spans of one clip, or of the cache. */
typedef struct {
    double seconds; /* of each span */
    ARRAY(Box) boxes;
} Envelope;

/* Four numbers, so that kernels can load it as a Row. */
typedef struct {
    int32_t corner[3];
    int32_t site;
} Face;

typedef struct {
    const Character *character;
    const Rig *rig;          /* or NULL */
    const PointCache *cache; /* or NULL; with neither, the body is rigid */
    bool cache_loops;        /* it ends where it starts; any other cache holds its ends */

    int32_t point_count, triangle_count;
    Vec3 *points;        /* the bind pose, in the character's own space */
    Triangle *triangles; /* wound outward */
    Face *faces;         /* the same triangles */
    Triangle *across;    /* for each corner of a triangle, the triangle beyond the edge opposite it, or NONE */
    Sites sites;
    Box bind_box;

    Skinning skinning;   /* with a rig */
    Box *bone_boxes;     /* with a rig: around the points that each bone moves, in its mesh's space */
    Envelope *envelopes; /* one for each clip, empty unless an agent plays it; or one for the cache */
} Body;

Body *body_create(const Scene *scene, const Character *character);
void body_destroy(Body *body);
