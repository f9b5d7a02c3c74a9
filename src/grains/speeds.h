/* How fast beads move relative to what is near them, which sets how long a substep may be.
 *
 * Space is cut into cells, and the eight around each corner compare their velocities and those of the walls among
 * them. So a stream that falls fast but together does not slow a pile elsewhere. */
#pragma once

#include "collider/walls.h"
#include "grains/model.h"
#include "grains/motion_grid.h"

/* The most by which the search for pairs looks beyond their reach, in sizes. */
#define MOST_MARGIN 0.8

/* The motion around one rank's particles. */
typedef struct {
    MotionGrid grid, corners;
    double edge; /* of a cell */
} SpeedSurvey;

/* The highest speed along any axis; negative if nothing is awake. */
double top_speed(const GrainSet *set);

/* Among surfaces such as cloth, every cell counts as awake, and as having something still in it. */
SpeedSurvey speed_survey_create(const GrainModel *model, const GrainSet *set, Walls *walls, bool among_surfaces,
                                double edge);
void speed_survey_free(SpeedSurvey *survey);
/* As top_speed, before any are parked. */
double speed_survey_top_speed(const SpeedSurvey *survey);

/* The highest within any neighbourhood. */
typedef struct {
    double all;   /* among beads and walls */
    double beads; /* among beads alone */
} RelativeSpeeds;

RelativeSpeeds speed_survey_relative_speeds(const SpeedSurvey *survey);
/* Moves the sleepers that are far from all that is awake into `parked`. */
void speed_survey_park(SpeedSurvey *survey, GrainSet *set, GrainSet *parked);

typedef struct {
    int substeps;  /* 0 if nothing is awake */
    int longest;   /* the most passes that one may have */
    double margin; /* that the search needs, in metres */
    bool fast;     /* beads may close by a good part of their size in one pass */
    bool too_fast; /* they may pass through each other */
} Subdivision;

/* Cuts a step of `passes` so that no bead can cross the search's margin in one substep. */
Subdivision subdivide_step(const GrainModel *model, double speed, RelativeSpeeds relative, double seconds, int passes,
                           double pass_seconds);
