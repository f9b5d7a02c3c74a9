/* Cuts the front and back faces of an extruded outline into triangles. */
#pragma once

#include "collider/shapes/shape.h"

/* For a stroke that is not level. */
static inline double stroke_x_at(Stroke stroke, double y) {
    return stroke.from.x + (y - stroke.from.y) / (stroke.to.y - stroke.from.y) * (stroke.to.x - stroke.from.x);
}

void caps_add(const Shape *prism, Points *points, Triangles *triangles);
