#include "step/cloth/winds.h"

void winds_sample(Cloth *cloth, const ClothAir *air) {
    Winds *winds = &cloth->winds;
    winds->uniform = air->uniform;
    if (!air->sample) return;
    winds->velocities.count = winds->first_of_owned.count = 0;
    ARRAY_EACH (patch, cloth->owned) {
        ARRAY_PUSH(winds->first_of_owned, winds->velocities.count);
        for (int32_t i = 0; i < patch->vertex_count; i++)
            ARRAY_PUSH(winds->velocities, fixed_vec(patch->vertices[i].position));
    }
    air->sample(air->context, winds->velocities.items, winds->velocities.count, winds->velocities.items);
}
