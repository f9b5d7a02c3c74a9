#include "io/preview/raster.h"

#include <float.h>

/* Nothing is drawn nearer to the eye than this share of its distance. */
static const double NEAREST = 0.02;

Raster raster_create(int width, int height, bool for_eye) {
    int64_t count = (int64_t)width * height;
    return (Raster){width, height, NEW(float, count), for_eye ? NEW(int32_t, count) : NULL};
}

void raster_free(Raster *raster) {
    free(raster->nearness);
    free(raster->seen);
}

typedef struct {
    int first, last;
} Pixels;

/* The pixel centres from `low` to `high` in a line of `count`; none if either end is not a number. */
static inline Pixels pixels_between(double low, double high, int count) {
    if (!(low <= count - 1 && high >= 0)) return (Pixels){0, -1};
    return (Pixels){low > 0 ? count - (int)(count - low) : 0, high < count ? (int)high : count - 1};
}

static inline void plot(Raster *raster, int64_t pixel, float nearness, int32_t id) {
    if (!(nearness > raster->nearness[pixel])) return;
    raster->nearness[pixel] = nearness;
    if (raster->seen) raster->seen[pixel] = id;
}

static inline void order_by_row(Vec3 *a, Vec3 *b) {
    Vec3 first = *a;
    if (first.y > b->y) *a = *b, *b = first;
}

static inline double edge_slope(Vec3 from, Vec3 to) { return to.y > from.y ? (to.x - from.x) / (to.y - from.y) : 0; }

static void fill_triangle(Raster *raster, Vec3 a, Vec3 b, Vec3 c, int32_t id) {
    Pixels rows = pixels_between(MIN(MIN(a.y, b.y), c.y), MAX(MAX(a.y, b.y), c.y), raster->height);
    Pixels all = pixels_between(MIN(MIN(a.x, b.x), c.x), MAX(MAX(a.x, b.x), c.x), raster->width);
    if (rows.first > rows.last || all.first > all.last) return;
    order_by_row(&a, &b), order_by_row(&b, &c), order_by_row(&a, &b);
    Vec3 normal = vec_cross(vec_sub(b, a), vec_sub(c, a));
    if (normal.z == 0) return;
    double per_column = -normal.x / normal.z, per_row = -normal.y / normal.z;
    double whole = edge_slope(a, c), upper = edge_slope(a, b), lower = edge_slope(b, c);
    for (int row = rows.first; row <= rows.last; row++) {
        double one = a.x + whole * (row - a.y),
               other = row < b.y ? a.x + upper * (row - a.y) : b.x + lower * (row - b.y);
        Pixels columns = pixels_between(MIN(one, other), MAX(one, other), raster->width);
        double start = a.z + per_row * (row - a.y) - per_column * a.x;
        for (int column = columns.first; column <= columns.last; column++)
            plot(raster, (int64_t)row * raster->width + column, (float)(start + per_column * column), id);
    }
}

/* Draws the part of a facet that is in front of the eye. */
static void fill_clipped(Raster *raster, const Lens *lens, const Vec3 *points, Triangle triangle, int32_t id) {
    double limit = lens->distance * (1 - NEAREST);
    Vec3 kept[4];
    int count = 0;
    for (int k = 0; k < 3; k++) {
        Vec3 from = points[triangle.corner[k]], to = points[triangle.corner[(k + 1) % 3]];
        if (from.z <= limit) kept[count++] = lens_project(lens, from);
        if ((from.z <= limit) != (to.z <= limit))
            kept[count++] = lens_project(lens, vec_lerp(from, to, (limit - from.z) / (to.z - from.z)));
    }
    for (int k = 2; k < count; k++) fill_triangle(raster, kept[0], kept[k - 1], kept[k], id);
}

static void fill_ball(Raster *raster, const Lens *lens, const Ball *ball, int32_t id) {
    Vec3 centre = affine_point(&lens->from_view, ball->centre), at = lens_project(lens, centre);
    if (lens->distance > 0 && centre.z + ball->radius > lens->distance * (1 - NEAREST)) return;
    double radius = lens_ball_radius(lens, ball, at.z);
    double bulge = (lens_project(lens, (Vec3){0, 0, centre.z + ball->radius}).z - at.z) / radius;
    Pixels rows = pixels_between(at.y - radius, at.y + radius, raster->height);
    Pixels columns = pixels_between(at.x - radius, at.x + radius, raster->width);
    for (int row = rows.first; row <= rows.last; row++) {
        for (int column = columns.first; column <= columns.last; column++) {
            double height = radius * radius - (row - at.y) * (row - at.y) - (column - at.x) * (column - at.x);
            if (height > 0)
                plot(raster, (int64_t)row * raster->width + column, (float)(at.z + bulge * sqrt(height)), id);
        }
    }
}

static void draw_facets_for_light(Raster *raster, const Stage *stage, const Lens *lens) {
    Vec3 *at = memory_resize(NULL, stage->points.count, sizeof *at);
    for (int64_t i = 0; i < stage->points.count; i++)
        at[i] = lens_project(lens, affine_point(&lens->from_view, stage->points.items[i]));
    ARRAY_EACH (facet, stage->facets) {
        const int32_t *corner = facet->triangle.corner;
        if (facet->finish < FINISH_WALL) fill_triangle(raster, at[corner[0]], at[corner[1]], at[corner[2]], NONE);
    }
    free(at);
}

void raster_draw(Raster *raster, const Stage *stage, const Lens *lens) {
    int64_t count = (int64_t)raster->width * raster->height;
    for (int64_t i = 0; i < count; i++) raster->nearness[i] = -FLT_MAX;
    if (raster->seen) {
        for (int64_t i = 0; i < count; i++) raster->seen[i] = NONE;
        for (int32_t i = 0; i < stage->facets.count; i++)
            fill_clipped(raster, lens, stage->points.items, stage->facets.items[i].triangle, i);
    } else {
        draw_facets_for_light(raster, stage, lens);
    }
    for (int64_t i = 0; i < stage->balls.count; i++)
        fill_ball(raster, lens, &stage->balls.items[i], (int32_t)(stage->facets.count + i));
}
