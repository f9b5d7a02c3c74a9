/* An order of things in which neighbours in a list are neighbours in space. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

/* Orders items, which index `places`, so that each run of BATCH lies close together. */
void order_by_place(Indices items, const Vec3 *places);
