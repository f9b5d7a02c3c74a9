/* Writing a shot for other tools, one frame in memory at a time. Lengths and axes stay the shot's own. */
#pragma once

#include "io/shot/shot.h"

typedef struct {
    int64_t files;
    bool left_out_particles; /* a point cache holds the cloth where there is any */
} Exported;

/* The extension picks the format. A run of `#` in the file's name stands for the frame number, and gives a file a
 * frame. `frame` limits the export to one frame, or is NONE: then an OBJ or PLY without `#` gets the last. */
bool export_shot(const Shot *shot, const char *path, int64_t frame, Exported *exported, Error *error);
