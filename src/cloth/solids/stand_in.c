#include "cloth/solids/stand_in.h"

#include "cloth/constraints/schedule.h"
#include "cloth/solids/query.h"

static const double SUM_UNIT = 0x1p-40, LARGEST_TERM = 0x1p10;
/* A vertex gets a contact if it would reach the boulder by going this many m/s faster, as taut cloth may. */
static const double UNFORESEEN_SPEED = 3;
/* Vertices that other beads have made heavy count as no more than this share of the boulder, or it would overshoot. */
static const double MOST_CLOTH_MASS = 0.25;
/* The share of their length by which ropes may be drawn out in a pass, and still hold. */
static const double ROPE_DRAW = 0.1;
/* In m/s2: what a force of twice the cloth's strength is made to give a boulder. */
static const double STOPPING_ACCELERATION = 300;
/* A fast boulder may meet this much more force, times the cloth's density, its radius and its speed squared, only from
 * sweeping loose cloth along. */
static const double SWEEPING_DRAG = 20;
/* Threads rub on each other, which adds this share to the force on a boulder that comes in, and takes it from one
 * that leaves. That holds fully from this speed (m/s) on. */
static const double HYSTERESIS = 0.5, SLIPPING_SPEED = 0.1;

StandIn stand_in_create(const Boulder *boulder, const IslandGarment *garment) {
    return (StandIn){boulder, garment, fixed_row(fixed_point(boulder->position), 0), .push = {boulder->id}};
}

/* About `radius` of the footprint's rim pulls against the boulder. It is elastic up to the limit, and then ropes. */
double cloth_strength(const ClothModel *model, double scale, double radius, double pass_seconds) {
    double per_pass2 = scale * scale / (pass_seconds * pass_seconds), elastic = INFINITY;
    double most_strain = MOST_TENSION * per_pass2 / (model->lattice.stretch.elastic + 1);
    ARRAY_EACH (material, model->garment->materials)
        elastic = fmin(elastic, fmin(material->stretch.warp, material->stretch.weft) *
                                    fmin(material->stretch_limit, most_strain));
    return radius * (elastic + ROPE_DRAW * model->mean_mass * per_pass2);
}

static Vec3 velocity_of(const StandIn *stand_in, Vec3 gravity) {
    return vec_along(vec_add(stand_in->boulder->velocity, stand_in->push.velocity), gravity, stand_in->seconds);
}

void stand_in_find_contacts(StandInContacts *contacts, StandIns stand_ins, int32_t index, const IslandLayout *layout,
                            const IslandState *state, const IslandPatch *patch, double step_seconds) {
    const StandIn *stand_in = &stand_ins.items[index];
    const IslandGarment *garment = stand_in->garment;
    Vec3 velocity = velocity_of(stand_in, vec_all(0));
    for (int32_t row = patch->first_row; row < patch->first_row + patch->row_count; row++) {
        const VertexBatch *batch = state_batch(state, garment, row);
        Vec3 from = fixed_difference(state->start.items[row], stand_in->origin);
        Vec3 inward = vec_sub(stand_in->centre, from);
        double radius = stand_in->boulder->radius +
                        garment->thickness * model_thickness_share(garment->model, layout->slot.items[row]);
        double distance = vec_length(inward),
               reach =
                   (vec_distance(velocity, lanes_get(&batch->velocity, row % BATCH)) + UNFORESEEN_SPEED) * step_seconds;
        bool is_backed = vec_dot(batch_backing(batch, row % BATCH), inward) > BACKING_COSINE * distance;
        if (distance < radius + reach && batch->inverse_mass[row % BATCH] > 0 && !is_backed)
            ARRAY_PUSH(*contacts, (StandInContact){row, index, from, (float)radius, (float)fmax(radius - distance, 0)});
    }
}

void stand_in_fly(StandIn *stand_in, Vec3 gravity, double pass_seconds) {
    stand_in->seconds += pass_seconds;
    stand_in->last_move = vec_scale(velocity_of(stand_in, gravity), pass_seconds);
    stand_in->centre = vec_add(stand_in->centre, stand_in->last_move);
    stand_in->push.shift = vec_along(stand_in->push.shift, stand_in->push.velocity, pass_seconds);
}

static int64_t whole(double term) { return (int64_t)rint(clamp(term, -LARGEST_TERM, LARGEST_TERM) / SUM_UNIT); }

static void add_whole(int64_t sums[3], Vec3 terms) {
    for (int axis = 0; axis < 3; axis++) sums[axis] += whole(vec_axis(terms, axis));
}

static Vec3 sum_of(const int64_t sums[3]) {
    return vec_scale((Vec3){(double)sums[0], (double)sums[1], (double)sums[2]}, SUM_UNIT);
}

/* What friction takes from a vertex's move in this pass, when it is pushed out by `depth`. */
static Vec3 held_back(const StandIn *stand_in, Vec3 move, Vec3 normal, double grip, double pass_seconds) {
    Vec3 turn = vec_cross(vec_add(stand_in->boulder->spin, stand_in->push.spin), normal);
    Vec3 slip = vec_along(vec_sub(move, stand_in->last_move), turn, -stand_in->boulder->radius * pass_seconds);
    slip = vec_along(slip, normal, -vec_dot(slip, normal));
    return vec_scale(slip, vec_length(slip) > grip ? grip / vec_length(slip) : 1);
}

void stand_ins_push_cloth(StandIns stand_ins, StandInSums *sums, StandInContacts contacts, const IslandLayout *layout,
                          IslandState *state, int pass, double pass_seconds) {
    double share = (double)(pass + 1) / MATERIAL_PASSES, longest_mend = MENDING_SPEED * MATERIAL_PASSES * pass_seconds;
    ARRAY_EACH (contact, contacts) {
        const StandIn *stand_in = &stand_ins.items[contact->stand_in];
        Row *move = &state->move.items[contact->row];
        Vec3 outward = vec_sub(vec_add(contact->from, row_vec(*move)), stand_in->centre);
        double mended = share * MIN(MENDED_SHARE * contact->overlap, longest_mend);
        double depth = contact->radius - contact->overlap + mended - vec_length(outward);
        if (!(depth > 0)) continue;
        Vec3 normal = vec_unit(outward);
        Vec3 before = lanes_get(&state_batch(state, stand_in->garment, contact->row)->moved, contact->row % BATCH);
        double grip = depth * (stand_in->boulder->friction + layout->rest.items[contact->row].w) / 2;
        Vec3 change = vec_sub(vec_scale(normal, depth),
                              held_back(stand_in, vec_sub(row_vec(*move), before), normal, grip, pass_seconds));
        double mass = 1 / (move->w * stand_in->boulder->mass);
        add_whole(sums[contact->stand_in].velocity, vec_scale(change, mass / pass_seconds));
        add_whole(sums[contact->stand_in].turning, vec_scale(vec_cross(normal, change), mass / pass_seconds));
        sums[contact->stand_in].mass += whole(mass);
        *move = row_of(vec_add(row_vec(*move), change), move->w);
    }
}

/* Cloth that is asked for more than its strength would creep apart. Real cloth hardly gives beyond its limit, so the
 * boulder is stopped as by a wall. Returns how many times the cloth's force it feels. */
static double stiffening(const StandIn *stand_in, double acceleration, Vec3 velocity, double pass_seconds) {
    const Boulder *boulder = stand_in->boulder;
    const ClothModel *model = stand_in->garment->model;
    double sweeping = SWEEPING_DRAG * model->mean_mass / (model->spacing * model->spacing) * boulder->radius *
                      vec_dot(velocity, velocity);
    double most =
        (cloth_strength(model, stand_in->garment->scale, boulder->radius, pass_seconds) + sweeping) / boulder->mass;
    return acceleration > most ? 1 + STOPPING_ACCELERATION * (1 / most - 1 / acceleration) : 1;
}

/* Only cloth that is held can take the boulder's momentum away. */
static double hysteresis(const StandIn *stand_in, Vec3 taken, Vec3 gravity) {
    if (stand_in->garment->agent == NONE && !stand_in->garment->model->pinned.count) return 0;
    return HYSTERESIS * clamp(vec_dot(velocity_of(stand_in, gravity), vec_unit(taken)) / SLIPPING_SPEED, -1, 1);
}

static void turn(StandIn *stand_in, Vec3 turning, double borne) {
    const Boulder *boulder = stand_in->boulder;
    double per_speed = boulder->spin_gain / boulder->radius;
    Vec3 spin = vec_along(vec_add(boulder->spin, stand_in->push.spin), turning, per_speed);
    spin = vec_along(spin, vec_unit(spin), -MIN(boulder->rolling * borne * per_speed, vec_length(spin)));
    stand_in->push.spin = vec_sub(spin, boulder->spin);
}

void stand_in_recoil(StandIn *stand_in, const StandInSums *sums, Vec3 gravity, double pass_seconds) {
    if (!sums->mass) return;
    Vec3 taken = sum_of(sums->velocity);
    double gain =
        MIN(stiffening(stand_in, vec_length(taken) / pass_seconds, velocity_of(stand_in, gravity), pass_seconds),
            MOST_CLOTH_MASS / ((double)sums->mass * SUM_UNIT));
    double borne = gain * vec_length(taken);
    Vec3 change = vec_scale(taken, -gain * (1 + hysteresis(stand_in, taken, gravity)));
    stand_in->push.velocity = vec_add(stand_in->push.velocity, change);
    stand_in->push.shift = vec_along(stand_in->push.shift, change, pass_seconds);
    stand_in->centre = vec_along(stand_in->centre, change, pass_seconds);
    turn(stand_in, vec_scale(sum_of(sums->turning), -gain), borne);
}
