/* What lasts of a vertex from one slice to the next. */
#pragma once

#include "cloth/state/fixed.h"

/* Which skin a worn vertex follows; cloth/solids gives the bits their meaning. Zero follows none, and is allowed. */
typedef uint64_t SkinMemory;

/* What a free vertex has instead; see cloth/state/stillness.h. The first two count only in the first of a patch. */
typedef struct {
    uint8_t still_frames, has_place;
    uint16_t place[3];
} Stillness;

/* The bits of a vertex's marks. */
enum {
    MARK_TANGLED = 1,    /* it belongs to an edge and a triangle that cross, or may do so */
    MARK_SIDE_AGE = 0xfe /* substeps left for which the upper three bytes give the way back to its own side */
};

/* Also the record of a checkpoint, so its layout is part of the file format. */
typedef struct {
    FixedPoint position;
    union {
        SkinMemory skin;
        Stillness stillness;
    };
    float velocity[3];
    uint32_t marks;
    float mean_velocity[3]; /* over the last step, for the output: contacts leave `velocity` a step behind */
    float preload;          /* see contacts_remember */
} ClothVertex;

/* What particles do to a vertex in its next step; see ClothLoad. */
typedef struct {
    float impulse[3], kick[3], mass;
} VertexLoad;
