/* Holds back the smoothing of subdivided cloth where it would make a crossing. With none, the fine mesh is the surface
 * that was simulated. */
#pragma once

#include "scene/mesh.h"

/* Some garments end to end. */
typedef struct {
    Points flat, smooth;
    Triangles triangles;
} FineCloth;

void fine_cloth_free(FineCloth *cloth);

/* A vertex gives up its smoothing in so many equal parts. */
enum { FULL_RESTRAINT = 4 };

static inline Vec3 restrained(Vec3 smooth, Vec3 flat, int restraint) {
    return vec_lerp(flat, smooth, 1 - (double)restraint / FULL_RESTRAINT);
}

/* For each vertex, in a new block: the parts that it gives up, so that triangles keep a gap or are not smoothed. */
uint8_t *restraints_find(const FineCloth *cloth, double gap);

/* Whether any restraints could leave the two closer than the gap. */
bool fine_cloths_may_meet(const FineCloth *one, const FineCloth *other, double gap);
