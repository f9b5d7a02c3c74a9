/* Shading a stage. A picture is the mean of several passes, each from a slightly different spot in the pixel and
 * under its own few lights, with shadows. Together they give smooth edges, a soft sun and light from the whole sky. */
#pragma once

#include "io/preview/stage.h"

/* Rows of 0xRRGGBB pixels in sRGB, `stride` pixels apart. */
typedef struct {
    int width, height, stride;
    uint32_t *pixels;
} Picture;

void render(const Stage *stage, const Camera *camera, int passes, Picture *picture);

/* From a linear channel to sRGB, both from 0 to 1. */
double render_encoded(double linear);
