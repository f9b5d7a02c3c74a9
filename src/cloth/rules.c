#include "cloth/rules.h"

/* Even cloth with no thickness repels a little, so that the guard is left with gaps to work in. */
static const float LEAST_DISTANCE = 6 * SURE_GAP;

bool garments_meet(const Island *island, const IslandGarment *first, const IslandGarment *second) {
    bool strangers = first->agent != second->agent && first->agent != NONE && second->agent != NONE;
    return first == second || (first->groups & second->groups && (island->agents_meet || !strangers));
}

static void set_exclusion(ContactRule *rule, const SelfCollision *settings, const IslandGarment *garment) {
    if (settings->exclusion == EXCLUSION_REST_DISTANCE) {
        rule->least_rest_gap = (float)(settings->same_piece_exclusion * garment->fabric->spacing * garment->scale);
        rule->rest_gap_share = INFINITY;
    } else {
        rule->least_rest_gap = rule->distance / 10;
        rule->rest_gap_share = settings->mode == COLLISION_BASIC ? 0.995f : 0.5f;
    }
}

ContactRule contact_rule(const Island *island, const IslandGarment *first, const IslandGarment *second) {
    const SelfCollision *settings = island->settings;
    const Garment *a = first->fabric->garment, *b = second->fabric->garment;
    ContactRule rule = {.distance = (float)fmax(a->thickness + b->thickness, LEAST_DISTANCE),
                        .range = island_reach(island, first) + island_reach(island, second),
                        .hold = 1,
                        .first_friction_share = 0.5f,
                        .one_garment = first == second};
    if (rule.one_garment) set_exclusion(&rule, settings, first);
    if (settings->layer_ordering && a->layer != b->layer) {
        rule.hold = (float)(a->layer > b->layer ? settings->hold_strength : 1 / settings->hold_strength);
        rule.first_friction_share = a->layer > b->layer ? 1 : 0;
    }
    return rule;
}

void line_weights(PairKind kind, const Columns *table, int64_t line, double weights[4]) {
    double s = *columns_float(table, NEAR_S, line), t = *columns_float(table, NEAR_T, line);
    const double of_kind[PAIR_KINDS][4] = {{1, s + t - 1, -s, -t}, {1 - s, s, t - 1, -t}};
    COPY(weights, of_kind[kind], 4);
}

Vec3 line_between(PairKind kind, const Columns *table, int64_t line, const Row *rows) {
    double weights[4];
    line_weights(kind, table, line, weights);
    Vec3 between = {0, 0, 0};
    for (int k = 0; k < 4; k++) between = vec_along(between, row_vec(rows[*columns_int(table, k, line)]), weights[k]);
    return between;
}

static int32_t slot_of(const Island *island, const Columns *contacts, int corner, int64_t line) {
    return island->slot.items[*columns_int(contacts, corner, line)];
}

static bool an_edge_apart(const Island *island, PairKind kind, const Pattern *pattern, const Columns *contacts,
                          int64_t line) {
    for (int a = 0; a < pair_first_corners(kind); a++)
        for (int b = pair_first_corners(kind); b < 4; b++)
            if (pattern_adjacent(pattern, slot_of(island, contacts, a, line), slot_of(island, contacts, b, line)))
                return true;
    return false;
}

/* Two points that are close at rest because they lie in one fine sheet, and not because they face each other. */
static bool near_in_one_sheet(const Island *island, PairKind kind, const Fabric *fabric, const Columns *contacts,
                              int64_t line) {
    Vec3 at_rest = line_between(kind, contacts, line, island->rest.items);
    double gap = vec_length(at_rest),
           across = vec_dot(at_rest, row_vec(fabric->normal[slot_of(island, contacts, 0, line)]));
    return gap < 2 * fabric->garment->thickness && fabs(across) < gap / 4;
}

void exclude_neighbours(const Island *island, PairKind kind, const IslandGarment *garment, Columns *contacts,
                        int64_t first_line) {
    if (island->settings->exclusion != EXCLUSION_MESH_RING) return;
    bool sliced = collision_runs(island->settings) > 1;
    for (int64_t line = first_line; line < contacts->count; line++) {
        float *target = columns_float(contacts, CONTACT_TARGET, line);
        if (*target <= LEAST_DISTANCE) continue;
        if (!an_edge_apart(island, kind, garment->fabric->pattern, contacts, line) &&
            !(sliced && near_in_one_sheet(island, kind, garment->fabric, contacts, line)))
            continue;
        *columns_float(contacts, CONTACT_GAP, line) += *target - LEAST_DISTANCE;
        *target = LEAST_DISTANCE;
    }
}
