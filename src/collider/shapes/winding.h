/* Finds out whether triangles enclose a space, and which way is out. */
#pragma once

#include "scene/mesh.h"

/* Points in the same place count as one. A mesh is closed if every edge has an even number of faces and each of its
 * shells has some volume. Only then are triangles turned over: all face outward, or into the cavity that they line. */
bool wind_outward_if_closed(const Points *points, Triangles *triangles);
