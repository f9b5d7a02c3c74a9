/* Writes a looping GIF one picture at a time, each with the 256 colours that suit it best. */
#pragma once

#include "io/preview/render.h"

#include <stdio.h>

typedef struct {
    struct GifFileType *gif;
    double fps;
    int64_t count;
} Film;

/* Faults in writing are left on the stream, for its owner to find. */
Film film_begin(FILE *to, int width, int height, double fps);
void film_add(Film *film, const Picture *picture);
void film_end(Film *film);
