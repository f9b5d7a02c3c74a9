#include "cloth/state/patches.h"

#include "core/sort.h"

#include <stddef.h>

/* Predicted bounds leave room for an acceleration in m/s², and for a share of the motion. */
static const double UNFORESEEN_ACCELERATION = 25, UNFORESEEN_SHARE = 0.25;

OwnedPatch owned_create(GarmentInstances instances, int64_t id) {
    OwnedPatch patch = {id, instance_of_patch(instances, id), .pace = 1};
    patch.index = (int32_t)(id - patch.instance->first_patch);
    patch.vertex_count = instance_topology(patch.instance)->patches.items[patch.index].slot_count;
    patch.vertices = NEW(ClothVertex, patch.vertex_count);
    return patch;
}

void owned_free_outcome(OwnedPatch *patch) {
    free(patch->next);
    free(patch->samples);
    ARRAY_FREE(patch->swept);
    ARRAY_FREE(patch->pushes);
    ARRAY_FREE(patch->touched);
    ARRAY_FREE(patch->next_skin_pairs);
}

void owned_free(OwnedPatch *patch) {
    free(patch->vertices);
    free(patch->loads);
    ARRAY_FREE(patch->skin_pairs);
    owned_free_outcome(patch);
}

VertexSample *owned_samples(OwnedPatch *patch, int samples, int sample) {
    if (!patch->samples) patch->samples = NEW(VertexSample, (int64_t)(samples - 1) * patch->vertex_count);
    return patch->samples + (int64_t)(sample - 1) * patch->vertex_count;
}

int64_t owned_find(OwnedPatches owned, int64_t id) {
    return count_below(owned.items, owned.count, sizeof(OwnedPatch), offsetof(OwnedPatch, id), id);
}

OwnedPatches owned_of_instance(OwnedPatches owned, int64_t first) {
    int64_t end = first;
    while (end < owned.count && owned.items[end].instance == owned.items[first].instance) end++;
    return (OwnedPatches){end > first ? owned.items + first : NULL, end - first, 0};
}

Box owned_predict_bounds(const OwnedPatch *patch, double seconds) {
    const GarmentInstance *instance = patch->instance;
    Box box = box_empty();
    double fastest = 0;
    for (int32_t i = 0; i < patch->vertex_count; i++) {
        Vec3 at = fixed_vec(patch->vertices[i].position), velocity = floats_vec(patch->vertices[i].velocity);
        if (!vec_finite(velocity)) velocity = vec_all(0); /* ranks must agree on which boxes overlap */
        box = box_with(box_with(box, at), vec_along(at, velocity, seconds));
        fastest = MAX(fastest, vec_dot(velocity, velocity));
    }
    double rim = instance_model(instance)->longest_edge[patch->index] * instance_scale(instance) +
                 2 * instance_thickness(instance);
    return box_grown(box, rim + (UNFORESEEN_ACCELERATION * seconds / 2 + UNFORESEEN_SHARE * sqrt(fastest)) * seconds);
}
