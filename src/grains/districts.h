/* A sparse grid that sums up the motion in each of its cells. The sums do not depend on the order of their terms. */
#pragma once

#include "core/memory.h"
#include "grains/cell.h"

typedef struct {
    Cell cell;
    Box velocities;
    int64_t awake; /* whether any particle is */
} District;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(District) all;
    Indices slots; /* one more than an index, or 0 */
} Districts;

/* Adds it if it is new, which moves the others. */
District *districts_at(Districts *districts, Cell cell);
/* NULL if there is none. */
District *districts_find(const Districts *districts, Cell cell);
void districts_free(Districts *districts);

static inline void district_add(District *sum, const District *more) {
    sum->velocities = box_union(sum->velocities, more->velocities);
    sum->awake |= more->awake;
}
