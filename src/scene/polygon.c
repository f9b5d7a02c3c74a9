/* Cutting a polygon into triangles: as a fan, unless it is concave so that the fan would fold over; then by ears. */
#include "scene/mesh.h"

typedef struct {
    Mesh *mesh;
    int32_t *corners; /* those that are left */
    int32_t count, region;
    Vec3 normal;
} Outline;

/* Above 0 where the three vertices turn as the polygon does. */
static double turn(const Outline *outline, int32_t a, int32_t b, int32_t c) {
    const Vec3 *points = outline->mesh->points.items;
    return vec_dot(vec_cross(vec_sub(points[b], points[a]), vec_sub(points[c], points[a])), outline->normal);
}

static Vec3 polygon_normal(const Outline *outline) {
    const Vec3 *points = outline->mesh->points.items;
    const int32_t *corners = outline->corners;
    Vec3 normal = {0};
    for (int32_t c = 2; c < outline->count; c++)
        normal = vec_add(normal, vec_cross(vec_sub(points[corners[c - 1]], points[corners[0]]),
                                           vec_sub(points[corners[c]], points[corners[0]])));
    return normal;
}

static bool fan_folds(const Outline *outline) {
    double rounding = 1e-9 * vec_dot(outline->normal, outline->normal);
    for (int32_t c = 2; c < outline->count; c++)
        if (turn(outline, outline->corners[0], outline->corners[c - 1], outline->corners[c]) < -rounding) return true;
    return false;
}

static void add_triangle(const Outline *outline, int32_t a, int32_t b, int32_t c) {
    if (a == b || b == c || a == c) return;
    ARRAY_PUSH(outline->mesh->triangles, (Triangle){{a, b, c}});
    ARRAY_PUSH(outline->mesh->triangle_region, outline->region);
}

static bool is_ear(const Outline *outline, int32_t a, int32_t b, int32_t c) {
    if (turn(outline, a, b, c) <= 0) return false;
    for (int32_t i = 0; i < outline->count; i++) {
        int32_t p = outline->corners[i];
        if (p == a || p == b || p == c) continue;
        if (turn(outline, a, b, p) >= 0 && turn(outline, b, c, p) >= 0 && turn(outline, c, a, p) >= 0) return false;
    }
    return true;
}

/* An outline that crosses itself runs out of ears, and of tries. */
static void clip_ears(Outline *outline) {
    int32_t *corners = outline->corners, at = 1;
    for (int32_t tries = 16 * outline->count; outline->count > 3 && tries > 0; tries--) {
        int32_t before = corners[(at + outline->count - 1) % outline->count],
                after = corners[(at + 1) % outline->count];
        if (is_ear(outline, before, corners[at], after)) {
            add_triangle(outline, before, corners[at], after);
            outline->count--;
            COPY(corners + at, corners + at + 1, outline->count - at);
            at = (at + outline->count - 1) % outline->count;
        } else {
            at = (at + 1) % outline->count;
        }
    }
}

void mesh_add_polygon(Mesh *mesh, const int32_t *corners, int32_t count, int32_t region) {
    ARRAY_PUSH(mesh->polygon_sizes, count);
    for (int32_t c = 0; c < count; c++) ARRAY_PUSH(mesh->polygon_corners, corners[c]);
    Outline outline = {mesh, memory_duplicate(corners, count, sizeof *corners), count, region, {0, 0, 0}};
    if (count > 3) {
        outline.normal = polygon_normal(&outline);
        if (fan_folds(&outline)) clip_ears(&outline);
    }
    for (int32_t c = 2; c < outline.count; c++)
        add_triangle(&outline, outline.corners[0], outline.corners[c - 1], outline.corners[c]);
    free(outline.corners);
}
