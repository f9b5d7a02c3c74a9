#include "step/cloth/sleep.h"

#include "step/cloth/context.h"
#include "step/cloth/levels.h"
#include "step/cloth/stored.h"

/* No vertex may have been faster than this many metres a second, for so many seconds. */
static const double STILL_SPEED = 5e-4, STILL_SECONDS = 0.2;

/* Without weight, slow cloth would drift on. Particles need the faces of each step. */
static bool may_sleep(const Cloth *cloth, const SliceJob *job, const GarmentInstance *instance) {
    return !instance->agent && job->staging.stage == STAGE_SHOT && job->simulated[instance->id] &&
           vec_length(cloth->world->scene->gravity) > 0 && !cloth->keeps_faces && !stored_is_playing(cloth, instance);
}

static uint64_t slices_to_sleep(const Cloth *cloth) {
    return (uint64_t)fmax(ceil(STILL_SECONDS * cloth->world->scene->fps), 2);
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
        uint64_t *count = &patch->vertices->still_slices;
        if (*count && (disturbed || is_in_wind(cloth, job->winds, patch) || solids_change_near(cloth, patch, time)))
            *count = 0;
        ready &= *count >= slices_to_sleep(cloth);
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

static bool has_lain_still(const OwnedPatch *patch, double seconds) {
    for (int32_t i = 0; i < patch->vertex_count; i++) {
        const ClothVertex *now = &patch->next[i];
        double moved = vec_distance(fixed_vec(now->position), fixed_vec(patch->vertices[i].position));
        if (moved > STILL_SPEED * seconds || vec_length(floats_vec(now->mean_velocity)) > STILL_SPEED) return false;
    }
    return true;
}

void sleep_note_motion(const Cloth *cloth, const SliceJob *job, OwnedPatch *patch) {
    if (!may_sleep(cloth, job, patch->instance)) return;
    bool still = has_lain_still(patch, 1 / cloth->world->scene->fps);
    patch->next->still_slices = still ? MIN(patch->vertices->still_slices + 1, slices_to_sleep(cloth)) : 0;
}
