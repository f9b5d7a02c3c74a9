/* Gusts with no grid: a sum of shear waves drawn from the seed. Each wave moves the air across its own direction of
 * travel, so the sum has no divergence. */
#pragma once

#include "core/simd.h"
#include "core/vec.h"

enum { TURBULENCE_WAVES = 16 };

/* The pattern repeats after this many metres, which keeps floats exact enough far from the origin. */
#define TURBULENCE_PERIOD 256.0

typedef struct {
    Vec3 number;      /* cycles a metre along each axis */
    Vec3 amplitude;   /* metres a second */
    double phase;     /* cycles */
    double frequency; /* cycles a second, for one who drifts with the wind */
} Wave;

typedef struct {
    Wave waves[TURBULENCE_WAVES];
} Turbulence;

/* Eddies of 0.5 to 4 m whose root mean square speed is `speed`. */
Turbulence turbulence_create(uint64_t seed, double speed);

/* The waves at `time`, when the wind has carried them by `drift`. */
Turbulence turbulence_later(const Turbulence *start, double time, Vec3 drift);

/* `wind` plus the gusts at each point. `velocities` may be `points`. */
SIMD_DECLARE(void, turbulence_sample, const Turbulence *turbulence, Vec3 wind, const Vec3 *points, int64_t count,
             Vec3 *velocities);
