/* From a glTF file's nodes, skins, meshes and animations to a rig. Every node becomes a joint. */
#include "io/body/formats.h"
#include "io/body/gltf_file.h"

#include <stdio.h>

enum { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN, MOST_WEIGHT_SETS = 8 };

typedef struct {
    int32_t first, count;
} BoneRange;

typedef struct {
    Gltf file;
    Rig *rig;
    Indices joint_of, node_of;
    ARRAY(BoneRange) skins;
    Numbers numbers, joints[MOST_WEIGHT_SETS], weights[MOST_WEIGHT_SETS];
    Error *error;
} Reader;

static int32_t joint_of(const Reader *reader, const json_t *node) {
    double index = json_is_number(node) ? json_number_value(node) : -1;
    return index >= 0 && index < (double)reader->joint_of.count ? reader->joint_of.items[(int64_t)index] : NONE;
}

/* Leaves `numbers` alone where the member is absent. */
static bool read_numbers(const json_t *node, const char *key, double *numbers, size_t count) {
    const json_t *list = json_object_get(node, key);
    if (json_array_size(list) != count) return false;
    for (size_t n = 0; n < count; n++) numbers[n] = json_number_value(json_array_get(list, n));
    return true;
}

static Vec3 vec_at(const double *numbers) { return (Vec3){numbers[0], numbers[1], numbers[2]}; }
static Affine matrix_at(const double *m) { return (Affine){vec_at(m), vec_at(m + 4), vec_at(m + 8), vec_at(m + 12)}; }

static Local local_of_node(const json_t *node) {
    double matrix[16], position[3] = {0}, turn[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    if (read_numbers(node, "matrix", matrix, 16)) {
        Affine map = matrix_at(matrix);
        return local_of_affine(&map);
    }
    read_numbers(node, "translation", position, 3);
    read_numbers(node, "rotation", turn, 4);
    read_numbers(node, "scale", scale, 3);
    return (Local){vec_at(position), quaternion_unit((Quaternion){turn[0], turn[1], turn[2], turn[3]}), vec_at(scale)};
}

static bool find_parents(Reader *reader, int32_t *parents, int32_t count) {
    for (int32_t node = 0; node < count; node++) parents[node] = NONE;
    for (int32_t node = 0; node < count; node++) {
        const json_t *children = json_object_get(gltf_item(&reader->file, "nodes", node), "children");
        for (size_t c = 0; c < json_array_size(children); c++) {
            double child = json_number_value(json_array_get(children, c));
            if (child < 0 || child >= count || parents[(int32_t)child] != NONE)
                return gltf_damaged(reader->error, "node", node, "has a child that is missing or has another parent");
            parents[(int32_t)child] = node;
        }
    }
    return true;
}

static void add_joint(Reader *reader, int32_t node, int32_t parent) {
    Local local = local_of_node(gltf_item(&reader->file, "nodes", node));
    reader->joint_of.items[node] = (int32_t)reader->node_of.count;
    ARRAY_PUSH(reader->node_of, node);
    ARRAY_PUSH(reader->rig->joints, (Joint){parent, local, local});
}

static bool read_joints(Reader *reader) {
    size_t count = json_array_size(json_object_get(reader->file.root, "nodes"));
    if (count > BODY_MOST_JOINTS)
        return error_set(reader->error, STATUS_BAD_INPUT, "a body may have at most %d nodes", BODY_MOST_JOINTS);
    int32_t *parents = NEW(int32_t, (int64_t)count);
    bool ok = find_parents(reader, parents, (int32_t)count);
    ARRAY_RESIZE(reader->joint_of, (int64_t)count);
    for (int32_t node = 0; ok && node < (int32_t)count; node++)
        if (parents[node] == NONE) add_joint(reader, node, NONE);
    for (int32_t joint = 0; joint < reader->node_of.count; joint++) {
        const json_t *node = gltf_item(&reader->file, "nodes", reader->node_of.items[joint]);
        const json_t *children = json_object_get(node, "children");
        for (size_t c = 0; c < json_array_size(children); c++)
            add_joint(reader, (int32_t)json_number_value(json_array_get(children, c)), joint);
    }
    free(parents);
    if (ok && reader->node_of.count < (int64_t)count)
        return error_set(reader->error, STATUS_BAD_INPUT, "a node is its own ancestor; export the file again");
    return ok;
}

static bool read_skin(Reader *reader, int64_t index) {
    const json_t *skin = gltf_item(&reader->file, "skins", index), *joints = json_object_get(skin, "joints");
    int64_t count = (int64_t)json_array_size(joints), matrices = gltf_integer(skin, "inverseBindMatrices", -1);
    if (matrices >= 0 && !gltf_accessor(&reader->file, matrices, 16, &reader->numbers, reader->error)) return false;
    if (!count || (matrices >= 0 && reader->numbers.count < 16 * count))
        return gltf_damaged(reader->error, "skin", index, "has no joints, or too few matrices");
    ARRAY_PUSH(reader->skins, (BoneRange){(int32_t)reader->rig->bones.count, (int32_t)count});
    for (int64_t j = 0; j < count; j++) {
        Bone bone = {joint_of(reader, json_array_get(joints, (size_t)j)),
                     matrices >= 0 ? matrix_at(reader->numbers.items + 16 * j) : affine_identity()};
        if (bone.joint == NONE) return gltf_damaged(reader->error, "skin", index, "names a node that is missing");
        ARRAY_PUSH(reader->rig->bones, bone);
    }
    return true;
}

/* Returns how many sets of four there are, or -1. */
static int read_weight_sets(Reader *reader, const json_t *attributes, int64_t points) {
    int set = 0;
    for (; set < MOST_WEIGHT_SETS; set++) {
        char joints_key[32], weights_key[32];
        snprintf(joints_key, sizeof joints_key, "JOINTS_%d", set);
        snprintf(weights_key, sizeof weights_key, "WEIGHTS_%d", set);
        int64_t joints = gltf_integer(attributes, joints_key, -1), weights = gltf_integer(attributes, weights_key, -1);
        if (joints < 0) break;
        if (!gltf_accessor(&reader->file, joints, 4, &reader->joints[set], reader->error) ||
            !gltf_accessor(&reader->file, weights, 4, &reader->weights[set], reader->error))
            return -1;
        if (reader->joints[set].count != 4 * points || reader->weights[set].count != 4 * points)
            return gltf_damaged(reader->error, "accessor", weights, "does not weigh each vertex once"), -1;
    }
    return set;
}

/* A rigid mesh has one bone and no weights. */
static bool read_points(Reader *reader, const json_t *attributes, BoneRange bones, bool skinned) {
    int64_t positions = gltf_integer(attributes, "POSITION", -1);
    if (!gltf_accessor(&reader->file, positions, 3, &reader->numbers, reader->error)) return false;
    int64_t count = reader->numbers.count / 3;
    int sets = skinned ? read_weight_sets(reader, attributes, count) : 0;
    if (sets < 0 || !body_has_room(reader->rig, count, 0, reader->error)) return false;
    for (int64_t p = 0; p < count; p++) {
        Influence influences[4 * MOST_WEIGHT_SETS];
        int used = 0;
        for (int i = 0; i < 4 * sets; i++) {
            double joint = reader->joints[i / 4].items[4 * p + i % 4],
                   weight = reader->weights[i / 4].items[4 * p + i % 4];
            if (weight == 0) continue;
            if (!(joint >= 0 && joint < bones.count))
                return gltf_damaged(reader->error, "vertex", p, "names a joint that its skin lacks");
            influences[used++] = (Influence){bones.first + (int32_t)joint, (float)weight};
        }
        rig_add_point(reader->rig, vec_at(reader->numbers.items + 3 * p), influences, used, bones.first);
    }
    return true;
}

static bool read_triangles(Reader *reader, const json_t *primitive, int64_t mode, int64_t first_point) {
    int64_t accessor = gltf_integer(primitive, "indices", -1), points = reader->rig->points.count - first_point;
    if (accessor >= 0 && !gltf_accessor(&reader->file, accessor, 1, &reader->numbers, reader->error)) return false;
    int64_t count = accessor >= 0 ? reader->numbers.count : points, stride = mode == TRIANGLES ? 3 : 1;
    if (!body_has_room(reader->rig, 0, count / stride, reader->error)) return false;
    for (int64_t at = 0; at + 2 < count; at += stride) {
        bool swapped = mode == TRIANGLE_STRIP && at % 2;
        const int64_t slots[] = {mode == TRIANGLE_FAN ? 0 : at, at + 1 + swapped, at + 2 - swapped};
        Triangle triangle;
        for (int c = 0; c < 3; c++) {
            double point = accessor >= 0 ? reader->numbers.items[slots[c]] : (double)slots[c];
            if (!(point >= 0 && point < (double)points))
                return gltf_damaged(reader->error, "accessor", accessor, "names a vertex that its mesh lacks");
            triangle.corner[c] = (int32_t)(first_point + (int64_t)point);
        }
        ARRAY_PUSH(reader->rig->triangles, triangle);
    }
    return true;
}

static bool read_mesh(Reader *reader, int32_t joint, bool takes_rigid) {
    int32_t index = reader->node_of.items[joint];
    const json_t *node = gltf_item(&reader->file, "nodes", index);
    const json_t *mesh = gltf_item(&reader->file, "meshes", gltf_integer(node, "mesh", -1));
    bool skinned = json_object_get(node, "skin");
    int64_t skin = gltf_integer(node, "skin", -1);
    if (!json_object_get(node, "mesh") || (!skinned && !takes_rigid)) return true;
    if (!mesh || (skinned && (skin < 0 || skin >= reader->skins.count)))
        return gltf_damaged(reader->error, "node", index, "names a mesh or skin that is missing");
    BoneRange bones = skinned ? reader->skins.items[skin] : (BoneRange){(int32_t)reader->rig->bones.count, 1};
    if (!skinned) ARRAY_PUSH(reader->rig->bones, (Bone){joint, affine_identity()});
    const json_t *primitives = json_object_get(mesh, "primitives");
    for (size_t p = 0; p < json_array_size(primitives); p++) {
        const json_t *primitive = json_array_get(primitives, p);
        int64_t mode = gltf_integer(primitive, "mode", TRIANGLES), first_point = reader->rig->points.count;
        if (mode < TRIANGLES || mode > TRIANGLE_FAN) continue;
        if (!read_points(reader, json_object_get(primitive, "attributes"), bones, skinned) ||
            !read_triangles(reader, primitive, mode, first_point))
            return false;
    }
    return true;
}

/* The meshes of the file's main scene, or all of them where it has none. */
static bool read_meshes(Reader *reader) {
    const json_t *scene = gltf_item(&reader->file, "scenes", gltf_integer(reader->file.root, "scene", 0));
    const json_t *roots = json_object_get(scene, "nodes");
    bool *carries = body_joints_that_carry(reader->rig, reader->rig->bones.count);
    bool *shown = NEW(bool, reader->node_of.count), ok = true;
    for (size_t r = 0; r < json_array_size(roots); r++) {
        int32_t root = joint_of(reader, json_array_get(roots, r));
        if (root != NONE) shown[root] = true;
    }
    for (int32_t joint = 0; ok && joint < reader->node_of.count; joint++) {
        int32_t parent = reader->rig->joints.items[joint].parent;
        shown[joint] = shown[joint] || !roots || (parent != NONE && shown[parent]);
        ok = !shown[joint] || read_mesh(reader, joint, carries[joint]);
    }
    free(carries);
    free(shown);
    return ok;
}

static bool read_keys(Reader *reader, const json_t *sampler, Channel *channel) {
    const char *interpolation = gltf_text(sampler, "interpolation");
    if (!strcmp(interpolation, "STEP")) channel->interpolation = KEYS_STEP;
    if (!strcmp(interpolation, "CUBICSPLINE")) channel->interpolation = KEYS_CUBIC;
    Numbers *numbers = &reader->numbers;
    if (!gltf_accessor(&reader->file, gltf_integer(sampler, "input", -1), 1, numbers, reader->error)) return false;
    ARRAY_EACH (time, *numbers) ARRAY_PUSH(channel->times, *time);
    int width = channel->kind == CHANNEL_ROTATION ? 4 : 3;
    int64_t output = gltf_integer(sampler, "output", -1);
    if (!gltf_accessor(&reader->file, output, width, numbers, reader->error)) return false;
    for (const double *n = numbers->items; n < numbers->items + numbers->count; n += width)
        ARRAY_PUSH(channel->values, (Quaternion){n[0], n[1], n[2], width == 4 ? n[3] : 0});
    return channel->values.count == channel->times.count * (channel->interpolation == KEYS_CUBIC ? 3 : 1) ||
           gltf_damaged(reader->error, "accessor", output, "does not have a value for each key");
}

static bool read_clip(Reader *reader, const json_t *animation) {
    static const char *const paths[] = {"translation", "rotation", "scale"}; /* by ChannelKind */
    ARRAY_PUSH(reader->rig->clips, (Clip){.name = memory_format("%s", gltf_text(animation, "name"))});
    Clip *clip = &reader->rig->clips.items[reader->rig->clips.count - 1];
    const json_t *channels = json_object_get(animation, "channels"), *samplers = json_object_get(animation, "samplers");
    for (size_t c = 0; c < json_array_size(channels); c++) {
        const json_t *source = json_array_get(channels, c), *target = json_object_get(source, "target");
        int32_t joint = joint_of(reader, json_object_get(target, "node"));
        for (ChannelKind kind = CHANNEL_POSITION; kind <= CHANNEL_SCALE && joint != NONE; kind++) {
            if (strcmp(gltf_text(target, "path"), paths[kind]) != 0) continue;
            ARRAY_PUSH(clip->channels, (Channel){.joint = joint, .kind = kind});
            Channel *channel = &clip->channels.items[clip->channels.count - 1];
            if (!read_keys(reader, json_array_get(samplers, (size_t)gltf_integer(source, "sampler", -1)), channel))
                return false;
            ARRAY_EACH (time, channel->times) clip->duration = MAX(clip->duration, *time);
        }
    }
    return true;
}

bool gltf_read(const char *path, const Bytes *bytes, Rig *rig, uint64_t *hash, Error *error) {
    Reader reader = {.rig = rig, .error = error};
    bool ok = gltf_open(&reader.file, path, bytes, hash, error) && read_joints(&reader);
    for (int64_t s = 0; ok && gltf_item(&reader.file, "skins", s); s++) ok = read_skin(&reader, s);
    ok = ok && read_meshes(&reader);
    for (int64_t a = 0; ok && gltf_item(&reader.file, "animations", a); a++)
        ok = read_clip(&reader, gltf_item(&reader.file, "animations", a));
    gltf_close(&reader.file);
    ARRAY_FREE(reader.joint_of);
    ARRAY_FREE(reader.node_of);
    ARRAY_FREE(reader.skins);
    ARRAY_FREE(reader.numbers);
    for (int set = 0; set < MOST_WEIGHT_SETS; set++) {
        ARRAY_FREE(reader.joints[set]);
        ARRAY_FREE(reader.weights[set]);
    }
    return ok;
}
