/* The walk over the skin to the spot whose smooth normal passes through a point, for *.simd.c files. It stays on its
 * own sheet of skin where the body passes through itself. */
#pragma once

#include "body/normals_wide.h"
#include "cloth/solids/planes_wide.h"
#include "cloth/solids/skin_query.h"

enum { MOST_MOVES = 12 };

/* A point just outside its triangle is measured there, and starts from the neighbour next time. Just outside is under
 * a share of the triangle, and under an area: the edge's length times the distance beyond it. */
#define CLOSE_SHARE 0.2f
#define CLOSE_AREA 4e-5f
/* The square of how far to one side of its spot a point on the skin may be. */
#define OVERHEAD_AREA 5e-5f

typedef struct {
    Wide3 point, normal; /* the normal is NORMAL_ONE long */
} Corner;

typedef struct {
    int32_t index[3][WIDE_LANES];
    Corner a, b, c;
    WideRow across;
} Facet;

typedef struct {
    Wide3 normal, motion;
    Wide height;
    WideMask landed; /* on skin, and not at the rim of an open body or part of the way there */
    WideMask walks;  /* on, had it been allowed more moves */
} Landing;

WIDE_INLINE Corner start_corner(const MovingSkin *skin, const int32_t *index, Wide3 origin) {
    WideRow row = wide_gather_rows(skin->start, read_back(index));
    return (Corner){wide3_sub(wide3_of(row), origin), unpacked_normal(row.w)};
}

WIDE_INLINE Wide3 end_point(const MovingSkin *skin, const int32_t *index, Wide3 origin) {
    return wide3_sub(wide3_of(wide_gather_rows(skin->end, read_back(index))), origin);
}

/* The corners, relative to `origin`. */
WIDE_INLINE void load_facet(const MovingSkin *skin, WideInt triangle, Wide3 origin, Facet *facet) {
    int32_t row[WIDE_LANES];
    wide_int_store(row, triangle + triangle);
    WideRow corners = wide_gather_rows(skin->body->faces, read_back(row));
    wide_store(facet->index[0], corners.x);
    wide_store(facet->index[1], corners.y);
    wide_store(facet->index[2], corners.z);
    facet->across = wide_gather_rows((const Row *)skin->body->faces + 1, read_back(row));
    facet->a = start_corner(skin, facet->index[0], origin);
    facet->b = start_corner(skin, facet->index[1], origin);
    facet->c = start_corner(skin, facet->index[2], origin);
}

/* Positive where the origin is on the triangle's side of the wall that an edge's normals span. Both triangles at an
 * edge see the same wall, so a walk does not go to and fro. */
WIDE_INLINE Wide inside_wall(Corner from, Corner to) {
    return wide3_dot(wide3_cross(from.point, wide3_sub(to.point, from.point)), wide3_add(from.normal, to.normal));
}

WIDE_INLINE Wide3 mixed(Wide3 a, Wide3 b, Wide3 c, Wide3 weights) {
    return wide3_along(wide3_along(wide3_scale(a, weights.x), b, weights.y), c, weights.z);
}

WIDE_INLINE Wide3 normalised_weights(Wide3 walls) {
    const Wide least = wide_all(1e-18f);
    Wide3 weights = {wide_max(walls.x, least), wide_max(walls.y, least), wide_max(walls.z, least)};
    return wide3_scale(weights, wide_all(1) / (weights.x + weights.y + weights.z));
}

/* The neighbour beyond the wall that is crossed furthest; the triangle itself if none is crossed, or at a rim. */
WIDE_INLINE WideInt next_triangle(const Facet *facet, WideInt triangle, Wide3 walls, Wide worst) {
    Wide beyond = wide_select(wide_at_most(walls.y, worst), facet->across.y, facet->across.z);
    WideInt next = wide_bits(wide_select(wide_at_most(walls.x, worst), facet->across.x, beyond));
    return wide_int_select(mask_and(wide_less(worst, wide_zero()), mask_not(wide_int_negative(next))), next, triangle);
}

/* Returns the last triangle's weights. Lanes that have arrived repeat their triangle while the others walk on. */
WIDE_INLINE Wide3 walk(const MovingSkin *skin, WideRow point, int most_moves, WideInt *triangle, Facet *facet,
                       WideMask *off_rim, WideMask *walks) {
    for (int moves = 0;; moves++) {
        load_facet(skin, *triangle, wide3_of(point), facet);
        Wide3 walls = {inside_wall(facet->b, facet->c), inside_wall(facet->c, facet->a),
                       inside_wall(facet->a, facet->b)};
        Wide worst = wide_min(walls.x, wide_min(walls.y, walls.z));
        WideInt next = next_triangle(facet, *triangle, walls, worst);
        Wide close = wide_min(wide_all(CLOSE_SHARE) * (walls.x + walls.y + walls.z),
                              wide_all(2 * NORMAL_ONE * CLOSE_AREA * skin->scale * skin->scale));
        WideMask astray = wide_less(worst, -close);
        WideMask near = wide_less(-wide3_dot(facet->a.point, facet->a.normal), point.w * wide_all(NORMAL_ONE));
        *off_rim = mask_and(astray, wide_int_equal(next, *triangle));
        *walks = mask_and(mask_and(astray, near), mask_not(*off_rim));
        bool done = moves == most_moves || !mask_any(*walks);
        *triangle = done ? next : wide_int_select(*walks, next, *triangle);
        if (done) return normalised_weights(walls);
    }
}

/* A point that is higher over the skin than its w takes only one move. `triangle` becomes where to start next time. */
WIDE_INLINE Landing land(const MovingSkin *skin, WideRow row, int most_moves, WideInt *triangle) {
    Facet facet;
    WideMask off_rim, walks;
    Wide3 point = wide3_of(row), weights = walk(skin, row, most_moves, triangle, &facet, &off_rim, &walks);
    Wide3 foot = mixed(facet.a.point, facet.b.point, facet.c.point, weights);
    Wide3 normal = mixed(facet.a.normal, facet.b.normal, facet.c.normal, weights);
    normal = wide3_scale(normal, wide_all(1) / wide_max(wide3_length(normal), wide_all(1e-6f)));
    Wide height = -wide3_dot(foot, normal);
    Wide3 end = mixed(end_point(skin, facet.index[0], point), end_point(skin, facet.index[1], point),
                      end_point(skin, facet.index[2], point), weights);
    WideMask overhead = wide_less(wide3_dot(foot, foot), wide_fma(height * height, wide_all(1.5f),
                                                                  wide_all(OVERHEAD_AREA * skin->scale * skin->scale)));
    return (Landing){normal, wide3_add(wide3_sub(end, foot), wide3_all(skin->drift)), height,
                     mask_and(overhead, mask_not(off_rim)), walks};
}
