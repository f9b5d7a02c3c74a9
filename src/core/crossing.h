/* When a moving point passes through a moving triangle. All four points move in straight lines. */
#pragma once

#include "core/vec.h"

typedef struct {
    Vec3 from, to;
} Move3;

typedef enum { CROSS_FROM_FRONT = 1, CROSS_FROM_BACK = 2, CROSS_EITHER_WAY = 3 } CrossingSides;

typedef struct {
    double share;    /* of the motion */
    Vec3 weights;    /* of the corners, where the point passes */
    bool from_front; /* the front is the side from which the corners run anticlockwise */
} TriangleCrossing;

/* The first passage from one of `sides` within `margin` of the triangle. A margin well above rounding keeps points from
 * slipping between neighbours. A point in the triangle's plane is in front of it. */
bool crossing_of_triangle(Move3 point, const Move3 corners[3], CrossingSides sides, double margin,
                          TriangleCrossing *crossing);
