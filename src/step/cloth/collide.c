/* The phases of cloth against cloth: detection, contacts and the guard, with their exchanges. */
#include "cloth/collision/moves.h"
#include "cloth/collision/rest.h"
#include "cloth/collision/rules.h"
#include "cloth/collision/sides.h"
#include "cloth/state/samples.h"
#include "step/cloth/phases.h"

/* The least changes that contacts make, as shares of their distance: in the material passes, and after them. */
static const float SUPPORT_TOLERANCE = 1e-4f, IMPACT_TOLERANCE = 0.04f;
/* A thin contact is relaxed once more in each pass when it is pressed this share of its distance deep, and again for
 * each further share. */
static const float BEARING_DEPTH = 0.012f, FURTHER_DEPTH = 0.002f;
/* Metres. Half way through a step, a vertex that has strayed less than this is left for the search after it, which it
 * would mostly need anyway. */
static const float LEAST_HALFWAY_STRAY = 0.0035f;
enum { MOST_BEARING = 8 };
enum { PASSES_BETWEEN_DETECTIONS = 4, SEPARATING_PASSES = 2 };

static bool collides(const StepContext *context) { return context->layout.settings->enabled; }

static void exchange_moves(StepContext *context) {
    exchange_rows(&context->exchange, &context->exchange.all_ghosts, context->state.move.items);
}

static void exchange_marks(StepContext *context) {
    IslandState *state = &context->state;
    state_note_marks(state, &context->layout);
    RowReports starts = exchange_reports(&context->exchange, HALO_FORWARD, state->marked ? state->start.items : NULL);
    state_set_ghost_marks(state, &context->layout, starts);
}

static RowReports return_sums(StepContext *context, bool any) {
    return exchange_reports(&context->exchange, HALO_REVERSE, any ? context->collision.sums.items : NULL);
}

static bool find_pairs(StepContext *context, Detection what, float least_stray) {
    CollisionScratch *collision = &context->collision;
    BroadPhase *broad = &collision->broad;
    SIMD_PICK(context->layout.simd, broad_phase_flag_rows)
    (broad, &context->layout, &context->state, what == DETECT_ALL, least_stray);
    RowReports strays = {0};
    if (what == DETECT_ALL)
        exchange_rows(&context->exchange, &context->exchange.all_ghosts, broad->end.items);
    else
        strays = exchange_reports(&context->exchange, HALO_FORWARD, broad->flagged ? broad->end.items : NULL);
    return detect_pairs(&collision->pairs, &collision->contacts, broad, &context->layout, &context->state, what,
                        strays);
}

static bool detect(StepContext *context, Detection what, float least_stray) {
    context_enter(context, PHASE_SEARCH);
    bool searched = find_pairs(context, what, least_stray);
    if (searched) contact_set_list_batches(&context->collision.contacts, &context->layout, context->exchange.shared);
    exchange_follow_contacts(&context->exchange, &context->collision.contacts, what == DETECT_ALL);
    context_enter(context, PHASE_CONTACTS);
    return searched;
}

bool phase_detect(StepContext *context, Detection what) { return detect(context, what, 0); }

static bool relax_table(StepContext *context, Part part, PairKind kind, ContactPass pass) {
    CollisionScratch *collision = &context->collision;
    return SIMD_PICK(context->layout.simd, contacts_relax)(collision->sums, &collision->contacts.tables[part][kind],
                                                           context->state.move.items, kind, pass);
}

/* Half of the inner contacts are relaxed while the ghosts' moves travel, and half while their sums travel back. */
static bool relax(StepContext *context, Relaxation what, float tolerance) {
    Exchange *exchange = &context->exchange;
    RowSums sums = context->collision.sums;
    ContactPass pass = {what, tolerance, context->layout.settings->inelastic, context->state.preload.items,
                        vec_unit(vec_scale(context->world->scene->gravity, -1))};
    exchange_begin(exchange, &exchange->contact_ghosts, context->state.move.items);
    bool changed = relax_table(context, PART_INNER, PAIR_VERTEX_TRIANGLE, pass);
    exchange_end(exchange, &exchange->contact_ghosts, context->state.move.items);
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) changed |= relax_table(context, PART_BORDER, kind, pass);
    exchange_sums_begin(exchange, sums);
    changed |= relax_table(context, PART_INNER, PAIR_EDGE_EDGE, pass);
    changed |= exchange_sums_end(exchange, sums);
    if (what == RELAX_WEIGH)
        SIMD_PICK(context->layout.simd, contacts_remember)(&context->state, sums);
    else if (changed)
        SIMD_PICK(context->layout.simd, contacts_apply)(&context->state, &context->collision.contacts, sums, what);
    return changed;
}

void phase_untangle(StepContext *context, Step step, GarmentPairs *tangles) {
    if (!collides(context) || !context->exchange.marks_anywhere) return;
    context_enter(context, PHASE_SEARCH);
    RowSums sums = context->collision.sums;
    bool marked =
        untangle_find(sums, tangles, &context->collision.broad, &context->layout, &context->state, step.seconds);
    RowReports nudges = return_sums(context, marked);
    sums_add_reports(sums, nudges);
    if (marked || nudges.count) untangle_take(&context->state, sums);
    exchange_marks(context);
}

void phase_detect_ahead(StepContext *context, Step step, Detection what, StepOutcome *outcome) {
    if (!collides(context)) return;
    context_enter(context, PHASE_SEARCH);
    SIMD_PICK(context->layout.simd, moves_predict)
    (&context->state, what == DETECT_ALL ? step.seconds : step.seconds / 2);
    check_moves(context, step, what == DETECT_ALL ? CHECK_PREDICTED : CHECK_HALFWAY, outcome);
    detect(context, what, LEAST_HALFWAY_STRAY);
}

/* After a pass that changes nothing no other would, so to stop there is the same as to go on with the other ranks. */
static bool goes_on(const StepContext *context, bool changed) { return changed || context->exchange.shared; }

static void recall_loads(StepContext *context) {
    bool thin = false;
    ARRAY_EACH (garment, context->layout.garments) thin |= 2 * garment->thickness < THIN_CONTACT;
    ContactSet *contacts = &context->collision.contacts;
    if (!contacts->knows_thin) contacts->any_thin = exchange_any(&context->exchange, thin);
    contacts->knows_thin = true;
    exchange_records(&context->exchange, &context->exchange.all_ghosts, context->state.preload.items, sizeof(float));
}

void phase_support(StepContext *context, int pass) {
    if (!collides(context)) return;
    context_enter(context, PHASE_CONTACTS);
    if (pass == 0) recall_loads(context);
    SIMD_PICK(context->layout.simd, contacts_split_masses)(&context->state, &context->collision.contacts);
    if (pass == MATERIAL_PASSES - 1 && vec_length(context->world->scene->gravity) > 0) relax(context, RELAX_WEIGH, 0);
    bool changed = relax(context, RELAX_SUPPORT, SUPPORT_TOLERANCE);
    for (int i = 0; context->collision.contacts.any_thin && i < MOST_BEARING && goes_on(context, changed); i++)
        changed = relax(context, RELAX_BEAR, BEARING_DEPTH + (float)i * FURTHER_DEPTH);
}

void phase_divide_motion(StepContext *context, Step step, StepOutcome *outcome) {
    const IslandLayout *layout = &context->layout;
    Indices absurd = {0};
    SIMD_PICK(layout->simd, moves_divide)(&context->state, collision_substeps(layout->settings), &absurd);
    ARRAY_EACH (row, absurd) note_failure(outcome, step, CHECK_SOLVED, layout->garment_of_row.items[*row]);
    ARRAY_FREE(absurd);
}

static void resolve_impacts(StepContext *context) {
    const SelfCollision *settings = context->layout.settings;
    bool detects_again = settings->mode != COLLISION_BASIC;
    if (detects_again) phase_detect(context, collision_substeps(settings) > 1 ? DETECT_ALL : DETECT_STRAYED);
    bool changed = relax(context, RELAX_COUNT, IMPACT_TOLERANCE);
    for (int left = settings->passes; left > 0 && goes_on(context, changed); left -= PASSES_BETWEEN_DETECTIONS) {
        for (int pass = 0; pass < MIN(left, PASSES_BETWEEN_DETECTIONS) && goes_on(context, changed); pass++)
            changed = relax(context, RELAX_IMPACT, IMPACT_TOLERANCE);
        if (detects_again && left > PASSES_BETWEEN_DETECTIONS) changed |= phase_detect(context, DETECT_STRAYED);
    }
}

static float substep_seconds(const StepContext *context, Step step) {
    return step.seconds / (float)collision_substeps(context->layout.settings);
}

void phase_impacts(StepContext *context, Step step, StepOutcome *outcome) {
    SIMD_PICK(context->layout.simd, moves_begin)(&context->state);
    if (collides(context)) {
        check_moves(context, step, CHECK_SOLVED, outcome);
        phase_catch_strays(context, true);
        resolve_impacts(context);
    }
    phase_catch_strays(context, true);
    phase_catch_stray_faces(context);
    SIMD_PICK(context->layout.simd, moves_take_impacts)(&context->state, substep_seconds(context, step));
}

void phase_separate(StepContext *context, Step step) {
    phase_mend_faces(context);
    bool changed = true;
    for (int pass = 0; collides(context) && pass < SEPARATING_PASSES && goes_on(context, changed); pass++)
        changed = relax(context, RELAX_SEPARATE, 0);
    phase_clear_ridges(context);
    const IslandLayout *layout = &context->layout;
    float seconds = substep_seconds(context, step);
    ARRAY_EACH (patch, layout->patches) SIMD_PICK(layout->simd, rest_settle)(&context->state, layout, patch, seconds);
    SIMD_PICK(context->layout.simd, moves_take_pushes)(&context->state);
    exchange_moves(context);
}

/* The ranks also learn whether a garment has failed, and whether there are marks to exchange; both are seldom so. */
static bool unsettled_anywhere(StepContext *context, bool here, StepOutcome *outcome) {
    enum { UNSETTLED = 1, MARKED = 2, FAILED = 4 };
    bool marked = context->state.marked || context->collision.guard.touching.count;
    uint8_t news = exchange_any(&context->exchange,
                                (here ? UNSETTLED : 0) | (marked ? MARKED : 0) | (outcome->failed.count ? FAILED : 0));
    context->exchange.marks_anywhere = news & MARKED;
    outcome->stopped = news & FAILED;
    return news & UNSETTLED && !outcome->stopped;
}

/* These two return whether the guard needs another iteration. */
static bool push_collisions(StepContext *context, StepOutcome *outcome) {
    CollisionScratch *collision = &context->collision;
    if (!unsettled_anywhere(context, collision->guard.collisions.count, outcome)) return false;
    guard_offer_pushes(collision->sums, &collision->guard, &context->state);
    sums_add_reports(collision->sums, return_sums(context, true));
    guard_take_pushes(&context->state, collision->sums, &context->layout);
    phase_catch_strays(context, true);
    return true;
}

static bool tie_collisions(StepContext *context, Step step, int substep, int iteration, StepOutcome *outcome) {
    Guard *guard = &context->collision.guard;
    guard_offer_zones(guard, &context->state, &context->layout, iteration);
    RowReports offers = exchange_reports(&context->exchange, HALO_REVERSE, guard->zones.items);
    guard_take_zones(guard, &context->state, &context->layout, offers);
    phase_catch_strays(context, false);
    guard_stop_zones(guard, &context->state, &context->layout);
    exchange_rows(&context->exchange, &context->exchange.all_ghosts, guard->zones.items);
    for (int64_t i = 0; iteration == GUARD_MOST_ITERATIONS && i < guard->joined.count; i++)
        note_failure(outcome, step, CHECK_GUARD + substep,
                     context->layout.garment_of_row.items[guard->joined.items[i]]);
    return unsettled_anywhere(context, guard->joined.count, outcome);
}

static void run_guard(StepContext *context, Step step, int substep, StepOutcome *outcome) {
    CollisionScratch *collision = &context->collision;
    context_enter(context, PHASE_GUARD);
    for (int iteration = 0;; iteration++) {
        find_pairs(context, DETECT_FOR_GUARD, 0);
        guard_check(&collision->guard, &context->layout, &context->state, &collision->broad, &collision->pairs,
                    iteration);
        if (!(iteration < GUARD_PUSHING_ITERATIONS ? push_collisions(context, outcome)
                                                   : tie_collisions(context, step, substep, iteration, outcome)))
            break;
        exchange_moves(context);
    }
    if (!context->exchange.marks_anywhere) return;
    bool any = guard_offer_marks(&collision->guard, &context->state, collision->sums, &context->layout);
    guard_take_marks(&context->state, return_sums(context, any));
}

static void remember_sides(StepContext *context) {
    CollisionScratch *collision = &context->collision;
    sides_offer(collision->sums, &collision->contacts, &context->state);
    sides_remember(&context->state, collision->sums, return_sums(context, true));
}

/* With the guard off, cloth that got through remembers the side that it came from instead. */
void phase_guard(StepContext *context, Step step, int substep, StepOutcome *outcome) {
    const SelfCollision *settings = context->layout.settings;
    if (settings->enabled && settings->guard) {
        run_guard(context, step, substep, outcome);
        return;
    }
    if (settings->enabled && settings->mode != COLLISION_BASIC) remember_sides(context);
    outcome->stopped = exchange_any(&context->exchange, outcome->failed.count > 0);
}

void phase_commit(StepContext *context, Step step, int substep, MoveTotals *totals) {
    int substeps = collision_substeps(context->layout.settings);
    float seconds = substep_seconds(context, step);
    samples_record(&context->state, step_samples(step), step.index * substeps + substep, step.count * substeps,
                   seconds);
    phase_carry_faces_on(context);
    SIMD_PICK(context->layout.simd, moves_finish)(&context->state, &context->layout, seconds, totals);
    if (collides(context) && context->exchange.marks_anywhere) exchange_marks(context);
}
