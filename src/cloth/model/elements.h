/* The finite elements of a garment's bending. They have the stated stiffness on any mesh, in the axes of the weave.
 * Their members are all 32 bits wide, so that they can be packed in batches. */
#pragma once

#include "cloth/model/vibrations.h"

/* A triangle's curvature, from the angles at its three sides (Grinspun et al. 2006). Corners 3 to 5 are its neighbours'
 * far corners, beyond the sides that face corners 0 to 2; at a free edge, that corner itself. */
typedef struct {
    int32_t slot[6];
    float stiffness[6];     /* from angles to moments: the diagonal, then the entries that lack side 0, 1 and 2 */
    float cos[3], sin[3];   /* of the angles at rest */
    float inverse_area2[4]; /* of the neighbours and then itself, at rest */
    float frequency2, relaxation;
} BendElement;

/* Elements in the order in which their forces add up: those within one patch, patch by patch, and then those that span
 * several. Those of patch p are first[p] to first[p + 1], and the spanning ones come as one more patch. */
typedef struct {
    int32_t *words; /* `width` for each element, of which the first `corners` are slots */
    int32_t *first;
    int32_t count, width, corners;
    Vibrations vibrations;
} Elements;
