/* The narrow phase finds the closest points of candidate pairs, and clears most of them with a separating plane.
 * Vertices move in straight lines, so a plane that parts two features at the start and at the end of the step parts
 * them all the way through. The plane tried is the one through their closest points at the end. */
#pragma once

#include "cloth/collision/pairs.h"
#include "cloth/state/fixed.h"

/* A pair that such a plane parts by less than this needs CCD (cloth/collision/ccd.h). */
#define SURE_GAP 1e-4f

/* After its rows, a watched pair has the number of the search that found it in the upper half of a word, and in the
 * lower how far apart it is sure to stay, to the nearest WATCHED_UNIT. */
enum { WATCHED_NEWS = PAIR_COLUMNS, WATCHED_COLUMNS, MOST_WATCHED_UNITS = 0x7fff };
#define WATCHED_UNIT 0x1p-14f

/* Tables to append to. */
typedef struct {
    float distance, range;
    float watched_range;
    Columns *watched; /* pairs that may come within watched_range; NULL if neither they nor the near ones are wanted */
    Columns *near;    /* pairs that are surely apart all the way, and end within the range */
    Columns *unsure;  /* pairs that need CCD */
    uint32_t search;
} NarrowPhaseOutput;

/* For vertices that move from `start` to `end`. */
SIMD_DECLARE(void, narrow_phase_classify, PairKind kind, Columns *pairs, const FixedRow *start, const FixedRow *end,
             const NarrowPhaseOutput *tables);
/* Tries a few more planes on the unsure pairs, each for a part of the way, and takes out those that they clear. Unless
 * `near` is NULL, it gets those of them that end within the range, and takes those that plainly collide as well. */
SIMD_DECLARE(void, narrow_phase_advance, PairKind kind, const FixedRow *start, const FixedRow *end,
             const NarrowPhaseOutput *tables);
