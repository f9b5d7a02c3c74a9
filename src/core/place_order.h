/* An order of things in which neighbours in a list are neighbours in space. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

/* Sorts items, which index `places`, along the longest side of the box around them. */
void sort_along_longest_side(Indices items, const Vec3 *places);
/* Orders such items so that each run of BATCH lies close together. */
void order_by_place(Indices items, const Vec3 *places);
