#include "io/compact/stars.h"

#include "core/closest.h"
#include "core/hash.h"

typedef struct {
    Vec3 normal;
    uint64_t name;
    uint64_t unpaired; /* the names at which its triangles end, less those at which they start: 0 if it is closed */
    int32_t turns;
    bool is_pinched;
} Star;

static void add_triangle(const Sheet *sheet, Triangle triangle, Star *stars) {
    const int32_t *corner = triangle.corner;
    Vec3 normal = triangle_normal(sheet->points[corner[0]], sheet->points[corner[1]], sheet->points[corner[2]]);
    Star *at[] = {&stars[sheet->twin[corner[0]]], &stars[sheet->twin[corner[1]]], &stars[sheet->twin[corner[2]]]};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        at[k]->normal = vec_add(at[k]->normal, normal);
        at[k]->unpaired += at[(k + 2) % 3]->name - at[(k + 1) % 3]->name;
    }
}

/* Whether a spoke points to one side of a plane through the normal. */
static inline bool points_ahead(Vec3 normal, Vec3 spoke) {
    return fabs(normal.x) > fabs(normal.z) ? normal.x * spoke.y > normal.y * spoke.x
                                           : normal.y * spoke.z > normal.z * spoke.y;
}

static void view_triangle(const Sheet *sheet, Triangle triangle, double reach, Star *stars) {
    const Vec3 at[] = {sheet->points[triangle.corner[0]], sheet->points[triangle.corner[1]],
                       sheet->points[triangle.corner[2]]};
    const Vec3 side[] = {vec_sub(at[1], at[0]), vec_sub(at[2], at[1]), vec_sub(at[0], at[2])};
    Vec3 normal = vec_cross(side[0], side[1]);
    double longest2 = MAX(vec_dot(side[0], side[0]), MAX(vec_dot(side[1], side[1]), vec_dot(side[2], side[2])));
    double least = REACH_ALLOWANCE * reach * reach * longest2;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Star *star = &stars[sheet->twin[triangle.corner[k]]];
        double area = vec_dot(normal, star->normal);
        star->is_pinched |= !(area * fabs(area) > least * vec_dot(star->normal, star->normal));
        star->turns +=
            points_ahead(star->normal, vec_scale(side[(k + 2) % 3], -1)) > points_ahead(star->normal, side[k]);
    }
}

bool *find_open_stars(const Sheet *sheet, double reach) {
    Star *stars = NEW(Star, sheet->point_count);
    for (int64_t i = 0; i < sheet->point_count; i++) stars[i].name = hash_with(0, (uint64_t)i);
    ARRAY_EACH (triangle, *sheet->triangles) add_triangle(sheet, *triangle, stars);
    ARRAY_EACH (triangle, *sheet->triangles) view_triangle(sheet, *triangle, reach, stars);
    bool *open = NEW(bool, sheet->point_count);
    for (int64_t i = 0; i < sheet->point_count; i++)
        open[i] = !stars[i].is_pinched && !stars[i].unpaired && stars[i].turns == 1;
    free(stars);
    return open;
}
