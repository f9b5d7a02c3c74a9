#include "cloth/collision/untangle.h"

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

static bool flag_tangled_rows(BroadPhase *broad, const IslandState *state) {
    if (!state->marked && !state->ghosts_marked) return false;
    uint32_t any = 0;
    for (int64_t row = 0; row < state->start.count; row++) any |= *state_marks(state, row);
    for (int64_t row = 0; any & MARK_TANGLED && row < state->start.count; row++) {
        broad->flags.items[row] = *state_marks(state, row) & MARK_TANGLED;
        broad->end.items[row] = state->start.items[row];
        broad->end.items[row].w = broad->flags.items[row] ? UINT32_MAX : 0;
    }
    return any & MARK_TANGLED;
}

static bool pierces(const IslandLayout *layout, const IslandState *state, const Columns *candidates, int64_t line,
                    Piercing *found) {
    for (int k = 0; k < 4; k++) found->edge_row[k] = *columns_int(candidates, k, line);
    for (int k = 0; k < 3; k++) found->face_row[k] = *columns_int(candidates, PIERCING_FACE + k, line);
    const FixedRow *start = state->start.items, origin = start[found->edge_row[0]];
    for (int k = 0; k < 4; k++) found->edge[k] = fixed_difference(start[found->edge_row[k]], origin);
    for (int k = 0; k < 3; k++) found->face[k] = fixed_difference(start[found->face_row[k]], origin);
    found->edge_garment = layout_garment_of(layout, found->edge_row[0]);
    found->face_garment = layout_garment_of(layout, found->face_row[0]);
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
    return a->agent != NONE && a->agent == b->agent && a->model->garment->layer != b->model->garment->layer;
}

/* Toward the side of the triangle on which the edge's layer belongs. */
static Vec3 way_to_layer(const IslandLayout *layout, const Piercing *piercing) {
    const ClothModel *model = piercing->face_garment->model;
    Vec3 rest[3], outward = {0, 0, 0};
    for (int k = 0; k < 3; k++) {
        rest[k] = row_vec(layout->rest.items[piercing->face_row[k]]);
        outward = vec_add(outward, row_vec(model->normal[layout->slot.items[piercing->face_row[k]]]));
    }
    bool wound_outward = vec_dot(triangle_normal(rest[0], rest[1], rest[2]), outward) > 0;
    bool edge_is_outer = piercing->edge_garment->model->garment->layer > model->garment->layer;
    return vec_scale(face_normal(piercing), wound_outward == edge_is_outer ? 1 : -1);
}

/* Every vertex gets some weight, since that is what keeps it marked. */
static void nudge(RowSums sums, const IslandLayout *layout, const Piercing *piercing, double step) {
    Vec3 way = vec_scale(layered(piercing) ? way_to_layer(layout, piercing) : way_to_shorten(piercing), step);
    Vec3 point = vec_scale(piercing->edge[1], piercing->share);
    Vec3 weights = closest_on_triangle(point, piercing->face[0], piercing->face[1], piercing->face[2]).weights;
    for (int k = 0; k < 2; k++)
        sum_add(&sums.items[piercing->edge_row[k]], way, 0.1 + (k ? piercing->share : 1 - piercing->share));
    for (int k = 0; k < 3; k++)
        sum_add(&sums.items[piercing->face_row[k]], vec_scale(way, -1), 0.1 + vec_axis(weights, k));
}

/* Nudges the candidates that do cross. Returns whether there is one. */
static bool nudge_piercings(RowSums sums, const IslandLayout *layout, const IslandState *state,
                            const Columns *candidates, double step) {
    Piercing piercing;
    bool any = false;
    for (int64_t line = 0; line < candidates->count; line++) {
        if (!pierces(layout, state, candidates, line, &piercing)) continue;
        nudge(sums, layout, &piercing, step);
        any = true;
    }
    return any;
}

void untangle_take(IslandState *state, RowSums sums) {
    ARRAY_EACH (batch, state->batches)
        for (int lane = 0; lane < BATCH; lane++) {
            FixedRow *sum = &sums.items[batch->first_row + lane];
            uint32_t *marks = state_marks(state, batch->first_row + lane);
            *marks = (*marks & ~(uint32_t)MARK_TANGLED) | (sum_has_shifts(sum) ? MARK_TANGLED : 0);
            if (sum_has_shifts(sum) && batch->inverse_mass[lane] > 0)
                lanes_set(&batch->push, lane, vec_add(lanes_get(&batch->push, lane), sum_take_mean(sum)));
        }
    CLEAR(sums.items, sums.count);
}

bool untangle_find(RowSums sums, GarmentPairs *tangles, BroadPhase *broad, const IslandLayout *layout,
                   const IslandState *state, float step_seconds) {
    if (!flag_tangled_rows(broad, state)) return false;
    BvhPairs pairs = broad_phase_pair_patches(broad, layout, state, true, NULL);
    Columns candidates = {0};
    ARRAY_EACH (pair, pairs)
        if (pair->a == pair->b) SIMD_PICK(layout->simd, broad_phase_open_stars)(broad, layout, state, pair->a);
    ARRAY_EACH (pair, pairs) {
        SIMD_PICK(layout->simd, broad_phase_fit_blocks)(broad, layout, state, pair->a);
        SIMD_PICK(layout->simd, broad_phase_fit_blocks)(broad, layout, state, pair->b);
        SIMD_PICK(layout->simd, broad_phase_find_piercings)(&candidates, broad, layout, *pair);
        if (nudge_piercings(sums, layout, state, &candidates, NUDGE_SPEED * step_seconds) && tangles)
            ARRAY_PUSH(*tangles, (GarmentPair){layout_patch_garment(layout, pair->a)->id,
                                               layout_patch_garment(layout, pair->b)->id});
    }
    columns_free(&candidates);
    ARRAY_FREE(pairs);
    return true;
}
