/* The forces on the cloth in one step: pins, air, solids, and the material passes. */
#include "step/cloth/workshop.h"

static void aim_free_pins(const Fabric *fabric, Step step, PinTarget *targets) {
    for (int64_t i = 0; i < fabric->pinned.count;) {
        int32_t index = fabric->pinned.items[i].pin;
        const Pin *pin = &fabric->garment->pins.items[index];
        Affine first = pin_affine(pin, fabric->garment, step.from), last = pin_affine(pin, fabric->garment, step.to);
        for (; i < fabric->pinned.count && fabric->pinned.items[i].pin == index; i++) {
            targets[i].from = affine_point(&first, fabric->rest[fabric->pinned.items[i].slot]);
            targets[i].to = affine_point(&last, fabric->rest[fabric->pinned.items[i].slot]);
        }
    }
}

/* Only soft pins need the start of the step, and so a second pose. */
static void aim_worn_pins(Workshop *shop, const IslandGarment *garment, Step step, PinTarget *targets) {
    const Fabric *fabric = garment->fabric;
    const Binding *binding = cast_binding(shop->world->cast, garment->agent, fabric->garment);
    const Pose *last = skin_pose(workshop_skin(shop, garment->agent, step));
    bool posed = false;
    for (int64_t i = 0; i < fabric->pinned.count; i++) {
        int32_t vertex = fabric->pattern->vertex_of_slot[fabric->pinned.items[i].slot];
        targets[i].to = binding_point(binding, last, vertex);
        if (pinned_exactly(fabric, &fabric->pinned.items[i])) continue;
        if (!posed) pose_set(&shop->pin_pose, shop->world->cast, garment->agent, step.from);
        posed = true;
        targets[i].from = binding_point(binding, &shop->pin_pose, vertex);
    }
}

static const PinTarget *aim_pins(Workshop *shop, const IslandGarment *garment, Step step) {
    const Fabric *fabric = garment->fabric;
    ARRAY_RESIZE(shop->pin_targets, fabric->pinned.count);
    PinTarget *targets = shop->pin_targets.items;
    for (int64_t i = 0; i < fabric->pinned.count; i++)
        targets[i].active = span_holds(fabric->garment->pins.items[fabric->pinned.items[i].pin].active,
                                       fmax((step.from + step.to) / 2, 0));
    timers_enter(shop->world->timers, garment->agent == NONE ? PHASE_MATERIAL : PHASE_BODIES);
    if (garment->agent == NONE)
        aim_free_pins(fabric, step, targets);
    else
        aim_worn_pins(shop, garment, step, targets);
    timers_enter(shop->world->timers, PHASE_MATERIAL);
    return targets;
}

static void begin_job(Workshop *shop, const IslandGarment *garment, Step step, int64_t index, Spans *spans) {
    const Island *island = &shop->island;
    const Fabric *fabric = garment->fabric;
    if (index == shop->jobs.count) ARRAY_PUSH(shop->jobs, (Job){0});
    Job *job = &shop->jobs.items[index];
    float bend_seconds = step.seconds * (float)fabric->passes_per_bend / MATERIAL_PASSES;
    job->passes_per_bend = fabric->passes_per_bend;
    job->run = (MaterialRun){.piece = garment->piece,
                             .batches = island_batch(island, garment, 0),
                             .start = island->start.items + garment->first_row,
                             .move = island->move.items + garment->first_row,
                             .spans = spans,
                             .scale = garment->scale,
                             .heaviest = fabric->heaviest * garment->scale * garment->scale,
                             .step_seconds = step.seconds,
                             .air_density = (float)shop->world->scene->air.density,
                             .thickness = (float)fabric->garment->thickness,
                             .bend_seconds = bend_seconds,
                             .bend_look_ahead = bend_seconds + (float)fabric->damping};
    pins_begin(&job->run, fabric, aim_pins(shop, garment, step), &job->soft_pins);
    SIMD_PICK(island->simd, material_begin)(&job->run);
    SIMD_PICK(island->simd, material_measure_spans)(&job->run);
    workshop_touch(shop, garment, &job->run, step);
}

void workshop_begin_step(Workshop *shop, Step step) {
    int64_t batches = 0;
    ARRAY_EACH (garment, shop->island.garments) batches += garment->piece ? garment->piece->stretch.count : 0;
    ARRAY_RENEW(shop->spans, batches);
    Spans *spans = shop->spans.items;
    walls_set(shop->walls, step.from, step.to);
    shop->job_count = 0;
    shop->island.masses_split = false;
    ARRAY_EACH (garment, shop->island.garments) {
        if (!garment->piece) continue;
        begin_job(shop, garment, step, shop->job_count++, spans);
        spans += garment->piece->stretch.count;
    }
}

static void bend_part(const Workshop *shop, int pass, Part part) {
    for (const Job *job = shop->jobs.items; job < shop->jobs.items + shop->job_count; job++)
        if (pass % job->passes_per_bend == 0) SIMD_PICK(shop->island.simd, material_bend)(&job->run, part);
}

void workshop_bend(Workshop *shop, int pass) {
    for (const Job *job = shop->jobs.items; job < shop->jobs.items + shop->job_count; job++)
        if (pass % job->passes_per_bend == 0) SIMD_PICK(shop->island.simd, material_look_ahead)(&job->run);
    workshop_send(shop, &shop->bend_ghosts, shop->island.move.items);
    bend_part(shop, pass, PART_INNER);
    workshop_receive(shop, &shop->bend_ghosts, shop->island.move.items);
    bend_part(shop, pass, PART_BORDER);
}

void workshop_predict(Workshop *shop) {
    for (int64_t i = 0; i < shop->job_count; i++)
        SIMD_PICK(shop->island.simd, material_predict)(&shop->jobs.items[i].run);
}

void workshop_stretch(Workshop *shop, int pass) {
    Simd simd = shop->island.simd;
    const Job *end = shop->jobs.items + shop->job_count;
    workshop_send(shop, &shop->stretch_ghosts, shop->island.move.items);
    for (const Job *job = shop->jobs.items; job < end; job++) SIMD_PICK(simd, material_stretch)(&job->run, PART_INNER);
    workshop_receive(shop, &shop->stretch_ghosts, shop->island.move.items);
    for (const Job *job = shop->jobs.items; job < end; job++) {
        SIMD_PICK(simd, material_stretch)(&job->run, PART_BORDER);
        pins_pull(&job->run, &job->soft_pins, pass);
        SIMD_PICK(simd, material_carry)(&job->run, pass);
    }
}

void workshop_settle(Workshop *shop, int pass, bool predicts) {
    for (int64_t i = 0; i < shop->job_count; i++)
        SIMD_PICK(shop->island.simd, material_settle)(&shop->jobs.items[i].run, pass, predicts);
}
