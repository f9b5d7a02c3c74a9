#include "step/cloth/blows.h"

#include "body/cuts.h"
#include "cloth/wearer/limb_speed.h"
#include "core/sort.h"
#include "step/cloth/balance.h"
#include "step/cloth/context.h"
#include "step/cloth/levels.h"

/* In m/s. Loose cloth slips aside from what is slower, as a walker's feet are. */
static const double SLOWEST_BLOW = 4.7;

typedef struct {
    int64_t outfit, level;
} Blow;

typedef ARRAY(Blow) Blows;

static double body_speed(const Staging *staging, int64_t agent) {
    double fps = staging->cast->scene->fps, end = (double)staging->frame / fps;
    Affine first = root_in_frame(staging->cast, agent, staging->frame, end - 1 / fps),
           last = root_in_frame(staging->cast, agent, staging->frame, end);
    return vec_distance(first.origin, last.origin) * fps +
           peak_limb_speed(staging, agent, staging->frame, staging->frame) * vec_length(last.x);
}

static uint8_t level_of_blow(const Cloth *cloth, const SliceJob *job, OwnedPatches patches) {
    SolidsScratch *solids = &cloth->context->solids;
    Groups groups = instance_groups(cloth->world->scene, patches.items->instance);
    double speed = 0;
    Indices agents = {0};
    ARRAY_EACH (patch, patches) {
        speed = fmax(speed, walls_speed_near(solids->walls, groups, patch->predicted));
        nearby_find(solids->nearby, patch->predicted, groups, &solids->near_agents);
        ARRAY_EACH (agent, solids->near_agents) ARRAY_PUSH(agents, *agent);
    }
    agents.count = sort_distinct(agents.items, agents.count);
    ARRAY_EACH (agent, agents) speed = fmax(speed, body_speed(&job->staging, *agent));
    ARRAY_FREE(agents);
    return speed > SLOWEST_BLOW ? level_to_follow(cloth, speed) : 0;
}

static void raise_split_outfits(const Cloth *cloth, Blows own, uint8_t *levels) {
    Blows all = {0};
    all.items = ranks_gather_all(cloth->world->ranks, own.items, own.count, sizeof *own.items, &all.count);
    ARRAY_EACH (blow, all) levels[blow->outfit] = (uint8_t)MAX(levels[blow->outfit], blow->level);
    ARRAY_FREE(all);
}

void blows_raise_levels(const Cloth *cloth, const SliceJob *job, uint8_t *levels) {
    const Scene *scene = cloth->world->scene;
    if (!scene->garments.count || is_set(scene->substeps)) return;
    Walls *walls = cloth->context->solids.walls;
    walls_set(walls, slice_start(job->slice, scene->fps), slice_end(job->slice, scene->fps));
    if (!scene->agents.count && !walls_change_anywhere(walls, ALL_GROUPS)) return;
    Blows split = {0};
    EACH_OWNED_INSTANCE (patches, cloth->owned) {
        const GarmentInstance *instance = patches.items->instance;
        if (instance->agent || !job->simulated[instance->id]) continue;
        uint8_t level = level_of_blow(cloth, job, patches);
        levels[instance->outfit] = MAX(levels[instance->outfit], level);
        if (level && !outfit_stays_whole(cloth, instance->outfit)) ARRAY_PUSH(split, (Blow){instance->outfit, level});
    }
    if (cloth->any_known) raise_split_outfits(cloth, split, levels);
    ARRAY_FREE(split);
}
