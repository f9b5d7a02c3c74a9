#include "step/cloth/sleep.h"

#include "cloth/state/stillness.h"
#include "step/cloth/context.h"
#include "step/cloth/levels.h"
#include "step/cloth/stored.h"

/* A patch must have lain still for the first, or stayed in place for the second. */
static const double STILL_SECONDS = 0.2, STAYING_SECONDS = 1;

/* Without weight, slow cloth would drift on. Particles need the faces of each step. */
static bool may_sleep(const Cloth *cloth, const SliceJob *job, const GarmentInstance *instance) {
    return !instance->agent && job->staging.stage == STAGE_SHOT && job->simulated[instance->id] &&
           vec_length(cloth->world->scene->gravity) > 0 && !cloth->keeps_faces && !stored_is_playing(cloth, instance);
}

static uint8_t frames_to_sleep(const Cloth *cloth) {
    return (uint8_t)clamp(ceil(STILL_SECONDS * cloth->world->scene->fps), 2, UINT8_MAX);
}

static bool is_pulled_anew(const SliceJob *job, const Garment *garment, Span time) {
    ARRAY_EACH (pin, garment->pins)
        if (motion_changes(&pin->motion, time.from, time.to) ||
            (pin->active.from > time.from && pin->active.from <= time.to) ||
            (pin->active.to >= time.from && pin->active.to <= time.to))
            return true;
    return (garment_shrinks(garment) || garment_is_sewn(garment)) &&
           staging_fitted_time(&job->staging, NULL, garment) > time.from;
}

static bool is_in_wind(const Cloth *cloth, const Winds *winds, const OwnedPatch *patch) {
    if (cloth->world->scene->air.density == 0) return false;
    if (!winds->velocities.count) return vec_length(winds->uniform) > 0;
    const Vec3 *wind = winds->velocities.items + winds->first_of_owned.items[patch - cloth->owned.items];
    for (int32_t i = 0; i < patch->vertex_count; i++)
        if (vec_length(wind[i]) > 0) return true;
    return false;
}

static bool solids_change_near(const Cloth *cloth, const OwnedPatch *patch, Span time) {
    SolidsScratch *solids = &cloth->context->solids;
    Groups groups = instance_groups(cloth->world->scene, patch->instance);
    walls_set(solids->walls, time.from, time.to);
    nearby_find(solids->nearby, patch->predicted, groups, &solids->near_agents);
    return solids->near_agents.count || walls_change_near(solids->walls, groups, patch->predicted);
}

/* Returns whether all of the patches are ready to sleep. Those that are disturbed start their count again. */
static bool stay_still(const Cloth *cloth, const SliceJob *job, OwnedPatches patches, Span time, bool disturbed) {
    bool ready = true;
    ARRAY_EACH (patch, patches) {
        uint8_t *count = &patch->vertices->stillness.still_frames;
        if (*count && (disturbed || is_in_wind(cloth, job->winds, patch) || solids_change_near(cloth, patch, time)))
            *count = 0;
        ready &= *count >= frames_to_sleep(cloth);
    }
    return ready;
}

/* It may have borne a sleeper, and is no longer there to say which. */
static bool has_any_just_gone(const Scene *scene, Span time) {
    ARRAY_EACH (garment, scene->garments)
        if (garment->active.to >= time.from - 1 / scene->fps && garment->active.to <= time.to) return true;
    return false;
}

void sleep_choose(Cloth *cloth, const SliceJob *job, uint8_t *levels) {
    const Scene *scene = cloth->world->scene;
    if (!scene->garments.count) return;
    Span time = {slice_start(job->slice, scene->fps), slice_end(job->slice, scene->fps)};
    bool any_gone = has_any_just_gone(scene, time);
    EACH_OWNED_INSTANCE (patches, cloth->owned) {
        const GarmentInstance *instance = patches.items->instance;
        if (instance->agent) continue;
        bool disturbed =
            any_gone || !may_sleep(cloth, job, instance) || is_pulled_anew(job, instance_garment(instance), time);
        if (stay_still(cloth, job, patches, time, disturbed)) levels[instance->outfit] = LEVEL_ASLEEP;
    }
}

void sleep_hold(Cloth *cloth, const uint8_t *levels) {
    int samples = cloth->world->scene->output.samples;
    ARRAY_EACH (patch, cloth->owned) {
        if (levels[patch->instance->outfit] != LEVEL_ASLEEP) continue;
        if (!patch->next) patch->next = NEW(ClothVertex, patch->vertex_count);
        COPY(patch->next, patch->vertices, patch->vertex_count);
        for (int32_t i = 0; i < patch->vertex_count; i++) CLEAR(patch->next[i].mean_velocity, 3);
        for (int sample = 1; sample < samples; sample++)
            for (int32_t i = 0; i < patch->vertex_count; i++)
                owned_samples(patch, samples, sample)[i] = vertex_sample(&patch->next[i]);
        patch->observed = patch->predicted;
        patch->work = IDLE_WORK * patch->vertex_count;
        patch->totals = (MoveTotals){0};
    }
}

/* All patches note their places in the same frames, so that those of a garment are ready together. Cloth that hangs
 * from pins may be bouncing about its true shape, and must lie still. */
void sleep_note_motion(const Cloth *cloth, const SliceJob *job, OwnedPatch *patch) {
    if (!may_sleep(cloth, job, patch->instance)) return;
    double fps = cloth->world->scene->fps;
    PatchFrame frame = {patch->vertices, patch->next, patch->vertex_count, 1 / fps};
    int frames = has_lain_still(frame) ? patch->vertices->stillness.still_frames + 1 : 0;
    bool stayed = has_stayed_in_place(frame);
    if (!instance_garment(patch->instance)->pins.count &&
        job->slice.frame % (int64_t)ceil(STAYING_SECONDS * fps) == 0) {
        if (stayed) frames = frames_to_sleep(cloth);
        note_places(frame);
    }
    patch->next->stillness.still_frames = (uint8_t)MIN(frames, frames_to_sleep(cloth));
}
