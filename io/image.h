/* Reads the shape of a PNG, JPEG or SVG file: its alpha or, where it has none, its dark parts. */
#pragma once

#include "collider/image.h"
#include "core/error.h"

/* From the file's bytes; the caller puts the file's name in front of an error. An image with no shape is bad input.
 * image_destroy frees the result. */
Image *image_decode(const Bytes *bytes, Error *error);
