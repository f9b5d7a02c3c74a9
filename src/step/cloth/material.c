/* The phases of the material: pins, forces, and the constraints of a pass, with their exchanges. */
#include "step/cloth/phases.h"

static void aim_worn_pins(StepContext *context, const IslandGarment *garment, Step step, PinTarget *targets) {
    const Cast *cast = context->world->cast;
    const Binding *binding = cast_binding(cast, garment->agent, garment->model->garment);
    const Skin *skin = posed_skin(&context->solids.skins, garment->agent, step.from, step.to, step.index);
    if (pins_need_start(garment->model))
        staged_pose(&context->material.pin_pose, step.staging, garment->agent, step.from);
    pins_aim_worn(targets, garment->model, binding, &context->material.pin_pose, skin_pose(skin));
}

static const PinTarget *aim_pins(StepContext *context, const IslandGarment *garment, Step step) {
    ARRAY_RESIZE(context->material.pin_targets, garment->model->pinned.count);
    PinTarget *targets = context->material.pin_targets.items;
    double middle = (step.from + step.to) / 2;
    pins_activate(targets, garment->model,
                  garment->agent == NONE ? fmax(middle, 0) : staging_active_time(step.staging, middle));
    context_enter(context, garment->agent == NONE ? PHASE_MATERIAL : PHASE_BODIES);
    if (garment->agent == NONE)
        pins_aim_free(targets, garment->model, step.from, step.to);
    else
        aim_worn_pins(context, garment, step, targets);
    context_enter(context, PHASE_MATERIAL);
    return targets;
}

/* Cloth that is being sewn or shrunk gives up an even part of its strain in each step that is left for that. */
static float fitting_slack(const StepContext *context, const IslandGarment *island_garment, Step step) {
    const Garment *garment = island_garment->model->garment;
    if (!garment_shrinks(garment) && !garment_is_sewn(garment)) return 0;
    const Agent *agent = island_garment->agent == NONE ? NULL : cast_agent(context->world->cast, island_garment->agent);
    double left = staging_fitted_time(step.staging, agent, garment) - step.from;
    return left > step.seconds ? (float)(1 - step.seconds / left) : 0;
}

/* It keeps the memory of the garment that was stepped in its place before. */
static void renew_solve(StepContext *context, const IslandGarment *garment, Step step, MaterialSolve *solve) {
    *solve = (MaterialSolve){.local = garment->local,
                             .batches = state_batch(&context->state, garment, garment->first_row),
                             .start = context->state.start.items + garment->first_row,
                             .move = context->state.move.items + garment->first_row,
                             .scratch = solve->scratch,
                             .sites = &context->material.sites,
                             .scale = garment->scale,
                             .worn = garment->agent != NONE,
                             .step_seconds = step.seconds,
                             .slack = fitting_slack(context, garment, step),
                             .air_density = (float)context->world->scene->air.density};
    material_prepare(solve, garment->model);
}

static GarmentStep *add_garment_step(MaterialScratch *material) {
    if (material->garments.count == material->most_garments) {
        ARRAY_PUSH(material->garments, (GarmentStep){0});
        material->most_garments++;
    } else {
        material->garments.count++;
    }
    return &material->garments.items[material->garments.count - 1];
}

static void begin_garment(StepContext *context, const IslandGarment *garment, Step step) {
    GarmentStep *each = add_garment_step(&context->material);
    each->garment = garment;
    each->ghosts = exchange_garment_halos(&context->exchange, garment - context->layout.garments.items);
    renew_solve(context, garment, step, &each->solve);
    pins_begin(context->layout.simd, &each->solve, garment->model, aim_pins(context, garment, step), &each->soft_pins);
    SIMD_PICK(context->layout.simd, material_begin)(&each->solve);
}

/* Most ropes are slack, so in most passes a rank need not wait for most of its neighbours. */
static void follow_watched_ropes(StepContext *context) {
    uint8_t *wanted = NEW(uint8_t, context->layout.slot.count);
    ARRAY_EACH (each, context->material.garments) {
        const PassScratch *scratch = &each->solve.scratch;
        for (int64_t i = scratch->first_watched[PART_BORDER]; i < scratch->watched.count; i++)
            for (int k = 0; k < 2 * BATCH; k++)
                wanted[each->garment->first_row +
                       row_at_offset(scratch->watched.items[i].offset[k / BATCH][k % BATCH])] = ROW_WANTED;
    }
    exchange_follow_rows(&context->exchange, &context->exchange.watched_ghosts, wanted);
    free(wanted);
}

void phase_forces(StepContext *context, Step step) {
    context->material.garments.count = 0;
    context->state.masses_split = false;
    ARRAY_EACH (garment, context->layout.garments)
        if (garment->local) begin_garment(context, garment, step);
    exchange_rows(&context->exchange, &context->exchange.rope_ghosts, context->state.move.items);
    ARRAY_EACH (each, context->material.garments) SIMD_PICK(context->layout.simd, material_watch_ropes)(&each->solve);
    if (context->exchange.shared) follow_watched_ropes(context);
}

static void pull_stitches(StepContext *context) {
    if (!context->world->scene->has_stitches) return;
    exchange_rows(&context->exchange, &context->exchange.all_ghosts, context->state.move.items);
    stitches_pull(&context->material.stitches, &context->state);
}

void phase_constrain(StepContext *context, int pass) {
    Simd simd = context->layout.simd;
    Exchange *exchange = &context->exchange;
    pull_stitches(context);
    exchange_begin(exchange, &exchange->watched_ghosts, context->state.move.items);
    ARRAY_EACH (each, context->material.garments) SIMD_PICK(simd, material_limit)(&each->solve, PART_INNER);
    exchange_end(exchange, &exchange->watched_ghosts, context->state.move.items);
    ARRAY_EACH (each, context->material.garments) {
        SIMD_PICK(simd, material_limit)(&each->solve, PART_BORDER);
        pins_pull(&each->solve, &each->soft_pins, pass);
    }
}

void phase_moving_solids(StepContext *context, int pass) {
    ARRAY_EACH (each, context->material.garments)
        SIMD_PICK(context->layout.simd, material_meet_moving_solids)(&each->solve, pass);
}

/* In reverse, so that the garment with which the next pass begins is still in the cache. */
void phase_end_pass(StepContext *context, int pass) {
    context_enter(context, PHASE_MATERIAL);
    for (int64_t i = context->material.garments.count - 1; i >= 0; i--)
        SIMD_PICK(context->layout.simd, material_end_pass)(&context->material.garments.items[i].solve, pass);
}
