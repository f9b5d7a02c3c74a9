/* Takes the particles of one model through a slice, step by step. step.c has one step. */
#include "step/grains/solver.h"

#include "grains/events.h"
#include "grains/sleep.h"

/* Anywhere, in this frame. */
static bool walls_change(Grains *grains, const GrainModel *model) {
    return walls_change_anywhere(grains->obstacles.frame_walls, model->groups);
}

/* Clearances hold until a wall changes. */
static void begin_frame(Grains *grains, GrainState *state, int64_t frame) {
    bool stale = frame == 1 || walls_change(grains, state->model);
    ARRAY_EACH (grain, state->set.grains) grain->clearance = stale ? 0 : MAX(grain->clearance, 0);
}

/* All that the ranks add up at the end of a slice, in one reduction. */
typedef struct {
    int64_t failures;
    Overlaps overlaps;
    int64_t nanoseconds, work; /* as in RankSpeed */
    int64_t scaled_work;
} Totals;

static void rebalance(Grains *grains, GrainState *state, RankSpeed own, Totals totals) {
    RankSpeed all = {.seconds = 1e-9 * (double)totals.nanoseconds, .work = (double)totals.work};
    rank_speed_compare(&state->rank_speed, own, all);
    state_rebalance(grains, state,
                    (Workload){state->busiest, (double)totals.scaled_work / ranks_count(grains->world->ranks)});
}

static bool end_slice(Grains *grains, GrainState *state, Slice slice, bool ok, Error *error) {
    RankSpeed own = rank_speed_sums(&state->rank_speed, grains->world, state->work);
    Totals totals = {!ok, state->overlaps, (int64_t)(1e9 * own.seconds), (int64_t)own.work,
                     (int64_t)(state->work * state->rank_speed.slowness)};
    timers_enter(grains->world->timers, PHASE_EXCHANGE);
    ranks_reduce_integers(grains->world->ranks, REDUCE_SUM, (int64_t *)&totals, sizeof totals / sizeof(int64_t));
    if (totals.failures) return ranks_agree(grains->world->ranks, ok, error);
    if (!slice_ends_frame(slice)) return true;
    timers_enter(grains->world->timers, PHASE_BIRTHS);
    state->overlaps = (Overlaps){0};
    int before = slice_steps(slice, state->control.passes);
    pass_control_update(&state->control, state->model, totals.overlaps);
    int after = slice_steps(slice, state->control.passes);
    contact_cache_rescale(&state->set.cache, (float)before / (float)after);
    sleep_update(state->model, &state->set);
    rebalance(grains, state, own, totals);
    return true;
}

static PassRange passes_of(const Grains *grains, const GrainState *state, Slice slice) {
    int passes = slice_steps(slice, state->control.passes);
    PassRange whole = {slice, passes, .pass_seconds = 1 / (state->model->scene->fps * slice.count * passes),
                       .shortening = 1};
    return range_of(grains, whole, 0, passes);
}

static int steps_in(const GrainState *state, PassRange whole) {
    return (int)(state->model->packed ? MIN(slice_steps(whole.slice, state->model->steps_per_frame), whole.count)
                                      : whole.count);
}

/* The part of a step that comes before fast beads must be born. */
static PassRange until_births(const Grains *grains, const GrainModel *model, PassRange step) {
    double end = step.time.to;
    ARRAY_EACH (source, grains->sources)
        if (model->packed && model->member_of.items[source->system_index] != NONE)
            end = MIN(end, source_step_end(source, step.time));
    if (end == step.time.to) return step;
    int64_t passes = (int64_t)ceil((end - step.time.from) / step.pass_seconds);
    return range_of(grains, step, step.first, MIN(step.first + MAX(passes, 1), step.end));
}

/* Whether nothing but the beads' own motion happens in this time, so that it need not be cut into steps. */
static bool is_uneventful(Grains *grains, const GrainModel *model, Span time) {
    if (!model->packed || model->drags || model->has_forces || model->walls_bounce || grains->obstacles.surfaces)
        return false;
    ARRAY_EACH (index, model->systems) {
        const ParticleSystem *system = &model->scene->particles.items[*index];
        if (system->kills.count || isfinite(system->life)) return false;
        ARRAY_EACH (move, system->moves)
            if (time.from < move->at && move->at <= time.to) return false;
    }
    ARRAY_EACH (source, grains->sources)
        if (model->member_of.items[source->system_index] != NONE &&
            source_asked(source, time.to) > source_asked(source, time.from))
            return false;
    return !walls_change(grains, model);
}

/* Its substeps need not end where steps would, so a bead that is a little too fast costs one more of them, and does not
 * double them. */
static bool advance_in_one_step(Grains *grains, GrainState *state, PassRange whole, Error *error) {
    int64_t steps = steps_in(state, whole), usual = (whole.count + steps - 1) / steps;
    bool ok = true;
    for (int64_t done = 0; done < whole.count;) {
        done = state_follow_plan(grains, state, range_of(grains, whole, done, MIN(done + usual, whole.count)),
                                 whole.count);
        if (done == whole.count)
            state_apply_events(grains, state, whole.time, slice_ends_frame(whole.slice) ? whole.slice.frame : NONE);
        ok &= events_remove_broken(state->model, &state->set, whole.slice.frame, error);
    }
    return ok;
}

static bool advance_in_steps(Grains *grains, GrainState *state, PassRange whole, Air *air, Error *error) {
    bool ok = true;
    for (int i = 0, steps = steps_in(state, whole); i < steps; i++) {
        for (PassRange rest = range_part(grains, whole, i, steps); rest.first < rest.end;) {
            PassRange step = until_births(grains, state->model, rest);
            state_step(grains, state, air, step);
            ok &= events_remove_broken(state->model, &state->set, whole.slice.frame, error);
            rest = range_of(grains, rest, step.end, rest.end);
        }
    }
    return ok;
}

bool state_advance(Grains *grains, GrainState *state, Slice slice, Air *air, Error *error) {
    PassRange whole = passes_of(grains, state, slice);
    if (slice_starts_frame(slice)) begin_frame(grains, state, slice.frame);
    bool ok = is_uneventful(grains, state->model, whole.time) ? advance_in_one_step(grains, state, whole, error)
                                                              : advance_in_steps(grains, state, whole, air, error);
    return end_slice(grains, state, slice, ok, error);
}

void state_settle(Grains *grains, GrainState *state, int64_t frame) {
    PassRange whole = passes_of(grains, state, (Slice){frame, 0, 1});
    begin_frame(grains, state, frame);
    for (int i = 0, steps = steps_in(state, whole); i < steps; i++)
        state_step_beads(grains, state, range_part(grains, whole, i, steps));
    end_slice(grains, state, whole.slice, true, NULL);
}
