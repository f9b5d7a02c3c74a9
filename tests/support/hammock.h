/* Cloth for particles to fall on, as YAML for the top level of a scene, and what tests ask of both. */
#pragma once

#include "support/play.h"

enum { SHEET_SIDE = 21 };

/* A level sheet of 0.4 m and 24 g in a vacuum. `fields` of the garment begin with a comma. */
const char *loose_sheet(const char *fields);
/* The same, pinned all round. */
const char *hammock(void);

typedef struct {
    Box box;
    Vec3 mean_velocity;
    double top_speed;
} Summary;

Summary cloth_of(Throng *throng);
Summary beads_of(Throng *throng);

/* The sheet's, along y. */
double sheet_momentum(Throng *throng);
/* The largest elongation of one of the sheet's threads. */
double sheet_stretch(Throng *throng);
/* From the first bead's centre to the nearest vertex. */
double distance_to_cloth(Throng *throng);
