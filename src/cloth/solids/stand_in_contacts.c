#include "cloth/solids/stand_in_contacts.h"

#include "cloth/constraints/schedule.h"
#include "cloth/solids/query.h"
#include "core/closest.h"

/* Cloth gets a contact if it would reach the boulder by going this many m/s faster, as taut cloth may. */
static const double UNFORESEEN_SPEED = 3;
/* In m/s. Faster cloth may come into a boulder for a step. */
static const double FASTEST_CLOTH = 15;
/* In radii. Where no side is longer, a triangle's corners keep it from coming in by more than a fifth of one. */
static const double LONGEST_HELD_SIDE = 1;

typedef struct {
    int32_t index;
    const StandIn *stand_in;
    const IslandLayout *layout;
    const IslandState *state;
    double step_seconds;
    double reach; /* of the centre, for cloth that is no faster than FASTEST_CLOTH */
} Search;

/* Fills in the radius and the overlap of a contact whose nearest point is at or beside an owned row. */
static bool may_meet(const Search *search, int32_t row, Vec3 point, StandInContact *contact) {
    const StandIn *stand_in = search->stand_in;
    const IslandGarment *garment = stand_in->garment;
    const VertexBatch *batch = state_batch(search->state, garment, row);
    Vec3 inward = vec_sub(stand_in->centre, point);
    double distance = vec_length(inward),
           speed = vec_distance(stand_in->velocity, lanes_get(&batch->velocity, row % BATCH)) + UNFORESEEN_SPEED;
    contact->radius = (float)stand_in->boulder->radius +
                      garment->thickness * model_thickness_share(garment->model, search->layout->slot.items[row]);
    contact->overlap = (float)fmax(contact->radius - distance, 0);
    return distance < contact->radius + speed * search->step_seconds &&
           vec_dot(batch_backing(batch, row % BATCH), inward) <= BACKING_COSINE * distance;
}

static Vec3 start_of(const Search *search, int32_t row) {
    return fixed_difference(search->state->start.items[row], search->stand_in->origin);
}

static void try_vertex(const Search *search, int32_t row, StandInContacts *contacts) {
    Vec3 from = start_of(search, row);
    if (!(vec_distance(from, search->stand_in->centre) < search->reach)) return;
    StandInContact contact = {search->index, {row}, .from = {from}};
    if (state_mobility(search->state, row) > 0 && may_meet(search, row, from, &contact))
        ARRAY_PUSH(contacts->vertices, contact);
}

static bool is_far(const Search *search, const Vec3 corners[3]) {
    Box box = box_with(box_with((Box){corners[0], corners[0]}, corners[1]), corners[2]);
    return !box_contains(box_grown(box, search->reach), search->stand_in->centre);
}

static void try_face(const Search *search, const IslandPatch *patch, const FeatureBlock *block, int lane,
                     StandInContacts *contacts) {
    const int32_t rows[] = {block->corner[0][lane], block->corner[1][lane], block->corner[2][lane]};
    const Vec3 from[] = {start_of(search, rows[0]), start_of(search, rows[1]), start_of(search, rows[2])};
    if (is_far(search, from)) return;
    int32_t own = NONE;
    double longest = 0;
    for (int k = 0; k < 3; k++) {
        longest = MAX(longest, vec_distance(from[k], from[(k + 1) % 3]));
        if (patch->first_row <= rows[k] && rows[k] < patch->first_row + patch->row_count) own = rows[k];
    }
    if (longest <= LONGEST_HELD_SIDE * search->stand_in->boulder->radius) return;
    StandInContact contact = {search->index, {rows[0], rows[1], rows[2]}, .from = {from[0], from[1], from[2]}};
    if (may_meet(search, own, closest_on_triangle(search->stand_in->centre, from[0], from[1], from[2]).point, &contact))
        ARRAY_PUSH(contacts->faces, contact);
}

void stand_in_find_contacts(StandInContacts *contacts, int32_t stand_in, const IslandLayout *layout,
                            const IslandState *state, const IslandPatch *patch, double step_seconds) {
    const StandIn *own = &contacts->stand_ins.items[stand_in];
    double reach =
        own->boulder->radius + own->garment->thickness + (vec_length(own->velocity) + FASTEST_CLOTH) * step_seconds;
    const Search search = {stand_in, own, layout, state, step_seconds, reach};
    for (int32_t i = 0; i < patch->row_count; i++) try_vertex(&search, patch->first_row + i, contacts);
    for (int32_t block = patch->first_block[FEATURE_TRIANGLE]; block < patch->first_block[FEATURE_TRIANGLE + 1];
         block++)
        EACH_BIT (lane, layout->used_lanes.items[block])
            try_face(&search, patch, &layout->blocks.items[block], (int)lane, contacts);
}

/* An overlap is closed over a few steps, as with any solid. */
static double radius_in(const StandInContact *contact, int pass, double pass_seconds) {
    double mended = MIN(MENDED_SHARE * contact->overlap, MENDING_SPEED * MATERIAL_PASSES * pass_seconds);
    return contact->radius - contact->overlap + mended * (pass + 1) / MATERIAL_PASSES;
}

void stand_ins_push_vertices(StandInContacts *contacts, const IslandLayout *layout, IslandState *state, int pass,
                             double pass_seconds) {
    ARRAY_EACH (contact, contacts->vertices) {
        const StandIn *stand_in = &contacts->stand_ins.items[contact->stand_in];
        int32_t row = contact->row[0];
        Row *move = &state->move.items[row];
        Vec3 before = lanes_get(&state_batch(state, stand_in->garment, row)->moved, row % BATCH);
        ClothPoint point = {vec_add(contact->from[0], row_vec(*move)),
                            vec_sub(row_vec(*move), before),
                            radius_in(contact, pass, pass_seconds),
                            move->w,
                            layout->rest.items[row].w,
                            .relaxation = 1};
        Vec3 push = stand_in_push(stand_in, &point, pass_seconds, &contacts->sums.items[contact->stand_in]);
        *move = row_of(vec_along(row_vec(*move), push, move->w), move->w);
    }
}

/* Also notes the corners' moves. Returns the weights of the point that is nearest to the stand-in. */
static Vec3 find_nearest(StandInContact *contact, const StandIn *stand_in, const IslandState *state,
                         ClothPoint *point) {
    Vec3 corners[3];
    for (int k = 0; k < 3; k++) corners[k] = vec_add(contact->from[k], row_vec(state->move.items[contact->row[k]]));
    TrianglePoint on = closest_on_triangle(stand_in->centre, corners[0], corners[1], corners[2]);
    point->position = on.point;
    for (int k = 0; k < 3; k++) {
        Row move = state->move.items[contact->row[k]];
        double weight = vec_axis(on.weights, k);
        point->move = vec_along(point->move, vec_sub(row_vec(move), contact->moved[k]), weight);
        point->inverse_mass += weight * weight * move.w;
        contact->moved[k] = row_vec(move);
    }
    return on.weights;
}

/* Triangles share corners, and two may have one nearest point, so each takes only its part of the way. */
void stand_ins_push_faces(StandInContacts *contacts, const IslandLayout *layout, const IslandState *state, int pass,
                          double pass_seconds, RowSums pushes) {
    ARRAY_EACH (contact, contacts->faces) {
        const StandIn *stand_in = &contacts->stand_ins.items[contact->stand_in];
        StandInSums *sums = &contacts->sums.items[contact->stand_in];
        ClothPoint point = {.radius = radius_in(contact, pass, pass_seconds),
                            .friction = layout->rest.items[contact->row[0]].w,
                            .relaxation = 1 / (double)MAX(stand_in->faces, 2)};
        Vec3 weights = find_nearest(contact, stand_in, state, &point);
        if (MAX(weights.x, MAX(weights.y, weights.z)) == 1 || point.inverse_mass == 0) continue;
        Vec3 push = stand_in_push(stand_in, &point, pass_seconds, sums);
        if (vec_dot(push, push) == 0) continue;
        sums->faces++;
        for (int k = 0; k < 3; k++) {
            Vec3 change = vec_scale(push, vec_axis(weights, k) * state_mobility(state, contact->row[k]));
            sum_add(&pushes.items[contact->row[k]], change, 1);
            contact->moved[k] = vec_add(contact->moved[k], change);
        }
    }
}

static void take_push(IslandState *state, RowSums pushes, int32_t row) {
    Row *move = &state->move.items[row];
    *move = row_of(vec_add(row_vec(*move), fixed_difference(pushes.items[row], (FixedRow){0})), move->w);
    pushes.items[row] = (FixedRow){0};
}

void stand_ins_move_corners(const StandInContacts *contacts, IslandState *state, RowSums pushes, RowReports reported) {
    sums_add_reports(pushes, reported);
    ARRAY_EACH (report, reported) take_push(state, pushes, report->row);
    ARRAY_EACH (contact, contacts->faces)
        for (int k = 0; k < 3; k++)
            if (sum_has_shifts(&pushes.items[contact->row[k]])) take_push(state, pushes, contact->row[k]);
}
