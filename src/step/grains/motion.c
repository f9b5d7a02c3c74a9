/* Moving particles without letting them through anything, and the flight of unpacked ones. */
#include "step/grains/inside.h"

enum { LIMIT_ROUNDS = 3, PLANE_ROUNDS = 3 };

/* A point asks how far the walls are up to this many of its steps away. */
static const double STEPS_AHEAD = 8;

GrainSpan surfaces_touch(Grains *grains, const Swarm *swarm, int64_t count, Stretch stretch, Vec3 move) {
    Workspace *work = &grains->work;
    work->planes.count = 0;
    if (!stretch.surfaces) return (GrainSpan){0};
    ARRAY_RESIZE(work->views, count);
    for (int64_t i = 0; i < count; i++) {
        const Grain *grain = &swarm->set.grains.items[i];
        work->views.items[i] = (GrainView){.id = grain->id,
                                           .position = grain->position,
                                           .velocity = row_vec(grain->velocity),
                                           .radius = swarm->family->packed ? grain->velocity.w : 0,
                                           .mass = system_mass(system_of(grains, grain), grain->velocity.w),
                                           .system = grain->system,
                                           .asleep = grain->asleep};
    }
    GrainSpan span = {work->views.items, count, stretch.start_time, stretch.end_time, move};
    stretch.surfaces->touch(stretch.surfaces->context, &span, &work->planes);
    return span;
}

void surfaces_finish(Grains *grains, const GrainSurfaces *surfaces, const GrainSpan *span) {
    if (surfaces) surfaces->finish(surfaces->context, span, &grains->work.planes);
}

/* Rounded down, so that it stays a lower bound. */
static void spend_clearance(Grain *grain, double way) {
    if (grain->clearance > 0) grain->clearance = (float)MAX((grain->clearance - way) * (1 - 1e-6), 0);
}

/* Where a wall reaches the particle in this frame, asking again would be wasted: that is marked below zero. */
void grain_renew_clearance(Grains *grains, Grain *grain, double limit) {
    if (grain->clearance < 0) return;
    double found = walls_clearance(grains->frame_walls, system_of(grains, grain)->groups, grain->position, limit);
    grain->clearance = found > 2 * WALL_SKIN ? (float)(found * (1 - 1e-6)) : -1;
}

void grain_arrive(Grains *grains, const GrainSurfaces *surfaces, const GrainSpan *span, int32_t index, Grain *grain,
                  Vec3 to, Vec3 velocity) {
    double way = 0;
    for (int round = 0; round < LIMIT_ROUNDS; round++) {
        bool limited = surfaces && surfaces->limit(surfaces->context, span, index, &to, &velocity);
        if (round && !limited) break;
        way = vec_distance(grain->position, to);
        if (way + 2 * WALL_SKIN < grain->clearance) break;
        Vec3 reached = grain->position;
        bool stopped = walls_sweep(grains->walls, system_of(grains, grain)->groups, &reached, to, &velocity);
        to = reached;
        way = INFINITY;
        if (!stopped) break;
    }
    spend_clearance(grain, way);
    grain->position = to;
    grain->velocity = row_of(velocity, grain->velocity.w);
}

/* The steady acceleration that ends the step at the velocity that gravity and drag would. */
static Vec3 acceleration_of(const Grains *grains, const Grain *grain, double seconds) {
    double drag = system_of(grains, grain)->drag, x = drag * seconds;
    Vec3 gravity = grains->world->scene->gravity;
    if (drag == 0) return gravity;
    double growth = 1 + x / 2 * (1 + x / 3 * (1 + x / 4)); /* (e^x - 1) / x */
    Vec3 at_first = vec_along(gravity, vec_sub(floats_vec(grain->air), row_vec(grain->velocity)), drag);
    return vec_scale(at_first, growth / (1 + x * growth));
}

/* Takes from the velocity what would carry the point into the planes. Returns whether any was in the way. */
static bool meet_planes(GrainPlane *planes, int64_t count, double mass, double seconds, Vec3 *velocity) {
    bool met = false;
    for (int64_t i = 0; i < count; i++) planes[i].impulse = vec_all(0);
    for (int64_t i = 0; i < PLANE_ROUNDS * count; i++) {
        GrainPlane *plane = &planes[i % count];
        Vec3 relative = vec_sub(*velocity, plane->velocity);
        double parting = vec_dot(relative, plane->normal), push = -parting - MAX(plane->gap, 0) / seconds;
        if (push <= 0) continue;
        Vec3 slip = vec_along(relative, plane->normal, -parting);
        Vec3 change =
            vec_along(vec_scale(plane->normal, push), vec_unit(slip), -MIN(plane->friction * push, vec_length(slip)));
        *velocity = vec_add(*velocity, change);
        plane->impulse = vec_along(plane->impulse, change, mass);
        met = true;
    }
    return met;
}

/* The point is not moved yet: `to` and `velocity` become where it would end. */
static void fly(Grains *grains, Grain *grain, Vec3 acceleration, double seconds, Vec3 *to, Vec3 *velocity) {
    Groups groups = system_of(grains, grain)->groups;
    double way = (vec_length(*velocity) + vec_length(acceleration) * seconds) * seconds + 2 * WALL_SKIN;
    if (grain->clearance <= way) grain_renew_clearance(grains, grain, STEPS_AHEAD * way);
    if (grain->clearance <= way) {
        walls_advance_point(grains->walls, groups, to, velocity, acceleration);
        return;
    }
    *to = vec_along(*to, vec_along(*velocity, acceleration, seconds / 2), seconds);
    *velocity = vec_along(*velocity, acceleration, seconds);
}

static void step_point(Grains *grains, Stretch tick, const GrainSpan *span, int32_t index, Grain *grain,
                       GrainPlane *planes, int64_t plane_count) {
    double seconds = tick.end_time - tick.start_time;
    Vec3 acceleration = acceleration_of(grains, grain, seconds), to = grain->position;
    Vec3 velocity = row_vec(grain->velocity), held = vec_along(velocity, acceleration, seconds);
    if (plane_count && meet_planes(planes, plane_count, span->particles[index].mass, seconds, &held)) {
        grain_arrive(grains, tick.surfaces, span, index, grain, vec_along(to, held, seconds), held);
        return;
    }
    fly(grains, grain, acceleration, seconds, &to, &velocity);
    if (tick.surfaces && tick.surfaces->limit(tick.surfaces->context, span, index, &to, &velocity)) {
        grain_arrive(grains, tick.surfaces, span, index, grain, to, velocity);
        return;
    }
    spend_clearance(grain, vec_distance(grain->position, to));
    grain->position = to;
    grain->velocity = row_of(velocity, grain->velocity.w);
}

void swarm_fly_points(Grains *grains, Swarm *swarm, Stretch tick) {
    timers_enter(grains->world->timers, PHASE_COLLIDERS);
    GrainSpan span = surfaces_touch(grains, swarm, swarm->set.grains.count, tick, vec_all(0));
    GrainPlane *planes = ARRAY_RESERVE(grains->work.planes, 0);
    int64_t end = 0;
    for (int32_t i = 0; i < swarm->set.grains.count; i++) {
        int64_t first = end;
        while (end < grains->work.planes.count && planes[end].particle == i) end++;
        step_point(grains, tick, &span, i, &swarm->set.grains.items[i], planes + first, end - first);
    }
    surfaces_finish(grains, tick.surfaces, &span);
}
