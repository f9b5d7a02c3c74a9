#include "grains/events.h"

#include "grains/sleep.h"

/* A sleeper ignores a change of drag below this share of its weight. */
static const double AIR_TOLERANCE = 0.02;
/* In metres for points and in sizes for beads: beyond it, cells can no longer be numbered. */
static const double FURTHEST_POINT = 1e12, FURTHEST_BEAD = 1e8;

void events_move_by_hand(const GrainModel *model, GrainSet *set, const Obstacles *obstacles, int32_t system, Vec3 by) {
    for (int32_t i = 0; i < set->grains.count; i++) {
        Grain *grain = &set->grains.items[i];
        if (grain->system == system)
            grain_arrive(obstacles, model, i, grain, vec_add(grain->position, by), grain_velocity(grain));
    }
}

Places events_haul(const GrainModel *model, GrainSet *set, Walls *walls) {
    Places places = {0};
    ARRAY_EACH (grain, set->grains) {
        Vec3 from = grain->position;
        double radius = model->packed ? grain->radius : 0;
        if (!walls_haul(walls, system_of(model, grain)->groups, &grain->position, radius)) continue;
        grain->clearance = 0;
        grain_wake(grain);
        ARRAY_PUSH(places, from);
    }
    return places;
}

static bool must_die(const GrainModel *model, Walls *walls, const Grain *grain, double now) {
    if (grain->death <= now + 1e-9) return true;
    ARRAY_EACH (kill, system_of(model, grain)->kills) {
        if (walls_is_active(walls, kill->collider) &&
            walls_is_inside(walls, kill->collider, grain->position) == kill->inside)
            return true;
    }
    return false;
}

Places events_remove_dead(const GrainModel *model, GrainSet *set, Walls *walls, double now, GrainCounts *counts) {
    Places supports = {0};
    for (int64_t i = set->grains.count - 1; i >= 0; i--) {
        const Grain *grain = &set->grains.items[i];
        if (!must_die(model, walls, grain, now)) continue;
        counts[grain->system].killed++;
        if (model->sleeps && grain->calm_frames) ARRAY_PUSH(supports, grain->position);
        grain_set_remove(set, i);
    }
    return supports;
}

void grain_feel_air(const GrainModel *model, Grain *grain, Vec3 air) {
    if (grain->asleep) {
        double change = vec_distance(air, floats_vec(grain->air)) * system_of(model, grain)->drag;
        if (change <= AIR_TOLERANCE * EARTH_GRAVITY) return;
        grain_wake(grain);
    }
    floats_set(grain->air, air);
}

static bool fail_broken(const ParticleSystem *system, int64_t frame, double furthest, Error *error) {
    return error_set(
        error, STATUS_FAILED,
        "particle system '%s' is no longer finite in frame %lld: a particle's speed has overflowed or it is "
        "over %g m from the origin; check gravity, velocities and wind, or remove strays with `kill` or `life`",
        system->name, (long long)frame, furthest);
}

bool events_remove_broken(const GrainModel *model, GrainSet *set, int64_t frame, Error *error) {
    double furthest = model->packed ? FURTHEST_BEAD * model->size : FURTHEST_POINT;
    bool ok = true;
    for (int64_t i = 0; i < set->grains.count; i++) {
        const Grain *grain = &set->grains.items[i];
        grain_fetch_ahead(grain);
        Vec3 at = grain->position;
        if (fabs(at.x) + fabs(at.y) + fabs(at.z) < furthest && vec_finite(grain_velocity(grain))) continue;
        ok = ok && fail_broken(system_of(model, grain), frame, furthest, error);
        grain_set_remove(set, i--);
    }
    return ok;
}
