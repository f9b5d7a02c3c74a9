#include "step/cloth/state.h"

bool outfit_active(const Outfit *outfit, double time) {
    time = fmax(time, 0);
    return span_holds(outfit_garment(outfit)->active, time) &&
           (!outfit->agent || span_holds(outfit->agent->active, time));
}

bool outfit_simulated(const Cloth *cloth, const Outfit *outfit, Slice slice) {
    if (slice.frame <= 0 && agent_preroll(cloth->world->scene, outfit->agent) == 0) return false;
    return (!outfit->agent || outfit->agent->simulate) &&
           outfit_active(outfit, slice_time(slice, cloth->world->scene->fps, 1, 2));
}

int64_t count_below(const void *items, int64_t count, size_t size, size_t offset, int64_t limit) {
    int64_t low = 0, high = count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (*(const int64_t *)((const char *)items + (size_t)middle * size + offset) < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t cloth_find_outfit(const Cloth *cloth, size_t first, int64_t id) {
    return count_below(cloth->outfits.items, cloth->outfits.count, sizeof(Outfit), first, id + 1) - 1;
}

int64_t cloth_find_held(const Cloth *cloth, int64_t id) {
    return count_below(cloth->held.items, cloth->held.count, sizeof(HeldPatch), offsetof(HeldPatch, id), id);
}

int64_t cloth_outfit_end(const Cloth *cloth, int64_t first) {
    int64_t end = first;
    while (end < cloth->held.count && cloth->held.items[end].outfit == cloth->held.items[first].outfit) end++;
    return end;
}

HeldPatch held_create(const Cloth *cloth, int64_t id) {
    HeldPatch patch = {.id = id, .outfit = cloth_find_outfit(cloth, offsetof(Outfit, first_patch), id)};
    const Outfit *outfit = held_outfit(cloth, &patch);
    patch.index = (int32_t)(id - outfit->first_patch);
    patch.vertex_count = outfit_pattern(outfit)->patches.items[patch.index].slot_count;
    patch.vertices = NEW(ClothVertex, patch.vertex_count);
    return patch;
}

void held_free(HeldPatch *patch) {
    free(patch->vertices);
    free(patch->next);
    free(patch->loads);
    ARRAY_FREE(patch->kept);
}

Vec3 outfit_point(const Cloth *cloth, const Outfit *outfit, const Pose *pose, int32_t vertex) {
    if (outfit->agent)
        return binding_point(cast_binding(cloth->world->cast, outfit_agent(cloth, outfit), outfit_garment(outfit)),
                             pose, vertex);
    const Fabric *fabric = outfit_fabric(outfit);
    int32_t slot = fabric->pattern->slot_of_vertex[vertex];
    if (slot != NONE) return fabric->rest[slot];
    Affine place = placement_affine(fabric->garment->placement);
    return affine_point(&place, fabric->pattern->mesh->points.items[vertex]);
}

static ClothVertex placed_vertex(const Cloth *cloth, const Outfit *outfit, const Pose *poses, double seconds,
                                 int32_t vertex) {
    Vec3 now = outfit_point(cloth, outfit, &poses[0], vertex), velocity = outfit_garment(outfit)->velocity;
    ClothVertex placed = {.position = fixed_point(now), .marks = MARK_TANGLED};
    if (outfit->agent) {
        const Cast *cast = cloth->world->cast;
        int64_t agent = outfit_agent(cloth, outfit);
        velocity = vec_along(velocity, vec_sub(outfit_point(cloth, outfit, &poses[1], vertex), now), 1 / seconds);
        placed.skin =
            skin_first_memory(cast_body(cast, agent), cast_binding(cast, agent, outfit_garment(outfit)), vertex);
    }
    floats_set(placed.velocity, velocity);
    floats_set(placed.drift, velocity);
    return placed;
}

void cloth_place(Cloth *cloth, int64_t first, int64_t end, double time) {
    const Outfit *outfit = held_outfit(cloth, &cloth->held.items[first]);
    double seconds = 1 / (cloth->world->scene->fps * cloth->steps_per_frame);
    Pose poses[2] = {0};
    for (int k = 0; k < 2 && outfit->agent; k++)
        pose_set(&poses[k], cloth->world->cast, outfit_agent(cloth, outfit), time + k * seconds);
    for (HeldPatch *patch = &cloth->held.items[first]; patch < cloth->held.items + end; patch++) {
        const int32_t *vertex = outfit_pattern(outfit)->vertex_of_slot + held_first_slot(cloth, patch);
        for (int32_t i = 0; i < patch->vertex_count; i++)
            patch->vertices[i] = placed_vertex(cloth, outfit, poses, seconds, vertex[i]);
    }
    for (int k = 0; k < 2; k++) pose_free(&poses[k]);
}
