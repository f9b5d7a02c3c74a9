#include "cloth/tailor/weld.h"

#include "core/hash.h"
#include "core/sets.h"
#include "core/sort.h"

/* The cosine of the widest angle between two edges of one seam. */
static const double PARALLEL = 0.9;

typedef struct {
    int32_t triangle, end[2];
    double reach; /* under half its length, so that a wide weld does not zip up a fine rim */
    bool matched;
} OpenEdge;

/* A vertex that lies along another panel's edge. */
typedef struct {
    int32_t edge, vertex;
    double share;
} Junction;

typedef struct {
    Sheet *sheet;
    int32_t *sets;
    ARRAY(OpenEdge) edges;
    ARRAY(Junction) junctions;
} Welder;

static Vec3 end_of(const Welder *welder, const OpenEdge *edge, int end) {
    return welder->sheet->points.items[edge->end[end]];
}

static void find_open_edges(Welder *welder, double distance) {
    const Sheet *sheet = welder->sheet;
    Ids open = sheet_open_sides(sheet);
    ARRAY_EACH (side, open) {
        int32_t t = (int32_t)(*side / 3), k = (int32_t)(*side % 3);
        OpenEdge edge = {t, {sheet_corner(sheet, t, k), sheet_corner(sheet, t, k + 1)}, 0, false};
        edge.reach = fmin(distance, 0.45 * vec_distance(end_of(welder, &edge, 0), end_of(welder, &edge, 1)));
        ARRAY_PUSH(welder->edges, edge);
    }
    ARRAY_FREE(open);
}

static BvhPairs near_edges(const Welder *welder) {
    Box *boxes = NEW(Box, welder->edges.count);
    ARRAY_EACH (edge, welder->edges) {
        Box box = box_with(box_with(box_empty(), end_of(welder, edge, 0)), end_of(welder, edge, 1));
        boxes[edge - welder->edges.items] = box_grown(box, edge->reach / 2);
    }
    Bvh tree = bvh_build(boxes, (int32_t)welder->edges.count);
    BvhPairs pairs = {0};
    bvh_pairs(&tree, &tree, 0, &pairs);
    bvh_free(&tree);
    free(boxes);
    return pairs;
}

static bool ends_meet(const Welder *welder, const OpenEdge *a, int a_end, const OpenEdge *b, int b_end) {
    return vec_distance(end_of(welder, a, a_end), end_of(welder, b, b_end)) <= fmin(a->reach, b->reach);
}

static void match_edges(const Welder *welder, OpenEdge *a, OpenEdge *b) {
    for (int turned = 0; turned < 2 && a->triangle != b->triangle; turned++) {
        if (!ends_meet(welder, a, 0, b, turned) || !ends_meet(welder, a, 1, b, !turned)) continue;
        sets_join(welder->sets, a->end[0], b->end[turned]);
        sets_join(welder->sets, a->end[1], b->end[!turned]);
        a->matched = b->matched = true;
    }
}

/* Notes the ends of `other` that lie along `edge`, and joins an end that the two have in common. */
static void find_junctions(Welder *welder, const OpenEdge *edge, const OpenEdge *other) {
    Vec3 from = end_of(welder, edge, 0), to = end_of(welder, edge, 1);
    Vec3 along = vec_unit(vec_sub(to, from)),
         other_along = vec_unit(vec_sub(end_of(welder, other, 1), end_of(welder, other, 0)));
    if (fabs(vec_dot(along, other_along)) < PARALLEL) return;
    for (int end = 0; end < 2; end++) {
        Vec3 point = end_of(welder, other, end);
        double share = closest_on_segment(point, from, to);
        if (vec_distance(point, vec_lerp(from, to, share)) > fmin(edge->reach, other->reach) || share == 0 ||
            share == 1 || ends_meet(welder, edge, 0, other, end) || ends_meet(welder, edge, 1, other, end) ||
            triangle_has(welder->sheet->triangles.items[edge->triangle], other->end[end]))
            continue;
        ARRAY_PUSH(welder->junctions, (Junction){(int32_t)(edge - welder->edges.items), other->end[end], share});
        for (int own = 0; own < 2; own++)
            if (ends_meet(welder, edge, own, other, !end)) sets_join(welder->sets, edge->end[own], other->end[!end]);
    }
}

/* Splits whichever of the triangles has the side from `from` to `to`, and adds the new half to them. */
static void split_side(Sheet *sheet, Indices *triangles, int32_t from, int32_t to, int32_t vertex) {
    for (int64_t i = triangles->count - 1; i >= 0; i--)
        for (int k = 0; k < 3; k++) {
            int32_t t = triangles->items[i], far = sheet_corner(sheet, t, k + 2), origin = sheet->origin.items[t];
            if (sheet_corner(sheet, t, k) != from || sheet_corner(sheet, t, k + 1) != to) continue;
            sheet->triangles.items[t] = (Triangle){{from, vertex, far}};
            ARRAY_PUSH(*triangles, (int32_t)sheet->triangles.count);
            ARRAY_PUSH(sheet->triangles, (Triangle){{vertex, to, far}});
            ARRAY_PUSH(sheet->origin, origin);
            return;
        }
}

/* Returns how many vertices it put into edges. */
static int64_t split_at_junctions(Welder *welder) {
    Keyed *order = NEW(Keyed, welder->junctions.count);
    for (int64_t i = 0; i < welder->junctions.count; i++) {
        const Junction *junction = &welder->junctions.items[i];
        order[i] = (Keyed){(uint64_t)junction->edge << 32 | (uint32_t)(junction->share * UINT32_MAX), i};
    }
    sort_keyed(order, welder->junctions.count);
    Indices pieces = {0}; /* of the triangle at hand */
    const Junction *last = NULL;
    int64_t count = 0;
    for (int64_t i = 0; i < welder->junctions.count; i++) {
        const Junction *junction = &welder->junctions.items[order[i].value];
        const OpenEdge *edge = &welder->edges.items[junction->edge];
        if (pieces.count && pieces.items[0] != edge->triangle) pieces.count = 0;
        if (!pieces.count) ARRAY_PUSH(pieces, edge->triangle);
        bool goes_on = last && last->edge == junction->edge;
        if (goes_on && (junction->share - last->share) < 1e-6) {
            sets_join(welder->sets, last->vertex, junction->vertex);
            continue;
        }
        split_side(welder->sheet, &pieces, goes_on ? last->vertex : edge->end[0], edge->end[1], junction->vertex);
        last = junction;
        count++;
    }
    ARRAY_FREE(pieces);
    free(order);
    return count;
}

static bool same_place(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

/* Joins the corners of two triangles if they are in the same places. */
static bool join_twins(const Welder *welder, Triangle a, Triangle b) {
    const Vec3 *points = welder->sheet->points.items;
    int32_t twin[3] = {NONE, NONE, NONE};
    for (int k = 0; k < 9; k++)
        if (same_place(points[a.corner[k / 3]], points[b.corner[k % 3]])) twin[k / 3] = b.corner[k % 3];
    if (twin[0] == NONE || twin[1] == NONE || twin[2] == NONE) return false;
    for (int k = 0; k < 3; k++) sets_join(welder->sets, a.corner[k], twin[k]);
    return true;
}

static void drop_back_faces(const Welder *welder) {
    Sheet *sheet = welder->sheet;
    Keyed *order = NEW(Keyed, sheet->triangles.count);
    for (int32_t t = 0; t < sheet->triangles.count; t++) {
        order[t].value = t;
        for (int k = 0; k < 3; k++) {
            Vec3 point = vec_add(sheet->points.items[sheet_corner(sheet, t, k)], vec_all(0)); /* makes -0 plain 0 */
            order[t].key += hash_bytes(0, &point, sizeof point);
        }
    }
    sort_keyed(order, sheet->triangles.count);
    bool *repeated = NEW(bool, sheet->triangles.count);
    for (int64_t i = 1; i < sheet->triangles.count; i++)
        repeated[order[i].value] =
            order[i].key == order[i - 1].key &&
            join_twins(welder, sheet->triangles.items[order[i].value], sheet->triangles.items[order[i - 1].value]);
    sheet_drop(sheet, repeated);
    free(repeated);
    free(order);
}

static int64_t count_joined(const int32_t *sets, int64_t count) {
    int64_t joined = 0;
    for (int32_t v = 0; v < count; v++) joined += sets[v] != v;
    return joined;
}

int64_t sheet_weld(Sheet *sheet, double distance, int32_t *sets) {
    if (distance <= 0) return 0;
    Welder welder = {.sheet = sheet, .sets = sets};
    find_open_edges(&welder, distance);
    BvhPairs pairs = near_edges(&welder);
    OpenEdge *edges = welder.edges.items;
    ARRAY_EACH (pair, pairs) match_edges(&welder, &edges[pair->a], &edges[pair->b]);
    ARRAY_EACH (pair, pairs) {
        if (edges[pair->a].matched || edges[pair->b].matched) continue;
        find_junctions(&welder, &edges[pair->a], &edges[pair->b]);
        find_junctions(&welder, &edges[pair->b], &edges[pair->a]);
    }
    int64_t inserted = split_at_junctions(&welder);
    if (count_joined(sets, sheet->points.count)) {
        drop_back_faces(&welder);
        sheet_merge(sheet, sets);
    }
    ARRAY_FREE(pairs);
    ARRAY_FREE(welder.edges);
    ARRAY_FREE(welder.junctions);
    return inserted + count_joined(sets, sheet->points.count);
}
