/* The checks that find garments which must be rescued. None exchanges anything: connected ranks hear of a failure in
 * the guard's first exchange. What a rank computes after a failure is worthless, but can only lead to later ones. */
#include "cloth/collision/rules.h"
#include "cloth/wearer/tears.h"
#include "step/cloth/phases.h"

/* A tear lasts, and bursts are looked for in every step. */
enum { STEPS_BETWEEN_TEAR_CHECKS = 8 };

void note_failure(StepOutcome *outcome, Step step, int check, int32_t garment) {
    double time = step.from + (step.to - step.from) * (check + 1) / (CHECK_END + 2);
    if (outcome->failed.count && outcome->failed_at < time) return;
    outcome->failed_at = time;
    ARRAY_PUSH(outcome->failed, garment);
}

void phase_find_tears(StepContext *context, Step step, Check check, StepOutcome *outcome) {
    if (check != CHECK_END && step.index % STEPS_BETWEEN_TEAR_CHECKS) return;
    const IslandLayout *layout = &context->layout;
    ARRAY_EACH (patch, layout->patches)
        if (patch->row_count && layout->garments.items[patch->garment].agent != NONE &&
            !layout->garments.items[patch->garment].plays_stored &&
            SIMD_PICK(layout->simd, patch_is_torn)(layout, &context->state, patch))
            note_failure(outcome, step, (int)check, patch->garment);
}

void check_moves(StepContext *context, Step step, Check check, StepOutcome *outcome) {
    const IslandLayout *layout = &context->layout;
    int parts = check == CHECK_SOLVED ? collision_substeps(layout->settings) : 1;
    ARRAY_EACH (patch, layout->patches)
        if (patch->row_count && SIMD_PICK(layout->simd, patch_bursts)(layout, &context->state, patch, parts))
            note_failure(outcome, step, (int)check, patch->garment);
    if (outcome->failed.count) CLEAR(context->state.move.items, context->state.move.count);
}
