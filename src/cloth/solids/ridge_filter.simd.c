#include "cloth/solids/ridge_filter.h"

#include "cloth/solids/faces_wide.h"

void WIDE_NAME(ridge_filter_pose)(PosedTriangles *posed, const FaceQuery *query, int32_t block, const Affine *maps) {
    Wide3 low = wide3_all(vec_all(INFINITY)), high = wide3_all(vec_all(-INFINITY));
    float moves[BATCH];
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        Wide3 from[3];
        Wide room = wide_zero(), longest = wide_zero(), radius = wide_zero();
        for (int k = 0; k < 3; k++) {
            const int32_t *rows = query->blocks[block].corner[k] + at;
            WideRow move = CORNER_ROWS(query, move, rows);
            Wide3 start = corner_starts(query, rows), to = wide3_mapped(&maps[1], wide3_add(start, wide3_of(move)));
            from[k] = wide3_mapped(&maps[0], start);
            lanes_store(&posed->from[k], at, from[k]);
            lanes_store(&posed->move[k], at, wide3_sub(to, from[k]));
            low = wide3_min(low, wide3_min(from[k], to));
            high = wide3_max(high, wide3_max(from[k], to));
            room = wide_max(room, move.w);
            longest = wide_max(longest, wide3_length(wide3_sub(to, from[k])));
        }
        Wide3 centre = wide3_scale(wide3_add(wide3_add(from[0], from[1]), from[2]), wide_all(1.0f / 3));
        Wide3 normal = wide3_cross(wide3_sub(from[1], from[0]), wide3_sub(from[2], from[0]));
        for (int k = 0; k < 3; k++) radius = wide_max(radius, wide3_length(wide3_sub(from[k], centre)));
        for (int k = 0; k < 3; k++) {
            Wide3 outward = wide3_cross(wide3_sub(from[(k + 1) % 3], from[k]), normal);
            lanes_store(&posed->outward[k], at, wide3_scale(outward, 1 / (wide3_length(outward) + TINY)));
        }
        lanes_store(&posed->centre, at, centre);
        lanes_store(&posed->normal, at, wide3_scale(normal, 1 / (wide3_length(normal) + TINY)));
        wide_store(posed->radius + at, radius);
        wide_store(posed->room + at, room);
        wide_store(moves + at, longest);
    }
    posed->box = box_of_lanes(vec_all(0), low, high);
    posed->longest_move = 0;
    for (int lane = 0; lane < BATCH; lane++) posed->longest_move = MAX(posed->longest_move, moves[lane]);
}

typedef struct {
    Wide3 ends[2];  /* of the part of the ridge that comes near the triangle's centre */
    Wide3 moves[3]; /* of the corners, relative to the ridge */
    Wide needed;
} Approach;

/* Whether that part stays beyond a plane through a corner, however the corners move. */
WIDE_INLINE WideMask stays_beyond(const Approach *near, Wide3 corner, Wide3 normal) {
    Wide height = wide_min(wide3_dot(wide3_sub(near->ends[0], corner), normal),
                           wide3_dot(wide3_sub(near->ends[1], corner), normal));
    Wide closing = wide_zero();
    for (int k = 0; k < 3; k++) closing = wide_max(closing, wide3_dot(near->moves[k], normal));
    return wide_less(near->needed + closing, height);
}

WIDE_INLINE WideMask may_meet(const PosedTriangles *posed, int at, const RidgeSweep *ridge, float length) {
    Approach near;
    Wide squared = wide_zero();
    for (int k = 0; k < 3; k++) {
        near.moves[k] = wide3_sub(lanes_load(&posed->move[k], at), wide3_all(ridge->drift));
        squared = wide_max(squared, wide3_dot(near.moves[k], near.moves[k]));
    }
    Wide travel = wide_sqrt(squared), room = wide_load(posed->room + at) + RIDGE_SPARE_ROOM;
    near.needed =
        wide_fma(travel, wide_all(MOTION_DOUBT), wide_min(room, wide_all(RIDGE_MARGIN))) + (float)ridge->reach;
    Wide3 from = wide3_all(ridge->from), along = wide3_all(ridge->along), centre = lanes_load(&posed->centre, at);
    Wide3 way = wide3_sub(from, centre), normal = lanes_load(&posed->normal, at);
    Wide share = wide_clamp(-wide3_dot(way, along) / (length * length), wide_zero(), wide_all(1));
    Wide range = wide_load(posed->radius + at) + travel + near.needed;
    WideMask apart = wide_at_most(range, wide3_length(wide3_along(way, along, share)));
    near.ends[0] = wide3_along(from, along, wide_max(share - range / length, wide_zero()));
    near.ends[1] = wide3_along(from, along, wide_min(share + range / length, wide_all(1)));
    apart = mask_or(apart, mask_or(stays_beyond(&near, centre, normal),
                                   stays_beyond(&near, centre, wide3_scale(normal, wide_all(-1)))));
    for (int k = 0; k < 3 && mask_any(mask_not(apart)); k++)
        apart =
            mask_or(apart, stays_beyond(&near, lanes_load(&posed->from[k], at), lanes_load(&posed->outward[k], at)));
    return mask_not(apart);
}

unsigned WIDE_NAME(ridge_filter)(const PosedTriangles *posed, const RidgeSweep *ridge) {
    float length = MAX((float)vec_length(ridge->along), 1e-9f);
    unsigned lanes = 0;
    for (int at = 0; at < BATCH; at += WIDE_LANES) lanes |= mask_bits(may_meet(posed, at, ridge, length)) << at;
    return lanes;
}
