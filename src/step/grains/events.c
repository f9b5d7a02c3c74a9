/* What happens to particles between ticks: hauls, moves by hand, deaths, and news of the air. */
#include "step/grains/inside.h"

/* A sleeper ignores a change of drag below this share of its weight. */
static const double AIR_TOLERANCE = 0.02;

static void haul(Grains *grains, Swarm *swarm) {
    Places places = {0};
    ARRAY_EACH (grain, swarm->set.grains) {
        Vec3 from = grain->position;
        double radius = swarm->family->packed ? grain->velocity.w : 0;
        if (!walls_haul(grains->walls, system_of(grains, grain)->groups, &grain->position, radius)) continue;
        grain->clearance = 0;
        grain_wake(grain);
        ARRAY_PUSH(places, from);
    }
    swarm_wake_above(grains, swarm, places);
    ARRAY_FREE(places);
}

static void move_by_hand(Grains *grains, Swarm *swarm, Stretch tick, int32_t system, Vec3 by) {
    tick.start_time = tick.end_time;
    swarm_wake_all(swarm);
    GrainSpan span = surfaces_touch(grains, swarm, swarm->set.grains.count, tick, by);
    for (int32_t i = 0; i < swarm->set.grains.count; i++) {
        Grain *grain = &swarm->set.grains.items[i];
        if (grain->system != system) continue;
        grain_arrive(grains, tick.surfaces, &span, i, grain, vec_add(grain->position, by), row_vec(grain->velocity));
    }
    surfaces_finish(grains, tick.surfaces, &span);
}

static bool is_doomed(Grains *grains, const Grain *grain, double now) {
    if (grain->death <= now + 1e-9) return true;
    ARRAY_EACH (kill, system_of(grains, grain)->kills) {
        if (walls_is_active(grains->walls, kill->collider) &&
            walls_is_inside(grains->walls, kill->collider, grain->position) == kill->inside)
            return true;
    }
    return false;
}

static void remove_dead(Grains *grains, Swarm *swarm, double now) {
    Places supports = {0};
    for (int64_t i = swarm->set.grains.count - 1; i >= 0; i--) {
        const Grain *grain = &swarm->set.grains.items[i];
        if (!is_doomed(grains, grain, now)) continue;
        grains->counts[grain->system].killed++;
        if (swarm->family->sleeps && grain->calm_frames) ARRAY_PUSH(supports, grain->position);
        grain_set_remove(&swarm->set, i);
    }
    swarm_wake_above(grains, swarm, supports);
    ARRAY_FREE(supports);
}

void swarm_meet_moment(Grains *grains, Swarm *swarm, Stretch tick, int64_t ending_frame) {
    double since = tick.start_time, now = tick.end_time;
    bool mortal = false;
    timers_enter(grains->world->timers, PHASE_BIRTHS);
    walls_set(grains->walls, now, now);
    if (now > 0 && walls_have_appeared(grains->walls, since)) haul(grains, swarm);
    swarm_bear(grains, swarm, since, now, ending_frame);
    ARRAY_EACH (index, swarm->family->systems) {
        const ParticleSystem *system = &grains->world->scene->particles.items[*index];
        mortal |= system->kills.count || isfinite(system->life);
        ARRAY_EACH (move, system->moves)
            if (since < move->at && move->at <= now) move_by_hand(grains, swarm, tick, *index, move->by);
    }
    if (mortal) remove_dead(grains, swarm, now);
}

static void feel_air(const Grains *grains, Grain *grain, Vec3 air) {
    if (grain->asleep) {
        double change = vec_distance(air, floats_vec(grain->air)) * system_of(grains, grain)->drag;
        if (change <= AIR_TOLERANCE * EARTH_GRAVITY) return;
        grain_wake(grain);
    }
    floats_set(grain->air, air);
}

void swarm_feel_air(Grains *grains, Swarm *swarm, Air *air, Stretch tick) {
    if (!swarm->family->drags) return;
    timers_enter(grains->world->timers, PHASE_AIR);
    double time = (tick.start_time + tick.end_time) / 2;
    Grain *all = swarm->set.grains.items;
    int64_t count = swarm->set.grains.count;
    Vec3 uniform;
    if (air_is_uniform(air, time, &uniform)) {
        for (int64_t i = 0; i < count; i++) feel_air(grains, &all[i], uniform);
        return;
    }
    Vec3 *samples = NEW(Vec3, count);
    for (int64_t i = 0; i < count; i++) samples[i] = all[i].position;
    air_sample(air, time, samples, count, samples);
    for (int64_t i = 0; i < count; i++) feel_air(grains, &all[i], samples[i]);
    free(samples);
}
