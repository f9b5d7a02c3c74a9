/* How far a garment goes around each part of a body in the bind pose. It tells the legs, which belong under a skirt,
 * from the hands, which get there only by passing through it. */
#pragma once

#include "body/body.h"

/* For each site, the share of all directions in which it sees the garment's inside, less those in which it sees the
 * outside: near 1 within a sleeve, and near 0 beside one. `homes` has the body's nearest triangle for each point of
 * the garment. The result is a new block. */
float *cover_of_sites(const Body *body, SkinMesh garment, const int32_t *homes);
