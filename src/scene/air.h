/* The air as a scene describes it. */
#pragma once

#include "scene/motion.h"

typedef struct {
    double time;
    Vec3 wind;
} WindKey;

typedef struct {
    Box box;
    Vec3 velocity;
    Span active;
} Jet;

typedef struct {
    double density;
    ARRAY(WindKey) wind; /* at least one key, in ascending time */
    double turbulence;
    bool has_grid;
    Box grid_box;
    double grid_cell;
    ARRAY(Jet) jets; /* only with a grid */
} AirSettings;

/* Linear between keys, and held before the first and after the last. */
Vec3 air_settings_wind(const AirSettings *air, double time);
