#include "cloth/solids/strays.h"

#include "cloth/solids/colliders.h"
#include "cloth/solids/planes.h"
#include "cloth/solids/ridge_filter.h"

static SolidPlane tightest_offer(const IslandLayout *layout, const IslandGarment *garment, const StraySearch *search,
                                 Vec3 from, Row move) {
    Row start[BATCH] = {{.w = search->thickness}}, moves[BATCH] = {move};
    VertexBatch batch = {0};
    SIMD_PICK(layout->simd, planes_clear)(&batch, 1);
    Box path = box_with((Box){from, from}, vec_add(from, row_vec(move)));
    SolidQuery query = {{&batch, .move = moves, .end = 1},
                        from,
                        start,
                        box_grown(path, search->thickness),
                        (float)vec_length(row_vec(move)),
                        search->thickness};
    colliders_offer_planes(search->walls, layout->simd, garment->groups, &query);
    return offered_plane(&query.rows, 0, 0);
}

static double room_at(const PlaneLanes *plane, int lane, Row move) {
    return plane->gap[lane] +
           vec_dot(lanes_get(&plane->normal, lane), vec_sub(row_vec(move), lanes_get(&plane->motion, lane)));
}

/* In place of the looser one. */
static void take_plane(VertexBatch *batch, int lane, SolidPlane offer, Row move, Planes kind) {
    int k = room_at(&batch->planes[0], lane, move) < room_at(&batch->planes[1], lane, move);
    plane_into_lane(&batch->planes[k], lane, offer);
    batch->plane_lanes[kind][k] |= (uint16_t)(1U << lane);
    batch->plane_lanes[!kind][k] &= (uint16_t) ~(1U << lane);
}

static bool has_plane(const VertexBatch *batch, int lane, Row plane) {
    const double same = 0.99;
    return vec_dot(lanes_get(&batch->planes[0].normal, lane), row_vec(plane)) > same ||
           vec_dot(lanes_get(&batch->planes[1].normal, lane), row_vec(plane)) > same;
}

/* Colliders are posed for the whole step, so only still ones can be met in a part of it. */
void strays_catch(IslandState *state, const IslandLayout *layout, const IslandPatch *patch, const StraySearch *search) {
    const IslandGarment *garment = &layout->garments.items[patch->garment];
    float share = 1 / (float)search->substeps, allowed = (LEAST_PLANE_MARGIN + search->thickness) * share;
    for (int32_t row = patch->first_row; row < patch->first_row + patch->row_count; row++) {
        Row *move = &state->move.items[row];
        Vec3 off = vec_along(row_vec(*move), row_vec(search->corners[row].move), -share);
        if (vec_dot(off, off) <= allowed * allowed || move->w == 0) continue;
        Vec3 from = fixed_vec(fixed_unwrap(state->start.items[row], patch->anchor));
        SolidPlane offer = tightest_offer(layout, garment, search, from, *move);
        offer.plane.w = MAX(offer.plane.w, 0);
        Planes kind = vec_length(row_vec(offer.surface)) > 0 ? MOVING_PLANES : STILL_PLANES;
        VertexBatch *batch = state_batch(state, garment, row);
        float room = plane_room(offer, *move);
        if (room > NO_PLANE / 2 || (kind == MOVING_PLANES && search->substeps > 1)) continue;
        if (!has_plane(batch, row % BATCH, offer.plane)) take_plane(batch, row % BATCH, offer, *move, kind);
        if (room < 0 && search->cuts) *move = row_of(vec_along(row_vec(*move), row_vec(offer.plane), -room), move->w);
    }
}

void strays_describe_corners(FaceCorner *corners, const FaceCorner *expected, const IslandState *state) {
    ARRAY_EACH (batch, state->batches)
        for (int32_t row = batch->first_row; row < batch->first_row + BATCH; row++) {
            corners[row] = expected[row];
            corners[row].move = row_of(row_vec(state->move.items[row]), MIN(expected[row].move.w, 0));
        }
}

static bool has_strayed(const FaceCorner *corner, const FaceCorner *expected, double share) {
    Vec3 off = vec_along(row_vec(corner->move), row_vec(expected->move), -share);
    return vec_dot(off, off) > (RIDGE_SPARE_ROOM * share) * (RIDGE_SPARE_ROOM * share);
}

bool strays_pick_faces(FaceQuery *query, const FaceCorner *expected, float share, uint16_t *lanes) {
    unsigned any = 0;
    for (int32_t block = 0; block < query->block_count; block++) {
        unsigned picked = 0;
        EACH_BIT (lane, query->used_lanes[block])
            for (int k = 0; k < 3; k++) {
                int32_t row = query->blocks[block].corner[k][lane];
                picked |= (unsigned)has_strayed(&query->corners[row], &expected[row], share) << lane;
            }
        lanes[block] = (uint16_t)picked;
        any |= picked;
    }
    query->used_lanes = lanes;
    return any;
}
