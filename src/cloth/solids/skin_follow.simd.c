#include "cloth/solids/balls_wide.h"
#include "cloth/solids/skin_walk_wide.h"

/* Metres that a vertex looks beyond its gap and its own motion. */
#define SEARCH_MARGIN 0.006f
/* How far a site's skin is taken to bulge along its normal, as a share of its radius. */
#define SITE_BULGE 0.3f
/* Metres under the skin that no vertex gets in one step. */
#define SUDDEN_DEPTH 0.015f
/* Most probes arrive within so many moves. */
enum { USUAL_MOVES = 1 };

/* Returns the points and their reach. */
WIDE_INLINE WideRow locate(const MovingSkin *skin, const SearchPoints *points, int32_t v, Wide3 point, Wide thickness,
                           Wide3 move, float steps) {
    Wide speed = wide3_length(wide3_sub(move, wide3_all(skin->drift)));
    Wide reach = wide_fma(speed, wide_all(steps), thickness + wide_all(skin->offset + SEARCH_MARGIN * skin->scale));
    columns_store3(points->point, v, point);
    wide_store(points->reach + v, reach);
    wide_store(points->thickness + v, thickness);
    return wide3_row(point, reach);
}

void WIDE_NAME(skin_locate)(const MovingSkin *skin, const SolidQuery *query, const SearchPoints *points) {
    for (int32_t v = 0; v < query->rows.end; v += WIDE_LANES) {
        WideRow from = wide_load_rows(query->from + v);
        locate(skin, points, v, wide3_add(wide3_of(from), wide3_all(vec_sub(query->origin, skin->origin))), from.w,
               wide3_of(wide_load_rows(query->rows.move + v)), 1);
        for (int k = 0; k < 4; k++) wide_store(points->known[k] + v, wide_zero());
    }
}

WIDE_INLINE WideMask has_triangle(WideInt track) {
    return mask_not(wide_int_lacks(track, wide_int_all(TRACK_TRIANGLE)));
}

/* Until take_bases, a base's plane holds the spot as it is: the gap is its height, and the friction 1 if it landed. */
WIDE_INLINE WidePlanes spot_as_planes(Landing spot) {
    return (WidePlanes){spot.normal, spot.motion, spot.height, wide_or_zero(spot.landed, wide_all(1))};
}

/* The table of faces is too large for the near caches, and everything else waits for it. */
WIDE_INLINE void fetch_faces(const MovingSkin *skin, const WornQuery *query, int32_t v) {
    if (v >= query->rows.end) return;
    const uint32_t *bases = query->tracks[v / BATCH].base + v % BATCH;
#pragma GCC unroll 16
    for (int lane = 0; lane < WIDE_LANES; lane++)
        __builtin_prefetch((const char *)skin->body->faces +
                           ((ptrdiff_t)(bases[lane] & TRACK_TRIANGLE) - 1) * (ptrdiff_t)sizeof(Face));
}

/* Most vertices are still over their triangles. This lists the others, and returns how many. */
static int32_t land_at_once(const MovingSkin *shared, const WornQuery *query, const SearchPoints *columns,
                            Box *bounds) {
    const MovingSkin skin = *shared;
    const SearchPoints points = *columns;
    const WideRow origin = fixed_row_all(fixed_row(fixed_point(skin.origin), 0));
    Wide3 low = wide3_all(vec_all(INFINITY)), high = wide3_all(vec_all(-INFINITY));
    int32_t listed = 0;
    for (int32_t v = 0; v < query->rows.end; v += WIDE_LANES) {
        fetch_faces(&skin, query, v + 2 * BATCH);
        WideMask real = mask_first(query->rows.end - v);
        Wide3 from = wide_fixed_difference(wide_load_rows(query->starts.start + v), origin);
        Wide3 move = wide3_of(wide_load_rows(query->rows.move + v)), to = wide3_add(from, move);
        low = wide3_select(real, wide3_min(wide3_min(from, to), low), low);
        high = wide3_select(real, wide3_max(wide3_max(from, to), high), high);
        WideRow point =
            locate(&skin, &points, v, from, thickness_at(&query->starts, v), move, skin.steps_between_searches);
        WideInt base = wide_int_load(query->tracks[v / BATCH].base + v % BATCH);
        point.w =
            wide_select(mask_and(real, has_triangle(base)), point.w + SKIN_MARGIN * skin.scale, wide_all(-INFINITY));
        WideInt triangle = wide_int_max((base & TRACK_TRIANGLE) - 1, wide_int_all(0));
        Landing spot = land(&skin, point, 0, &triangle);
        planes_store(&query->rows.bases[v / BATCH].planes, v % BATCH, spot_as_planes(spot));
        wide_int_store(points.triangle + v, triangle);
        wide_int_store(points.listed + listed, wide_int_compress(spot.walks, wide_int_all(v) + wide_int_lanes()));
        listed += mask_count(spot.walks);
    }
    *bounds = box_of_lanes(skin.origin, low, high);
    return listed;
}

/* Where skin crumples, a walk can lead round a limb to its far side, which would pull the vertex through. One that ends
 * far deeper than it began is given up. */
WIDE_INLINE void end_walk(const MovingSkin *skin, const WornQuery *query, const SearchPoints *points, int32_t v,
                          SolidPlane spot, int32_t triangle) {
    PlaneLanes *bases = &query->rows.bases[v / BATCH].planes;
    bool is_lost = spot.plane.w < MIN(bases->gap[v % BATCH], 0) - SUDDEN_DEPTH * skin->scale;
    points->triangle[v] = is_lost ? track_triangle(query->tracks[v / BATCH].base[v % BATCH]) : triangle;
    if (!is_lost) plane_into_lane(bases, v % BATCH, spot);
}

static void walk_on(const MovingSkin *skin, const WornQuery *query, const SearchPoints *points, int32_t count) {
    for (int32_t first = 0; first < count; first += WIDE_LANES) {
        Row rows[WIDE_LANES];
        int32_t triangles[WIDE_LANES];
        for (int lane = 0; lane < WIDE_LANES; lane++) {
            int32_t v = points->listed[MIN(first + lane, count - 1)];
            rows[lane] = search_point(points, v);
            triangles[lane] = points->triangle[v];
        }
        WideRow point = wide_load_rows(rows);
        point.w += SKIN_MARGIN * skin->scale;
        WideInt triangle = wide_int_load(triangles);
        PlaneLanes spots;
        planes_store(&spots, 0, spot_as_planes(land(skin, point, MOST_MOVES - 1, &triangle)));
        wide_int_store(triangles, triangle);
        for (int lane = 0; lane < MIN(WIDE_LANES, count - first); lane++)
            end_walk(skin, query, points, points->listed[first + lane], plane_in_lane(&spots, lane), triangles[lane]);
    }
}

WIDE_INLINE void take_bases(const MovingSkin *skin, const WornQuery *query, const SearchPoints *points, int32_t v) {
    BaseLanes *bases = &query->rows.bases[v / BATCH];
    SkinTracks *tracks = &query->tracks[v / BATCH];
    int at = v % BATCH;
    WideInt base = wide_int_load(tracks->base + at), trait = base >> TRAIT_SHIFT & TRAIT_MASK;
    WidePlanes spot = planes_load(&bases->planes, at);
    Wide height = spot.gap, thickness = wide_load(points->thickness + v);
    WideMask kept = mask_and(has_triangle(base), wide_at_most(wide_all(-BASE_LOST * skin->scale), height));
    WideMask known = mask_and(kept, wide_less(wide_zero(), spot.friction));
    WideInt second = wide_int_load(tracks->second + at);
    Wide lift = LIFT_STEP * wide_from_int(second >> LIFT_SHIFT & MOST_LIFT);
    Wide kept_gap = (thickness + skin->offset) * (1 - GAP_STEP * wide_from_int(trait) + lift);
    spot.gap = wide_select(known, height - kept_gap, wide_all(NO_PLANE));
    spot.friction = wide_all(skin->friction);
    Wide least_room = wide_min(room_left(spot, wide3_of(wide_load_rows(query->rows.move + v))), spot.gap);
    WideMask offered = wide_less(least_room, thickness + SKIN_MARGIN * skin->scale);
    if (mask_any(offered))
        planes_store(&query->rows.batches[v / BATCH].planes[0], at, planes_select(offered, spot, no_planes()));
    planes_store(&bases->planes, at, planes_select(kept, spot, no_planes()));
    columns_store3(points->known, v, wide3_select(known, spot.normal, wide3_zero()));
    wide_store(points->known[3] + v, wide_or_zero(known, height));
    wide_store(bases->kept + at, kept_gap);
    WideMask open = wide_int_lacks(second, wide_int_all(ENCLOSES << TRAIT_SHIFT));
    wide_store(bases->encloses + at, wide_or_zero(mask_not(open), wide_all(1)));
    wide_int_store(tracks->base + at,
                   trait << TRAIT_SHIFT |
                       wide_int_select(kept, wide_int_load(points->triangle + v) + 1, wide_int_all(0)));
}

Box WIDE_NAME(skin_follow_bases)(const MovingSkin *shared, const WornQuery *query, const SearchPoints *columns) {
    const MovingSkin skin = *shared;
    const SearchPoints points = *columns;
    Box bounds;
    walk_on(shared, query, columns, land_at_once(shared, query, columns, &bounds));
    for (int32_t v = 0; v < query->rows.end; v += WIDE_LANES) take_bases(&skin, query, &points, v);
    return bounds;
}

int32_t WIDE_NAME(skin_list_seconds)(const MovingSkin *skin, const WornQuery *query, const SearchPoints *points) {
    int32_t listed = 0;
    for (int32_t v = 0; v < query->rows.end; v += WIDE_LANES) {
        WideMask has = has_triangle(wide_int_load(query->tracks[v / BATCH].second + v % BATCH));
        if (skin->searches) has = mask_or(has, mask_not(wide_int_negative(wide_int_load(points->triangle + v))));
        has = mask_and(has, mask_first(query->rows.end - v));
        wide_int_store(points->listed + listed, wide_int_compress(has, wide_int_all(v) + wide_int_lanes()));
        listed += mask_count(has);
    }
    return listed;
}

WIDE_INLINE WideRow landed_plane(Landing spot) {
    return wide3_row(spot.normal, wide_select(spot.landed, spot.height, wide_all(INFINITY)));
}

static void follow_further(const MovingSkin *skin, const Probes *probes, const int32_t *listed, int32_t count) {
    int32_t lanes[WIDE_LANES], triangles[WIDE_LANES];
    for (int lane = 0; lane < WIDE_LANES; lane++) {
        lanes[lane] = listed[MIN(lane, count - 1)];
        triangles[lane] = probes->triangle[lanes[lane]];
    }
    WideInt triangle = wide_int_load(triangles);
    Landing spot = land(skin, wide_gather_rows(probes->point, lanes), MOST_MOVES - USUAL_MOVES - 1, &triangle);
    wide_int_store(triangles, triangle);
    for (int lane = 0; lane < WIDE_LANES; lane++) probes->triangle[lanes[lane]] = triangles[lane];
    wide_scatter_spaced(probes->plane, lanes, sizeof(Row), landed_plane(spot));
    wide_scatter_spaced(probes->motion, lanes, sizeof(Row), wide3_row(spot.motion, wide_all(skin->friction)));
}

/* The few that have far to walk go on together, so that the others do not wait for them. */
void WIDE_NAME(skin_follow)(const MovingSkin *skin, const Probes *probes) {
    int32_t listed = 0;
    for (int32_t p = probes->count; p % WIDE_LANES; p++) {
        probes->point[p] = probes->point[p - 1];
        probes->triangle[p] = probes->triangle[p - 1];
    }
    for (int32_t p = 0; p < probes->count; p += WIDE_LANES) {
        WideInt triangle = wide_int_load(probes->triangle + p);
        Landing spot = land(skin, wide_load_rows(probes->point + p), USUAL_MOVES, &triangle);
        wide_int_store(probes->triangle + p, triangle);
        wide_store_rows(probes->plane + p, landed_plane(spot));
        wide_store_rows(probes->motion + p, wide3_row(spot.motion, wide_all(skin->friction)));
        WideMask walks = mask_and(spot.walks, mask_first(probes->count - p));
        wide_int_store(probes->listed + listed, wide_int_compress(walks, wide_int_all(p) + wide_int_lanes()));
        listed += mask_count(walks);
    }
    for (int32_t first = 0; first < listed; first += WIDE_LANES)
        follow_further(skin, probes, probes->listed + first, listed - first);
}

void WIDE_NAME(skin_pose_sites)(const MovingSkin *skin, PosedSites *posed) {
    const Sites *sites = &skin->body->sites;
    posed->balls.count = (int32_t)sites->count;
    for (int32_t s = 0; s < sites->count; s += WIDE_LANES) {
        int32_t index[WIDE_LANES];
        float radius[WIDE_LANES];
        for (int lane = 0; lane < WIDE_LANES; lane++) {
            const Site *site = &sites->items[MIN(s + lane, sites->count - 1)];
            index[lane] = site->point;
            radius[lane] = site->radius * skin->agent_scale;
        }
        Corner start = start_corner(skin, index, wide3_all(vec_all(0)));
        Wide moved = wide3_length(end_point(skin, index, start.point)) * wide_all(skin->steps_between_searches);
        balls_store(&posed->balls, s, start.point, wide_load(radius) + moved);
        wide_store_rows(posed->normal + s, wide3_row(wide3_scale(start.normal, wide_all(1.0f / NORMAL_ONE)),
                                                     wide_fma(wide_load(radius), wide_all(SITE_BULGE), moved)));
    }
}
