/* run.xdmf: the index through which ParaView opens a shot's HDF5 files as one animation. */
#pragma once

#include "core/error.h"
#include "core/memory.h"

typedef struct {
    int64_t vertices, triangles;
} XdmfMesh;

typedef struct {
    double fps;
    int samples;
    bool double_precision;
    XdmfMesh cloth, bodies;
    const Ids *particle_counts; /* one for each stored moment, sub-frames included */
} XdmfShot;

bool xdmf_write(const char *folder, const XdmfShot *shot, Error *error);
