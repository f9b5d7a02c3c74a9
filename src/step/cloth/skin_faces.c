/* The faces of the cloth against bodies. Each patch is searched for pairs of a face and a sample of skin, and the steps
 * until the next search make their contacts from those. */
#include "cloth/collision/rules.h"
#include "step/cloth.h"
#include "step/cloth/solids.h"

static void find_pairs(StepContext *context, int32_t garment, int64_t agent, const FaceQuery *query, Step step,
                       int steps) {
    SolidsScratch *solids = &context->solids;
    const IslandGarment *cloth = &context->layout.garments.items[garment];
    int64_t before = solids->skin_pairs.count, runs = solids->skin_pair_runs.count;
    skin_find_pairs(skin_in_step(context, agent, step), agent == cloth->agent ? worn_binding(context, cloth) : NULL,
                    query, steps, &solids->skin_pairs);
    int64_t found = solids->skin_pairs.count - before;
    SkinPairRun *last = runs ? &solids->skin_pair_runs.items[runs - 1] : NULL;
    if (last && last->garment == garment && last->agent == agent)
        last->count += found;
    else if (found)
        ARRAY_PUSH(solids->skin_pair_runs, (SkinPairRun){garment, agent, found});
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
    if (garment->agent != NONE) find_pairs(context, patch->garment, garment->agent, &query, step, steps);
    Indices others = other_bodies(context, garment, swept_bounds(&query, steps), step);
    ARRAY_EACH (agent, others) find_pairs(context, patch->garment, *agent, &query, step, steps);
}

static void make_contacts(StepContext *context, const SkinPairRun *run, const SkinPair *pairs, Step step) {
    const IslandGarment *garment = &context->layout.garments.items[run->garment];
    ClothKind kind = run->agent == garment->agent ? OWN_CLOTHES : garment->agent == NONE ? FREE_CLOTH : OTHERS_CLOTHES;
    if (kind != OWN_CLOTHES && !is_there(context, run->agent, step)) return;
    FaceQuery query = {.start = context->state.start.items,
                       .corners = context->solids.corners.items,
                       .pass_seconds = step.seconds / MATERIAL_PASSES * (float)skin_pass_stride(step),
                       .thickness = garment->thickness,
                       .contacts = &context->solids.skin_contacts};
    skin_meet_pairs(skin_in_step(context, run->agent, step), kind, &query, pairs, run->count);
}

/* The pairs do not outlast a slice, and one may begin at any step of the base rate. So each of those has a search, or
 * particles anywhere in the scene would change the cloth. */
static SearchPeriod pair_search_period(const Scene *scene, Step step) {
    int base = cloth_steps_per_frame(scene), multiple = MAX(step.count / base, 1);
    return skin_search_period(step.index % multiple, multiple, scene->fps * base);
}

void meet_skin_with_faces(StepContext *context, Step step) {
    SolidsScratch *solids = &context->solids;
    SearchPeriod period = pair_search_period(context->world->scene, step);
    if (period.searches || !solids->has_searched_skin) {
        solids->skin_pairs.count = solids->skin_pair_runs.count = 0;
        ARRAY_EACH (patch, context->layout.patches)
            if (patch->row_count) search_patch(context, patch, step, period.steps);
        solids->has_searched_skin = true;
    }
    const SkinPair *pairs = solids->skin_pairs.items;
    ARRAY_EACH (run, solids->skin_pair_runs) {
        make_contacts(context, run, pairs, step);
        pairs += run->count;
    }
}
