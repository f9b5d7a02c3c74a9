/* Measuring the cloth of a scene that is being played, whose garments are scratch_sheet meshes of one side. */
#pragma once

#include "support/play.h"

/* The mean position of some vertices. */
Vec3 mean_position(Throng *throng, int64_t first, int64_t count);
/* Among all the sheets, counted with code that the solver does not use. */
int64_t sheet_crossings(const Vec3 *points, int64_t count, int side);
/* Steps on to `last`, and gives the most crossings in any frame from `first` on. */
int64_t most_crossings_until(Throng *throng, int64_t first, int64_t last, int side);

/* A scene of two with a side of 19, so many metres along x from the origin. */
const char *sheets_on_a_ball(int away);
