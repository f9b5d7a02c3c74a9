/* Agrees among the ranks on how a step is cut into substeps; see grains/speeds.h.
 *
 * No bead may cross half a cell in the time that a survey is for. The least cells nearly always serve for the next
 * substep. So after such a one the ranks assume those, and that their neighbours are enough; one reduction gives the
 * answer and checks both. */
#include "step/grains/solver.h"

/* In sizes. */
static const double LEAST_CELL = 8, TREMBLE = 0.4;
/* Larger cells are used where the least would serve for fewer passes than this, or would make substeps so much shorter
 * than the margin does. */
static const double LEAST_COVERED = 6, MOST_SHORTER = 1.5;
/* In the model's speed: among beads that are slower, a substep may be two usual steps long. */
static const double CALM_SPEED = 0.5;

static void add_messages(MotionGrid *corners, Messages messages) {
    ARRAY_EACH (message, messages)
        MESSAGE_EACH (MotionCell, part, message) motion_cell_add(motion_grid_at(corners, part->cell), part);
}

/* These two wait for other ranks, which is no part of the search. */
static Messages exchange(const Grains *grains, const Neighbours *neighbours, const Messages *outgoing) {
    timers_enter(grains->world->timers, PHASE_EXCHANGE);
    Messages incoming = {0};
    neighbours_exchange(grains->world->ranks, neighbours, outgoing, &incoming);
    timers_enter(grains->world->timers, PHASE_NEIGHBOURS);
    return incoming;
}

static void reduce_to_most(const Grains *grains, double *values, int count) {
    timers_enter(grains->world->timers, PHASE_EXCHANGE);
    ranks_reduce_doubles(grains->world->ranks, REDUCE_MAX, values, count);
    timers_enter(grains->world->timers, PHASE_NEIGHBOURS);
}

/* Passes of 10 mm beads are then short enough for 60 km/s. */
static const float LEAST_SHORTENING = 0x1p-12F;

/* Each corner is summed by the rank that owns its place. Where beads sleep, the others learn the sum too. */
static void sum_corners(const Grains *grains, const Neighbours *neighbours, GrainState *state, MotionGrid *corners,
                        double edge) {
    Messages parts = {0};
    ARRAY_EACH (corner, corners->all) {
        int owner = block_owner(&state->map, cell_box(corner->cell, edge).low);
        if (owner != ranks_self(grains->world->ranks)) bytes_append(messages_to(&parts, owner), corner, sizeof *corner);
    }
    Messages received = exchange(grains, neighbours, &parts);
    messages_free(&parts);
    add_messages(corners, received);
    if (state->model->sleeps) {
        ARRAY_EACH (message, received)
            MESSAGE_EACH (MotionCell, part, message) *part = *motion_grid_find(corners, part->cell);
        Messages sums = exchange(grains, neighbours, &received);
        add_messages(corners, sums);
        messages_free(&sums);
    }
    messages_free(&received);
}

static SpeedSurvey survey_of(Grains *grains, GrainState *state, double edge, const Neighbours *neighbours) {
    const Obstacles *obstacles = &grains->obstacles;
    SpeedSurvey survey =
        speed_survey_create(state->model, &state->set, obstacles->walls, obstacles->surfaces != NULL, edge);
    if (grains_are_split(grains)) sum_corners(grains, neighbours, state, &survey.corners, edge);
    return survey;
}

/* Appends the ranks that own a corner of a newly entered cell, or space within any margin of a particle in one. */
static void add_ranks_around(const GrainState *state, const MotionGrid *cells, double edge, Indices *owners) {
    ARRAY_EACH (motion, cells->all)
        if (!motion_grid_find(&state->visited, motion->cell))
            block_owners_in(&state->map, box_grown(cell_box(motion->cell, edge), 2 * state->model->reach), owners);
}

static bool are_neighbours_enough(const Grains *grains, const GrainState *state, const SpeedSurvey *survey) {
    Indices owners = {0};
    if (grains_are_split(grains)) add_ranks_around(state, &survey->grid, survey->edge, &owners);
    bool enough = neighbours_include(grains->world->ranks, &state->neighbours, owners);
    ARRAY_FREE(owners);
    return enough;
}

/* The cells that beads are about to enter count too. Otherwise, among many ranks, some one would find a new neighbour
 * in nearly every substep of a pile that only trembles. */
static void find_neighbours(Grains *grains, GrainState *state, double edge) {
    if (!grains_are_split(grains)) return;
    MotionGrid cells = {0};
    Vec3 tremble = vec_all(TREMBLE * state->model->size);
    ARRAY_EACH (grain, state->set.grains) {
        Cell low = cell_at(vec_sub(grain->position, tremble), 1 / edge);
        Cell high = cell_at(vec_add(grain->position, tremble), 1 / edge);
        EACH_CELL (cell, low, high) motion_grid_at(&cells, cell);
    }
    Indices owners = {0};
    add_ranks_around(state, &cells, edge, &owners);
    timers_enter(grains->world->timers, PHASE_EXCHANGE);
    neighbours_add(grains->world->ranks, &state->neighbours, owners);
    timers_enter(grains->world->timers, PHASE_NEIGHBOURS);
    ARRAY_FREE(owners);
    motion_grid_free(&cells);
}

/* The most on any rank. */
typedef struct {
    double speed;
    RelativeSpeeds relative;
    double unsure; /* 1 if the relative speed is missing some corner */
    double work;   /* for the balance at the end of the frame, which is spared a reduction */
} TopSpeeds;

/* Surveys only if the last plan was steady. */
static TopSpeeds guess_top_speeds(Grains *grains, GrainState *state, double least_edge, SpeedSurvey *survey) {
    state->work = grains_are_split(grains) ? state_held_work(state) : 0;
    TopSpeeds top = {.unsure = 1, .work = state->work * state->rank_speed.slowness};
    if (state->steady) {
        *survey = survey_of(grains, state, least_edge, &state->neighbours);
        top.relative = speed_survey_relative_speeds(survey);
        top.unsure = !are_neighbours_enough(grains, state, survey);
    }
    top.speed = state->steady && !grains->obstacles.surfaces ? speed_survey_top_speed(survey) : top_speed(&state->set);
    reduce_to_most(grains, (double *)&top, sizeof top / sizeof(double));
    state->busiest = top.work;
    return top;
}

/* Replaces the survey, and returns the top relative speed. Without `neighbours`, any rank may take part. */
static RelativeSpeeds survey_anew(Grains *grains, GrainState *state, double edge, const Neighbours *neighbours,
                                  SpeedSurvey *survey) {
    speed_survey_free(survey);
    *survey = survey_of(grains, state, edge, neighbours);
    RelativeSpeeds top = speed_survey_relative_speeds(survey);
    reduce_to_most(grains, (double *)&top, sizeof top / sizeof(double));
    return top;
}

static void keep_visited(GrainState *state, SpeedSurvey *survey) {
    motion_grid_free(&state->visited);
    state->visited = survey->grid;
    survey->grid = (MotionGrid){0};
}

void state_forget_neighbours(GrainState *state) {
    neighbours_free(&state->neighbours);
    motion_grid_free(&state->visited);
    messages_free(&state->ghosts_sent);
    messages_free(&state->ghosts_received);
}

static int passes_in(PassRange range) { return (int)(range.end - range.first); }

static Subdivision subdivide(const GrainModel *model, TopSpeeds top, PassRange range) {
    return subdivide_step(model, top.speed, top.relative, range.time.to - range.time.from, passes_in(range),
                          range.pass_seconds);
}

/* The first of the fewest equal substeps up to pass `last`. The survey holds for `covered` passes. */
static PassRange first_substep(const Grains *grains, const GrainModel *model, TopSpeeds top, PassRange range,
                               int64_t last, double covered) {
    if (top.relative.all < CALM_SPEED * model_speed(model))
        range = range_of(grains, range, range.first, MIN(range.end + passes_in(range), last));
    double longest = floor(MIN(subdivide(model, top, range).longest, covered));
    PassRange rest = range_of(grains, range, range.first, last);
    return range_part(grains, rest, 0, (int)ceil(passes_in(rest) / longest));
}

/* From a survey in the least cells. Returns false if larger ones are better. */
static bool plan_nearby(const Grains *grains, const GrainState *state, TopSpeeds top, int64_t last, double covered,
                        StepPlan *plan) {
    const GrainModel *model = state->model;
    Subdivision cut = subdivide(model, top, plan->range);
    bool all_covered = covered >= passes_in(plan->range);
    if (!all_covered && (cut.too_fast || cut.longest > MOST_SHORTER * covered)) return false;
    /* Parking sleepers for each substep by itself would cost more than it saves. */
    bool whole = all_covered && (cut.too_fast || (model->sleeps && cut.substeps > 1));
    if (!whole) plan->range = first_substep(grains, model, top, plan->range, last, covered);
    plan->cut = subdivide(model, top, plan->range);
    plan->halve = cut.too_fast && plan->range.shortening > LEAST_SHORTENING;
    plan->neighbours = &state->neighbours;
    return true;
}

/* Over a shorter time the cells are smaller, and a fast bead may then turn out to have nothing near it. */
static void plan_in_large_cells(Grains *grains, GrainState *state, TopSpeeds top, double least_edge, StepPlan *plan,
                                SpeedSurvey *survey) {
    double edge = MAX(least_edge, 2 * top.speed * (plan->range.time.to - plan->range.time.from));
    top.relative = survey_anew(grains, state, edge, NULL, survey);
    plan->cut = subdivide(state->model, top, plan->range);
    plan->halve = (plan->cut.too_fast && plan->range.shortening > LEAST_SHORTENING) || plan->cut.substeps > 2;
}

StepPlan state_plan_step(Grains *grains, GrainState *state, PassRange range, int64_t last, GrainSet *parked) {
    timers_enter(grains->world->timers, PHASE_NEIGHBOURS);
    double least_edge = MAX(LEAST_CELL * state->model->size, 2 * state->model->reach);
    SpeedSurvey survey = {0};
    TopSpeeds top = guess_top_speeds(grains, state, least_edge, &survey);
    double covered = least_edge / (2 * MAX(top.speed, 1e-9) * range.pass_seconds);
    bool any_awake = top.speed >= 0 || grains->obstacles.surfaces;
    state->steady = any_awake && covered >= MIN(LEAST_COVERED, passes_in(range));
    if (state->steady && top.unsure) {
        find_neighbours(grains, state, least_edge);
        top.relative = survey_anew(grains, state, least_edge, &state->neighbours, &survey);
    }
    StepPlan plan = {.range = range};
    bool nearby = state->steady && plan_nearby(grains, state, top, last, covered, &plan);
    if (state->steady && !nearby) keep_visited(state, &survey);
    if (any_awake && !nearby) plan_in_large_cells(grains, state, top, least_edge, &plan, &survey);
    if (any_awake && state->model->sleeps && !plan.halve) speed_survey_park(&survey, &state->set, parked);
    if (nearby) keep_visited(state, &survey);
    speed_survey_free(&survey);
    return plan;
}
