/* One step of the particles, phase by phase. Read it from the bottom up: a step, a substep, a pass. */
#include "step/grains/solver.h"

#include "grains/passes.h"

static void enter(const Grains *grains, Phase phase) { timers_enter(grains->world->timers, phase); }

static bool ends_frame(PassRange range) { return slice_ends_frame(range.slice) && range.end == range.count; }

PassRange range_of(const Grains *grains, PassRange range, int64_t first, int64_t end) {
    double fps = grains->world->scene->fps;
    range.first = first;
    range.end = end;
    range.time =
        (Span){slice_time(range.slice, fps, first, range.count), slice_time(range.slice, fps, end, range.count)};
    return range;
}

PassRange range_part(const Grains *grains, PassRange whole, int index, int count) {
    int64_t passes = whole.end - whole.first;
    return range_of(grains, whole, whole.first + passes * index / count, whole.first + passes * (index + 1) / count);
}

static size_t motion_size(const Grains *grains) {
    return (size_t)beads_rows(&grains->packing.beads) * sizeof(BeadMotion);
}

static void receive_ghosts(Grains *grains, Halo *halo) {
    if (!halo->links.count) return;
    enter(grains, PHASE_EXCHANGE);
    halo_end(grains->world->ranks, halo, grains->packing.beads.motions, motion_size(grains));
    passes_move_ghosts(&grains->packing);
    enter(grains, PHASE_PACKING);
}

static void share_impacts(Grains *grains, Halo *halo) {
    if (!halo->links.count) return;
    enter(grains, PHASE_EXCHANGE);
    halo_begin(grains->world->ranks, halo, grains->packing.pass.impacts, sizeof(uint32_t));
    halo_end(grains->world->ranks, halo, grains->packing.pass.impacts, sizeof(uint32_t));
    enter(grains, PHASE_PACKING);
}

static void update_border(Grains *grains, Halo *halo, int passes_done) {
    if (passes_done) receive_ghosts(grains, halo);
    passes_look_at_border(&grains->packing, passes_done);
}

/* The ghosts' motions travel while the contacts that need none are solved, unless impacts must be weighed first. */
static void run_pass(Grains *grains, Halo *halo, int done) {
    PackingScratch *packing = &grains->packing;
    bool pair_impacts = passes_have_pair_impacts(packing);
    if (pair_impacts) update_border(grains, halo, done);
    passes_weigh(packing, done);
    if (pair_impacts) share_impacts(grains, halo);
    passes_push_inner(packing, done);
    if (!pair_impacts) update_border(grains, halo, done);
    passes_push_border(packing);
    passes_move_owned(packing);
    halo_begin(grains->world->ranks, halo, packing->beads.motions, motion_size(grains));
}

static void run_passes(Grains *grains, Halo *halo) {
    PackingScratch *packing = &grains->packing;
    packing_prepare_passes(packing);
    if (!packing->contacts.border.near_count) {
        passes_run_in_wavefronts(packing);
        return;
    }
    for (int done = 0; done < packing->timing.passes; done++) run_pass(grains, halo, done);
    receive_ghosts(grains, halo);
}

static void sort_beads(Grains *grains, GrainState *state, Halo *halo, int32_t owned, double margin) {
    const int32_t *places = packing_sort(&grains->packing, state->model, &state->set, owned, margin);
    ARRAY_EACH (link, halo->links)
        ARRAY_EACH (bead, link->sent) *bead = places[*bead];
}

static void run_substep(Grains *grains, GrainState *state, PassRange substep, StepPlan plan) {
    PackingScratch *packing = &grains->packing;
    Obstacles *obstacles = &grains->obstacles;
    PassTiming timing = {.start = substep.time.from,
                         .seconds = substep.time.to - substep.time.from,
                         .pass_seconds = substep.pass_seconds,
                         .shortening = substep.shortening,
                         .passes = (int)(substep.end - substep.first),
                         .fast = plan.cut.fast || substep.shortening < 1};
    int32_t owned;

    enter(grains, PHASE_EXCHANGE);
    Halo halo = state_gather_ghosts(grains, state, plan, &owned);

    enter(grains, PHASE_NEIGHBOURS);
    rank_speed_begin(&state->rank_speed, grains->world);
    sort_beads(grains, state, &halo, owned, plan.cut.margin);
    packing_load(packing, state->model, &state->set, timing);
    packing_find_pairs(packing);
    rank_speed_end(&state->rank_speed, grains->world);

    enter(grains, PHASE_COLLIDERS);
    obstacles_begin(obstacles, state->model, state->set.grains.items, owned, substep.time, vec_all(0));

    enter(grains, PHASE_NEIGHBOURS);
    rank_speed_begin(&state->rank_speed, grains->world);
    state_wake_struck(grains, state, &halo);
    narrow_to_border(&halo, &packing->beads, &packing->contacts.across);

    enter(grains, PHASE_COLLIDERS);
    packing_find_planes(packing, obstacles);

    enter(grains, PHASE_PACKING);
    run_passes(grains, &halo);

    enter(grains, PHASE_NEIGHBOURS);
    contacts_cache(&packing->contacts, packing->simd, &packing->beads);
    if (state->model->adapts && ends_frame(substep)) state->overlaps = overlaps_of(packing);
    state->set.grains.count = owned;
    halo_free(&halo);

    enter(grains, PHASE_COLLIDERS);
    samples_before_move(&grains->samples, state->set.grains.items, owned, substep.time);
    packing_store(packing, obstacles);
    samples_after_move(&grains->samples, state->model, state->set.grains.items, substep.time);
    packing_report_impulses(packing, obstacles);
    rank_speed_end(&state->rank_speed, grains->world);
    obstacles_end(obstacles);
}

/* A single pass is halved into two shorter ones. */
static PassRange half_of(const Grains *grains, PassRange whole, int index) {
    if (whole.end - whole.first == 1)
        whole = (PassRange){whole.slice, 2 * whole.count,        2 * whole.first,     2 * whole.end,
                            whole.time,  whole.pass_seconds / 2, whole.shortening / 2};
    return range_part(grains, whole, index, 2);
}

int64_t state_follow_plan(Grains *grains, GrainState *state, PassRange range, int64_t last) {
    GrainSet parked = {0};
    walls_set(grains->obstacles.walls, range.time.from, range.time.to);
    state_wake_for_walls(grains, state);
    StepPlan plan = state_plan_step(grains, state, range, last, &parked);
    range = plan.range;
    if (plan.halve) {
        for (int i = 0; i < 2; i++) state_step_beads(grains, state, half_of(grains, range, i));
        return range.end;
    }
    contact_cache_rescale(&state->set.cache, range.shortening);
    for (int i = 0; i < plan.cut.substeps; i++) {
        run_substep(grains, state, range_part(grains, range, i, plan.cut.substeps), plan);
        plan.neighbours = NULL; /* nothing bounds where a substep leaves a bead */
    }
    contact_cache_rescale(&state->set.cache, 1 / range.shortening);
    samples_add_still(&grains->samples, plan.cut.substeps ? &parked : &state->set, range.time);
    ARRAY_EACH (grain, parked.grains) grain_set_add(&state->set, &parked, grain);
    grain_set_free(&parked);
    return range.end;
}

void state_step_beads(Grains *grains, GrainState *state, PassRange step) {
    while (step.first < step.end)
        step = range_of(grains, step, state_follow_plan(grains, state, step, step.end), step.end);
}

static void step_points(Grains *grains, GrainState *state, Span time) {
    GrainSet *set = &state->set;
    enter(grains, PHASE_COLLIDERS);
    obstacles_begin(&grains->obstacles, state->model, set->grains.items, set->grains.count, time, vec_all(0));
    samples_before_move(&grains->samples, set->grains.items, set->grains.count, time);
    points_fly(&grains->obstacles, state->model, set, time);
    samples_after_move(&grains->samples, state->model, set->grains.items, time);
    obstacles_end(&grains->obstacles);
}

void state_step(Grains *grains, GrainState *state, Air *air, PassRange step) {
    state_sample_air(grains, state, air, step.time);
    if (state->model->packed)
        state_step_beads(grains, state, step);
    else
        step_points(grains, state, step.time);
    state_apply_events(grains, state, step.time, ends_frame(step) ? step.slice.frame : NONE);
}
