/* Linear blend skinning in batches. The points of a batch share one short list of bones, so no lane has to gather. */
#pragma once

#include "body/rig.h"
#include "core/simd.h"

/* An affine map as kernels read it: where the three axes and the origin go. */
typedef struct {
    float column[4][3];
} BoneMatrix;

typedef struct {
    _Alignas(64) float point[3][BATCH];
    float normal[BATCH]; /* packed, as below */
} SkinningBatch;

/* The weights of one bone in one batch. */
typedef struct {
    _Alignas(64) float weight[BATCH];
} SkinningShare;

typedef struct {
    ARRAY(SkinningBatch) batches;
    ARRAY(SkinningShare) shares;
    Indices bones;      /* by share */
    Indices end_shares; /* by batch; its shares start where those of the one before end */
} Skinning;

/* A unit normal travels in the bits of a row's w: this many bits for each of x, y and z, from the lowest up, each
 * NORMAL_ZERO + NORMAL_ONE times its value. */
enum { NORMAL_BITS = 10, NORMAL_ZERO = 512, NORMAL_ONE = 511 };

Row row_with_normal(Vec3 point, Vec3 normal);
Vec3 row_normal(Row row);

/* `normals` are in the space of the rig's points. */
Skinning skinning_create(const Rig *rig, const Vec3 *normals);
void skinning_free(Skinning *skinning);

/* The rows that hold a number of points: whole batches. */
static inline int64_t skinning_rows(int64_t points) { return (points + BATCH - 1) / BATCH * BATCH; }

/* Writes a position and a normal for each point. */
SIMD_DECLARE(void, skinning_apply, const Skinning *skinning, const BoneMatrix *bones, Row *rows);
