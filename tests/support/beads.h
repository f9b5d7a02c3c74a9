/* Measures of the particles of a scene that is being played. */
#pragma once

#include "support/play.h"

/* Steps on to the frame first. */
ThrongPoints particles_at(Throng *throng, int64_t frame);

Box particles_bounds(ThrongPoints points);
/* The root of the mean square. */
double particles_speed(ThrongPoints points);

/* Of the pairs that overlap, as shares of the diameter. */
typedef struct {
    double mean, largest;
} Overlaps;

Overlaps particles_overlaps(ThrongPoints points, double diameter);
