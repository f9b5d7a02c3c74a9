/* Sites are culled against the box of all the points, then against the box of one vector of them. Culling only ever
 * drops sites that the exact test would refuse, so it changes no answer. */
#include "cloth/solids/balls_wide.h"

/* A known plane stands in for the sites that face its way and rise over it by less than this slope. */
#define COVERED_COSINE 0.5f
#define COVERED_SLOPE 0.2f

WIDE_INLINE WideRow points_at(const SearchPoints *points, int32_t first) {
    return wide3_row(columns_load3(points->point, first), wide_load(points->reach + first));
}

WIDE_INLINE WideBounds bounds_of(const SearchPoints *points, int32_t first, int32_t end) {
    Wide3 low = wide3_all(vec_all(INFINITY)), high = wide3_all(vec_all(-INFINITY));
    Wide reach = wide_zero();
    for (int32_t p = first; p < end; p += WIDE_LANES) {
        WideMask real = mask_first(end - p);
        WideRow point = points_at(points, p);
        low = wide3_select(real, wide3_min(wide3_of(point), low), low);
        high = wide3_select(real, wide3_max(wide3_of(point), high), high);
        reach = wide_select(real, wide_max(point.w, reach), reach);
    }
    Row least = least_of_lanes(wide3_row(low, reach)), most = greatest_of_lanes(wide3_row(high, reach));
    return (WideBounds){wide3_all(row_vec(least)), wide3_all(row_vec(most)), wide_all(most.w)};
}

typedef struct {
    Wide cost; /* the distance, and more from behind: the far side of a hand must not hide the near side */
    WideInt site;
} Nearest;

WIDE_INLINE void consider(const PosedSites *sites, int32_t site, WideRow point, WideRow known, Nearest *nearest) {
    Row facing = sites->normal[site];
    Wide3 normal = {wide_all(facing.x), wide_all(facing.y), wide_all(facing.z)};
    Wide3 away = {point.x - wide_all(sites->balls.x[site]), point.y - wide_all(sites->balls.y[site]),
                  point.z - wide_all(sites->balls.z[site])};
    Wide distance = wide3_length(away), rise = known.w - wide3_dot(away, wide3_of(known));
    WideMask uncovered = mask_or(wide_less(wide3_dot(normal, wide3_of(known)), wide_all(COVERED_COSINE)),
                                 wide_less(distance * wide_all(COVERED_SLOPE), rise));
    Wide height = wide3_dot(away, normal), behind = wide_max(-height, wide_zero()),
         cost = wide_fma(behind, wide_all(2), distance);
    WideMask faces = wide_at_most(behind * wide3_dot(wide3_of(known), wide3_of(known)), wide_zero());
    WideMask in_reach = mask_and(wide_less(height, point.w + wide_all(facing.w)),
                                 wide_less(distance, point.w + wide_all(sites->balls.radius[site])));
    WideMask taken = mask_and(mask_and(wide_less(cost, nearest->cost), in_reach), mask_and(faces, uncovered));
    *nearest =
        (Nearest){wide_select(taken, cost, nearest->cost), wide_int_select(taken, wide_int_all(site), nearest->site)};
}

void WIDE_NAME(skin_search)(const Body *body, const PosedSites *sites, const SearchPoints *points, int32_t first,
                            int32_t end) {
    WideBounds all = bounds_of(points, first, end);
    Balls near = balls_near(sites->balls, &all, sites->near);
    for (int32_t p = first; p < end; p += WIDE_LANES) {
        WideBounds bounds = bounds_of(points, p, MIN(p + WIDE_LANES, end));
        WideRow point = points_at(points, p);
        WideRow known = wide3_row(columns_load3(points->known, p), wide_load(points->known[3] + p));
        Nearest nearest = {wide_all(INFINITY), wide_int_all(NONE)};
        for (int32_t s = 0; s < near.count; s += WIDE_LANES)
            EACH_BIT (lane, mask_bits(balls_reaching(&near, s, &bounds)))
                consider(sites, near.index[s + (int32_t)lane], point, known, &nearest);
        wide_int_store(points->triangle + p, nearest.site);
        EACH_BIT (lane, mask_bits(mask_not(wide_int_negative(nearest.site))))
            points->triangle[p + (int32_t)lane] = body->sites.items[points->triangle[p + (int32_t)lane]].triangle;
    }
}
