/* The phases that ask bodies and colliders for the contact planes of the owned vertices, a patch at a time. */
#include "step/cloth/solids.h"

#include "cloth/collision/rules.h"
#include "cloth/solids/colliders.h"
#include "cloth/solids/planes.h"
#include "cloth/solids/strays.h"
#include "step/cloth/phases.h"

Indices other_bodies(StepContext *context, const IslandGarment *garment, Box box, Step step) {
    Indices *near = &context->solids.near_agents;
    if (garment->agent != NONE && context->layout.meeting.rule == MEET_IN_PREROLL) return (Indices){0};
    nearby_find(context->solids.nearby, box, garment->groups, near);
    int64_t kept = 0;
    ARRAY_EACH (agent, *near)
        if (*agent != garment->agent && agents_meet(&context->layout.meeting, garment->agent, *agent) &&
            is_there(context, *agent, step))
            near->items[kept++] = *agent;
    near->count = kept;
    return *near;
}

FaceQuery patch_faces(const StepContext *context, const IslandPatch *patch, const FaceCorner *corners) {
    const IslandLayout *layout = &context->layout;
    int32_t block = patch->first_block[FEATURE_TRIANGLE];
    return (FaceQuery){.origin = patch_origin(context, patch),
                       .origin_row = context->state.start.items[patch->first_row],
                       .start = context->state.start.items,
                       .corners = corners,
                       .blocks = layout->blocks.items + block,
                       .used_lanes = layout->used_lanes.items + block,
                       .block_count = patch->first_block[FEATURE_TRIANGLE + 1] - block,
                       .thickness = layout->garments.items[patch->garment].thickness};
}

static void ask_for_planes(StepContext *context, const IslandPatch *patch, Step step) {
    const IslandLayout *layout = &context->layout;
    const IslandGarment *garment = &layout->garments.items[patch->garment];
    bool worn = garment->agent != NONE;
    SolidQuery query = {patch_origin(context, patch), .move = context->state.move.items + patch->first_row,
                        .count = patch->row_count};
    offers_begin_query(&context->solids.offers, &query, patch->first_row - garment->first_row);
    SIMD_PICK(layout->simd, planes_prepare_query)
    (&query, context->solids.offers.from, context->state.start.items + patch->first_row, garment->thickness);
    for (int32_t i = 0; garment->model->garment->paint.thickness && i < patch->row_count; i++)
        context->solids.offers.from[i].w *=
            model_thickness_share(garment->model, context->layout.slot.items[patch->first_row + i]);
    context_enter(context, PHASE_BODIES);
    if (worn)
        skin_offer_to_worn(skin_in_step(context, garment->agent, step), worn_binding(context, garment), &query,
                           state_skin(&context->state, layout, patch));
    Indices others = other_bodies(context, garment, query.bounds, step);
    ARRAY_EACH (agent, others) skin_offer_to_other(skin_in_step(context, *agent, step), &query, worn);
    context_enter(context, PHASE_COLLIDERS);
    if (context->solids.meets_colliders)
        colliders_offer_planes(context->solids.walls, layout->simd, garment->groups, &query);
}

/* What a worn garment's bases do to its velocities. */
static void follow_bases(StepContext *context, const IslandGarment *garment, Step step) {
    Simd simd = context->layout.simd;
    VertexBatch *batches = state_batch(&context->state, garment, garment->first_row);
    int64_t count = garment->local->first_ghost / BATCH;
    const SolidPlanes *bases = &context->solids.offers.bases.planes;
    SIMD_PICK(simd, planes_calm_worn)(batches, count, bases, garment->scale, step.seconds);
    if (garment->model->pinned.count) SIMD_PICK(simd, planes_lift_pinned)(batches, count, bases, step.seconds);
}

/* Returns whether any of the garment's planes moves. */
static bool find_planes(StepContext *context, const IslandGarment *garment, Step step) {
    const IslandLayout *layout = &context->layout;
    SolidsScratch *solids = &context->solids;
    offers_reserve(&solids->offers, garment->local->first_ghost);
    for (int32_t i = garment->first_patch; i < layout->patches.count && layout_patch_garment(layout, i) == garment; i++)
        if (layout->patches.items[i].row_count) ask_for_planes(context, &layout->patches.items[i], step);
    VertexBatch *batches = state_batch(&context->state, garment, garment->first_row);
    int64_t count = garment->local->first_ghost / BATCH;
    bool moving = SIMD_PICK(layout->simd, planes_take)(batches, count, solids->offers.planes, garment->thickness,
                                                       longest_mend(garment, step));
    if (garment->agent != NONE) follow_bases(context, garment, step);
    if (solids->meets_faces) SIMD_PICK(layout->simd, faces_describe_corners)
    (solids->corners.items + garment->first_row, batches, count, solids->offers.planes,
     garment->agent == NONE ? NULL : &solids->offers.bases, step.seconds);
    return moving;
}

void phase_find_solids(StepContext *context, Step step) {
    SolidsScratch *solids = &context->solids;
    solids->meets_colliders = step.staging->stage != STAGE_RESCUE;
    walls_set(solids->walls, step.from, step.to);
    ARRAY_RENEW(solids->corners, solids->meets_faces ? layout_rows(&context->layout) : 0);
    ARRAY_EACH (each, context->material.garments)
        each->solve.has_moving_planes = find_planes(context, each->garment, step);
}

void phase_catch_strays(StepContext *context, bool cuts) {
    const IslandLayout *layout = &context->layout;
    if (!context->solids.sharp_colliders || !context->solids.meets_colliders) return;
    Phase phase = timers_enter(context->world->timers, PHASE_COLLIDERS);
    ARRAY_EACH (patch, layout->patches) {
        StraySearch search = {context->solids.walls, context->solids.corners.items,
                              layout->garments.items[patch->garment].thickness, collision_substeps(layout->settings),
                              cuts};
        strays_catch(&context->state, layout, patch, &search);
    }
    context_enter(context, phase);
}
