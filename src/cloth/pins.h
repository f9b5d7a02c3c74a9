/* Pins and tethers during one step of one garment's owned vertices. */
#pragma once

#include "cloth/material.h"

/* Where a pinned point is wanted at the start and at the end of the step. */
typedef struct {
    Vec3 from, to;
    bool active;
} PinTarget;

/* A pin that pulls, and does not hold exactly. Its target counts from where the vertex starts the step. */
typedef struct {
    int32_t row;
    Vec3 from, to;
    double pull; /* the share of the way that one pass goes */
    double max_distance;
} SoftPin;

typedef ARRAY(SoftPin) SoftPins;

/* Before material_begin, with one target for each of Fabric.pinned. Sets exact pins on their course, reins in vertices
 * that would outrun their tethers, and replaces `soft` by the other pins. */
void pins_begin(const MaterialRun *run, const Fabric *fabric, const PinTarget *targets, SoftPins *soft);
/* In each pass, before material_settle. */
void pins_pull(const MaterialRun *run, const SoftPins *soft, int pass);
