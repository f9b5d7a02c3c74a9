/* The sides of triangles in an order that brings together those which join the same two vertices. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Triangles whose three vertices, each under `vertex_count`, lie `stride` bytes after those of the one before. */
typedef struct {
    const int32_t *corners;
    size_t stride;
    int64_t count;
    int32_t vertex_count;
} TriangleList;

/* `corner` is 3 times its triangle plus the corner at which the side starts. */
typedef struct {
    int32_t low, high, corner;
} Side;

/* The corner that faces it, numbered the same way. */
static inline int32_t side_far_corner(Side side) { return side.corner - side.corner % 3 + (side.corner + 2) % 3; }

/* All sides, by their lower vertex, then their higher, then their corner, in a new block. */
Side *sides_in_order(TriangleList triangles);
