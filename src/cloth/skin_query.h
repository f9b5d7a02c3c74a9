/* The two kernels behind cloth/skin.h: finding a piece of skin near a point, and following skin from a triangle. */
#pragma once

#include "body/body.h"

/* A skin through one step. Each end's rows are relative to the agent's place at that end. */
typedef struct {
    const Body *body;
    const Row *start, *end; /* with packed normals */
    Vec3 drift;             /* of the agent's place over the step */
} MovingSkin;

/* Points to measure against the skin at the start of the step. Arrays are padded to whole batches. */
typedef struct {
    int32_t count;
    Row *point;        /* w: further than this from the skin, the answer need not be exact */
    int32_t *triangle; /* where to start; becomes where to start next time */
    Row *plane;        /* the skin's normal, and the height over it */
    Row *motion;       /* of the skin under the point; w is the square of how far to the side of it the point lies */
} Probes;

/* Walks each probe over the surface to the spot whose smooth normal passes through it. It stays on its own sheet of
 * skin where the body passes through itself. */
SIMD_DECLARE(void, skin_follow, const MovingSkin *skin, Probes *probes);

/* The body's sites at the start of a step, as columns that are padded to whole batches. */
typedef struct {
    int32_t count;
    float *x, *y, *z, *radius;
    Row *normal;
} PosedSites;

/* Each radius takes in the site's motion over a number of steps. */
SIMD_DECLARE(void, skin_pose_sites, const MovingSkin *skin, float scale, float steps, PosedSites *sites);

typedef struct {
    int32_t count;
    const Row *point;  /* w is how far it looks */
    const Row *known;  /* a plane as in Probes, or all zero */
    int32_t *triangle; /* becomes that of the nearest site in reach, or NONE */
} Search;

/* A point that knows a plane looks only for other skin: sites that face it, and that the plane does not cover.
 * `spare` is scratch with room for all the sites and a batch more, five times over. */
SIMD_DECLARE(void, skin_search, const Body *body, const PosedSites *sites, const Search *search, float *spare);
