#include "step/cloth/stitched.h"

#include "core/sort.h"

const GarmentInstance *stitched_instance(const Cloth *cloth, const GarmentInstance *instance, int32_t number) {
    Outfit among = instance->agent ? outfit_at(cloth->instances, instance->outfit)
                                   : (Outfit){cloth->instances.free.items, cloth->instances.free.count};
    ARRAY_EACH (other, among)
        if (instance_garment(other)->number == number) return other;
    return NULL;
}

static int64_t patch_of_vertex(const GarmentInstance *instance, int32_t vertex) {
    const Topology *topology = instance_topology(instance);
    return instance->first_patch + topology->patch_of_slot[topology->slot_of_vertex[vertex]];
}

PatchLinks stitched_patches(const Cloth *cloth) {
    ARRAY(Keyed) found = {0};
    EACH_OWNED_INSTANCE (patches, cloth->owned) {
        const GarmentInstance *instance = patches.items->instance, *other = NULL;
        int32_t number = NONE;
        ARRAY_EACH (stitch, instance_garment(instance)->stitches) {
            if (stitch->other != number) other = stitched_instance(cloth, instance, number = stitch->other);
            int64_t own = patch_of_vertex(instance, stitch->vertex);
            if (!other || cloth->owner[own] != ranks_self(cloth->world->ranks)) continue;
            uint64_t key =
                (uint64_t)patch_of_vertex(other, stitch->other_vertex) << 24 | (uint64_t)(own - instance->first_patch);
            if (!found.count || found.items[found.count - 1].key != key) ARRAY_PUSH(found, (Keyed){key, own});
        }
    }
    sort_keyed(found.items, found.count);
    PatchLinks links = {0};
    ARRAY_EACH (link, found)
        if (link == found.items || link->key != link[-1].key || link->value != link[-1].value)
            ARRAY_PUSH(links, (PatchLink){(int32_t)owned_find(cloth->owned, link->value), (int64_t)(link->key >> 24)});
    ARRAY_FREE(found);
    return links;
}
