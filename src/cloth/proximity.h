/* How close the pairs come. A plane that parts two features at the start and at the end of the step parts them all the
 * way through, since vertices move in straight lines; the plane through their closest points at the end mostly does. */
#pragma once

#include "cloth/search.h"

/* A pair that such a plane parts by less than this needs a closer look (cloth/impact.h). */
#define SURE_GAP 1e-4f

/* The columns of a near pair, after its rows. The closest points are (s, t) in the triangle, or s and t along the two
 * edges. The normal points to the first feature. */
enum {
    NEAR_S = PAIR_COLUMNS,
    NEAR_T,
    NEAR_NORMAL,                  /* three columns */
    NEAR_START = NEAR_NORMAL + 3, /* the distance of those points along the normal, at the start of the step */
    NEAR_DISTANCE,                /* at the end of the step, or 0 for a pair that collides on the way */
    NEAR_COLUMNS
};

/* Tables to append to. */
typedef struct {
    float distance, range;
    Columns *watched; /* pairs that may come within the range; NULL if neither they nor the near ones are wanted */
    Columns *near;    /* pairs that are surely apart all the way, and end within the range */
    Columns *unsure;
} ProximityTables;

/* For vertices that move from `start` to `end`. */
SIMD_DECLARE(void, proximity_sort, PairKind kind, Columns *pairs, const FixedRow *start, const FixedRow *end,
             const ProximityTables *tables);
