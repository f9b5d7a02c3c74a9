#include "step/cloth/blends.h"

#include "cloth/solids/take_placing.h"
#include "cloth/wearer/carry.h"
#include "step/cloth/layering.h"
#include "step/cloth/levels.h"
#include "step/cloth/slice.h"

/* Seconds: for which clothes are still steered after a blend, and before an agent is first seen. */
static const double CATCHING_UP = 0.2, LEAD_IN = 0.5;

bool is_blending(const Cloth *cloth, const GarmentInstance *instance, int64_t frame) {
    const Scene *scene = cloth->world->scene;
    if (!plays_take(cloth->world->cast, instance) || instance->agent->cue_count < 2) return false;
    double from = (double)(frame - 1) / scene->fps, to = (double)frame / scene->fps;
    return to > fmax(instance->agent->active.from, 0) - LEAD_IN && from < instance->agent->active.to &&
           playback_blends(cloth->world->cast, instance_agent(instance), from - CATCHING_UP, to);
}

/* Flags this rank's outfits that are blending, by instance and in a new block. NULL if no rank has any. */
static bool *choose_outfits(const Cloth *cloth, int64_t frame) {
    bool *chosen = NEW(bool, cloth->instances.count);
    int64_t any = false;
    EACH_OWNED_INSTANCE (patches, cloth->owned) {
        int64_t outfit = patches.items->instance->outfit;
        if (chosen[outfit] || !is_blending(cloth, patches.items->instance, frame)) continue;
        Outfit garments = outfit_at(cloth->instances, outfit);
        ARRAY_EACH (instance, garments) any = chosen[instance->id] = true;
    }
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, &any, 1);
    if (any) return chosen;
    free(chosen);
    return NULL;
}

static void start_blending(Cloth *cloth, OwnedPatches patches, const Staging *staging, double time) {
    start_from_takes(patches, staging, time, cloth_step_seconds(cloth));
    layering_lift_pins(cloth, patches, staging);
}

static void begin_frame(Cloth *cloth, OwnedPatches patches, const Staging *staging) {
    double start = slice_start((Slice){staging->frame, 0, 1}, cloth->world->scene->fps);
    if (is_blending(cloth, patches.items->instance, staging->frame - 1))
        carry_over_cut(patches, staging->cast, staging->frame, cloth_step_seconds(cloth));
    else
        start_blending(cloth, patches, staging, start);
}

/* For clothes that have failed, as in a blend that is far too quick. */
static void fall_back_on_chief_take(Cloth *cloth, OwnedPatches patches, const Staging *staging) {
    const Scene *scene = cloth->world->scene;
    for (Slice part = {staging->frame, 1, scene->output.samples}; part.index < part.count; part.index++)
        place_from_takes(patches, staging, slice_start(part, scene->fps), cloth_step_seconds(cloth), part.index);
    start_blending(cloth, patches, staging, staging_arrival(staging));
}

static void steer_through_frame(Cloth *cloth, SliceJob *job) {
    double fps = cloth->world->scene->fps;
    for (; job->slice.index < job->slice.count; job->slice.index++) {
        EACH_OWNED_INSTANCE (patches, cloth->owned)
            if (job->simulated[patches.items->instance->id])
                steer_to_takes(patches, &job->staging, slice_start(job->slice, fps), slice_end(job->slice, fps));
        solve_slice(cloth, job);
    }
}

static bool may_blend(const Scene *scene) {
    ARRAY_EACH (crowd, scene->crowds)
        if (scene->performers.count && crowd->takes > 0 && crowd->cues.count) return true;
    return false;
}

void blends_advance(Cloth *cloth, int64_t frame) {
    bool *chosen = cloth->world->cast->takes && may_blend(cloth->world->scene) ? choose_outfits(cloth, frame) : NULL;
    if (!chosen) return;
    uint8_t *levels = NEW(uint8_t, cloth->instances.count);
    const Winds still = {0};
    SliceJob job = {
        {frame, 0, cloth->steps_per_frame}, {cloth->world->cast, STAGE_BLEND, frame}, chosen, levels, .winds = &still};
    levels_choose(cloth, &job.staging, frame, frame, chosen, levels);
    EACH_OWNED_INSTANCE (patches, cloth->owned)
        if (chosen[patches.items->instance->id]) begin_frame(cloth, patches, &job.staging);
    steer_through_frame(cloth, &job);
    EACH_OWNED_INSTANCE (patches, cloth->owned) {
        if (!is_blending(cloth, patches.items->instance, frame)) continue;
        if (!chosen[patches.items->instance->id]) fall_back_on_chief_take(cloth, patches, &job.staging);
        ARRAY_EACH (patch, patches) patch->swept.count = 0;
    }
    free(levels);
    free(chosen);
}

void blends_lead_in(Cloth *cloth) {
    for (int64_t frame = -(int64_t)ceil(LEAD_IN * cloth->world->scene->fps); frame <= 0; frame++)
        blends_advance(cloth, frame);
}
