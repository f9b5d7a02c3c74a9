/* Before and after solids are asked for the planes of a garment's owned vertices. */
#pragma once

#include "cloth/solids/face_contacts.h"

/* Takes away the planes of the last step. */
SIMD_DECLARE(void, planes_clear, VertexBatch *batches, int64_t count);

/* Fills in the rest of a query that has its rows, and the position of its first vertex as its origin. */
SIMD_DECLARE(void, planes_prepare_query, SolidQuery *query, Row *from, VertexStarts starts);

typedef struct {
    VertexBatch *batches;
    int64_t count;
    const BaseLanes *bases; /* NULL for a free garment */
    FaceCorner *corners;    /* to fill in, by row; or NULL */
    float thickness, scale, step_seconds, longest_mend;
    bool has_pins;
} PlaneTaking;

/* Makes the planes that were offered ready for the passes, and sets the pushes that mend overlaps. Bases also correct
 * the velocities. Returns whether any plane moves. */
SIMD_DECLARE(bool, planes_take, const PlaneTaking *taking);
