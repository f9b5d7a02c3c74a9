/* The formats that a shot is exported to. Faults in writing are left on the stream, for its owner to find. */
#pragma once

#include "io/shot/frame.h"

#include <stdio.h>

/* The moments that go into one file; a format with no time in it takes the first. */
typedef struct {
    const Shot *shot;
    const Moment *moments;
    int64_t count;
} Take;

bool write_usda(const Take *take, FILE *to, Error *error);
bool write_pc2(const Take *take, FILE *to, Error *error);
bool write_mdd(const Take *take, FILE *to, Error *error);
bool write_obj(const Take *take, FILE *to, Error *error);
bool write_ply(const Take *take, FILE *to, Error *error);

/* The mesh that a point cache of the take moves. */
bool write_cache_obj(const Take *take, FILE *to, Error *error);

/* What a point cache holds, as a FrameContent. */
static inline unsigned cache_content(const Shot *shot) { return shot->cloth.parts.count ? FRAME_CLOTH : FRAME_BEADS; }

/* The digits that bring a stored number back exactly. */
static inline int shot_digits(const Shot *shot) { return shot->double_precision ? 17 : 9; }

/* The first line of every exported OBJ. */
#define OBJ_HEADING "# Exported by Throng\n"
