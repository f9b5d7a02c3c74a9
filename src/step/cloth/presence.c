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
    ARRAY_EACH (instance, cloth->instances) {
        add_cues(cloth, cloth_instance_id(cloth, instance), instance_garment(instance)->active);
        if (instance->agent) add_cues(cloth, cloth_instance_id(cloth, instance), instance->agent->active);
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
static bool renew(Cloth *cloth, int64_t instance, int64_t frame) {
    cloth->simulated[instance] = takes_part(cloth, &cloth->instances.items[instance], frame);
    return cloth->simulated[instance] && !takes_part(cloth, &cloth->instances.items[instance], frame - 1);
}

/* A garment that fails in the pre-roll stays out of it. Otherwise it is back in the next frame. */
bool presence_follow_frame(Cloth *cloth, int64_t frame) {
    bool afresh = frame == 1 || frame - 1 != cloth->simulated_in, newcomers = frame == 1;
    cloth->simulated_in = frame;
    for (int64_t i = 0; afresh && i < cloth->instances.count; i++) newcomers |= renew(cloth, i, frame);
    Rows cues = frame > 0 ? cues_near(cloth, frame) : (Rows){0};
    for (int64_t i = 0; i < cues.count; i++) newcomers |= renew(cloth, cloth->cues.items[cues.first + i].value, frame);
    Rescues rescued = rescues_of_frame(cloth, frame - 1);
    ARRAY_EACH (rescue, rescued)
        cloth->simulated[rescue->instance] =
            frame > 0 && takes_part(cloth, &cloth->instances.items[rescue->instance], frame);
    return newcomers || (frame > 0 && rescued.count);
}

static bool enters_after(const Cloth *cloth, const GarmentInstance *instance, int64_t frame) {
    bool was_there = frame == 0 ? instance_active(instance, 0) : takes_part(cloth, instance, frame);
    return instance->agent && !was_there && takes_part(cloth, instance, frame + 1);
}

bool *presence_entrants(const Cloth *cloth, int64_t frame, bool shown) {
    GarmentInstances all = cloth->instances;
    bool *chosen = NULL;
    Rows cues = cues_near(cloth, frame);
    for (int64_t cue = cues.first; cue < cues.first + cues.count; cue++) {
        const GarmentInstance *entrant = &all.items[cloth->cues.items[cue].value];
        if (!enters_after(cloth, entrant, frame) || instance_active(entrant, cloth->time) != shown) continue;
        if (!chosen) chosen = NEW(bool, all.count);
        for (int64_t i = entrant->outfit; i < all.count && all.items[i].outfit == entrant->outfit; i++)
            chosen[i] = takes_part(cloth, &all.items[i], frame + 1);
    }
    return chosen;
}
