/* The shape of a picture: its outline, traced between the pixels. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

/* A straight piece of outline with the shape on its left. z is 0. */
typedef struct {
    Vec3 from, to;
} Stroke;

typedef ARRAY(Stroke) Strokes;

/* Tracing stops once an outline has more strokes than this. */
enum { IMAGE_MOST_STROKES = 500000 };

typedef struct Image {
    int32_t width, height; /* pixels */
    Strokes outline;       /* closed loops; the picture spans -0.5 to 0.5 in x and y, with its top toward +y */
} Image;

/* `cover` has a byte for each pixel, in rows from the top: 255 inside the shape and 0 outside. The outline is empty
 * where there is no shape. */
Image *image_trace(const unsigned char *cover, int32_t width, int32_t height);
void image_destroy(Image *image);
