/* Two counting sorts by vertex. They stay in the cache where neighbours have near numbers, as a sort by digits does
 * not. */
#include "core/sides.h"

#include "core/memory.h"
#include "core/vec.h"

static inline Side side_at(TriangleList triangles, int32_t corner) {
    const int32_t *own = (const int32_t *)((const char *)triangles.corners + (size_t)(corner / 3) * triangles.stride);
    int32_t from = own[corner % 3], to = own[(corner + 1) % 3];
    return (Side){MIN(from, to), MAX(from, to), corner};
}

Side *sides_in_order(TriangleList triangles) {
    int32_t count = (int32_t)(3 * triangles.count);
    int32_t *next_low = NEW(int32_t, triangles.vertex_count + 1), *next_high = NEW(int32_t, triangles.vertex_count + 1);
    for (int32_t corner = 0; corner < count; corner++) {
        Side side = side_at(triangles, corner);
        next_low[side.low + 1]++;
        next_high[side.high + 1]++;
    }
    for (int32_t vertex = 0; vertex < triangles.vertex_count; vertex++) {
        next_low[vertex + 1] += next_low[vertex];
        next_high[vertex + 1] += next_high[vertex];
    }
    int32_t *by_high = memory_resize(NULL, count, sizeof *by_high);
    Side *sides = memory_resize(NULL, count, sizeof *sides);
    for (int32_t corner = 0; corner < count; corner++) by_high[next_high[side_at(triangles, corner).high]++] = corner;
    for (int32_t i = 0; i < count; i++) {
        Side side = side_at(triangles, by_high[i]);
        sides[next_low[side.low]++] = side;
    }
    free(by_high);
    free(next_high);
    free(next_low);
    return sides;
}
