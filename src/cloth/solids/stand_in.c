#include "cloth/solids/stand_in.h"

#include "cloth/constraints/strength.h"

static const double SUM_UNIT = 0x1p-40, LARGEST_TERM = 0x1p10;
/* The cloth that it pushes in a pass counts as no more than this share of the boulder, or it would overshoot. */
static const double MOST_CLOTH_MASS = 0.25;
/* In m/s2: what a force of twice the cloth's strength is made to give a boulder. */
static const double STOPPING_ACCELERATION = 300;
/* A fast boulder may meet this much more force, times the cloth's density, its radius and its speed squared, only from
 * sweeping loose cloth along. */
static const double SWEEPING_DRAG = 20;
/* Threads rub on each other, which adds this share to the force on a boulder that comes in, and takes it from one
 * that leaves. That holds fully from this speed (m/s) on. */
static const double HYSTERESIS = 0.5, SLIPPING_SPEED = 0.1;

StandIn stand_in_create(const Boulder *boulder, const IslandGarment *garment) {
    return (StandIn){boulder, garment, fixed_row(fixed_point(boulder->position), 0), .velocity = boulder->velocity,
                     .push = {boulder->id}};
}

void stand_in_fly(StandIn *stand_in, Vec3 gravity, double pass_seconds) {
    stand_in->velocity = vec_along(stand_in->velocity, gravity, pass_seconds);
    stand_in->centre = vec_along(stand_in->centre, stand_in->velocity, pass_seconds);
    stand_in->push.shift = vec_along(stand_in->push.shift, stand_in->push.velocity, pass_seconds);
}

static int64_t whole(double term) { return (int64_t)rint(clamp(term, -LARGEST_TERM, LARGEST_TERM) / SUM_UNIT); }

static void add_whole(int64_t sums[3], Vec3 terms) {
    for (int axis = 0; axis < 3; axis++) sums[axis] += whole(vec_axis(terms, axis));
}

static Vec3 sum_of(const int64_t sums[3]) {
    return vec_scale((Vec3){(double)sums[0], (double)sums[1], (double)sums[2]}, SUM_UNIT);
}

/* What friction takes from a point's move, when it is pushed out by `depth`. */
static Vec3 held_back(const StandIn *stand_in, const ClothPoint *point, Vec3 normal, double depth,
                      double pass_seconds) {
    const Boulder *boulder = stand_in->boulder;
    Vec3 turn = vec_cross(vec_add(boulder->spin, stand_in->push.spin), normal);
    Vec3 slip = vec_along(point->move, vec_along(stand_in->velocity, turn, boulder->radius), -pass_seconds);
    slip = vec_along(slip, normal, -vec_dot(slip, normal));
    double grip = depth * (boulder->friction + point->friction) / 2;
    return vec_scale(slip, vec_length(slip) > grip ? grip / vec_length(slip) : 1);
}

Vec3 stand_in_push(const StandIn *stand_in, const ClothPoint *point, double pass_seconds, StandInSums *sums) {
    const Boulder *boulder = stand_in->boulder;
    Vec3 outward = vec_sub(point->position, stand_in->centre);
    if (!(vec_dot(outward, outward) < point->radius * point->radius)) return vec_all(0);
    double depth = point->radius - vec_length(outward);
    double mass = point->relaxation / (point->inverse_mass + (1 + boulder->spin_gain) / boulder->mass);
    Vec3 normal = vec_unit(outward);
    Vec3 push =
        vec_scale(vec_sub(vec_scale(normal, depth), held_back(stand_in, point, normal, depth, pass_seconds)), mass);
    add_whole(sums->velocity, vec_scale(push, 1 / (boulder->mass * pass_seconds)));
    add_whole(sums->turning, vec_scale(vec_cross(normal, push), 1 / (boulder->mass * pass_seconds)));
    sums->mass += whole(mass / boulder->mass);
    return push;
}

/* Cloth that is asked for more than its strength would creep apart. Real cloth hardly gives beyond its limit, so the
 * boulder is stopped as by a wall. Returns how many times the cloth's force it feels. */
static double stiffening(const StandIn *stand_in, double acceleration, double pass_seconds) {
    const Boulder *boulder = stand_in->boulder;
    const ClothModel *model = stand_in->garment->model;
    double sweeping = SWEEPING_DRAG * model->whole_mass / model->whole_area * boulder->radius *
                      vec_dot(stand_in->velocity, stand_in->velocity);
    double strength =
        bearable_tension(model, stand_in->garment->scale, pass_seconds) * bearing_width(boulder, stand_in->crowd);
    double most = (strength + sweeping) / boulder->mass;
    return acceleration > most ? 1 + STOPPING_ACCELERATION * (1 / most - 1 / acceleration) : 1;
}

/* Only cloth that is held can take the boulder's momentum away. */
static double hysteresis(const StandIn *stand_in, Vec3 taken) {
    if (stand_in->garment->agent == NONE && !stand_in->garment->model->pinned.count) return 0;
    return HYSTERESIS * clamp(vec_dot(stand_in->velocity, vec_unit(taken)) / SLIPPING_SPEED, -1, 1);
}

static void turn(StandIn *stand_in, Vec3 turning, double borne) {
    const Boulder *boulder = stand_in->boulder;
    double per_speed = boulder->spin_gain / boulder->radius;
    Vec3 spin = vec_along(vec_add(boulder->spin, stand_in->push.spin), turning, per_speed);
    spin = vec_along(spin, vec_unit(spin), -MIN(boulder->rolling * borne * per_speed, vec_length(spin)));
    stand_in->push.spin = vec_sub(spin, boulder->spin);
}

void stand_in_recoil(StandIn *stand_in, const StandInSums *sums, double pass_seconds) {
    stand_in->faces = sums->faces;
    if (!sums->mass) return;
    Vec3 taken = sum_of(sums->velocity);
    double gain = MIN(stiffening(stand_in, vec_length(taken) / pass_seconds, pass_seconds),
                      MOST_CLOTH_MASS / ((double)sums->mass * SUM_UNIT));
    double borne = gain * vec_length(taken);
    Vec3 change = vec_scale(taken, -gain * (1 + hysteresis(stand_in, taken)));
    stand_in->velocity = vec_add(stand_in->velocity, change);
    stand_in->push.velocity = vec_add(stand_in->push.velocity, change);
    stand_in->push.shift = vec_along(stand_in->push.shift, change, pass_seconds);
    stand_in->centre = vec_along(stand_in->centre, change, pass_seconds);
    turn(stand_in, vec_scale(sum_of(sums->turning), -gain), borne);
}
