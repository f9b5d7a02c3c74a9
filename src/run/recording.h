/* A simulation and the folder that it is recorded in. Every call here is collective. */
#pragma once

#include "io/record/agents.h"
#include "io/record/xdmf.h"
#include "step/simulation.h"

typedef struct {
    const World *world;
    Simulation *simulation;
    ShotTarget target;
    Catalogue catalogue;
    AgentWriter agents;
    ShotContents contents; /* of each moment stored so far */
    Ids files_through;     /* for each of the last moments, the number of queued files up to its own */
    int64_t bytes_stored;  /* that this rank sent for files, and not for the solvers */
} Recording;

Recording recording_create(Simulation *simulation, const char *folder);
void recording_free(Recording *recording);

/* scene.h5, which comes before any moment. The recording must not move from then on. */
bool recording_write_constants(Recording *recording, Error *error);
/* The present frame or sub-frame. It is written while the simulation goes on, so the error may be an earlier one's. */
bool recording_write_moment(Recording *recording, Error *error);
/* Waits until all moments are on the disk, and forgets those that failed. */
bool recording_flush(Recording *recording, Error *error);

/* After a flush. Writes a checkpoint, then removes all but the one before it. */
bool recording_save(Recording *recording, Error *error);
/* Loads the latest checkpoint that is whole, if there is one. Damaged ones are set aside with a warning. */
bool recording_load(Recording *recording, bool *loaded, Error *error);

/* After a flush. run.xdmf and run.json. `summary`, if given, gets the closing table on rank 0. */
bool recording_write_index(const Recording *recording, char **summary, Error *error);
