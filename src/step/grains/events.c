/* What happens between steps and may wake sleepers, on any rank. */
#include "step/grains/solver.h"

#include "grains/colour.h"
#include "grains/events.h"
#include "grains/forces.h"
#include "grains/sleep.h"

/* Frees the places. */
static void wake_above(Grains *grains, GrainState *state, Places places) {
    if (state->model->sleeps) {
        Columns own = sleep_columns_over(state->model, places), all = {0};
        all.items = ranks_gather_all(grains->world->ranks, own.items, own.count, sizeof *own.items, &all.count);
        sleep_wake_columns(state->model, &state->set, all);
        ARRAY_FREE(own);
        ARRAY_FREE(all);
    }
    ARRAY_FREE(places);
}

void state_wake_for_walls(Grains *grains, GrainState *state) {
    Walls *walls = grains->obstacles.walls;
    if (state->model->sleeps && walls_change_anywhere(walls, state->model->groups))
        wake_above(grains, state, sleep_disturbed_by_walls(state->model, &state->set, walls));
}

void state_wake_struck(Grains *grains, GrainState *state, Halo *halo) {
    if (!state->model->sleeps) return;
    const PackingScratch *packing = &grains->packing;
    bool *struck = NEW(bool, state->set.grains.count);
    ARRAY_EACH (region, packing->contacts.regions) {
        NearPairs near = near_pairs_of(&packing->contacts, &region->pairs);
        sleep_mark_struck(state->model, &state->set, &near, packing->timing.seconds, struck);
    }
    sleep_mark_struck(state->model, &state->set, &packing->contacts.across, packing->timing.seconds, struck);
    sleep_mark_pushed(state->model, &grains->obstacles.planes, struck);
    Phase phase = timers_enter(grains->world->timers, PHASE_EXCHANGE);
    halo_begin(grains->world->ranks, halo, struck, sizeof *struck);
    halo_end(grains->world->ranks, halo, struck, sizeof *struck);
    timers_enter(grains->world->timers, phase);
    for (int64_t i = 0; i < state->set.grains.count; i++)
        if (struck[i]) grain_wake(&state->set.grains.items[i]);
    free(struck);
}

static void move_by_hand(Grains *grains, GrainState *state, double now, int32_t system, Vec3 by) {
    GrainSet *set = &state->set;
    sleep_wake_all(set);
    obstacles_begin(&grains->obstacles, state->model, set->grains.items, set->grains.count, (Span){now, now}, by);
    events_move_by_hand(state->model, set, &grains->obstacles, system, by);
    obstacles_end(&grains->obstacles);
}

void state_apply_events(Grains *grains, GrainState *state, Span step, int64_t ending_frame) {
    const GrainModel *model = state->model;
    Walls *walls = grains->obstacles.walls;
    double since = step.from, now = step.to;
    bool mortal = false;
    timers_enter(grains->world->timers, PHASE_BIRTHS);
    walls_set(walls, now, now);
    if (now > 0 && walls_have_appeared(walls, since)) wake_above(grains, state, events_haul(model, &state->set, walls));
    state_give_births(grains, state, since, now, ending_frame);
    ARRAY_EACH (index, model->systems) {
        const ParticleSystem *system = &model->scene->particles.items[*index];
        if (forces_switch(system, step)) sleep_wake_all(&state->set);
        mortal |= system->kills.count || isfinite(system->life);
        ARRAY_EACH (move, system->moves)
            if (since < move->at && move->at <= now) move_by_hand(grains, state, now, *index, move->by);
    }
    if (mortal) wake_above(grains, state, events_remove_dead(model, &state->set, walls, now, grains->counts));
    colours_take_picture(model, &state->set, ending_frame);
}

void state_sample_air(Grains *grains, GrainState *state, Air *air, Span step) {
    if (!state->model->drags) return;
    timers_enter(grains->world->timers, PHASE_AIR);
    double time = (step.from + step.to) / 2;
    Grain *all = state->set.grains.items;
    int64_t count = state->set.grains.count;
    Vec3 uniform;
    if (air_is_uniform(air, time, &uniform)) {
        for (int64_t i = 0; i < count; i++) grain_feel_air(state->model, &all[i], uniform);
        return;
    }
    Vec3 *samples = NEW(Vec3, count);
    for (int64_t i = 0; i < count; i++) samples[i] = all[i].position;
    air_sample(air, time, samples, count, samples);
    for (int64_t i = 0; i < count; i++) grain_feel_air(state->model, &all[i], samples[i]);
    free(samples);
}
