/* A pair is a vertex and a triangle, or two edges: four rows of an island. Lists of pairs are tables of columns. */
#pragma once

#include "cloth/collision/columns.h"
#include "core/vec.h"

typedef enum { PAIR_VERTEX_TRIANGLE, PAIR_EDGE_EDGE, PAIR_KINDS } PairKind;

/* The columns of a pair: its four rows. The first feature's come first. */
enum { PAIR_COLUMNS = 4 };

/* The further columns of a near pair. The closest points are (s, t) in the triangle, or s and t along the two edges.
 * The normal points to the first feature. */
enum {
    NEAR_S = PAIR_COLUMNS,
    NEAR_T,
    NEAR_NORMAL,                  /* three columns */
    NEAR_START = NEAR_NORMAL + 3, /* the distance of those points along the normal, at the start of the step */
    NEAR_DISTANCE,                /* at the end of the step, or 0 for a pair that collides on the way */
    NEAR_COLUMNS
};

/* How many of a pair's four vertices make its first feature. */
static inline int pair_first_corners(PairKind kind) { return (int)kind + 1; }

/* The last line before `before` that has a row whose flag is not zero, or NONE. */
int64_t pairs_last_flagged(const Columns *pairs, int64_t before, const uint8_t *flags);

/* Leaves only the pairs that have such a row. */
void pairs_keep_flagged(Columns *pairs, const uint8_t *flags);

/* Of a near pair or a contact: the weights with which its four vertices add up to the vector between its closest
 * points, and that sum of any rows. */
void line_weights(PairKind kind, const Columns *table, int64_t line, double weights[4]);
Vec3 line_between(PairKind kind, const Columns *table, int64_t line, const Row *rows);

static inline Vec3 line_normal(const Columns *table, int64_t line) {
    return (Vec3){*columns_float(table, NEAR_NORMAL, line), *columns_float(table, NEAR_NORMAL + 1, line),
                  *columns_float(table, NEAR_NORMAL + 2, line)};
}

/* Two garments, by id. */
typedef struct {
    int64_t garment, other;
} GarmentPair;

typedef ARRAY(GarmentPair) GarmentPairs;

/* Leaves each pair once, the lower garment first, in ascending order. */
void garment_pairs_make_distinct(GarmentPairs *pairs);
