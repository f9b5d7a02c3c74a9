/* The fastest vibration of a mesh, which sets the work of each pass. It is bounded element by element, with each
 * vertex's mass shared among its elements. The work is chosen for nearly all of a garment's area; the few slivers that
 * would need more are softened to fit. */
#pragma once

#include "core/simd.h"
#include "core/vec.h"

enum { MOST_CORNERS = 6 };

#define EACH_ENTRY(i, j)                                                                                               \
    _Pragma("GCC unroll 3") for (int i = 0; i < 3; i++) _Pragma("GCC unroll 3") for (int j = 0; j < 3; j++)

/* A batch of elements as linear systems: three strains that are weighted sums of the corners' moves, and their
 * stiffness. */
typedef struct {
    float weights[3][MOST_CORNERS][BATCH];
    float stiffness[3][3][BATCH];
} LinearElements;

/* The same, with strains that are mixed so that each has a stiffness of 1 and none to the others. */
typedef struct {
    int32_t slot[MOST_CORNERS][BATCH];
    float weights[MOST_CORNERS][3][BATCH];
    float area[BATCH];       /* how much it counts; 0 for an element that need not be resolved */
    float relaxation[BATCH]; /* seconds: viscosity over stiffness */
    int32_t material[BATCH]; /* from 0; each one is resolved by itself */
    float frequency2[BATCH]; /* found by vibrations_bound: the square of its highest angular frequency */
} Oscillators;

/* A lane with no stiffness gets no weights, and then counts for nothing. */
SIMD_DECLARE(void, oscillators_set_weights, Oscillators *batch, const LinearElements *elements);

/* Each of `count` elements uses its first `corners`. */
typedef struct {
    Oscillators *batches;
    int64_t count;
    int corners;
    const float *mass;
    int32_t slot_count;
} VibratingMesh;

/* The squared frequency that must be resolved, and the same times the relaxation time. */
typedef struct {
    double elastic, viscous;
} Vibrations;

Vibrations vibrations_bound(VibratingMesh mesh, Simd simd);

/* Its parts. By slot, the first sums what the elements claim of its mass; the second takes those sums over the mass. */
SIMD_DECLARE(void, oscillators_add_claims, const Oscillators *batch, int corners, double most, double *sums);
SIMD_DECLARE(void, oscillators_find_frequencies, Oscillators *batch, int corners, double most, const double *per_mass);
