#include "cloth/solids/planes.h"

#include "cloth/solids/faces_wide.h"

/* Cloth within these metres of its base moves over it at no more metres a second than this. */
#define CLOSE_TO_SKIN 0.06f
#define FASTEST_SLIP 4.0f

WIDE_INLINE WideMask are_there(Wide gaps) { return wide_less(gaps, wide_all(NO_PLANE / 2)); }

void WIDE_NAME(planes_clear)(VertexBatch *batches, int64_t count) {
    for (VertexBatch *batch = batches; batch < batches + count; batch++)
        for (int k = 0; k < 2; k++)
            for (int at = 0; at < BATCH; at += WIDE_LANES)
                if (mask_any(are_there(wide_load(batch->planes[k].gap + at))))
                    planes_store(&batch->planes[k], at, no_planes());
}

void WIDE_NAME(planes_prepare_query)(SolidQuery *query, Row *from, VertexStarts starts) {
    const PlaneRows rows = query->rows;
    WideRow origin = fixed_row_all(starts.start[rows.first]);
    Wide3 low = wide3_zero(), high = wide3_zero();
    Wide longest = wide_zero(), thickest = wide_zero();
    for (int32_t row = 0; row < rows.end; row += WIDE_LANES) {
        WideMask real = rows_hold(&rows, row);
        Wide3 first =
            wide3_select(real, wide_fixed_difference(wide_load_rows(starts.start + row), origin), wide3_zero());
        Wide3 move = wide3_select(real, wide3_of(wide_load_rows(rows.move + row)), wide3_zero()),
              last = wide3_add(first, move);
        longest = wide_max(wide3_dot(move, move), longest);
        thickest = wide_max(wide_or_zero(real, thickness_at(&starts, row)), thickest);
        wide_store_rows(from + row, wide3_row(first, thickness_at(&starts, row)));
        low = wide3_min(low, wide3_min(first, last));
        high = wide3_max(high, wide3_max(first, last));
    }
    Row most = greatest_of_lanes((WideRow){longest, thickest, longest, thickest});
    query->from = from;
    query->longest_move = __builtin_sqrtf(most.x);
    query->thickest = most.y;
    query->bounds = box_grown(box_of_lanes(query->origin, low, high), starts.thickness);
}

/* Two planes that face each other and leave too little room both give way by half of what is missing. */
WIDE_INLINE Wide pinch_relief(float thickness, const WidePlanes offered[2]) {
    Wide3 closing = wide3_sub(offered[1].motion, offered[0].motion);
    Wide room =
        offered[0].gap + offered[1].gap + 0.5f * wide3_dot(wide3_sub(offered[0].normal, offered[1].normal), closing);
    WideMask opposed = wide_less(wide3_dot(offered[0].normal, offered[1].normal), wide_all(PINCH_COSINE));
    return wide_or_zero(opposed, 0.5f * wide_max(PINCH_ROOM * thickness - room, wide_zero()));
}

/* Returns the push with this plane's part. */
WIDE_INLINE Wide3 take_plane(const PlaneTaking *taking, VertexBatch *batch, int at, int k, WidePlanes offered,
                             Wide relief, Wide3 push) {
    WideMask there = mask_and(are_there(offered.gap), wide_less(wide_zero(), wide_load(batch->inverse_mass + at)));
    offered.gap += relief;
    WidePlanes taken = planes_select(there, offered, no_planes());
    push = wide3_along(push, taken.normal,
                       wide_clamp(-MENDED_SHARE * taken.gap, wide_zero(), wide_all(taking->longest_mend)));
    taken.gap = wide_max(taken.gap, wide_zero());
    planes_store(&batch->planes[k], at, taken);
    unsigned moving = mask_bits(wide_less(wide_zero(), wide3_dot(taken.motion, taken.motion)));
    batch->plane_lanes[STILL_PLANES][k] |= (uint16_t)((mask_bits(there) & ~moving) << at);
    batch->plane_lanes[MOVING_PLANES][k] |= (uint16_t)(moving << at);
    return push;
}

/* Slows vertices that race over the skin close to them. Only a snapping fold is so fast, and left alone, it would set
 * off the folds around it. */
WIDE_INLINE void calm_worn(const PlaneTaking *taking, VertexBatch *batch, int at, WidePlanes bases) {
    const Wide fastest = wide_all(FASTEST_SLIP * MAX(taking->scale, 1));
    Wide3 velocity = lanes_load(&batch->velocity, at);
    Wide3 slip = wide3_along(velocity, bases.motion, wide_all(-1 / taking->step_seconds));
    Wide speed = wide3_length(slip);
    WideMask races = mask_and(wide_less(fastest, speed), wide_less(wide_zero(), wide_load(batch->inverse_mass + at)));
    if (!mask_any(races)) return;
    races = mask_and(races, wide_less(bases.gap, wide_all(CLOSE_TO_SKIN * taking->scale)));
    lanes_store(&batch->velocity, at, wide3_select(races, wide3_along(velocity, slip, fastest / speed - 1), velocity));
}

/* Exact pins outrank solids, so those that follow the skin must keep clear of it by themselves. This sets the course of
 * each pinned vertex no nearer to its base than its gap. */
WIDE_INLINE void lift_pinned(const PlaneTaking *taking, VertexBatch *batch, int at, WidePlanes bases) {
    WideMask pinned = wide_at_most(wide_load(batch->inverse_mass + at), wide_zero());
    if (!taking->has_pins || !mask_any(pinned)) return;
    Wide3 velocity = lanes_load(&batch->velocity, at);
    Wide room = room_left(bases, wide3_scale(velocity, wide_all(taking->step_seconds)));
    lanes_store(&batch->velocity, at,
                wide3_select(mask_and(pinned, wide_less(room, wide_zero())),
                             wide3_along(velocity, bases.normal, -room / taking->step_seconds), velocity));
}

WIDE_INLINE void store_member(FaceCorner *corners, size_t offset, WideRow row) {
    static const int32_t LANES[BATCH] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    wide_scatter_spaced((char *)corners + offset, LANES, sizeof(FaceCorner), row);
}

WIDE_INLINE void describe_corners(const PlaneTaking *taking, int64_t i, int at, const WidePlanes offered[2]) {
    const VertexBatch *batch = &taking->batches[i];
    Wide3 move = kept_off_solids(batch, at, expected_move(batch, at, wide_all(taking->step_seconds)));
    Wide room = wide_min(room_left(offered[0], move), room_left(offered[1], move));
    WideRow base = wide3_row(wide3_zero(), wide_all(NO_PLANE)), traits = wide3_row(wide3_zero(), wide_zero());
    if (taking->bases) {
        WidePlanes bases = planes_load(&taking->bases[i].planes, at);
        base = wide3_row(bases.normal, room_left(bases, move));
        traits.x = wide_load(taking->bases[i].kept + at);
        traits.y = wide_load(taking->bases[i].encloses + at);
    }
    traits.z = wide_or_zero(wide_less(wide_zero(), wide_load(batch->inverse_mass + at)), wide_all(1));
    traits.w = wide_min(offered[0].gap, offered[1].gap);
    FaceCorner *corners = taking->corners + i * BATCH + at;
    store_member(corners, offsetof(FaceCorner, move), wide3_row(move, wide_min(room, base.w)));
    store_member(corners, offsetof(FaceCorner, base), base);
    store_member(corners, offsetof(FaceCorner, skin_gap), traits);
}

WIDE_INLINE void take_planes(const PlaneTaking *taking, int64_t i, int at) {
    VertexBatch *batch = &taking->batches[i];
    WidePlanes offered[2] = {no_planes(), no_planes()};
    Wide3 push = wide3_zero();
    if (mask_any(are_there(wide_load(batch->planes[1].gap + at)))) {
        offered[0] = planes_load(&batch->planes[0], at);
        offered[1] = planes_load(&batch->planes[1], at);
        Wide relief = pinch_relief(taking->thickness, offered);
        push = take_plane(taking, batch, at, 1, offered[1], relief,
                          take_plane(taking, batch, at, 0, offered[0], relief, push));
    } else if (mask_any(are_there(wide_load(batch->planes[0].gap + at)))) {
        offered[0] = planes_load(&batch->planes[0], at);
        push = take_plane(taking, batch, at, 0, offered[0], wide_zero(), push);
    }
    lanes_store(&batch->push, at, push);
    if (taking->bases) {
        calm_worn(taking, batch, at, planes_load(&taking->bases[i].planes, at));
        lift_pinned(taking, batch, at, planes_load(&taking->bases[i].planes, at));
    }
    if (taking->corners) describe_corners(taking, i, at, offered);
}

bool WIDE_NAME(planes_take)(const PlaneTaking *shared) {
    const PlaneTaking taking = *shared;
    unsigned moving = 0;
    for (int64_t i = 0; i < taking.count; i++) {
        CLEAR(taking.batches[i].plane_lanes, 2);
        for (int at = 0; at < BATCH; at += WIDE_LANES) take_planes(&taking, i, at);
        moving |= taking.batches[i].plane_lanes[MOVING_PLANES][0] | taking.batches[i].plane_lanes[MOVING_PLANES][1];
    }
    return moving;
}
