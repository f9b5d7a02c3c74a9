/* The fastest vibration of a mesh, which sets the work of each pass. It is bounded element by element, with each
 * vertex's mass shared among its elements. The work is chosen for nearly all of a garment's area; the few slivers that
 * would need more are softened to fit. */
#pragma once

#include "cloth/model/matrix.h"

enum { MOST_CORNERS = 6 };

/* An element as a linear system: three strains that are weighted sums of its corners' moves, and their stiffness. */
typedef struct {
    int32_t slot[MOST_CORNERS];
    float weights[3][MOST_CORNERS];
    float stiffness[3][3];
    float area;       /* how much it counts; 0 for an element that need not be resolved */
    float relaxation; /* seconds: viscosity over stiffness */
    int32_t material; /* from 0; each one is resolved by itself */
} LinearElement;

/* The same, with strains that are mixed so that each has a stiffness of 1 and none to the others. */
typedef struct {
    int32_t slot[MOST_CORNERS];
    float weights[MOST_CORNERS][3];
    float area, relaxation;
    int32_t material;
    float frequency2; /* found by vibrations_bound: the square of its highest angular frequency */
} Oscillator;

Oscillator oscillator_of(const LinearElement *element);

/* The squared frequency that must be resolved, and the same times the relaxation time. */
typedef struct {
    double elastic, viscous;
} Vibrations;

/* Each element uses its first `corners`. */
Vibrations vibrations_bound(Oscillator *elements, int64_t count, int corners, const float *mass, int32_t slot_count);
