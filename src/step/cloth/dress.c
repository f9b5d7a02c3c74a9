#include "step/cloth/dress.h"

#include "cloth/solids/placing.h"
#include "cloth/wearer/carry.h"
#include "step/cloth/layering.h"
#include "step/cloth/levels.h"
#include "step/cloth/slice.h"

void dress_out_of_sight(Cloth *cloth, Staging staging, bool *chosen, Vec3 wind) {
    int64_t first = staging.frame + 1 - staging_hidden_frames(&staging);
    uint8_t *wanted = NEW(uint8_t, cloth->instances.count);
    Winds winds = {.uniform = wind};
    SliceJob job = {{first, 0, 1}, staging, chosen, wanted, .winds = &winds};
    levels_choose(cloth, &staging, first, staging.frame, chosen, wanted);
    EACH_OWNED_INSTANCE (patches, cloth->owned) {
        if (!chosen[patches.items->instance->id]) continue;
        place_patches(patches, &staging, slice_start(job.slice, cloth->world->scene->fps), cloth_step_seconds(cloth));
        layering_tuck(cloth, patches, &staging, NULL);
    }
    for (; job.slice.frame <= staging.frame; job.slice.frame++) solve_slice(cloth, &job);
    EACH_OWNED_INSTANCE (patches, cloth->owned) {
        if (!chosen[patches.items->instance->id]) continue;
        carry_on_arrival(patches, cloth->world->cast, staging.frame, cloth_step_seconds(cloth));
        ARRAY_EACH (patch, patches) patch->swept.count = 0;
    }
    free(wanted);
}
