/* Pins and tethers during one step of one garment's owned vertices. */
#pragma once

#include "cloth/constraints/material.h"
#include "cloth/constraints/pin_targets.h"

/* A pin that pulls, and does not hold exactly. Its target counts from where the vertex starts the step. */
typedef struct {
    int32_t row;
    Vec3 from, to;
    double pull; /* the share of the way that one pass goes */
    double max_distance;
    double longest_pull; /* metres in one pass */
} SoftPin;

typedef ARRAY(SoftPin) SoftPins;

/* Before material_begin, with one target for each of ClothModel.pinned. Sets exact pins on their course, slows vertices
 * that would outrun their tethers, and replaces `soft` by the other pins. */
void pins_begin(Simd simd, const MaterialSolve *solve, const ClothModel *model, const PinTarget *targets,
                SoftPins *soft);
SIMD_DECLARE(void, tethers_apply, const MaterialSolve *solve, const Tether *tethers, const PinTarget *targets);
/* In each pass, before material_end_pass. */
void pins_pull(const MaterialSolve *solve, const SoftPins *soft, int pass);
