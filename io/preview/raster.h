/* Finds what is nearest at each pixel, for the eye or for a light. */
#pragma once

#include "io/preview/stage.h"

/* Looks down its own z axis. Pixel centres have whole coordinates, and rows run downward. */
typedef struct {
    Affine from_view;
    double distance; /* of the eye along z; 0 for a light, whose rays are parallel */
    double scale;    /* pixels a unit of length; for the eye, at distance 1 */
    double centre_x, centre_y;
} Lens;

typedef struct {
    int width, height;
    float *nearness; /* greater is nearer: z for a light, one over the distance for the eye */
    int32_t *seen;   /* a facet, or a ball counted on from the facets, or NONE; NULL in a light's raster */
} Raster;

Raster raster_create(int width, int height, bool for_eye);
void raster_free(Raster *raster);
/* A light sees only what casts shadows. */
void raster_draw(Raster *raster, const Stage *stage, const Lens *lens);

/* A point of the lens's own space as column, row and nearness. */
static inline Vec3 lens_project(const Lens *lens, Vec3 point) {
    double nearness = lens->distance > 0 ? 1 / (lens->distance - point.z) : point.z;
    double scale = lens->distance > 0 ? lens->scale * nearness : lens->scale;
    return (Vec3){lens->centre_x + point.x * scale, lens->centre_y - point.y * scale, nearness};
}

/* In pixels. The eye never loses a ball for being small. */
static inline double lens_ball_radius(const Lens *lens, const Ball *ball, double nearness) {
    return lens->distance > 0 ? MAX(ball->radius * lens->scale * nearness, 0.7) : ball->radius * lens->scale;
}
