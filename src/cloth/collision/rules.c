#include "cloth/collision/rules.h"

/* Under this, the least correction would call for a new search. */
static const double LEAST_SEARCH_RADIUS = 0.0005;
static const double CREASE_EDGES = 2;

float search_radius(const SelfCollision *settings, const IslandGarment *garment) {
    double diameter = settings->query_diameter;
    return (float)fmax(garment->thickness * fmax(diameter / 2, 1 + diameter / 20), LEAST_SEARCH_RADIUS);
}

bool garments_meet(const IslandLayout *layout, const IslandGarment *first, const IslandGarment *second) {
    if (first->plays_stored && second->plays_stored) return false;
    bool one_outfit = first == second || (first->agent == second->agent && first->agent != NONE);
    if (one_outfit ? layout->meeting.others_only : !agents_meet(&layout->meeting, first->agent, second->agent))
        return false;
    return first == second || first->groups & second->groups;
}

static void set_exclusion(ContactRule *rule, const SelfCollision *settings, const IslandGarment *garment) {
    /* Worn cloth never rests, and needs its creases opened at once. */
    if (garment->agent == NONE) rule->crease_reach = (float)(CREASE_EDGES * garment->model->spacing * garment->scale);
    if (settings->exclusion == EXCLUSION_REST_DISTANCE) {
        rule->least_rest_gap = (float)(settings->same_piece_exclusion * garment->model->spacing * garment->scale);
        rule->rest_gap_share = INFINITY;
    } else {
        rule->least_rest_gap = rule->distance / 10;
        rule->rest_gap_share = settings->mode == COLLISION_BASIC ? 0.995f : 0.5f;
        rule->rings = garment->model->topology;
        rule->ring_reach = 3.01f * garment->model->coarsest * garment->scale;
    }
}

ContactRule contact_rule(const SelfCollision *settings, const IslandGarment *first, const IslandGarment *second) {
    const Garment *a = first->model->garment, *b = second->model->garment;
    ContactRule rule = {.distance = (float)fmax((double)first->thickness + second->thickness, LEAST_DISTANCE),
                        .range = search_radius(settings, first) + search_radius(settings, second),
                        .layer_weight = 1,
                        .first_friction_share = 0.5f,
                        .one_garment = first == second};
    if (rule.one_garment) set_exclusion(&rule, settings, first);
    if (settings->layer_ordering && a->layer != b->layer) {
        rule.layer_weight = (float)(a->layer > b->layer ? settings->hold_strength : 1 / settings->hold_strength);
        rule.first_friction_share = a->layer > b->layer ? 1 : 0;
    }
    return rule;
}

static int32_t slot_of(const IslandLayout *layout, const Columns *contacts, int corner, int64_t line) {
    return layout->slot.items[*columns_int(contacts, corner, line)];
}

/* Two points that are close at rest because they lie in one fine sheet, and not because they face each other. */
static bool near_in_one_sheet(const IslandLayout *layout, PairKind kind, const IslandGarment *garment,
                              const Columns *contacts, int64_t line) {
    Vec3 at_rest = line_between(kind, contacts, line, layout->rest.items);
    double gap = vec_length(at_rest),
           across = vec_dot(at_rest, row_vec(garment->model->normal[slot_of(layout, contacts, 0, line)]));
    return gap < 2 * garment->thickness && fabs(across) < gap / 4;
}

void exclude_neighbours(Columns *contacts, int64_t first_line, const IslandLayout *layout, PairKind kind,
                        const IslandGarment *garment) {
    if (layout->settings->exclusion != EXCLUSION_MESH_RING || collision_substeps(layout->settings) == 1) return;
    for (int64_t line = first_line; line < contacts->count; line++) {
        float *target = columns_float(contacts, CONTACT_TARGET, line);
        if (*target <= LEAST_DISTANCE || !near_in_one_sheet(layout, kind, garment, contacts, line)) continue;
        *columns_float(contacts, CONTACT_GAP, line) += *target - LEAST_DISTANCE;
        *target = LEAST_DISTANCE;
    }
}

/* The mean over some corners of a contact, which are of one garment. */
static float thickness_of_corners(const IslandLayout *layout, const Columns *contacts, int64_t line, int first,
                                  int end) {
    const IslandGarment *garment = layout_garment_of(layout, *columns_int(contacts, first, line));
    float shares = 0;
    for (int k = first; k < end; k++)
        shares += model_thickness_share(garment->model, slot_of(layout, contacts, k, line));
    return garment->thickness * shares / (float)(end - first);
}

void apply_painted_thickness(Columns *contacts, int64_t first_line, const IslandLayout *layout, PairKind kind) {
    for (int64_t line = first_line; line < contacts->count; line++) {
        float own = thickness_of_corners(layout, contacts, line, 0, pair_first_corners(kind)) +
                    thickness_of_corners(layout, contacts, line, pair_first_corners(kind), 4);
        float *target = columns_float(contacts, CONTACT_TARGET, line),
              thinner = fminf(*target, fmaxf(own, LEAST_DISTANCE));
        *columns_float(contacts, CONTACT_GAP, line) += *target - thinner;
        *target = thinner;
    }
}
