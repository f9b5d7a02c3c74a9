/* The cloth's material: small-step XPBD (Macklin et al. 2019), one sweep in each of several passes a step. The
 * kernels work on one garment's owned vertices, and on moves from the start of the step, which stay precise. */
#pragma once

#include "cloth/island.h"
#include "cloth/touch.h"

/* A stretch batch's edges at the start of the step. */
typedef struct {
    Lanes3 edge;
    float forgiven[BATCH]; /* length that is not pulled back in this step */
} Spans;

typedef struct {
    const Piece *piece;
    VertexBatch *batches;
    const FixedRow *start; /* the piece's rows */
    Row *move;
    Spans *spans; /* scratch, one for each stretch batch */
    float scale;
    float step_seconds;
    float air_density;
    float thickness;
    float heaviest; /* the largest mass of a vertex, without loads */
    float bend_seconds, bend_look_ahead;
    bool carried; /* some vertex has a moving plane */
} MaterialRun;

/* Finds the acceleration, with the air's drag and lift, and leaves the expected motion in `move`. */
SIMD_DECLARE(void, material_begin, const MaterialRun *run);
SIMD_DECLARE(void, material_measure_spans, const MaterialRun *run);
/* Fills in `from` and the bounds of the touch run that starts at a row. Its origin is that row's position. */
SIMD_DECLARE(void, material_locate, const MaterialRun *run, int32_t first_row, TouchRun *touch, Row *from);
/* Takes the planes of all the piece's rows, and returns whether any moves. */
SIMD_DECLARE(bool, material_take_planes, const MaterialRun *run, const TouchPlanes *touch);

/* Bending changes velocities. It is solved where the vertices are about to be, which also damps it.
 * Ghost rows of `move` must be sent after the look ahead, and be there for the border, which comes last. */
SIMD_DECLARE(void, material_look_ahead, const MaterialRun *run);
SIMD_DECLARE(void, material_bend, const MaterialRun *run, Part part);

/* One pass. The same holds for ghost rows after the prediction. */
SIMD_DECLARE(void, material_predict, const MaterialRun *run);
SIMD_DECLARE(void, material_stretch, const MaterialRun *run, Part part);
/* Moving solids act before contacts between cloth, and still ones after them. So cloth that is pinched keeps its order,
 * and lets what moves overlap it. */
SIMD_DECLARE(void, material_carry, const MaterialRun *run, int pass);
/* With `predicts`, it goes on to the next pass's material_predict while the vertices are at hand, and leaves
 * their velocities unwritten. */
SIMD_DECLARE(void, material_settle, const MaterialRun *run, int pass, bool predicts);
