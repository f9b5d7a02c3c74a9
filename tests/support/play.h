/* Simulating a scene inside the test program, on one rank, with no files written. */
#pragma once

#include "core/vec.h"
#include "include/throng.h"

/* Opens a scene given as YAML, whose files are in the scratch folder, at frame 0. A refused scene ends the program
 * with its message. Close it with throng_close. */
Throng *play(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Steps on to a frame. A failure ends the program with its message. */
void play_to(Throng *throng, int64_t frame);

static inline Vec3 position_of(ThrongPoints points, int64_t i) { return ((const Vec3 *)points.positions)[i]; }
static inline Vec3 velocity_of(ThrongPoints points, int64_t i) { return ((const Vec3 *)points.velocities)[i]; }

/* Of every bit of the present frame's positions and velocities. */
uint64_t play_hash(Throng *throng);
