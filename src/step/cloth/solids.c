/* The phases that ask bodies and colliders for the contact planes of the owned vertices. */
#include "step/cloth/solids.h"

#include "cloth/collision/rules.h"
#include "cloth/solids/colliders.h"
#include "cloth/solids/planes.h"
#include "cloth/solids/strays.h"
#include "collider/wall.h"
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

/* A garment's owned rows. */
typedef struct {
    const IslandGarment *garment;
    PlaneRows rows;
    VertexStarts starts;
} GarmentRows;

static const float *thickness_shares(StepContext *context, const IslandGarment *garment) {
    if (!garment->model->garment->paint.thickness) return NULL;
    ARRAY_RENEW(context->solids.thickness_shares, garment->local->first_ghost);
    float *shares = context->solids.thickness_shares.items;
    for (int32_t row = 0; row < garment->local->owned_count; row++)
        shares[row] = model_thickness_share(garment->model, garment->local->slots.items[row]);
    return shares;
}

static GarmentRows garment_rows(StepContext *context, const IslandGarment *garment) {
    const IslandState *state = &context->state;
    bool worn = garment->agent != NONE;
    if (worn) {
        ARRAY_RENEW(context->solids.bases, garment->local->first_ghost / BATCH);
        CLEAR(context->solids.bases.items + context->solids.bases.count - 1, 1); /* for the spare rows */
    }
    return (GarmentRows){
        garment,
        {state_batch(state, garment, garment->first_row), worn ? context->solids.bases.items : NULL,
         state->move.items + garment->first_row, 0, garment->local->owned_count},
        {state->start.items + garment->first_row, garment->thickness, thickness_shares(context, garment)}};
}

/* Returns whether another body may be near. */
static bool ask_wearer(StepContext *context, const GarmentRows *all, Step step) {
    const IslandGarment *garment = all->garment;
    Indices *sizes = &context->solids.patch_sizes;
    sizes->count = 0;
    ARRAY_EACH (patch, garment->local->patches)
        ARRAY_PUSH(*sizes, garment->model->topology->patches.items[*patch].slot_count);
    WornQuery query = {all->rows, all->starts, context->state.skin.items + garment->first_row / BATCH, *sizes};
    Box bounds =
        skin_offer_to_worn(skin_in_step(context, garment->agent, step), worn_binding(context, garment), &query);
    /* Twice the thickness, so that no rounding hides a body that a patch would find. */
    return other_bodies(context, garment, box_grown(bounds, 2 * garment->thickness + 1e-4), step).count;
}

static SolidQuery patch_query(StepContext *context, const GarmentRows *all, const IslandPatch *patch) {
    int32_t first = patch->first_row - all->garment->first_row, batch = first / BATCH, skipped = batch * BATCH;
    SolidQuery query = {{all->rows.batches + batch, all->rows.bases ? all->rows.bases + batch : NULL,
                         all->rows.move + skipped, first - skipped, first - skipped + patch->row_count},
                        .origin = patch_origin(context, patch)};
    VertexStarts starts = {all->starts.start + skipped, all->starts.thickness,
                           all->starts.shares ? all->starts.shares + skipped : NULL};
    ARRAY_RENEW(context->solids.from, query.rows.end + BATCH);
    SIMD_PICK(context->layout.simd, planes_prepare_query)(&query, context->solids.from.items, starts);
    return query;
}

static void ask_by_patch(StepContext *context, const GarmentRows *all, Step step, bool bodies, bool colliders) {
    const IslandLayout *layout = &context->layout;
    const IslandGarment *garment = all->garment;
    for (int32_t i = garment->first_patch; i < layout->patches.count && layout_patch_garment(layout, i) == garment;
         i++) {
        if (!layout->patches.items[i].row_count) continue;
        SolidQuery query = patch_query(context, all, &layout->patches.items[i]);
        Indices others = bodies ? other_bodies(context, garment, query.bounds, step) : (Indices){0};
        if (others.count) context_enter(context, PHASE_BODIES);
        ARRAY_EACH (agent, others)
            skin_offer_to_other(skin_in_step(context, *agent, step), &query, garment->agent != NONE);
        if (!colliders) continue;
        context_enter(context, PHASE_COLLIDERS);
        colliders_offer_planes(context->solids.walls, layout->simd, garment->groups, &query);
    }
}

/* Returns whether any of the garment's planes moves. */
static bool find_planes(StepContext *context, const IslandGarment *garment, Step step) {
    SolidsScratch *solids = &context->solids;
    Simd simd = context->layout.simd;
    bool worn = garment->agent != NONE;
    context_enter(context, worn ? PHASE_BODIES : PHASE_COLLIDERS);
    GarmentRows all = garment_rows(context, garment);
    int64_t batch_count = garment->local->first_ghost / BATCH;
    SIMD_PICK(simd, planes_clear)(all.rows.batches, batch_count);
    bool bodies = worn ? ask_wearer(context, &all, step) : context->world->scene->agents.count > 0;
    bool colliders = solids->meets_colliders && walls_count(solids->walls);
    if (bodies || colliders) ask_by_patch(context, &all, step, bodies, colliders);
    return SIMD_PICK(simd, planes_take)(
        &(PlaneTaking){all.rows.batches, batch_count, all.rows.bases,
                       solids->meets_faces ? solids->corners.items + garment->first_row : NULL, garment->thickness,
                       garment->scale, step.seconds, longest_mend(garment, step), garment->model->pinned.count > 0});
}

void phase_find_solids(StepContext *context, Step step) {
    SolidsScratch *solids = &context->solids;
    solids->meets_colliders = staging_is_of_scene(step.staging);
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
