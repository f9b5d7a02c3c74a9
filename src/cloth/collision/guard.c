#include "cloth/collision/guard.h"

/* A pushed pair ends as far apart as it started, within these bounds. */
static const double NARROWEST_PUSH = 2 * SURE_GAP, WIDEST_PUSH = 6 * SURE_GAP;

static void find_collisions(Guard *guard, Simd simd, const IslandState *state, PairKind kind, Columns *pairs,
                            Columns *unsure) {
    unsure->count = 0;
    const NarrowPhaseOutput output = {.unsure = unsure};
    SIMD_PICK(simd, narrow_phase_classify)(kind, pairs, state->start.items, guard->rows.end.items, &output);
    SIMD_PICK(simd, narrow_phase_advance)(kind, state->start.items, guard->rows.end.items, &output);
    for (int64_t line = 0; line < unsure->count; line++) {
        Collision found = {.pair = moving_pair(kind, unsure, line, state->start.items, guard->rows.end.items)};
        found.hit = pair_ccd(&found.pair);
        if (found.hit.kind == CCD_HIT) ARRAY_PUSH(guard->collisions, found);
        for (int k = 0; k < 4 && found.hit.kind == CCD_TOUCHING; k++) ARRAY_PUSH(guard->touching, found.pair.row[k]);
    }
}

void guard_check(Guard *guard, const IslandLayout *layout, const IslandState *state, const BroadPhase *broad,
                 PairLists *lists, int iteration) {
    if (iteration == GUARD_PUSHING_ITERATIONS) {
        ARRAY_RENEW(guard->zones, layout_rows(layout));
        CLEAR(guard->zones.items, guard->zones.count);
    }
    SIMD_PICK(layout->simd, watched_follow_rows)(&guard->rows, state, broad, iteration == 0);
    guard->collisions.count = 0;
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) {
        SIMD_PICK(layout->simd, watched_pick)(lists->candidates, &lists->watched[kind], &guard->rows, kind);
        find_collisions(guard, layout->simd, state, kind, lists->candidates, &lists->unsure);
    }
    ARRAY_EACH (collision, guard->collisions)
        for (int k = 0; k < 4; k++) guard->rows.news.items[collision->pair.row[k]] |= ROW_COLLIDED;
}

static void push_apart(RowSums sums, const IslandState *state, const Collision *collision) {
    const Closest *at = &collision->hit.closest;
    double give = 0, least_give = 0;
    for (int k = 0; k < 4; k++) {
        double share = fabs(at->weight[k]) * state_mobility(state, collision->pair.row[k]);
        give += fabs(at->weight[k]) * share;
        least_give += share / 4;
    }
    double wanted = clamp(collision->hit.start_distance, NARROWEST_PUSH, WIDEST_PUSH);
    double depth = fmax(wanted - pair_height(&collision->pair, at, 1), NARROWEST_PUSH);
    for (int k = 0; k < 4 && give > 0; k++) {
        int32_t row = collision->pair.row[k];
        Vec3 push = vec_scale(at->normal, at->weight[k] * state_mobility(state, row) * depth / fmax(give, least_give));
        sum_add(&sums.items[row], push, fabs(at->weight[k]));
    }
}

/* The push may not lead into a still solid; the other feature then gives way in the next iteration. */
static Vec3 kept_off_solids(const VertexBatch *batch, int lane, Vec3 move) {
    for (int k = 1; k >= 0; k--) {
        Vec3 normal = lanes_get(&batch->planes[k].normal, lane);
        double depth = -(batch->planes[k].gap[lane] + vec_dot(normal, move));
        if (batch->plane_lanes[STILL_PLANES][k] >> lane & 1 && depth > 0) move = vec_along(move, normal, depth);
    }
    return move;
}

void guard_offer_pushes(RowSums sums, const Guard *guard, const IslandState *state) {
    ARRAY_EACH (collision, guard->collisions) push_apart(sums, state, collision);
}

void guard_take_pushes(IslandState *state, RowSums sums, const IslandLayout *layout) {
    ARRAY_EACH (garment, layout->garments)
        for (int32_t row = garment->first_row; row < garment->first_ghost; row++) {
            if (!sum_has_shifts(&sums.items[row])) continue;
            Row *move = &state->move.items[row];
            Vec3 pushed = vec_add(row_vec(*move), sum_take_mean(&sums.items[row]));
            *move = row_of(kept_off_solids(state_batch(state, garment, row), row % BATCH, pushed), move->w);
        }
}

/* Any order of zones would do, as long as older ones come first and it is the same everywhere. */
static bool precedes(Row zone, Row other) {
    if (zone.w == 0 || other.w == 0) return other.w < zone.w;
    if (zone.w != other.w) return zone.w < other.w;
    return zone.x != other.x ? zone.x < other.x : zone.y != other.y ? zone.y < other.y : zone.z < other.z;
}

/* The first zone that any of the vertices is in, else a new one that keeps their momentum. */
static Row zone_for(const Guard *guard, const IslandState *state, const MovingPair *pair, int iteration) {
    Row zone = {0};
    Vec3 momentum = {0, 0, 0};
    double total = 0;
    for (int k = 0; k < 4; k++) {
        Row move = state->move.items[pair->row[k]];
        double mass = 1 / (move.w + 1e-3);
        momentum = vec_along(momentum, row_vec(move), mass);
        total += mass;
        if (precedes(guard->zones.items[pair->row[k]], zone)) zone = guard->zones.items[pair->row[k]];
    }
    /* Adding zero leaves no negative zero, which would compare equal to zero and yet differ from it. */
    return zone.w > 0 ? zone : row_of(vec_add(vec_scale(momentum, 1 / total), vec_all(0)), (float)iteration);
}

static void join_zone(Guard *guard, IslandState *state, const IslandLayout *layout, int32_t row, Row zone) {
    if (!precedes(zone, guard->zones.items[row])) return;
    guard->zones.items[row] = zone;
    state->move.items[row] = row_of(row_vec(zone), state_mobility(state, row));
    if (layout_owns(layout, row)) ARRAY_PUSH(guard->joined, row);
}

void guard_offer_zones(Guard *guard, IslandState *state, const IslandLayout *layout, int iteration) {
    guard->joined.count = 0;
    Row *offers = NEW(Row, guard->collisions.count);
    for (int64_t i = 0; i < guard->collisions.count; i++)
        offers[i] = zone_for(guard, state, &guard->collisions.items[i].pair, iteration);
    for (int64_t i = 0; i < guard->collisions.count; i++)
        for (int k = 0; k < 4; k++) join_zone(guard, state, layout, guard->collisions.items[i].pair.row[k], offers[i]);
    free(offers);
}

void guard_take_zones(Guard *guard, IslandState *state, const IslandLayout *layout, RowReports zones) {
    ARRAY_EACH (report, zones) {
        Row zone;
        memcpy(&zone, report->words, sizeof zone);
        join_zone(guard, state, layout, report->row, zone);
    }
}

void guard_stop_zones(Guard *guard, IslandState *state, const IslandLayout *layout) {
    for (int64_t i = guard->joined.count - 1; i >= 0; i--) {
        int32_t row = guard->joined.items[i];
        const IslandGarment *garment = layout_garment_of(layout, row);
        Vec3 move = row_vec(state->move.items[row]);
        Vec3 allowed = kept_off_solids(state_batch(state, garment, row), row % BATCH, move);
        if (vec_distance(allowed, move) > garment->thickness / 4) join_zone(guard, state, layout, row, (Row){.w = 1});
    }
}

bool guard_offer_marks(Guard *guard, IslandState *state, RowSums sums, const IslandLayout *layout) {
    ARRAY_EACH (row, guard->touching) {
        if (layout_owns(layout, *row))
            *state_marks(state, *row) |= MARK_TANGLED;
        else
            sum_offer_marks(&sums.items[*row], MARK_TANGLED);
    }
    bool any = guard->touching.count;
    guard->touching.count = 0;
    return any;
}

void guard_take_marks(IslandState *state, RowReports offers) {
    ARRAY_EACH (offer, offers) *state_marks(state, offer->row) |= sum_offered_marks(reported_row(offer));
}

void guard_free(Guard *guard) {
    ARRAY_FREE(guard->joined);
    ARRAY_FREE(guard->touching);
    ARRAY_FREE(guard->rows.end);
    ARRAY_FREE(guard->rows.news);
    ARRAY_FREE(guard->zones);
    ARRAY_FREE(guard->collisions);
}
