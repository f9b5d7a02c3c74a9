#include "cloth/guard.h"

#include "cloth/moves.h"
#include "cloth/pairing.h"

/* A pushed pair ends as far apart as it started, within these bounds. */
static const double NARROWEST_PUSH = 2 * SURE_GAP, WIDEST_PUSH = 6 * SURE_GAP;

static void begin(Guard *guard, const Island *island) {
    ARRAY_RENEW(guard->end, island->start.count);
    ARRAY_RENEW(guard->changed, island->start.count);
    ARRAY_RENEW(guard->zones, island->start.count);
}

static Columns *changed_pairs(const Guard *guard, Island *island, PairKind kind) {
    island->candidates.count = 0;
    for (int64_t line = island->watched[kind].count;
         (line = pairs_last_marked(&island->watched[kind], line, guard->changed.items)) >= 0;)
        columns_append(&island->candidates, PAIR_COLUMNS, &island->watched[kind], line);
    return &island->candidates;
}

static void find_collisions(Guard *guard, Island *island, PairKind kind, Columns *pairs) {
    island->unsure.count = 0;
    SIMD_PICK(island->simd, proximity_sort)
    (kind, pairs, island->start.items, guard->end.items, &(ProximityTables){.unsure = &island->unsure});
    for (int64_t line = 0; line < island->unsure.count; line++) {
        Collision found = {.pair = moving_pair(kind, &island->unsure, line, island->start.items, guard->end.items)};
        found.impact = pair_impact(&found.pair);
        if (found.impact.kind == IMPACT_HIT) ARRAY_PUSH(guard->collisions, found);
        for (int k = 0; k < 4 && found.impact.kind == IMPACT_TOUCHING; k++)
            ARRAY_PUSH(guard->touching, found.pair.row[k]);
    }
}

void guard_check(Guard *guard, Island *island, int round) {
    if (round == 0) begin(guard, island);
    if (round == GUARD_PUSHING_ROUNDS) CLEAR(guard->zones.items, guard->zones.count);
    SIMD_PICK(island->simd, moves_locate)(island, guard->end.items, round ? guard->changed.items : NULL);
    guard->collisions.count = 0;
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++)
        find_collisions(guard, island, kind, round == 0 ? &island->watched[kind] : changed_pairs(guard, island, kind));
    CLEAR(guard->changed.items, guard->changed.count);
    ARRAY_EACH (collision, guard->collisions)
        for (int k = 0; k < 4; k++) guard->changed.items[collision->pair.row[k]] = 1;
}

static void push_apart(Island *island, const Collision *collision) {
    const Closest *at = &collision->impact.closest;
    double give = 0, least_give = 0;
    for (int k = 0; k < 4; k++) {
        double share = fabs(at->weight[k]) * island->move.items[collision->pair.row[k]].w;
        give += fabs(at->weight[k]) * share;
        least_give += share / 4;
    }
    double wanted = clamp(collision->impact.start_distance, NARROWEST_PUSH, WIDEST_PUSH);
    double depth = fmax(wanted - pair_height(&collision->pair, at, 1), NARROWEST_PUSH);
    for (int k = 0; k < 4 && give > 0; k++) {
        int32_t row = collision->pair.row[k];
        Vec3 push = vec_scale(at->normal, at->weight[k] * island->move.items[row].w * depth / fmax(give, least_give));
        sum_add(&island->sums.items[row], push, fabs(at->weight[k]));
    }
}

/* The push may not lead into a still solid; the other feature then gives way in the next round. */
static Vec3 kept_off_solids(const Island *island, int32_t row, Vec3 move) {
    const IslandGarment *garment = island_garment_of(island, row);
    const VertexBatch *batch = island_batch(island, garment, row - garment->first_row);
    int lane = row % BATCH;
    for (int k = 1; k >= 0; k--) {
        Vec3 normal = lanes_get(&batch->planes[k].normal, lane);
        double depth = -(batch->planes[k].gap[lane] + vec_dot(normal, move));
        if (batch->plane_lanes[STILL_PLANES][k] >> lane & 1 && depth > 0) move = vec_along(move, normal, depth);
    }
    return move;
}

void guard_offer_pushes(Guard *guard, Island *island) {
    ARRAY_EACH (collision, guard->collisions) push_apart(island, collision);
}

void guard_take_pushes(Island *island) {
    ARRAY_EACH (garment, island->garments)
        for (int32_t row = garment->first_row; row < garment->first_ghost; row++) {
            if (!island->sums.items[row].w) continue;
            Row *move = &island->move.items[row];
            Vec3 pushed = vec_add(row_vec(*move), sum_take_mean(&island->sums.items[row]));
            *move = row_of(kept_off_solids(island, row, pushed), move->w);
        }
}

/* Any order of zones would do, as long as older ones come first and it is the same everywhere. */
static bool precedes(Row zone, Row other) {
    if (zone.w == 0 || other.w == 0) return other.w < zone.w;
    if (zone.w != other.w) return zone.w < other.w;
    return zone.x != other.x ? zone.x < other.x : zone.y != other.y ? zone.y < other.y : zone.z < other.z;
}

/* The first zone that any of the vertices is in, else a new one that keeps their momentum. */
static Row zone_for(const Guard *guard, const Island *island, const MovingPair *pair, int round) {
    Row zone = {0};
    Vec3 momentum = {0, 0, 0};
    double total = 0;
    for (int k = 0; k < 4; k++) {
        Row move = island->move.items[pair->row[k]];
        double mass = 1 / (move.w + 1e-3);
        momentum = vec_along(momentum, row_vec(move), mass);
        total += mass;
        if (precedes(guard->zones.items[pair->row[k]], zone)) zone = guard->zones.items[pair->row[k]];
    }
    /* Adding zero leaves no negative zero, which would compare equal to zero and yet differ from it. */
    return zone.w > 0 ? zone : row_of(vec_add(vec_scale(momentum, 1 / total), vec_all(0)), (float)round);
}

/* Returns whether an owned vertex changed zone. */
static bool join_zone(Guard *guard, Island *island, int32_t row, Row zone) {
    if (!precedes(zone, guard->zones.items[row])) return false;
    guard->zones.items[row] = zone;
    island->move.items[row] = row_of(row_vec(zone), island->move.items[row].w);
    return island_owns(island, row);
}

bool guard_offer_zones(Guard *guard, Island *island, int round) {
    bool any = false;
    Row *offers = NEW(Row, guard->collisions.count);
    for (int64_t i = 0; i < guard->collisions.count; i++)
        offers[i] = zone_for(guard, island, &guard->collisions.items[i].pair, round);
    for (int64_t i = 0; i < guard->collisions.count; i++)
        for (int k = 0; k < 4; k++) any |= join_zone(guard, island, guard->collisions.items[i].pair.row[k], offers[i]);
    free(offers);
    return any;
}

bool guard_take_zones(Guard *guard, Island *island, RowReports zones) {
    bool any = false;
    ARRAY_EACH (report, zones) {
        Row zone;
        memcpy(&zone, report->words, sizeof zone);
        any |= join_zone(guard, island, report->row, zone);
    }
    return any;
}

bool guard_offer_marks(Guard *guard, Island *island) {
    ARRAY_EACH (row, guard->touching)
        (island_owns(island, *row) ? island->start.items : island->sums.items)[*row].w |= MARK_TANGLED;
    bool any = guard->touching.count;
    guard->touching.count = 0;
    return any;
}

void guard_take_marks(Island *island, RowReports sums) {
    ARRAY_EACH (report, sums) island->start.items[report->row].w |= MARK_TANGLED;
}

void guard_free(Guard *guard) {
    ARRAY_FREE(guard->touching);
    ARRAY_FREE(guard->end);
    ARRAY_FREE(guard->changed);
    ARRAY_FREE(guard->zones);
    ARRAY_FREE(guard->collisions);
}
