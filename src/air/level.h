/* The pressure equation on one level of the multigrid. For each cell, the sum over its faces of the face's opening
 * times the drop in pressure across it equals the source. Beyond the grid the pressure is zero.
 *
 * Every function reads ghosts one layer deep and writes the block's own cells, each from its neighbours alone, so no
 * result depends on where the blocks are cut. */
#pragma once

#include "air/block.h"
#include "core/simd.h"

typedef struct {
    Block block;
    float *opening[3]; /* of each cell's low faces: 1 is free air on the finest level, 0 a wall */
    float *inverse;    /* of the diagonal; 0 where there is no air to solve for */
    float give;        /* a trace of compressibility, so that a sealed space that shrinks still has a solution */
    float *source, *solution, *spare;
} Level;

Level level_create(Block block);
void level_free(Level *level);

/* Opens every face of the finest level. */
void level_open(Level *level);
/* Takes the openings from the next finer level. */
void level_coarsen(Level *coarse, const Level *fine);
/* Call once the openings and their ghosts are in place. */
void level_invert(Level *level);

/* Sums the finer level's `spare` into `source`. */
void level_restrict(Level *coarse, const Level *fine);
/* Adds the coarser level's `solution` to this one's. */
void level_prolong(Level *fine, const Level *coarse);

/* The left side of the equation for `pressure`. */
SIMD_DECLARE(void, level_apply, const Level *level, const float *pressure, float *result);
/* `source` less the left side. */
SIMD_DECLARE(void, level_residual, const Level *level, const float *pressure, float *result);
/* One weighted Jacobi sweep from `pressure`, or from zero if that is NULL. */
SIMD_DECLARE(void, level_relax, const Level *level, const float *pressure, float weight, float *result);

/* result = a + scale * b */
SIMD_DECLARE(void, block_combine, const Block *block, const float *a, float scale, const float *b, float *result);
/* The largest magnitude of a * b, or of `a` alone if `b` is NULL. */
SIMD_DECLARE(float, block_largest, const Block *block, const float *a, const float *b);
/* The sum of a * b * scale, each rounded to an integer, so that its order does not matter. */
SIMD_DECLARE(int64_t, block_dot, const Block *block, const float *a, const float *b, float scale);
