/* A box tree over numbered items. It is built once and refitted as the items move.
 *
 * Which items a query finds depends on their boxes alone; the order in which it lists them depends on the build. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

typedef struct {
    Box box;
    int32_t first; /* a leaf's first slot, or the first of two children, which come after their parent */
    int32_t count; /* a leaf's slots; 0 for a node with children */
} BvhNode;

/* A zeroed tree is empty. */
typedef struct {
    BvhNode *nodes;
    int32_t *items; /* by slot */
    Box *boxes;     /* by slot */
    int32_t node_count, item_count;
} Bvh;

typedef struct {
    int32_t a, b;
} BvhPair;

typedef ARRAY(BvhPair) BvhPairs;

/* Item i has boxes[i], which is finite, or box_empty() for an item that no query should find. */
Bvh bvh_build(const Box *boxes, int32_t count);
void bvh_refit(Bvh *tree, const Box *boxes);
Bvh bvh_copy(const Bvh *tree);
void bvh_free(Bvh *tree);

static inline Box bvh_bounds(const Bvh *tree) { return tree->node_count ? tree->nodes[0].box : box_empty(); }

/* Appends the items whose boxes overlap `box`. */
void bvh_overlaps(const Bvh *tree, Box box, Indices *found);
/* Appends the items whose boxes, grown by `margin`, the segment touches. */
void bvh_along(const Bvh *tree, Vec3 from, Vec3 to, double margin, Indices *found);
/* Appends the pairs of an item of `a` and one of `b` whose boxes are within `margin` along every axis.
 * A tree against itself gives each pair of different items once, with a < b. */
void bvh_pairs(const Bvh *a, const Bvh *b, double margin, BvhPairs *found);

/* The distance from `point` to an item; never less than the distance to its box. INFINITY passes it over. */
typedef double BvhDistance(const void *context, int32_t item, Vec3 point);

/* The nearest item within `*distance`, which falls to its distance as the search goes on; the lowest of equals; -1 if
 * there is none. Without a `measure`, items are their boxes. */
int32_t bvh_nearest(const Bvh *tree, Vec3 point, BvhDistance *measure, const void *context, double *distance);
