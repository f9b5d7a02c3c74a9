/* The cloth that a retake is simulated against: garments that move as an earlier shot has stored them. */
#pragma once

#include "core/error.h"
#include "scene/mesh.h"

typedef struct StoredCloth {
    char *folder;
    int64_t last_frame;
    bool *garments;  /* by free garment: whether it is stored. Worn ones are marked on their agents. */
    bool is_playing; /* the cloth solver is in a frame in which they are not simulated */

    /* Replaces `points` by a garment's delivered vertices in a frame, or in one of the scene's sub-frames after it, in
     * metres. */
    bool (*read)(struct StoredCloth *stored, const char *name, int64_t frame, int sample, Points *points, Error *error);
    Error failure; /* of the first read that failed during the run; its status is STATUS_DONE until then */
} StoredCloth;
