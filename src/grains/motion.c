#include "grains/motion.h"

#include "grains/forces.h"

enum { LIMIT_ITERATIONS = 3, PLANE_ITERATIONS = 3 };

/* A point asks how far the walls are up to this many of its steps away. */
static const double STEPS_AHEAD = 8;

void obstacles_free(Obstacles *obstacles) {
    walls_destroy(obstacles->walls);
    walls_destroy(obstacles->frame_walls);
    ARRAY_FREE(obstacles->views);
    ARRAY_FREE(obstacles->planes);
}

void obstacles_begin(Obstacles *obstacles, const GrainModel *model, const Grain *grains, int64_t count, Span time,
                     Vec3 move) {
    walls_set(obstacles->walls, time.from, time.to);
    obstacles->planes.count = 0;
    if (!obstacles->surfaces) return;
    ARRAY_RESIZE(obstacles->views, count);
    for (int64_t i = 0; i < count; i++) {
        const Grain *grain = &grains[i];
        obstacles->views.items[i] = (GrainView){.id = grain->id,
                                                .position = grain->position,
                                                .velocity = grain_velocity(grain),
                                                .radius = model->packed ? grain->radius : 0,
                                                .mass = system_mass(system_of(model, grain), grain->radius),
                                                .system = grain->system,
                                                .asleep = grain->asleep};
    }
    obstacles->substep = (GrainSubstep){obstacles->views.items, count, time.from, time.to, move};
    obstacles->surfaces->touch(obstacles->surfaces->context, &obstacles->substep, &obstacles->planes);
}

void obstacles_end(Obstacles *obstacles) {
    const GrainSurfaces *surfaces = obstacles->surfaces;
    if (surfaces) surfaces->finish(surfaces->context, &obstacles->substep, &obstacles->planes);
}

static void spend_clearance(Grain *grain, double way) {
    if (grain->clearance > 0) grain->clearance = MAX(clearance_after(grain->clearance, way), 0);
}

void grain_renew_clearance(const Obstacles *obstacles, const GrainModel *model, Grain *grain, double limit) {
    if (grain->clearance == CLEARANCE_NONE) return;
    double found = walls_clearance(obstacles->frame_walls, system_of(model, grain)->groups, grain->position, limit);
    grain->clearance = found > 2 * WALL_SKIN ? (float)(found * (1 - 1e-6)) : CLEARANCE_NONE;
}

void grain_arrive(const Obstacles *obstacles, const GrainModel *model, int32_t index, Grain *grain, Vec3 to,
                  Vec3 velocity) {
    const GrainSurfaces *surfaces = obstacles->surfaces;
    double way = 0;
    for (int iteration = 0; iteration < LIMIT_ITERATIONS; iteration++) {
        bool limited = surfaces && surfaces->limit(surfaces->context, &obstacles->substep, index, &to, &velocity);
        if (iteration && !limited) break;
        way = vec_distance(grain->position, to);
        if (way + 2 * WALL_SKIN < grain->clearance) break;
        Vec3 reached = grain->position;
        bool stopped = walls_sweep(obstacles->walls, system_of(model, grain)->groups, &reached, to, &velocity);
        to = reached;
        way = INFINITY;
        if (!stopped) break;
    }
    spend_clearance(grain, way);
    grain->position = to;
    floats_set(grain->velocity, velocity);
}

/* The steady acceleration that ends the step at the velocity that gravity, forces and drag would. */
static Vec3 acceleration_of(const GrainModel *model, const Grain *grain, Span time) {
    double seconds = time.to - time.from, drag = system_of(model, grain)->drag, x = drag * seconds;
    Vec3 gravity = grain_acceleration(model, grain, time);
    if (drag == 0) return gravity;
    double growth = 1 + x / 2 * (1 + x / 3 * (1 + x / 4)); /* (e^x - 1) / x */
    Vec3 at_first = vec_along(gravity, vec_sub(floats_vec(grain->air), grain_velocity(grain)), drag);
    return vec_scale(at_first, growth / (1 + x * growth));
}

/* Takes from the velocity what would carry the point into the planes. Returns whether any was in the way. */
static bool meet_planes(GrainPlane *planes, int64_t count, double mass, double seconds, Vec3 *velocity) {
    bool met = false;
    for (int64_t i = 0; i < count; i++) planes[i].impulse = vec_all(0);
    for (int64_t i = 0; i < PLANE_ITERATIONS * count; i++) {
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
static void fly(const Obstacles *obstacles, const GrainModel *model, Grain *grain, Vec3 acceleration, double seconds,
                Vec3 *to, Vec3 *velocity) {
    Groups groups = system_of(model, grain)->groups;
    double way = (vec_length(*velocity) + vec_length(acceleration) * seconds) * seconds + 2 * WALL_SKIN;
    if (grain->clearance <= way) grain_renew_clearance(obstacles, model, grain, STEPS_AHEAD * way);
    if (grain->clearance <= way) {
        walls_advance_point(obstacles->walls, groups, to, velocity, acceleration);
        return;
    }
    *to = vec_along(*to, vec_along(*velocity, acceleration, seconds / 2), seconds);
    *velocity = vec_along(*velocity, acceleration, seconds);
}

static void step_point(const Obstacles *obstacles, const GrainModel *model, Span time, int32_t index, Grain *grain,
                       GrainPlane *planes, int64_t plane_count) {
    const GrainSurfaces *surfaces = obstacles->surfaces;
    const GrainSubstep *substep = &obstacles->substep;
    double seconds = time.to - time.from;
    Vec3 acceleration = acceleration_of(model, grain, time), to = grain->position;
    Vec3 velocity = grain_velocity(grain), held = vec_along(velocity, acceleration, seconds);
    if (plane_count && meet_planes(planes, plane_count, substep->particles[index].mass, seconds, &held)) {
        grain_arrive(obstacles, model, index, grain, vec_along(to, held, seconds), held);
        return;
    }
    fly(obstacles, model, grain, acceleration, seconds, &to, &velocity);
    if (surfaces && surfaces->limit(surfaces->context, substep, index, &to, &velocity)) {
        grain_arrive(obstacles, model, index, grain, to, velocity);
        return;
    }
    spend_clearance(grain, vec_distance(grain->position, to));
    grain->position = to;
    floats_set(grain->velocity, velocity);
}

void points_fly(Obstacles *obstacles, const GrainModel *model, GrainSet *set, Span time) {
    GrainPlane *planes = ARRAY_RESERVE(obstacles->planes, 0);
    int64_t end = 0;
    for (int32_t i = 0; i < set->grains.count; i++) {
        int64_t first = end;
        while (end < obstacles->planes.count && planes[end].particle == i) end++;
        step_point(obstacles, model, time, i, &set->grains.items[i], planes + first, end - first);
    }
}
