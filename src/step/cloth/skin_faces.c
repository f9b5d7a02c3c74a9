#include "step/cloth/skin_faces.h"

#include "cloth/collision/rules.h"
#include "step/cloth/solids.h"

static SkinPairList *list_of(const StepContext *context, const IslandGarment *garment) {
    return &context->solids.skin_pairs.items[garment - context->layout.garments.items];
}

static SearchPeriod period_of(const StepContext *context, const IslandGarment *garment, Step step) {
    const Body *wearer = garment->agent == NONE ? NULL : cast_body(context->world->cast, garment->agent);
    return skin_pair_period(wearer, garment->model->spacing, step.index, step.count, context->world->scene->fps);
}

static void find_pairs(StepContext *context, const IslandPatch *patch, int64_t agent, const FaceQuery *query, Step step,
                       int steps) {
    const IslandGarment *cloth = &context->layout.garments.items[patch->garment];
    SkinPairList *list = list_of(context, cloth);
    int64_t before = list->pairs.count;
    skin_find_pairs(skin_in_step(context, agent, step), agent == cloth->agent ? worn_binding(context, cloth) : NULL,
                    query, steps, &list->pairs);
    if (list->pairs.count > before) ARRAY_PUSH(list->runs, (SkinPairRun){patch->id, agent, list->pairs.count - before});
}

/* In the world, around a query's blocks for so many steps. */
static Box swept_bounds(const FaceQuery *query, int steps) {
    Box box = box_empty();
    for (const FaceBounds *block = query->block_bounds; block < query->block_bounds + query->block_count; block++) {
        Vec3 way = vec_scale(row_vec(block->move), steps);
        box = box_union(box, (Box){vec_add(row_vec(block->low), vec_min(way, vec_all(0))),
                                   vec_add(row_vec(block->high), vec_max(way, vec_all(0)))});
    }
    return (Box){vec_add(box.low, query->origin), vec_add(box.high, query->origin)};
}

static void search_patch(StepContext *context, const IslandPatch *patch, Step step, int steps) {
    SolidsScratch *solids = &context->solids;
    const IslandGarment *garment = &context->layout.garments.items[patch->garment];
    FaceQuery query = patch_faces(context, patch, solids->corners.items);
    if (!query.block_count) return;
    ARRAY_RENEW(solids->block_bounds, query.block_count);
    SIMD_PICK(context->layout.simd, faces_bound_blocks)(&query, solids->block_bounds.items);
    query.block_bounds = solids->block_bounds.items;
    if (garment->agent != NONE) find_pairs(context, patch, garment->agent, &query, step, steps);
    Indices others = other_bodies(context, garment, swept_bounds(&query, steps), step);
    ARRAY_EACH (agent, others) find_pairs(context, patch, *agent, &query, step, steps);
}

static void make_contacts(StepContext *context, const IslandGarment *garment, const SkinPairRun *run,
                          const SkinPair *pairs, Step step) {
    ClothKind kind = run->agent == garment->agent ? OWN_CLOTHES : garment->agent == NONE ? FREE_CLOTH : OTHERS_CLOTHES;
    if (kind != OWN_CLOTHES && !is_there(context, run->agent, step)) return;
    FaceQuery query = {.start = context->state.start.items,
                       .corners = context->solids.corners.items,
                       .pass_seconds = step.seconds / MATERIAL_PASSES * (float)skin_pass_stride(step),
                       .thickness = garment->thickness,
                       .contacts = &context->solids.skin_contacts};
    skin_meet_pairs(skin_in_step(context, run->agent, step), kind, &query, pairs, run->count);
}

/* What a patch keeps is one of these and then its pairs. */
typedef struct {
    int64_t frame;
    int32_t index, count; /* of the step that may go on with them */
} KeptFor;

typedef struct {
    int64_t agent;
    SkinPair pair;
} KeptPair;

/* Returns false if the patch has kept none for this step, as when its steps have become shorter. */
static bool recall_pairs(const StepContext *context, const IslandPatch *patch, Step step, SkinPairList *list) {
    Bytes kept = context->solids.kept_skin_pairs.items[patch - context->layout.patches.items];
    KeptFor now = {step.staging->frame, step.index, step.count};
    if (!kept.count || memcmp(kept.items, &now, sizeof now) != 0) return false;
    const FeatureBlock *blocks = context->layout.blocks.items + patch->first_block[FEATURE_TRIANGLE];
    for (int64_t at = sizeof now; at < kept.count; at += (int64_t)sizeof(KeptPair)) {
        KeptPair one;
        memcpy(&one, kept.items + at, sizeof one);
        for (int k = 0; k < 3; k++)
            one.pair.rows[k] = blocks[one.pair.triangle / BATCH].corner[k][one.pair.triangle % BATCH];
        ARRAY_PUSH(list->pairs, one.pair);
        ARRAY_PUSH(list->runs, (SkinPairRun){patch->id, one.agent, 1});
    }
    return true;
}

void skin_pairs_load(StepContext *context, OwnedPatches owned, Indices chosen) {
    const IslandLayout *layout = &context->layout;
    SolidsScratch *solids = &context->solids;
    while (solids->skin_pairs.count < layout->garments.count) ARRAY_PUSH(solids->skin_pairs, (SkinPairList){0});
    Bytes *kept = ARRAY_RESIZE(solids->kept_skin_pairs, layout->patches.count);
    ARRAY_EACH (patch, layout->patches)
        *kept++ = patch->row_count ? owned.items[*chosen.items++].skin_pairs : (Bytes){0};
}

/* Takes the patch's pairs off the front of a view of the list. */
static void keep_pairs(OwnedPatch *patch, KeptFor next, SkinPairList *left) {
    bytes_append(&patch->next_skin_pairs, &next, sizeof next);
    for (; left->runs.count && left->runs.items->patch == patch->id; left->runs.items++, left->runs.count--)
        for (int64_t i = 0; i < left->runs.items->count; i++)
            bytes_append(&patch->next_skin_pairs, &(KeptPair){left->runs.items->agent, *left->pairs.items++},
                         sizeof(KeptPair));
}

void skin_pairs_unload(const StepContext *context, OwnedPatches owned, Indices chosen, Step last) {
    ARRAY_EACH (garment, context->layout.garments) {
        bool goes_on = context->world->scene->agents.count && period_of(context, garment, last).steps > 1;
        SkinPairList left = *list_of(context, garment);
        for (int64_t i = 0; garment->local && i < garment->local->patches.count; i++) {
            OwnedPatch *patch = &owned.items[*chosen.items++];
            patch->next_skin_pairs.count = 0;
            if (goes_on) keep_pairs(patch, (KeptFor){last.staging->frame, last.index + 1, last.count}, &left);
        }
    }
}

static void renew_pairs(StepContext *context, const IslandGarment *garment, Step step, SearchPeriod period) {
    const IslandLayout *layout = &context->layout;
    SkinPairList *list = list_of(context, garment);
    list->pairs.count = list->runs.count = 0;
    for (int32_t i = garment->first_patch; i < layout->patches.count && layout_patch_garment(layout, i) == garment;
         i++) {
        const IslandPatch *patch = &layout->patches.items[i];
        if (patch->row_count && (period.searches || !recall_pairs(context, patch, step, list)))
            search_patch(context, patch, step, period.steps);
    }
}

/* Runs with one agent are taken together, so that vectors are full. */
static void meet_pairs(StepContext *context, const IslandGarment *garment, Step step) {
    const SkinPairList *list = list_of(context, garment);
    const SkinPair *pairs = list->pairs.items;
    for (int64_t i = 0; i < list->runs.count;) {
        SkinPairRun all = list->runs.items[i++];
        for (; i < list->runs.count && list->runs.items[i].agent == all.agent; i++)
            all.count += list->runs.items[i].count;
        make_contacts(context, garment, &all, pairs, step);
        pairs += all.count;
    }
}

void meet_skin_with_faces(StepContext *context, Step step) {
    ARRAY_EACH (garment, context->layout.garments) {
        SearchPeriod period = period_of(context, garment, step);
        if (period.searches || context->solids.kept_skin_pairs.count) renew_pairs(context, garment, step, period);
        meet_pairs(context, garment, step);
    }
    context->solids.kept_skin_pairs.count = 0;
}
