#include "step/cloth/slice.h"

#include "step/bystanders.h"
#include "step/cloth/assemble.h"
#include "step/cloth/blows.h"
#include "step/cloth/boulders.h"
#include "step/cloth/burden.h"
#include "step/cloth/head_start.h"
#include "step/cloth/levels.h"
#include "step/cloth/phases.h"
#include "step/cloth/rehearsal.h"
#include "step/cloth/rescue.h"
#include "step/cloth/retry.h"
#include "step/cloth/sleep.h"
#include "step/cloth/touches.h"

static void step_island(Cloth *cloth, const SliceJob *job, const Island *island, int level) {
    StepContext *context = cloth->context;
    Slice slice = job->slice;
    double fps = cloth->world->scene->fps;
    int steps = slice_steps(slice, level_steps(cloth, level));
    Step step = {
        .seconds = (float)(1 / (fps * steps * slice.count)), .count = steps * slice.count, .staging = &job->staging};
    StepOutcome outcome = {.tangles = job->tangles};
    GarmentPairs touches = {0};
    rank_speed_begin(&cloth->rank_speed, cloth->world);
    posed_skins_stage(&context->solids.skins, job->staging); /* so that each island reuses the same few */
    island_load(cloth, island, job->winds, &job->staging, job->suspect);
    boulders_load(cloth, island, &job->staging);
    for (int i = 0; i < steps && !outcome.stopped; i++) {
        step.from = slice_time(slice, fps, i, steps);
        step.to = slice_time(slice, fps, i + 1, steps);
        step.index = slice.index * steps + i;
        if (i > 0) phase_find_tears(context, step, CHECK_START, &outcome);
        if (i == 0 && cloth->keeps_faces) state_keep_start(&context->state.slice_start, &context->state);
        if (i == steps - 1) state_keep_start(&context->state.step_start, &context->state);
        cloth_step(context, step, &outcome);
        outcome.tangles = NULL;
        if (touches_may_matter(cloth)) touches_find(cloth, &touches);
    }
    timers_enter(cloth->world->timers, PHASE_MATERIAL);
    if (!outcome.stopped) phase_find_tears(context, step, CHECK_END, &outcome);
    island_unload(cloth, island, slice, step, &outcome);
    boulders_unload(cloth, island);
    ARRAY_EACH (owned, island->owned) {
        cloth->owned.items[*owned].pace = level_multiple(level);
        cloth->work_done += cloth->owned.items[*owned].work;
    }
    touches_keep(cloth, island, &touches);
    rank_speed_end(&cloth->rank_speed, cloth->world);
    ARRAY_FREE(outcome.failed);
}

static bool is_stale(const Cloth *cloth, const Island *island) {
    ARRAY_EACH (owned, island->owned)
        if (cloth->owned.items[*owned].stepped_with != island->signature) return true;
    return false;
}

/* In place of an island's, for the outcome of lying still. */
enum { SLEEPER_SIGNATURE = 1 };

/* A slice on its way to an outcome that stands. */
typedef struct {
    Cloth *cloth;
    const SliceJob *job;
    uint8_t *levels; /* by outfit */
    unsigned in_use; /* a bit for each level that takes steps */
    bool any_asleep;
    SpareOutcomes *spares;
    uint8_t *stepping; /* in place of `levels` while some outfits are settled, or NULL; see step/cloth/retry.h */
} Attempt;

static bool has_several(unsigned levels) { return __builtin_popcount(levels) > 1; }

static bool levels_may_rise(const Attempt *attempt) {
    return __builtin_popcount(attempt->in_use) + attempt->any_asleep > 1;
}

/* An island that an earlier plan for this slice has stepped, with the same members, is not stepped again. Returns
 * whether it was stepped. */
static bool renew_island(const Attempt *attempt, const Plan *plan, int64_t index) {
    Cloth *cloth = attempt->cloth;
    const Island *island = &plan->islands.items[index];
    bool wanted = is_stale(cloth, island) && (index == SHARED_ISLAND || !spares_recall(attempt->spares, cloth, island));
    if (!island_enter(cloth, plan, index, wanted)) return false;
    if (cloth->is_rehearsal) spares_keep(attempt->spares, cloth, island);
    step_island(cloth, attempt->job, island, plan->request.level);
    return true;
}

/* The shared islands of all levels come first. From then on no rank waits for another, so only the sum of its work
 * counts, and not that of each level. Returns whether any other island was stepped. */
static bool step_islands(const Attempt *attempt, const Plan *plans, unsigned planned) {
    int64_t shares[LEVEL_IMPOSSIBLE] = {0};
    EACH_BIT (level, planned)
        shares[level] = !has_several(planned) || is_stale(attempt->cloth, &plans[level].islands.items[SHARED_ISLAND]);
    if (has_several(planned)) ranks_reduce_integers(attempt->cloth->world->ranks, REDUCE_MAX, shares, LEVEL_IMPOSSIBLE);
    EACH_BIT (level, planned) {
        if (shares[level] && !attempt->cloth->is_rehearsal) renew_island(attempt, &plans[level], SHARED_ISLAND);
    }
    bool any = false;
    EACH_BIT (level, planned)
        for (int64_t index = SHARED_ISLAND + 1; index < plans[level].islands.count; index++)
            any |= renew_island(attempt, &plans[level], index);
    timers_enter(attempt->cloth->world->timers, PHASE_EXCHANGE);
    return any;
}

static bool any_failed(const Cloth *cloth) {
    ARRAY_EACH (patch, cloth->owned)
        if (patch->failed_at < INFINITY) return true;
    return false;
}

static void rehearse(const Attempt *attempt, const Plan *plans);

/* Steps the outfits of all levels, until each level's plan has missed no pair. Returns whether a garment has failed. */
static bool step_levels(const Attempt *attempt) {
    Cloth *cloth = attempt->cloth;
    enum { FAILED = LEVEL_IMPOSSIBLE, NEWS };
    int64_t news[NEWS] = {0}; /* first, by level, whether a patch has left its bounds */
    Plan plans[LEVEL_IMPOSSIBLE];
    PlanRequest request = {cloth_meeting(cloth, &attempt->job->staging),
                           .levels = attempt->stepping ? attempt->stepping : attempt->levels};
    for (unsigned left = attempt->in_use, planned; (planned = left);) {
        EACH_BIT (level, planned) {
            request.level = (int)level;
            plans[level] = plan_make(cloth, request);
        }
        bool stepped = step_islands(attempt, plans, planned);
        if (stepped && planned == attempt->in_use && ranks_count(cloth->world->ranks) > 1) rehearse(attempt, plans);
        EACH_BIT (level, planned) news[level] = plan_was_exceeded(cloth, &plans[level]);
        news[FAILED] = any_failed(cloth);
        ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, news, NEWS);
        EACH_BIT (level, planned) {
            if (!news[level] || plan_was_complete(cloth, &plans[level])) left &= ~(1U << level);
            plan_free(&plans[level]);
        }
    }
    return news[FAILED];
}

/* The same, with as many settled outfits as turn out to be needed. A failure counts only when none was left out. */
static bool step_unsettled(Attempt *attempt) {
    bool failed = step_levels(attempt);
    if (!attempt->stepping) return failed;
    while (!failed && retry_widen(attempt->cloth, attempt->job, attempt->levels, attempt->stepping))
        failed = step_levels(attempt);
    free(attempt->stepping);
    attempt->stepping = NULL;
    return failed && step_levels(attempt);
}

static uint8_t *duplicate_levels(const Cloth *cloth, const uint8_t *levels) {
    return levels ? memory_duplicate(levels, cloth->instances.count, sizeof *levels) : NULL;
}

/* Returns whether any has risen, on any rank. */
static bool raise_levels(Attempt *attempt) {
    Cloth *cloth = attempt->cloth;
    uint8_t *before = retry_pays(cloth, attempt->job) ? duplicate_levels(cloth, attempt->levels) : NULL;
    int64_t raised = levels_join(cloth, attempt->job, attempt->levels, PROBE_THROUGH_SLICE);
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, &raised, 1);
    if (raised && before)
        retry_narrow(cloth, attempt->job, attempt->levels, attempt->stepping = before);
    else
        free(before);
    return raised;
}

/* Steps the outfits again for as long as levels rise. Returns false as soon as a garment has failed. */
static bool settle_levels(Attempt *attempt) {
    do {
        if (step_unsettled(attempt)) return false;
    } while (levels_may_rise(attempt) && raise_levels(attempt));
    return true;
}

static void rehearse(const Attempt *attempt, const Plan *plans) {
    if (!has_several(attempt->in_use) || attempt->job->staging.stage != STAGE_SHOT) return;
    Rehearsal rehearsal;
    rehearsal_begin(&rehearsal, attempt->cloth, attempt->spares);
    EACH_BIT (level, attempt->in_use) rehearsal_leave_out(&rehearsal, &plans[level].islands.items[SHARED_ISLAND]);
    Attempt alone = *attempt;
    alone.levels = duplicate_levels(attempt->cloth, attempt->levels);
    alone.stepping = duplicate_levels(attempt->cloth, attempt->stepping);
    settle_levels(&alone);
    free(alone.levels);
    rehearsal_undo(&rehearsal);
}

/* Joins the levels of outfits that touch already, and gives sleepers their outcomes. */
static Attempt begin_attempt(Cloth *cloth, const SliceJob *job, uint8_t *levels, SpareOutcomes *spares) {
    unsigned in_use = levels_in_use(cloth, job->simulated, levels), asleep = 1U << LEVEL_ASLEEP;
    Attempt attempt = {cloth, job, levels, in_use & ~asleep, in_use & asleep, .spares = spares};
    if (levels_may_rise(&attempt)) levels_join(cloth, job, levels, PROBE_AT_START);
    sleep_hold(cloth, levels);
    ARRAY_EACH (patch, cloth->owned)
        if (levels[patch->instance->outfit] == LEVEL_ASLEEP) patch->stepped_with = SLEEPER_SIGNATURE;
    return attempt;
}

static bool settle_alone(Cloth *cloth, const SliceJob *job, const uint8_t *levels, SpareOutcomes *spares) {
    Attempt attempt = begin_attempt(cloth, job, duplicate_levels(cloth, levels), spares);
    bool settled = settle_levels(&attempt);
    free(attempt.levels);
    return settled;
}

/* Where each group lies on one rank, the whole slice is a rehearsal, and the ranks meet only to check it. */
static bool solve_apart(Cloth *cloth, const SliceJob *job, uint8_t *levels, SpareOutcomes *spares) {
    if (job->mean_work > 0) head_start_take(cloth, job, levels, spares, settle_alone);
    Rehearsal rehearsal;
    rehearsal_begin(&rehearsal, cloth, spares);
    bool settled = settle_alone(cloth, job, levels, spares);
    timers_enter(cloth->world->timers, PHASE_EXCHANGE);
    return rehearsal_accept(&rehearsal, cloth_meeting(cloth, &job->staging), settled);
}

static void solve_together(Cloth *cloth, const SliceJob *job, uint8_t *levels, SpareOutcomes *spares) {
    Attempt attempt = begin_attempt(cloth, job, levels, spares);
    while (!settle_levels(&attempt)) {
        rescue_first_failures(cloth, job);
        spares_free(spares);
    }
}

/* Worn clothes meet other bodies in the shot alone. */
static void prepare_bodies(Cloth *cloth, const SliceJob *job) {
    const Scene *scene = cloth->world->scene;
    Slice frame = {job->slice.frame, 0, 1}; /* since a search for skin may look beyond its slice */
    Span time = {slice_start(frame, scene->fps), slice_end(frame, scene->fps)};
    if (job->staging.stage == STAGE_SHOT || (job->slice.frame <= 0 && scene->garments.count))
        bystanders_prepare(cloth->world, time);
    nearby_prepare(cloth->context->solids.nearby, time.from, time.to);
}

static void accept_outcome(Cloth *cloth, const SliceJob *job, OwnedPatch *patch) {
    sleep_note_motion(cloth, job, patch);
    ClothVertex *before = patch->vertices;
    patch->vertices = patch->next;
    patch->next = before;
    Bytes pairs = patch->skin_pairs;
    patch->skin_pairs = patch->next_skin_pairs;
    patch->next_skin_pairs = pairs;
    cloth->totals.moved += patch->totals.moved;
    cloth->totals.cut += patch->totals.cut;
}

void solve_slice(Cloth *cloth, const SliceJob *job) {
    double fps = cloth->world->scene->fps;
    uint8_t *levels = duplicate_levels(cloth, job->wanted_level);
    prepare_bodies(cloth, job);
    rescue_impossible(cloth, job);
    plan_predict_bounds(cloth, job->simulated, 1 / (fps * job->slice.count));
    if (job->staging.stage == STAGE_SHOT) {
        burden_raise_levels(cloth, levels);
        blows_raise_levels(cloth, job, levels);
    }
    sleep_choose(cloth, job, levels);
    SpareOutcomes spares = {0};
    cloth->groups_are_apart = cloth->groups_are_apart && solve_apart(cloth, job, levels, &spares);
    if (!cloth->groups_are_apart) solve_together(cloth, job, levels, &spares);
    spares_free(&spares);
    ARRAY_EACH (patch, cloth->owned)
        if (job->simulated[patch->instance->id]) accept_outcome(cloth, job, patch);
    free(levels);
}
