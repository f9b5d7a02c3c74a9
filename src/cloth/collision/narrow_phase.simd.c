#include "cloth/collision/narrow_phase.h"

#include "cloth/collision/pair_wide.h"

/* The second, third and fourth vertex as seen from the first. */
typedef struct {
    Wide3 b, c, d;
} Arms;

/* At the start of the step and at its end together, since the same rows are looked up for both. */
WIDE_INLINE void gather_arms(const Columns *pairs, int64_t line, const FixedRow *start, const FixedRow *end,
                             Arms *first, Arms *last) {
    WideRows origin = wide_gather_both(start, end, columns_int(pairs, 0, line), sizeof(Row));
    Wide3 *firsts[] = {&first->b, &first->c, &first->d}, *lasts[] = {&last->b, &last->c, &last->d};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        WideRows corner = wide_gather_both(start, end, columns_int(pairs, k + 1, line), sizeof(Row));
        *firsts[k] = wide_fixed_difference(corner.first, origin.first);
        *lasts[k] = wide_fixed_difference(corner.second, origin.second);
    }
}

WIDE_INLINE Wide share_of(Wide part, Wide whole) {
    return wide_clamp(part / wide_max(whole, wide_all(TINY)), wide_zero(), wide_all(1));
}

/* The point lies beyond one edge, or over the face. Where it lies beyond two, the nearer one counts. */
WIDE_INLINE WideShares closest_in_triangle(Arms arms) {
    Wide3 u = wide3_sub(arms.c, arms.b), v = wide3_sub(arms.d, arms.b);
    Wide uu = wide3_dot(u, u), uv = wide3_dot(u, v), vv = wide3_dot(v, v), up = -wide3_dot(u, arms.b),
         vp = -wide3_dot(v, arms.b);
    Wide ww = uu + vv - 2 * uv, wp = vp - up + uu - uv;
    Wide on_u = share_of(up, uu), on_v = share_of(vp, vv), on_w = share_of(wp, ww);
    /* Squared distances, less that to the triangle's first corner. */
    Wide to_u = on_u * wide_fma(on_u, uu, -2 * up), to_v = on_v * wide_fma(on_v, vv, -2 * vp);
    Wide to_w = wide_fma(on_w, wide_fma(on_w, ww, -2 * wp), uu - 2 * up);
    WideMask v_wins = wide_less(to_v, to_u), w_wins = wide_less(to_w, wide_min(to_u, to_v));
    WideShares rim = {wide_select(w_wins, 1 - on_w, wide_or_zero(mask_not(v_wins), on_u)),
                      wide_select(w_wins, on_w, wide_or_zero(v_wins, on_v))};
    Wide area = wide_fma(uu, vv, -(uv * uv)), s = wide_fma(vv, up, -(uv * vp)), t = wide_fma(uu, vp, -(uv * up));
    WideMask over =
        mask_and(wide_less(wide_zero(), wide_min(wide_min(s, t), area - s - t)), wide_less(1e-6f * uu * vv, area));
    Wide per_area = 1 / wide_max(area, wide_all(TINY));
    return (WideShares){wide_select(over, s * per_area, rim.s), wide_select(over, t * per_area, rim.t)};
}

/* Parallel edges start from the middle of the first. */
WIDE_INLINE WideShares closest_on_edges(Arms arms) {
    Wide3 u = arms.b, v = wide3_sub(arms.d, arms.c);
    Wide uu = wide3_dot(u, u), uv = wide3_dot(u, v), vv = wide3_dot(v, v), uc = wide3_dot(u, arms.c),
         vc = wide3_dot(v, arms.c);
    Wide skew = wide_fma(uu, vv, -(uv * uv));
    Wide s =
        wide_select(wide_less(1e-6f * uu * vv, skew), share_of(wide_fma(uc, vv, -(uv * vc)), skew), wide_all(0.5f));
    Wide t = share_of(wide_fma(uv, s, -vc), vv);
    return (WideShares){share_of(wide_fma(uv, t, uc), uu), t};
}

/* How far along a normal the second, third and fourth vertex lie from the first. */
WIDE_INLINE Wide3 heights_of(Arms arms, Wide3 normal) {
    return (Wide3){wide3_dot(arms.b, normal), wide3_dot(arms.c, normal), wide3_dot(arms.d, normal)};
}

WIDE_INLINE Wide parting(PairKind kind, Wide3 heights) {
    Wide highest = wide_max(heights.y, heights.z);
    if (kind == PAIR_EDGE_EDGE) return wide_min(heights.x, wide_zero()) - highest;
    return -wide_max(heights.x, highest);
}

/* A vector of pairs on its way through the stages. */
typedef struct {
    Arms first, last;
    WideShares at;
    Wide3 normal;
    Wide start, distance, clearance;
} Nearness;

WIDE_INLINE void find_normal(PairKind kind, Nearness *found) {
    WideWeights weights = pair_weights(kind, found->at);
    Arms last = found->last;
    Wide3 between =
        wide3_along(wide3_along(wide3_scale(last.b, weights.of[1]), last.c, weights.of[2]), last.d, weights.of[3]);
    found->distance = wide3_length(between);
    found->normal = wide3_scale(between, 1 / (found->distance + 1e-12f));
}

WIDE_INLINE void find_clearance(PairKind kind, Nearness *found) {
    WideWeights weights = pair_weights(kind, found->at);
    Wide3 heights = heights_of(found->first, found->normal);
    found->start = wide3_dot(heights, (Wide3){weights.of[1], weights.of[2], weights.of[3]});
    found->clearance = wide_min(parting(kind, heights), parting(kind, heights_of(found->last, found->normal)));
}

/* Whether a vertex lies within 25 degrees of its triangle's normal. */
WIDE_INLINE WideMask faces_squarely(const Nearness *found) {
    Wide3 face = wide3_cross(wide3_sub(found->last.c, found->last.b), wide3_sub(found->last.d, found->last.b));
    Wide along = wide3_dot(face, found->normal);
    return wide_at_most(0.82f * wide3_dot(face, face), along * along);
}

WIDE_INLINE void append_pairs(Columns *table, WideMask chosen, const Columns *pairs, int64_t line) {
    columns_append_lanes(table, PAIR_COLUMNS, chosen, pairs, line);
    table->count += mask_count(chosen);
}

WIDE_INLINE void append_near(Columns *table, WideMask chosen, const Columns *pairs, int64_t line,
                             const Nearness *found) {
    const Wide cells[] = {found->at.s,     found->at.t,  found->normal.x, found->normal.y,
                          found->normal.z, found->start, found->distance};
#pragma GCC unroll 7
    for (int k = 0; k < COUNT_OF(cells); k++) column_append(table, NEAR_S + k, chosen, cells[k]);
    append_pairs(table, chosen, pairs, line);
}

/* Most pairs repeat another's contact, at a slant that would push the cloth sideways. Where an edge's end is closest,
 * a vertex and a triangle make the same contact; a vertex that lies well beyond a triangle's rim faces the next one,
 * unless that rim is a free edge or a sharp fold. So those repel only when they are much too close. */
WIDE_INLINE WideMask worth_a_contact(PairKind kind, const Nearness *found, const NarrowPhaseOutput *tables) {
    WideWeights weights = pair_weights(kind, found->at);
    Wide least = wide_min(wide_min(-weights.of[2], -weights.of[3]), wide_min(weights.of[0], wide_abs(weights.of[1])));
    Wide on_rim = wide_zero();
    if (kind == PAIR_VERTEX_TRIANGLE)
        on_rim = tables->distance * wide_select(faces_squarely(found), wide_all(1), wide_all(0.3f));
    return wide_less(found->distance, wide_select(wide_less(wide_all(1e-6f), least), wide_all(tables->range), on_rim));
}

WIDE_INLINE void file_pairs(PairKind kind, const Columns *pairs, int64_t line, const Nearness *found,
                            const NarrowPhaseOutput *tables) {
    WideMask real = mask_first(pairs->count - line), sure = wide_less(wide_all(SURE_GAP), found->clearance);
    WideMask unsure = mask_and(real, mask_not(sure));
    if (mask_any(unsure)) {
        columns_reserve(tables->unsure, PAIR_COLUMNS, BATCH);
        append_pairs(tables->unsure, unsure, pairs, line);
    }
    WideMask close = mask_and(real, wide_less(found->clearance, wide_all(MAX(tables->range, tables->watched_range))));
    if (!tables->watched || !mask_any(close)) return;
    WideMask watched = mask_and(real, wide_less(found->clearance, wide_all(tables->watched_range)));
    column_append(tables->watched, WATCHED_NEWS, watched,
                  wide_of_bits(watched_units(found->clearance) | tables->search << 16));
    append_pairs(tables->watched, watched, pairs, line);
    append_near(tables->near, mask_and(mask_and(close, sure), worth_a_contact(kind, found, tables)), pairs, line,
                found);
}

WIDE_INLINE void classify_pairs(PairKind kind, Columns pairs, const FixedRow *start, const FixedRow *end,
                                NarrowPhaseOutput tables) {
    Nearness staged[STAGED_VECTORS];
    for (int64_t first = 0; first < pairs.count; first += STAGED_LANES) {
        int64_t beyond = MIN(first + STAGED_LANES, pairs.count);
        EACH_STAGED (found, staged, line, first, beyond)
            gather_arms(&pairs, line, start, end, &found->first, &found->last);
        EACH_STAGED (found, staged, line, first, beyond)
            found->at = kind == PAIR_EDGE_EDGE ? closest_on_edges(found->last) : closest_in_triangle(found->last);
        EACH_STAGED (found, staged, line, first, beyond) find_normal(kind, found);
        EACH_STAGED (found, staged, line, first, beyond) find_clearance(kind, found);
        EACH_STAGED (found, staged, line, first, beyond) file_pairs(kind, &pairs, line, found, &tables);
    }
}

void WIDE_NAME(narrow_phase_classify)(PairKind kind, Columns *pairs, const FixedRow *start, const FixedRow *end,
                                      const NarrowPhaseOutput *tables) {
    columns_pad(pairs, PAIR_COLUMNS);
    if (tables->watched) {
        columns_reserve(tables->watched, WATCHED_COLUMNS, pairs->count);
        columns_reserve(tables->near, NEAR_COLUMNS, pairs->count);
    }
    if (kind == PAIR_EDGE_EDGE)
        classify_pairs(PAIR_EDGE_EDGE, *pairs, start, end, *tables);
    else
        classify_pairs(PAIR_VERTEX_TRIANGLE, *pairs, start, end, *tables);
}

WIDE_INLINE Wide3 wide3_between(Wide3 from, Wide3 to, Wide share) {
    return wide3_along(from, wide3_sub(to, from), share);
}

WIDE_INLINE void find_closest(PairKind kind, Nearness *found) {
    found->at = kind == PAIR_EDGE_EDGE ? closest_on_edges(found->last) : closest_in_triangle(found->last);
    find_normal(kind, found);
}

/* What became of a vector of unsure pairs. */
typedef struct {
    WideMask cleared, hit;
    WideShares at; /* of a hit */
    Wide3 normal;
} Advanced;

/* Conservative advancement. How far a plane parts a pair is the least of some linear functions of time, and so lies
 * above its chord. For contacts it keeps the gap that CCD would, and also says where a pair hits. Only CCD may tell
 * that to the guard. */
WIDE_INLINE Advanced advance(PairKind kind, const Nearness *whole, WideMask going, bool for_contacts) {
    enum { MOST_ADVANCES = 10 };
    Advanced result = {mask_from_bits(0), mask_from_bits(0), {wide_zero(), wide_zero()}, wide3_zero()};
    Wide time = wide_zero(), gap = wide_all(SURE_GAP);
    for (int i = 0; i < MOST_ADVANCES && mask_any(going); i++) {
        Nearness now;
        now.last = (Arms){wide3_between(whole->first.b, whole->last.b, time),
                          wide3_between(whole->first.c, whole->last.c, time),
                          wide3_between(whole->first.d, whole->last.d, time)};
        find_closest(kind, &now);
        if (for_contacts && !i) gap = wide_clamp(0.1f * now.distance, wide_all(0.2f * SURE_GAP), gap);
        Wide here = parting(kind, heights_of(now.last, now.normal)),
             there = parting(kind, heights_of(whole->last, now.normal));
        WideMask hits = mask_and(going, mask_and(wide_less(0.5f * gap, here), wide_less(now.distance, 1.25f * gap)));
        going = mask_and(going, wide_less(gap, here));
        result.cleared = mask_or(result.cleared, mask_and(going, wide_less(gap, there)));
        if (for_contacts) {
            hits = mask_and(hits, mask_not(result.cleared));
            result.hit = mask_or(result.hit, hits);
            result.at =
                (WideShares){wide_select(hits, now.at.s, result.at.s), wide_select(hits, now.at.t, result.at.t)};
            result.normal = wide3_select(hits, now.normal, result.normal);
        }
        going = mask_and(going, mask_not(mask_or(result.cleared, result.hit)));
        time = wide_fma(1 - time, share_of(0.95f * (here - gap), here - there), time);
    }
    return result;
}

/* A pair that hits is taken as it was then, so that it keeps the side that it came from. */
WIDE_INLINE void append_advanced(PairKind kind, const Columns *pairs, int64_t line, Nearness *found,
                                 const Advanced *result, const NarrowPhaseOutput *tables) {
    find_closest(kind, found);
    found->at = (WideShares){wide_select(result->hit, result->at.s, found->at.s),
                             wide_select(result->hit, result->at.t, found->at.t)};
    found->normal = wide3_select(result->hit, result->normal, found->normal);
    found->distance = wide_or_zero(mask_not(result->hit), found->distance);
    find_clearance(kind, found);
    append_near(tables->near,
                mask_and(mask_or(result->cleared, result->hit), wide_less(found->distance, wide_all(tables->range))),
                pairs, line, found);
}

WIDE_INLINE void advance_pairs(PairKind kind, const FixedRow *start, const FixedRow *end, NarrowPhaseOutput tables) {
    const Columns pairs = *tables.unsure;
    tables.unsure->count = 0;
    for (int64_t line = 0; line < pairs.count; line += WIDE_LANES) {
        Nearness found;
        gather_arms(&pairs, line, start, end, &found.first, &found.last);
        WideMask real = mask_first(pairs.count - line);
        Advanced result = advance(kind, &found, real, tables.near);
        WideMask settled = mask_or(result.cleared, result.hit);
        if (tables.near && mask_any(settled)) append_advanced(kind, &pairs, line, &found, &result, &tables);
        append_pairs(tables.unsure, mask_and(real, mask_not(settled)), &pairs, line);
    }
}

void WIDE_NAME(narrow_phase_advance)(PairKind kind, const FixedRow *start, const FixedRow *end,
                                     const NarrowPhaseOutput *tables) {
    if (!tables->unsure->count) return;
    columns_pad(tables->unsure, PAIR_COLUMNS);
    if (tables->near) columns_reserve(tables->near, NEAR_COLUMNS, tables->unsure->count);
    if (kind == PAIR_EDGE_EDGE)
        advance_pairs(PAIR_EDGE_EDGE, start, end, *tables);
    else
        advance_pairs(PAIR_VERTEX_TRIANGLE, start, end, *tables);
}
