/* The beads that may be boulders to cloth; see coupling/boulder.h. */
#include "step/grains/solver.h"

#include "grains/sleep.h"

static bool is_large(const ParticleSystem *system, double radius) {
    return system->packing.enabled && is_boulder(system_mass(system, radius), radius);
}

static bool may_have_large(const GrainModel *model) {
    ARRAY_EACH (index, model->systems) {
        const ParticleSystem *system = &model->scene->particles.items[*index];
        if (is_large(system, (float)system_radius(system, system->size.high))) return true;
    }
    return false;
}

static void add_boulders(const GrainState *state, Boulders *boulders) {
    ARRAY_EACH (grain, state->set.grains) {
        const ParticleSystem *system = system_of(state->model, grain);
        if (is_large(system, grain->radius))
            ARRAY_PUSH(*boulders, (Boulder){grain->id, system->groups, grain->position, grain_velocity(grain),
                                            floats_vec(grain->spin), grain->radius, system_mass(system, grain->radius),
                                            system->packing.friction, system->packing.rolling,
                                            system->packing.spin ? SPIN_GAIN : 0});
    }
}

bool grains_may_have_boulders(const Grains *grains) {
    ARRAY_EACH (state, grains->states)
        if (may_have_large(state->model)) return true;
    return false;
}

Boulders grains_list_boulders(Grains *grains) {
    grains_ensure_started(grains);
    Boulders own = {0};
    ARRAY_EACH (state, grains->states)
        if (may_have_large(state->model)) add_boulders(state, &own);
    return own;
}

static void kick(Grain *grain, const BoulderPush *push) {
    if (vec_length(push->velocity) + vec_length(push->spin) == 0) return;
    grain_wake(grain);
    floats_set(grain->velocity, vec_add(grain_velocity(grain), push->velocity));
    floats_set(grain->spin, vec_add(floats_vec(grain->spin), push->spin));
}

void grains_kick_boulders(Grains *grains, BoulderPushes pushes) {
    ARRAY_EACH (state, grains->states) {
        if (!pushes.count || !may_have_large(state->model)) continue;
        ARRAY_EACH (grain, state->set.grains) {
            int64_t at = count_below(pushes.items, pushes.count, sizeof *pushes.items, 0, grain->id);
            if (at < pushes.count && pushes.items[at].id == grain->id) kick(grain, &pushes.items[at]);
        }
    }
}
