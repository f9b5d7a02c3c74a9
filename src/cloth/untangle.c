#include "cloth/untangle.h"

#include "cloth/pairing.h"
#include "core/closest.h"

/* Metres a second. */
static const double NUDGE_SPEED = 0.5;

/* An edge through a triangle. Points are relative to the edge's first end. */
typedef struct {
    int32_t edge_row[4], face_row[3]; /* the edge's ends, then the far corners of its triangles */
    Vec3 edge[4], face[3];
    double share; /* of the way along the edge */
    const IslandGarment *edge_garment, *face_garment;
} Piercing;

static bool flag_tangled_rows(Island *island) {
    if (!island->marked && !island->ghosts_marked) return false;
    uint32_t any = 0;
    ARRAY_EACH (row, island->start) any |= row->w;
    for (int64_t row = 0; any & MARK_TANGLED && row < island->start.count; row++) {
        island->end.items[row] = island->start.items[row];
        island->end.items[row].w = island->start.items[row].w & MARK_TANGLED ? UINT32_MAX : 0;
        island->flags.items[row] = island->end.items[row].w != 0;
    }
    return any & MARK_TANGLED;
}

static bool pierces(const Island *island, int64_t line, Piercing *found) {
    int32_t edge = *columns_int(&island->candidates, 0, line), face = *columns_int(&island->candidates, 1, line);
    for (int k = 0; k < 4; k++) found->edge_row[k] = island->blocks.items[edge / BATCH].corner[k][edge % BATCH];
    for (int k = 0; k < 3; k++) found->face_row[k] = island->blocks.items[face / BATCH].corner[k][face % BATCH];
    const FixedRow *start = island->start.items, origin = start[found->edge_row[0]];
    for (int k = 0; k < 4; k++) found->edge[k] = fixed_difference(start[found->edge_row[k]], origin);
    for (int k = 0; k < 3; k++) found->face[k] = fixed_difference(start[found->face_row[k]], origin);
    found->edge_garment = island_garment_of(island, found->edge_row[0]);
    found->face_garment = island_garment_of(island, found->face_row[0]);
    return segment_pierces_triangle(found->edge[0], found->edge[1], found->face[0], found->face[1], found->face[2],
                                    &found->share);
}

static Vec3 face_normal(const Piercing *piercing) {
    return vec_unit(triangle_normal(piercing->face[0], piercing->face[1], piercing->face[2]));
}

/* The way to move the edge that shortens the intersection fastest; it is about 1 long where there is a clear one. */
static Vec3 way_to_shorten(const Piercing *piercing) {
    Vec3 normal = face_normal(piercing), along = piercing->edge[1], way = {0, 0, 0};
    for (int k = 2; k < 4; k++) {
        Vec3 wing_normal = vec_cross(along, piercing->edge[k]), line = vec_unit(vec_cross(normal, wing_normal));
        if (vec_dot(vec_cross(along, line), wing_normal) < 0) line = vec_scale(line, -1);
        way = vec_add(way, vec_along(line, normal, -vec_dot(along, line) / vec_dot(along, normal)));
    }
    return vec_scale(way, 1 / sqrt(vec_dot(way, way) + 0.05));
}

static bool layered(const Piercing *piercing) {
    const IslandGarment *a = piercing->edge_garment, *b = piercing->face_garment;
    return a->agent != NONE && a->agent == b->agent && a->fabric->garment->layer != b->fabric->garment->layer;
}

/* Toward the side of the triangle on which the edge's layer belongs. */
static Vec3 way_to_layer(const Island *island, const Piercing *piercing) {
    const Fabric *fabric = piercing->face_garment->fabric;
    Vec3 rest[3], outward = {0, 0, 0};
    for (int k = 0; k < 3; k++) {
        rest[k] = row_vec(island->rest.items[piercing->face_row[k]]);
        outward = vec_add(outward, row_vec(fabric->normal[island->slot.items[piercing->face_row[k]]]));
    }
    bool wound_outward = vec_dot(triangle_normal(rest[0], rest[1], rest[2]), outward) > 0;
    bool edge_is_outer = piercing->edge_garment->fabric->garment->layer > fabric->garment->layer;
    return vec_scale(face_normal(piercing), wound_outward == edge_is_outer ? 1 : -1);
}

/* Every vertex gets some weight, since that is what keeps it marked. */
static void nudge(Island *island, const Piercing *piercing, double step) {
    Vec3 way = vec_scale(layered(piercing) ? way_to_layer(island, piercing) : way_to_shorten(piercing), step);
    Vec3 point = vec_scale(piercing->edge[1], piercing->share);
    Vec3 weights = closest_on_triangle(point, piercing->face[0], piercing->face[1], piercing->face[2]).weights;
    for (int k = 0; k < 2; k++)
        sum_add(&island->sums.items[piercing->edge_row[k]], way, 0.1 + (k ? piercing->share : 1 - piercing->share));
    for (int k = 0; k < 3; k++)
        sum_add(&island->sums.items[piercing->face_row[k]], vec_scale(way, -1), 0.1 + vec_axis(weights, k));
}

static void untangle_patches(Island *island, int32_t edges, int32_t faces, double step, Tangles *tangles) {
    SIMD_PICK(island->simd, search_piercings)(island, edges, faces);
    Piercing piercing;
    Tangle tangle = {island->garments.items[island->patches.items[edges].garment].id,
                     island->garments.items[island->patches.items[faces].garment].id};
    bool any = false;
    for (int64_t line = 0; line < island->candidates.count; line++) {
        if (!pierces(island, line, &piercing)) continue;
        nudge(island, &piercing, step);
        any = true;
    }
    if (tangles && any) ARRAY_PUSH(*tangles, tangle);
}

void untangle_take(Island *island) {
    ARRAY_EACH (batch, island->batches)
        for (int lane = 0; lane < BATCH; lane++) {
            FixedRow *sum = &island->sums.items[batch->first_row + lane];
            uint32_t *marks = &island->start.items[batch->first_row + lane].w;
            *marks = (*marks & ~(uint32_t)MARK_TANGLED) | (sum->w ? MARK_TANGLED : 0);
            if (sum->w && batch->inverse_mass[lane] > 0)
                lanes_set(&batch->push, lane, vec_add(lanes_get(&batch->push, lane), sum_take_mean(sum)));
        }
    CLEAR(island->sums.items, island->sums.count);
}

bool untangle_find(Island *island, float step_seconds, Tangles *tangles) {
    if (!flag_tangled_rows(island)) return false;
    BvhPairs pairs = pairing_patches(island, true);
    ARRAY_EACH (pair, pairs) {
        untangle_patches(island, pair->a, pair->b, NUDGE_SPEED * step_seconds, tangles);
        if (pair->a != pair->b) untangle_patches(island, pair->b, pair->a, NUDGE_SPEED * step_seconds, tangles);
    }
    ARRAY_FREE(pairs);
    return true;
}
