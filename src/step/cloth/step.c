/* One step of the cloth, as a list of phases; cloth_step at the end is the outline. The remarks on the right say what
 * each phase exchanges, where an island is shared between ranks. */
#include "cloth/collision/rules.h"
#include "step/cloth/phases.h"

/* Half way through a step, unless that is so short that the searches before and after it are as close together. */
static bool detects_in(const StepContext *context, Step step, int pass) {
    const SelfCollision *settings = context->layout.settings;
    return settings->enabled && settings->mode != COLLISION_BASIC && pass == MATERIAL_PASSES / 2 &&
           step.seconds > 1.0f / 200;
}

static void material_pass(StepContext *context, Step step, int pass, StepOutcome *outcome) {
    if (detects_in(context, step, pass)) phase_detect_ahead(context, step, DETECT_STRAYED, outcome); /* strayed ends */
    phase_integrate(context, pass);      /* positions, in each iteration */
    phase_constrain(context, pass);      /* moves */
    phase_boulders(context, step, pass); /* moves out, sums back, and sums among all ranks */
    phase_moving_solids(context, pass);
    phase_face_contacts(context, step, pass); /* moves out, sums back */
    phase_support(context, pass);             /* moves out, sums back */
    phase_end_pass(context, pass);
}

static void collision_substep(StepContext *context, Step step, int substep, StepOutcome *outcome) {
    phase_impacts(context, step, outcome);                  /* moves out, sums back, in each pass */
    phase_separate(context, step);                          /* the same, then all moves */
    phase_guard(context, step, substep, outcome);           /* one bit, sums or zones, and moves, in each iteration */
    phase_commit(context, step, substep, &outcome->totals); /* marks, if there are any */
}

void cloth_step(StepContext *context, Step step, StepOutcome *outcome) {
    int substeps = collision_substeps(context->layout.settings);
    exchange_deal_pairs(&context->exchange, &context->collision.broad, &context->layout, context->owner);
    phase_inertia(context, step);
    phase_forces(context, step); /* expected moves */
    phase_find_solids(context, step);
    phase_find_boulders(context, step);
    phase_find_face_contacts(context, step);                /* corners */
    phase_untangle(context, step, outcome->tangles);        /* sums back, marks out; only while there are marks */
    phase_detect_ahead(context, step, DETECT_ALL, outcome); /* ends */
    for (int pass = 0; pass < MATERIAL_PASSES; pass++) material_pass(context, step, pass, outcome);
    phase_divide_motion(context, step, outcome);
    for (int i = 0; i < substeps && !outcome->stopped; i++) collision_substep(context, step, i, outcome);
    exchange_pair_times(&context->exchange);
}
