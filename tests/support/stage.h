/* A scene's colliders and bodies, ready for queries, with no solver around them. */
#pragma once

#include "body/cast.h"
#include "collider/walls.h"

typedef struct {
    Cast *cast; /* holds the scene */
    Colliders *colliders;
    Walls *walls;
} Stage;

/* From the YAML of a scene, less its `frames`, whose files are in the scratch folder. The walls are set to time 0.
 * A refused scene ends the program. */
Stage stage_open(const char *format, ...) __attribute__((format(printf, 1, 2)));
void stage_close(Stage *stage);

typedef struct {
    Vec3 position, velocity;
} Flyer;

/* Flies a point under the scene's gravity from one time to another, in equal steps. */
Flyer stage_fly(const Stage *stage, Flyer flyer, double from, double to, int steps);

/* Writes a black shape, given as SVG elements on a square from -1 to 1 with y down, and returns its name. */
const char *scratch_drawing(const char *name, const char *elements);

/* A seeded point with each coordinate within `reach` of 0. */
Vec3 random_point(uint64_t *state, double reach);
