/* Turning a bead's orientation, with exactly rounded operations only. */
#pragma once

#include "core/trig.h"
#include "core/vec.h"

/* In radians. Below the first a bead stays as it is, so that one at rest keeps its bits. Up to the second, a short
 * series gives the sine and cosine. */
#define LEAST_TURN_SQUARED 1e-14F
#define SMALL_TURN_SQUARED 0.25F

/* Turns a unit quaternion (x, y, z, w) further, about the scene's axes, by a rotation vector in radians. */
static inline void orientation_turn(float q[4], const float turn[3]) {
    float squared = turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2];
    if (squared < LEAST_TURN_SQUARED) return;
    float along = 0.5F - squared * (1.0F / 48 - squared * (1.0F / 3840));
    float w = 1 - squared * (0.125F - squared * (1.0F / 384));
    if (squared > SMALL_TURN_SQUARED) {
        double angle = sqrt((double)squared);
        SinCos half = trig_degrees(angle * (90 / PI));
        along = (float)(half.sin / angle);
        w = (float)half.cos;
    }
    float x = turn[0] * along, y = turn[1] * along, z = turn[2] * along;
    const float turned[4] = {w * q[0] + x * q[3] + y * q[2] - z * q[1], w * q[1] + y * q[3] + z * q[0] - x * q[2],
                             w * q[2] + z * q[3] + x * q[1] - y * q[0], w * q[3] - x * q[0] - y * q[1] - z * q[2]};
    /* Its length is 1 but for rounding, so one step of Newton's method restores that. */
    float scale =
        1.5F - 0.5F * (turned[0] * turned[0] + turned[1] * turned[1] + turned[2] * turned[2] + turned[3] * turned[3]);
    for (int i = 0; i < 4; i++) q[i] = turned[i] * scale;
}
