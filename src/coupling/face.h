/* What cloth and particles tell each other: moving triangles one way, and loads on vertices the other. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

/* A triangle's linear motion over the last step. */
typedef struct {
    int64_t vertex[3];
    Vec3 from[3], to[3];
    float mass[3];       /* with what particles had added; 0 for a vertex that nothing can move */
    float backing[3][3]; /* the normal of the solid that each vertex ends on, or zero */
    int32_t owner[3];    /* the rank of each vertex, for ClothLoad */
    float thickness, friction;
    uint64_t groups;
} ClothFace;

typedef ARRAY(ClothFace) ClothFaces;

/* What particles do to a vertex. In the next step the vertex weighs `mass` more, takes `kick` at once, and takes
 * `impulse` evenly over that step (both N s). The added mass is inertia only: it starts at the vertex's
 * mean speed over the last step, and gravity does not pull on it. */
typedef struct {
    int64_t vertex;
    int32_t owner;
    Vec3 impulse, kick;
    double mass;
} ClothLoad;
