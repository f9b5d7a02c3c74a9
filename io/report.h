/* What a run says of itself: run.json, and the table that it ends with. */
#pragma once

#include "core/error.h"
#include "core/memory.h"
#include "core/timers.h"
#include "scene/incidents.h"

typedef struct {
    int64_t vertices, particles, halo_bytes, peak_memory;
} RankReport;

typedef struct {
    const char *name;
    int64_t born, alive, killed, lost, dropped;
} SystemReport;

typedef struct {
    int64_t frames_done, frames;
    const char *simd;
    /* Over the ranks, for each phase and last for the total. */
    double least[PHASE_COUNT + 1], mean[PHASE_COUNT + 1], most[PHASE_COUNT + 1];
    ARRAY(RankReport) ranks;
    ARRAY(SystemReport) systems;
    double cloth_motion, cloth_motion_cut; /* metres, summed over the vertices */
    ClothIncidents incidents;
} Report;

bool report_write(const char *folder, const Report *report, Error *error);
/* Gives a folder the run.json of another, if that has one. */
bool report_copy(const char *folder, const char *other_folder, Error *error);
/* Adds the overlaps and rescues of another run to those in a folder's run.json, if it has one. */
bool report_add_incidents(const char *folder, const char *other_folder, Error *error);
/* Lines of text in a new block. */
char *report_table(const Report *report);
void report_free(Report *report);
