/* What a frame says of agents that follows from the scene and the time alone. */
#pragma once

#include "body/cast.h"
#include "partition/ranks.h"
#include "scene/datasets.h"

/* Each rank does an even share of the garments and of the agents. */
typedef struct {
    const Cast *cast;
    Rows garments, agents;
    GarmentUse before;               /* the garment before this rank's first */
    bool garments_vary, agents_vary; /* some come or go */
} AgentWriter;

AgentWriter agent_writer_create(const Cast *cast, const Ranks *ranks);

/* Collective. Which garments are on stage, and if the output has bodies, their poses. */
void agents_write_frame(const AgentWriter *writer, double time, FrameSink *sink);
