#include "step/cloth/retry.h"

#include "step/cloth/balance.h"
#include "step/cloth/stitched.h"

double retry_most_work(const Cloth *cloth, const OwnedPatch *patch, unsigned levels) {
    if (__builtin_popcount(levels) == 1) return patch->work;
    double highest = level_multiple(31 - __builtin_clz(levels));
    return patch->work / patch->pace * (level_multiple(cloth->wanted_level[patch->instance->outfit]) + highest);
}

bool retry_pays(const Cloth *cloth, const SliceJob *job) {
    return !job->sparse && !stitches_join_outfits(cloth->world->scene);
}

/* Returns whether any of this rank's outfits was taken in. */
static bool spread(const Cloth *cloth, const SliceJob *job, const uint8_t *levels, uint8_t *stepping) {
    PlanRequest request = {cloth_meeting(cloth, &job->staging), .level = ANY_LEVEL, .observed = true};
    NodeLinks links = plan_link_outfits(cloth, request);
    Nodes outfits = owned_outfits(cloth);
    ARRAY_EACH (outfit, outfits) outfit->peak = stepping[outfit->id] != LEVEL_SETTLED;
    Components near = components_find(cloth->world->ranks, outfits, links);
    bool any = false;
    ARRAY_EACH (outfit, outfits) {
        if (outfit->peak || !near.all.items[near.of_node[outfit - outfits.items]].peak) continue;
        stepping[outfit->id] = levels[outfit->id];
        any = true;
    }
    components_free(&near);
    ARRAY_FREE(outfits);
    ARRAY_FREE(links);
    return any;
}

void retry_narrow(const Cloth *cloth, const SliceJob *job, const uint8_t *levels, uint8_t *stepping) {
    Nodes outfits = owned_outfits(cloth);
    ARRAY_EACH (outfit, outfits)
        stepping[outfit->id] = stepping[outfit->id] == levels[outfit->id] ? LEVEL_SETTLED : levels[outfit->id];
    ARRAY_FREE(outfits);
    spread(cloth, job, levels, stepping);
}

bool retry_widen(const Cloth *cloth, const SliceJob *job, const uint8_t *levels, uint8_t *stepping) {
    int64_t any = spread(cloth, job, levels, stepping);
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, &any, 1);
    return any;
}
