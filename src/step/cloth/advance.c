/* One frame of the cloth, slice by slice: who is simulated, what the wearers' roots do to their clothes, and what
 * becomes of the garments that are not simulated or have failed. cloth_advance at the end is the outline. */
#include "cloth/solids/placing.h"
#include "cloth/wearer/carry.h"
#include "step/cloth/balance.h"
#include "step/cloth/blends.h"
#include "step/cloth/boulders.h"
#include "step/cloth/dress.h"
#include "step/cloth/levels.h"
#include "step/cloth/overlaps.h"
#include "step/cloth/presence.h"
#include "step/cloth/report.h"
#include "step/cloth/rescue.h"
#include "step/cloth/slice.h"
#include "step/cloth/stored.h"
#include "step/cloth/winds.h"

static bool is_simulated(const Cloth *cloth, OwnedPatches patches) {
    return cloth->simulated[patches.items->instance->id];
}

/* Dresses the garments that enter after a frame: those that the frame already shows before it is stored, and the others
 * afterwards. The rest of their outfits are dressed again with them, or the layers would cross. */
static void dress_entrants(Cloth *cloth, int64_t frame, bool shown, Vec3 wind) {
    bool *chosen = presence_entrants(cloth, frame, shown);
    if (chosen) dress_out_of_sight(cloth, (Staging){cloth->world->cast, STAGE_PREROLL, frame}, chosen, wind);
    free(chosen);
}

static void begin_frame(Cloth *cloth, SliceJob *job, const ClothAir *air) {
    Slice slice = job->slice;
    Timers *timers = cloth->world->timers;
    job->suspect = presence_follow_frame(cloth, slice.frame);
    levels_follow_frame(cloth, &job->staging, slice.frame);
    cloth_balance(cloth, job);
    timers_enter(timers, PHASE_BODIES);
    if (slice.frame > 0) dress_entrants(cloth, slice.frame - 1, false, air->uniform);
    EACH_OWNED_INSTANCE (patches, cloth->owned)
        if (slice.frame > 0 && patches.items->instance->agent && is_simulated(cloth, patches))
            carry_over_cut(patches, cloth->world->cast, slice.frame, cloth_step_seconds(cloth));
    if (slice.frame > 0) overlaps_follow_frame(cloth, slice.frame);
    timers_enter(timers, PHASE_AIR);
    winds_sample(cloth, air);
}

/* A free garment that is not active waits where it is, and one that has failed goes along with its pins. If it failed
 * in the frame before as well, its shape is the likely cause, and it would fail in every frame to come. */
static void finish_slice(Cloth *cloth, Slice slice) {
    const Scene *scene = cloth->world->scene;
    cloth->time = slice_end(slice, scene->fps);
    ARRAY_EACH (patch, cloth->owned) {
        const GarmentInstance *instance = patch->instance;
        free(patch->loads);
        patch->loads = NULL;
        if (cloth->simulated[instance->id]) continue;
        patch->work = IDLE_WORK * patch->vertex_count;
        if (!instance->agent && takes_part(cloth, instance, slice.frame))
            place_with_pins(patch, (Span){slice_start(slice, scene->fps), cloth->time},
                            slice.frame > 0 && was_rescued(cloth, instance->id, slice.frame - 1));
        else
            patch->swept.count = 0;
        for (int32_t i = 0; !instance->agent && slice.frame > 0 && i < patch->vertex_count; i++)
            CLEAR(patch->vertices[i].mean_velocity, 3);
    }
}

/* Worn clothes that are not simulated follow the skin. */
static void place_idle_clothes(Cloth *cloth, int64_t frame) {
    Staging staging = {cloth->world->cast, STAGE_SHOT, frame};
    EACH_OWNED_INSTANCE (patches, cloth->owned)
        if (patches.items->instance->agent && !is_simulated(cloth, patches) &&
            !is_blending(cloth, patches.items->instance, frame))
            place_patches(patches, &staging, cloth->time, cloth_step_seconds(cloth));
}

/* Clothes that cannot even be put on in still air are left on the skin. */
static void dress_rescued(Cloth *cloth, int64_t frame) {
    bool *rescued = NEW(bool, cloth->instances.count), *dressed = NEW(bool, cloth->instances.count), any = false;
    Rescues rescues = rescues_of_frame(cloth, frame);
    ARRAY_EACH (rescue, rescues)
        any |= dressed[rescue->instance] = rescued[rescue->instance] =
            cloth_instance(cloth, rescue->instance)->agent != NULL;
    if (any) dress_out_of_sight(cloth, (Staging){cloth->world->cast, STAGE_RESCUE, frame}, dressed, vec_all(0));
    Staging staging = {cloth->world->cast, STAGE_SHOT, frame};
    EACH_OWNED_INSTANCE (patches, cloth->owned) {
        int64_t id = patches.items->instance->id;
        if (rescued[id] && !dressed[id]) place_patches(patches, &staging, cloth->time, cloth_step_seconds(cloth));
    }
    free(dressed);
    free(rescued);
}

static void finish_frame(Cloth *cloth, int64_t frame) {
    const Cast *cast = cloth->world->cast;
    EACH_OWNED_INSTANCE (patches, cloth->owned)
        if (frame == 0 && patches.items->instance->agent && is_simulated(cloth, patches))
            carry_on_arrival(patches, cast, 0, cloth_step_seconds(cloth));
    stored_release(cloth);
    place_idle_clothes(cloth, frame);
    if (frame > 0) blends_advance(cloth, frame);
    dress_entrants(cloth, frame, true, cloth->winds.uniform);
    if (rescues_of_frame(cloth, frame).count) {
        dress_rescued(cloth, frame);
        cloth_report_rescues(cloth, frame);
    }
    stored_end_frame(cloth, frame);
    EACH_OWNED_INSTANCE (patches, cloth->owned)
        if (frame > 0 && !is_simulated(cloth, patches) && !is_blending(cloth, patches.items->instance, frame))
            place_samples(patches, &(Staging){cast, STAGE_SHOT, frame}, cloth_step_seconds(cloth));
}

/* With no pre-roll, only agents dress before frame 0, and the other cloth starts after it. */
static bool is_first(const Cloth *cloth, Slice slice) {
    return slice.index == 0 &&
           (slice.frame == cloth->first_slice.frame || (slice.frame == 1 && cloth->world->scene->preroll == 0));
}

/* Later in the run, only garments that have just met count as starting crossed. */
static void keep_new_tangles(const Cloth *cloth, GarmentPairs *tangles, int64_t frame) {
    int64_t kept = 0;
    ARRAY_EACH (pair, *tangles) {
        const GarmentInstance *a = cloth_instance(cloth, pair->garment), *b = cloth_instance(cloth, pair->other);
        if (!takes_part(cloth, a, frame - 1) || !takes_part(cloth, b, frame - 1) ||
            (frame == 1 && a->outfit != b->outfit))
            tangles->items[kept++] = *pair;
    }
    tangles->count = kept;
}

void cloth_advance(Cloth *cloth, Slice slice, const ClothAir *air) {
    if (!cloth->instances.count) return;
    Timers *timers = cloth->world->timers;
    Phase phase = timers_enter(timers, PHASE_BALANCE);
    GarmentPairs tangles = {0};
    SliceJob job = {
        slice,     cloth_staging(cloth, slice.frame), cloth->simulated, cloth->wanted_level, .winds = &cloth->winds,
        .air = air};
    if (slice_starts_frame(slice)) begin_frame(cloth, &job, air);
    stored_begin_slice(cloth, slice);
    if (job.suspect || is_first(cloth, slice)) job.tangles = &tangles;
    timers_enter(timers, PHASE_SEARCH);
    boulders_find_garments(cloth);
    solve_slice(cloth, &job);
    timers_enter(timers, PHASE_BODIES);
    finish_slice(cloth, slice);
    if (!is_first(cloth, slice)) keep_new_tangles(cloth, &tangles, slice.frame);
    if (slice.frame == cloth->first_slice.frame && slice.index == 0)
        ARRAY_EACH (pair, cloth->crossed_as_modelled) ARRAY_PUSH(tangles, *pair);
    if (job.tangles) cloth_report_tangles(cloth, &tangles);
    if (slice_ends_frame(slice) && slice.frame >= 0) finish_frame(cloth, slice.frame);
    ARRAY_FREE(tangles);
    timers_enter(timers, phase);
}
