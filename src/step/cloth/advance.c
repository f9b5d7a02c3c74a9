/* One slice of the cloth: plan, step each crew, check the plan, and accept the outcome. */
#include "step/cloth/balance.h"
#include "step/cloth/report.h"
#include "step/cloth/workshop.h"

static Winds sample_winds(const Cloth *cloth, const ClothAir *air) {
    Winds winds = {.uniform = air->uniform};
    if (!air->sample) return winds;
    Points points = {0};
    winds.first_of_held = NEW(int64_t, cloth->held.count);
    ARRAY_EACH (patch, cloth->held) {
        winds.first_of_held[patch - cloth->held.items] = points.count;
        for (int32_t i = 0; i < patch->vertex_count; i++) ARRAY_PUSH(points, fixed_vec(patch->vertices[i].position));
    }
    winds.velocities = NEW(Vec3, points.count);
    air->sample(air->context, points.items, points.count, winds.velocities);
    ARRAY_FREE(points);
    return winds;
}

/* With no pre-roll, only agents dress before frame 0, and the other cloth starts after it. */
static bool is_first(const Cloth *cloth, Slice slice) {
    return slice.index == 0 &&
           (slice.frame == cloth->first_slice.frame || (slice.frame == 1 && cloth->world->scene->preroll == 0));
}

/* Cloth that was ignoring other cloth until now may lie across it. */
static bool has_newcomers(const Cloth *cloth, Slice slice) {
    if (slice.frame == 1 && slice.index == 0) return true;
    Slice before = {slice.frame, slice.index - 1, slice.count};
    ARRAY_EACH (outfit, cloth->outfits)
        if (outfit_simulated(cloth, outfit, slice) && !outfit_simulated(cloth, outfit, before)) return true;
    return false;
}

static void step_crew(Cloth *cloth, Slice slice, const Crew *crew, const Winds *winds, bool suspect) {
    Workshop *shop = cloth->workshop;
    double fps = cloth->world->scene->fps;
    int steps = slice_steps(slice, cloth->steps_per_frame);
    float seconds = (float)(1 / (fps * steps * slice.count));
    MoveTotals totals = {0};
    tempo_begin(&cloth->tempo, cloth->world);
    workshop_load(cloth, crew, winds, suspect);
    for (int i = 0; i < steps; i++) {
        Step step = {slice_time(slice, fps, i, steps), slice_time(slice, fps, i + 1, steps), seconds,
                     slice.index * steps + i};
        ARRAY_RENEW(shop->step_start, shop->island.start.count);
        COPY(shop->step_start.items, shop->island.start.items, i == steps - 1 ? shop->step_start.count : 0);
        workshop_step(cloth, step, &totals, i == 0 && is_first(cloth, slice) ? &cloth->tangles : NULL);
    }
    timers_enter(cloth->world->timers, PHASE_MATERIAL);
    ARRAY_EACH (patch, shop->island.patches) patch->work /= steps;
    workshop_unload(cloth, crew, seconds);
    tempo_end(&cloth->tempo, cloth->world);
    if (crew->held.count) cloth->held.items[crew->held.items[0]].totals = totals;
}

static bool is_stale(const Cloth *cloth, const Crew *crew) {
    ARRAY_EACH (held, crew->held)
        if (cloth->held.items[*held].stepped_with != crew->name) return true;
    return false;
}

/* A crew that a former plan for this slice has stepped just so is left alone. */
static void step_crews(Cloth *cloth, Slice slice, const Plan *plan, const Winds *winds, bool suspect) {
    for (int64_t index = 0; index < plan->crews.count; index++) {
        const Crew *crew = &plan->crews.items[index];
        bool shared = index == SHARED_CREW, stale = is_stale(cloth, crew);
        if (!shared && !stale) continue;
        timers_enter(cloth->world->timers, PHASE_SEARCH);
        workshop_assemble(cloth, crew, shared ? plan->ghosts : (Claims){0});
        timers_enter(cloth->world->timers, PHASE_EXCHANGE);
        if (shared && !workshop_connect(cloth, stale)) continue;
        timers_enter(cloth->world->timers, PHASE_SEARCH);
        step_crew(cloth, slice, crew, winds, suspect);
    }
    timers_enter(cloth->world->timers, PHASE_EXCHANGE);
}

static void accept_outcome(Cloth *cloth, HeldPatch *patch) {
    ClothVertex *before = patch->vertices;
    patch->vertices = patch->next;
    patch->next = before;
    cloth->totals.moved += patch->totals.moved;
    cloth->totals.cut += patch->totals.cut;
}

/* Worn clothes that are not simulated follow the skin; a free garment that is not active waits where it is. */
static void leave_idle(Cloth *cloth, Slice slice, int64_t first, int64_t end) {
    const Agent *agent = held_outfit(cloth, &cloth->held.items[first])->agent;
    bool stored = slice.frame >= 0 && (slice.index + 1) * cloth->world->scene->output.samples % slice.count == 0;
    if (agent && (stored || agent->simulate)) cloth_place(cloth, first, end, cloth->time);
    for (HeldPatch *patch = &cloth->held.items[first]; patch < cloth->held.items + end; patch++) {
        for (int32_t i = 0; !agent && slice.frame > 0 && i < patch->vertex_count; i++)
            CLEAR(patch->vertices[i].drift, 3);
        patch->kept.count = 0;
        patch->work = IDLE_WORK * patch->vertex_count;
    }
}

static void finish_slice(Cloth *cloth, Slice slice) {
    cloth->time = slice_end(slice, cloth->world->scene->fps);
    timers_enter(cloth->world->timers, PHASE_BODIES);
    for (int64_t first = 0, end; first < cloth->held.count; first = end) {
        end = cloth_outfit_end(cloth, first);
        bool simulated = outfit_simulated(cloth, held_outfit(cloth, &cloth->held.items[first]), slice);
        if (!simulated) leave_idle(cloth, slice, first, end);
        for (int64_t i = first; simulated && i < end; i++) accept_outcome(cloth, &cloth->held.items[i]);
    }
    ARRAY_EACH (patch, cloth->held) {
        free(patch->loads);
        patch->loads = NULL;
    }
}

/* Plans until a plan holds good. */
static bool step_slice(Cloth *cloth, Slice slice, const Winds *winds, Error *error) {
    double fps = cloth->world->scene->fps;
    cloth->workshop->island.agents_meet = slice.frame > 0;
    nearby_prepare(cloth->workshop->nearby, slice_start(slice, fps), slice_end(slice, fps));
    plan_stake_claims(cloth, slice);
    bool finite = true, suspect = has_newcomers(cloth, slice);
    for (bool good = false; finite && !good;) {
        Plan plan = plan_make(cloth, slice, false);
        step_crews(cloth, slice, &plan, winds, suspect);
        int64_t trouble = cloth->failed_outfit != NONE || plan_was_left(cloth);
        ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, &trouble, 1);
        finite = !trouble || cloth_check_finite(cloth, slice, error);
        good = !trouble || (finite && plan_held_good(cloth, slice, &plan));
        plan_free(&plan);
    }
    return finite;
}

bool cloth_advance(Cloth *cloth, Slice slice, const ClothAir *air, Error *error) {
    if (!cloth->outfits.count) return true;
    Timers *timers = cloth->world->timers;
    Phase phase = timers_enter(timers, PHASE_BALANCE);
    if (slice_starts_frame(slice)) cloth_balance(cloth, slice);
    timers_enter(timers, PHASE_AIR);
    Winds winds = sample_winds(cloth, air);
    timers_enter(timers, PHASE_SEARCH);
    bool finite = step_slice(cloth, slice, &winds, error);
    free(winds.velocities);
    free(winds.first_of_held);
    if (finite) finish_slice(cloth, slice);
    if (finite && is_first(cloth, slice)) cloth_report_tangles(cloth);
    timers_enter(timers, phase);
    return finite;
}
