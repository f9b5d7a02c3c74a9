#include "cloth/skin_query.h"
#include "core/wide.h"

enum { MOST_MOVES = 12 };

/* A probe just outside its triangle is measured there, and starts from the neighbour next time. Just outside is under
 * a share of the triangle, and under an area: the edge's length times the distance beyond it. */
#define CLOSE_SHARE 0.2f
#define CLOSE_AREA 4e-5f

typedef struct {
    Wide3 point, normal;
} Corner;

typedef struct {
    int32_t index[3][WIDE_LANES];
    Corner a, b, c;
} Facet;

WIDE_INLINE Wide3 unpacked(Wide bits) {
    const uint32_t mask = (1U << NORMAL_BITS) - 1;
    WideInt packed = wide_bits(bits);
    return (Wide3){wide_from_int((packed & mask) - NORMAL_ZERO),
                   wide_from_int((packed >> NORMAL_BITS & mask) - NORMAL_ZERO),
                   wide_from_int((packed >> 2 * NORMAL_BITS) - NORMAL_ZERO)};
}

WIDE_INLINE Corner corner_at(const Row *rows, const int32_t *index, Wide3 origin) {
    WideRow row = wide_gather_rows(rows, index);
    return (Corner){wide3_sub(wide3_of(row), origin), unpacked(row.w)};
}

/* The corners, relative to `origin`. */
WIDE_INLINE void load_facet(const MovingSkin *skin, const int32_t *triangle, Wide3 origin, Facet *facet) {
    WideRow face = wide_gather_rows(skin->body->faces, triangle);
    wide_store(facet->index[0], face.x);
    wide_store(facet->index[1], face.y);
    wide_store(facet->index[2], face.z);
    facet->a = corner_at(skin->start, facet->index[0], origin);
    facet->b = corner_at(skin->start, facet->index[1], origin);
    facet->c = corner_at(skin->start, facet->index[2], origin);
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
WIDE_INLINE WideInt next_triangle(const Body *body, WideInt triangle, Wide3 walls, Wide worst) {
    WideInt edge = wide_int_select(wide_at_most(walls.y, worst), wide_int_all(1), wide_int_all(2));
    edge = wide_int_select(wide_at_most(walls.x, worst), wide_int_all(0), edge);
    WideInt next = wide_bits(wide_gather(body->across, triangle * 3 + edge));
    return wide_int_select(mask_and(wide_less(worst, wide_zero()), mask_not(wide_int_negative(next))), next, triangle);
}

/* Returns the last triangle's weights. Lanes that have arrived repeat their triangle while the others walk on. */
WIDE_INLINE Wide3 walk(const MovingSkin *skin, WideRow point, int32_t *triangles, Facet *facet, WideMask *off_rim) {
    for (int moves = 0;; moves++) {
        WideInt triangle = wide_int_load(triangles);
        load_facet(skin, triangles, wide3_of(point), facet);
        Wide3 walls = {inside_wall(facet->b, facet->c), inside_wall(facet->c, facet->a),
                       inside_wall(facet->a, facet->b)};
        Wide worst = wide_min(walls.x, wide_min(walls.y, walls.z));
        WideInt next = next_triangle(skin->body, triangle, walls, worst);
        Wide close =
            wide_min(wide_all(CLOSE_SHARE) * (walls.x + walls.y + walls.z), wide_all(2 * NORMAL_ONE * CLOSE_AREA));
        WideMask astray = wide_less(worst, -close);
        WideMask near = wide_less(-wide3_dot(facet->a.point, facet->a.normal), point.w * wide_all(NORMAL_ONE));
        *off_rim = mask_and(astray, wide_int_equal(next, triangle));
        WideMask walks = mask_and(mask_and(astray, near), mask_not(*off_rim));
        bool done = moves == MOST_MOVES || !mask_any(walks);
        wide_int_store(triangles, done ? next : wide_int_select(walks, next, triangle));
        if (done) return normalised_weights(walls);
    }
}

WIDE_INLINE Wide3 end_point(const MovingSkin *skin, const int32_t *index, Wide3 origin) {
    return wide3_sub(wide3_of(wide_gather_rows(skin->end, index)), origin);
}

void WIDE_NAME(skin_follow)(const MovingSkin *skin, Probes *probes) {
    for (int32_t p = probes->count; p % WIDE_LANES; p++) {
        probes->point[p] = probes->point[p - 1];
        probes->triangle[p] = probes->triangle[p - 1];
    }
    for (int32_t p = 0; p < probes->count; p += WIDE_LANES) {
        WideRow row = wide_load_rows(probes->point + p);
        Wide3 point = wide3_of(row);
        Facet facet;
        WideMask off_rim;
        Wide3 weights = walk(skin, row, probes->triangle + p, &facet, &off_rim);
        Wide3 foot = mixed(facet.a.point, facet.b.point, facet.c.point, weights);
        Wide3 normal = mixed(facet.a.normal, facet.b.normal, facet.c.normal, weights);
        normal = wide3_scale(normal, wide_all(1) / wide_max(wide3_length(normal), wide_all(1e-6f)));
        Wide height = -wide3_dot(foot, normal);
        Wide3 end = mixed(end_point(skin, facet.index[0], point), end_point(skin, facet.index[1], point),
                          end_point(skin, facet.index[2], point), weights);
        Wide3 motion = wide3_add(wide3_sub(end, foot), wide3_all(skin->drift));
        Wide aside = wide_select(off_rim, wide_all(INFINITY), wide3_dot(foot, foot) - height * height);
        wide_store_rows(probes->plane + p, wide3_row(normal, height));
        wide_store_rows(probes->motion + p, wide3_row(motion, aside));
    }
}

void WIDE_NAME(skin_pose_sites)(const MovingSkin *skin, float scale, float steps, PosedSites *posed) {
    const Sites *sites = &skin->body->sites;
    const Wide3 zero = {wide_zero(), wide_zero(), wide_zero()};
    posed->count = (int32_t)sites->count;
    for (int32_t s = 0; s < sites->count; s += WIDE_LANES) {
        int32_t index[WIDE_LANES];
        float radius[WIDE_LANES];
        for (int lane = 0; lane < WIDE_LANES; lane++) {
            const Site *site = &sites->items[MIN(s + lane, sites->count - 1)];
            index[lane] = skin->body->faces[site->triangle].corner[0];
            radius[lane] = site->radius * scale;
        }
        Corner start = corner_at(skin->start, index, zero);
        Wide moved = wide3_length(end_point(skin, index, start.point));
        wide_store(posed->x + s, start.point.x);
        wide_store(posed->y + s, start.point.y);
        wide_store(posed->z + s, start.point.z);
        wide_store(posed->radius + s, wide_fma(moved, wide_all(steps), wide_load(radius)));
        wide_store_rows(posed->normal + s, wide3_row(wide3_scale(start.normal, wide_all(1.0f / NORMAL_ONE)), moved));
    }
}
