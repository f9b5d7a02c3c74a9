#include "io/body/formats.h"

#include "core/hash.h"
#include "io/file.h"

bool body_is_rigged(const char *path) {
    return file_has_extension(path, ".glb") || file_has_extension(path, ".gltf") || file_has_extension(path, ".fbx");
}

bool body_has_room(const Rig *rig, int64_t points, int64_t triangles, Error *error) {
    if (rig->points.count + points <= BODY_MOST_POINTS && rig->triangles.count + triangles <= BODY_MOST_TRIANGLES)
        return true;
    return error_set(error, STATUS_BAD_INPUT,
                     "a body may have at most %d vertices and %d triangles; use a lighter mesh", BODY_MOST_POINTS,
                     BODY_MOST_TRIANGLES);
}

bool *body_joints_that_carry(const Rig *rig, int64_t skin_bones) {
    bool *carries = NEW(bool, rig->joints.count);
    for (int64_t b = 0; b < skin_bones; b++) carries[rig->bones.items[b].joint] = true;
    for (int64_t j = 0; j < rig->joints.count; j++) {
        int32_t parent = rig->joints.items[j].parent;
        carries[j] = carries[j] || !skin_bones || (parent != NONE && carries[parent]);
    }
    return carries;
}

/* Kernels work in floats, so anything larger is as bad as infinity. */
static bool is_sound(Vec3 a) { return vec_length(a) < 1e12; }

static bool map_is_sound(const Affine *map) {
    return is_sound(map->x) && is_sound(map->y) && is_sound(map->z) && is_sound(map->origin);
}

static bool channel_is_sound(const Channel *channel) {
    const double *times = channel->times.items;
    for (int64_t k = 0; k < channel->times.count; k++)
        if (!(fabs(times[k]) < 1e12) || (k > 0 && times[k] < times[k - 1])) return false;
    ARRAY_EACH (value, channel->values)
        if (!is_sound(quaternion_vector(*value)) || !isfinite(value->w)) return false;
    return true;
}

static bool bones_are_sound(const Rig *rig) {
    Local *locals = NEW(Local, rig->joints.count);
    Affine *frames = NEW(Affine, rig->joints.count);
    for (int64_t j = 0; j < rig->joints.count; j++) locals[j] = rig->joints.items[j].bind;
    rig_place_joints(rig, locals, frames);
    bool sound = true;
    ARRAY_EACH (influence, rig->influences) sound = sound && isfinite(influence->weight);
    ARRAY_EACH (bone, rig->bones) {
        Affine bound = affine_compose(&frames[bone->joint], &bone->from_mesh), unbound = affine_inverse(&bound);
        sound = sound && map_is_sound(&bound) && map_is_sound(&unbound);
    }
    free(locals);
    free(frames);
    return sound;
}

static bool check(const Rig *rig, Error *error) {
    if (!rig->triangles.count)
        return error_set(error, STATUS_BAD_INPUT, "it has no triangles; export the body's mesh with its skeleton");
    ARRAY_EACH (point, rig->points)
        if (!is_sound(*point)) return error_set(error, STATUS_BAD_INPUT, "a vertex is not a finite point");
    if (!bones_are_sound(rig))
        return error_set(error, STATUS_BAD_INPUT, "a bone has no size, or a matrix or weight that is not finite");
    ARRAY_EACH (clip, rig->clips)
        ARRAY_EACH (channel, clip->channels)
            if (!channel_is_sound(channel) || !isfinite(clip->duration))
                return error_set(error, STATUS_BAD_INPUT, "clip '%s' has keys that are out of order or not finite",
                                 clip->name);
    return true;
}

Rig *body_read(const char *path, const Affine *upright, uint64_t *hash, Error *error) {
    Bytes bytes = {0};
    if (!file_read(path, BODY_MOST_BYTES, &bytes, error)) return NULL;
    *hash = hash_bytes(*hash, bytes.items, (size_t)bytes.count);
    Rig *rig = NEW(Rig, 1);
    rig->from_file = affine_identity();
    bool ok =
        file_has_extension(path, ".fbx") ? fbx_read(&bytes, rig, error) : gltf_read(path, &bytes, rig, hash, error);
    ARRAY_FREE(bytes);
    if (ok) {
        rig->from_file = affine_compose(upright, &rig->from_file);
        rig_finish(rig);
        if (check(rig, error)) return rig;
    }
    error_prefix(error, "%s: ", path);
    rig_free(rig);
    return NULL;
}
