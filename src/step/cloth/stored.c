#include "step/cloth/stored.h"

#include "scene/stored.h"

/* Metres by which rounding may miss the stored position. */
static const double ROUNDING = 1e-5;

static bool is_stored(const Cloth *cloth, const GarmentInstance *instance) {
    return garment_is_stored(cloth->world->scene, instance->agent, instance_garment(instance));
}

static void aim(ClothVertex *vertex, Vec3 target, double per_second) {
    floats_set(vertex->velocity, vec_scale(vec_sub(target, fixed_vec(vertex->position)), per_second));
    COPY(vertex->mean_velocity, vertex->velocity, 3);
}

static void settle(ClothVertex *vertex, Vec3 target) {
    if (vec_distance(target, fixed_vec(vertex->position)) > ROUNDING) vertex->marks |= MARK_TANGLED;
    vertex->position = fixed_point(target);
}

static void follow(OwnedPatches patches, const Vec3 *delivered, bool settles, double per_second) {
    const GarmentInstance *instance = patches.items->instance;
    const Topology *topology = instance_topology(instance);
    Vec3 *points =
        wrap_invert(instance_garment(instance)->tailoring, topology->mesh, delivered, instance_scale(instance));
    ARRAY_EACH (patch, patches)
        for (int32_t i = 0; i < patch->vertex_count; i++) {
            Vec3 target = points[topology->vertex_of_slot[owned_first_slot(patch) + i]];
            settles ? settle(&patch->vertices[i], target) : aim(&patch->vertices[i], target, per_second);
        }
    free(points);
}

/* To the end of a part of a frame. */
static void follow_stored(Cloth *cloth, Slice part, bool settles) {
    const Scene *scene = cloth->world->scene;
    StoredCloth *stored = scene->against;
    int64_t frame = slice_ends_frame(part) ? part.frame : part.frame - 1;
    Points points = {0};
    EACH_OWNED_INSTANCE (patches, cloth->owned) {
        const GarmentInstance *instance = patches.items->instance;
        if (!is_stored(cloth, instance) || stored->failure.status != STATUS_DONE) continue;
        char *name = garment_name(scene, instance->agent, instance_garment(instance));
        if (stored->read(stored, name, frame, (part.index + 1) % part.count, &points, &stored->failure))
            follow(patches, points.items, settles, scene->fps * part.count);
        free(name);
    }
    ARRAY_FREE(points);
}

void stored_begin_slice(Cloth *cloth, Slice slice) {
    const Scene *scene = cloth->world->scene;
    if (!scene->against || slice.frame < 0) return;
    scene->against->is_playing = true;
    int parts = slice.frame > 0 ? scene->output.samples : 1, slices_a_part = slice.count / parts;
    if (slice.index % slices_a_part == 0)
        follow_stored(cloth, (Slice){slice.frame, slice.index / slices_a_part, parts}, false);
}

void stored_release(Cloth *cloth) {
    if (cloth->world->scene->against) cloth->world->scene->against->is_playing = false;
}

bool stored_is_playing(const Cloth *cloth, const GarmentInstance *instance) {
    const StoredCloth *stored = cloth->world->scene->against;
    return stored && stored->is_playing && is_stored(cloth, instance);
}

void stored_end_frame(Cloth *cloth, int64_t frame) {
    if (cloth->world->scene->against) follow_stored(cloth, (Slice){frame, 0, 1}, true);
}
