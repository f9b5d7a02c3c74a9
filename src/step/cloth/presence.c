#include "step/cloth/presence.h"

#include "step/cloth/rescue.h"

/* A garment that has a cue in one frame comes or goes within so many frames of it. */
enum { CUE_REACH = 2 };

static void add_cues(Cloth *cloth, int64_t instance, Span active) {
    double fps = cloth->world->scene->fps;
    for (int end = 0; end < 2; end++) {
        double time = end ? active.to : active.from;
        if (end ? time < INFINITY : time > 0) ARRAY_PUSH(cloth->cues, (Keyed){sort_key_of(time * fps), instance});
    }
}

void presence_list_cues(Cloth *cloth) {
    EACH_OUTFIT (outfit, cloth->instances)
        for (const GarmentInstance *instance = outfit.items; instance < outfit.items + outfit.count; instance++) {
            add_cues(cloth, instance->id, instance_garment(instance)->active);
            if (instance->agent) add_cues(cloth, instance->id, instance->agent->active);
        }
    sort_keyed(cloth->cues.items, cloth->cues.count);
}

static Rows cues_near(const Cloth *cloth, int64_t frame) {
    int64_t first = sort_find(cloth->cues.items, cloth->cues.count, sort_key_of((double)(frame - CUE_REACH)));
    int64_t end = sort_find(cloth->cues.items, cloth->cues.count, sort_key_of((double)(frame + CUE_REACH)));
    return (Rows){first, end - first};
}

bool takes_part(const Cloth *cloth, const GarmentInstance *instance, int64_t frame) {
    const Scene *scene = cloth->world->scene;
    if (frame <= 0 && agent_preroll(scene, instance->agent) == 0) return false;
    return (!instance->agent || instance->agent->simulate) &&
           instance_active(instance, ((double)frame - 0.5) / scene->fps);
}

/* Returns whether the garment is new in this frame. */
static bool renew(Cloth *cloth, const GarmentInstance *instance, int64_t frame) {
    cloth->simulated[instance->id] = takes_part(cloth, instance, frame);
    return cloth->simulated[instance->id] && !takes_part(cloth, instance, frame - 1);
}

static bool renew_all(Cloth *cloth, int64_t frame) {
    bool newcomers = false;
    EACH_OUTFIT (outfit, cloth->instances)
        for (int64_t i = 0; i < outfit.count; i++) newcomers |= renew(cloth, &outfit.items[i], frame);
    return newcomers;
}

/* A garment that fails in the pre-roll stays out of it. Otherwise it is back in the next frame. */
bool presence_follow_frame(Cloth *cloth, int64_t frame) {
    bool newcomers = frame == 1;
    if (frame == 1 || frame - 1 != cloth->simulated_in) newcomers |= renew_all(cloth, frame);
    cloth->simulated_in = frame;
    OutfitWalk outfit;
    Rows cues = frame > 0 ? cues_near(cloth, frame) : (Rows){0};
    for (int64_t cue = cues.first; cue < cues.first + cues.count; cue++)
        newcomers |= renew(cloth, instance_glance(cloth->instances, cloth->cues.items[cue].value, &outfit), frame);
    Rescues rescued = rescues_of_frame(cloth, frame - 1);
    ARRAY_EACH (rescue, rescued)
        cloth->simulated[rescue->instance] =
            frame > 0 && takes_part(cloth, cloth_instance(cloth, rescue->instance), frame);
    return newcomers || (frame > 0 && rescued.count);
}

static bool enters_after(const Cloth *cloth, const GarmentInstance *instance, int64_t frame) {
    bool was_there = frame == 0 ? instance_active(instance, 0) : takes_part(cloth, instance, frame);
    return instance->agent && !was_there && takes_part(cloth, instance, frame + 1);
}

bool *presence_entrants(const Cloth *cloth, int64_t frame, bool shown) {
    OutfitWalk outfit;
    bool *chosen = NULL;
    Rows cues = cues_near(cloth, frame);
    for (int64_t cue = cues.first; cue < cues.first + cues.count; cue++) {
        const GarmentInstance *entrant = instance_glance(cloth->instances, cloth->cues.items[cue].value, &outfit);
        if (!enters_after(cloth, entrant, frame) || instance_active(entrant, cloth->time) != shown) continue;
        if (!chosen) chosen = NEW(bool, cloth->instances.count);
        for (int64_t i = 0; i < outfit.count; i++)
            chosen[outfit.items[i].id] = takes_part(cloth, &outfit.items[i], frame + 1);
    }
    return chosen;
}
