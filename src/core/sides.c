/* A counting sort by the lower vertex, which stays in the cache where neighbours have near numbers, and then a sort of
 * the few sides at each vertex. */
#include "core/sides.h"

#include "core/buckets.h"
#include "core/memory.h"
#include "core/vec.h"

enum { SHORT_RUN = 32 };

static inline Side side_at(TriangleList triangles, int32_t triangle, int corner) {
    const int32_t *own = (const int32_t *)((const char *)triangles.corners + (size_t)triangle * triangles.stride);
    int32_t from = own[corner], to = own[corner == 2 ? 0 : corner + 1];
    return (Side){MIN(from, to), MAX(from, to), 3 * triangle + corner};
}

static int by_high_and_corner(const void *first, const void *second) {
    const Side *a = first, *b = second;
    return a->high != b->high ? a->high - b->high : a->corner - b->corner;
}

/* They come in the order of their corners. */
static void sort_by_high(Side *sides, int32_t count) {
    if (count > SHORT_RUN) qsort(sides, (size_t)count, sizeof *sides, by_high_and_corner);
    for (int32_t i = 1; i < count; i++) {
        Side side = sides[i];
        int32_t at = i;
        for (; at > 0 && sides[at - 1].high > side.high; at--) sides[at] = sides[at - 1];
        sides[at] = side;
    }
}

Side *sides_in_order(TriangleList triangles) {
    Buckets by_low = buckets_create(triangles.vertex_count);
    for (int32_t t = 0; t < triangles.count; t++)
        for (int k = 0; k < 3; k++) buckets_count(by_low, side_at(triangles, t, k).low);
    Side *sides = memory_resize(NULL, buckets_open(by_low), sizeof *sides);
    for (int32_t t = 0; t < triangles.count; t++)
        for (int k = 0; k < 3; k++) {
            Side side = side_at(triangles, t, k);
            sides[buckets_take(by_low, side.low)] = side;
        }
    for (int32_t vertex = 0; vertex < triangles.vertex_count; vertex++)
        sort_by_high(sides + by_low.first[vertex], by_low.first[vertex + 1] - by_low.first[vertex]);
    free(by_low.first);
    return sides;
}
