/* A vertex's star is the triangles around it. It is open if, seen along its normal, they go round the vertex once and
 * each is higher than some reach. Then none is within that reach of the far edge of one that it meets only there. That
 * clears most of the pairs of a sheet with itself. */
#pragma once

#include "io/compact/clearance.h"

/* By the vertex that stands for its twins, in a new block. */
bool *find_open_stars(const Sheet *sheet, double reach);
