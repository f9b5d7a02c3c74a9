/* FBX through assimp, which leaves the file in its own units and axes, and counts time in ticks. */
#include "io/body/formats.h"

#include "core/sort.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <glib.h>

typedef struct {
    const struct aiScene *scene;
    Rig *rig;
    ARRAY(const struct aiNode *) nodes; /* by joint */
    GHashTable *joints;                 /* from a name to its joint + 1 */
    Affine *rest;                       /* each joint in the file's space, as saved */
    Affine *bound;                      /* and when skin was bound to it */
    bool *is_bound;
} Reader;

static Vec3 vec_of(struct aiVector3D v) { return (Vec3){v.x, v.y, v.z}; }

static Affine affine_of(const struct aiMatrix4x4 *m) {
    return (Affine){{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
}

static int32_t joint_named(const Reader *reader, const struct aiString *name) {
    return GPOINTER_TO_INT(g_hash_table_lookup(reader->joints, name->data)) - 1;
}

static double setting(const struct aiScene *scene, const char *name, double absent) {
    const struct aiMetadata *data = scene->mMetaData;
    for (unsigned i = 0; data && i < data->mNumProperties; i++) {
        if (strcmp(data->mKeys[i].data, name) != 0) continue;
        const struct aiMetadataEntry *entry = &data->mValues[i];
        if (entry->mType == AI_INT32) return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT) return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE) return *(const double *)entry->mData;
    }
    return absent;
}

static Vec3 axis_setting(const struct aiScene *scene, const char *name, const char *sign_name, double absent) {
    double axis = setting(scene, name, absent), sign = setting(scene, sign_name, 1) < 0 ? -1 : 1;
    return (Vec3){axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
}

/* Into metres, with y up and z to the front. */
static Affine standard_axes(const struct aiScene *scene) {
    double units_a_metre = 100 / setting(scene, "UnitScaleFactor", 1);
    Affine into_file = {vec_scale(axis_setting(scene, "CoordAxis", "CoordAxisSign", 0), units_a_metre),
                        vec_scale(axis_setting(scene, "UpAxis", "UpAxisSign", 1), units_a_metre),
                        vec_scale(axis_setting(scene, "FrontAxis", "FrontAxisSign", 2), units_a_metre),
                        {0, 0, 0}};
    return affine_inverse(&into_file);
}

static void add_joint(Reader *reader, const struct aiNode *node, int32_t parent) {
    Affine map = parent == NONE ? affine_identity() : affine_of(&node->mTransformation);
    Local local = local_of_affine(&map);
    ARRAY_PUSH(reader->rig->joints, (Joint){parent, local, local});
    ARRAY_PUSH(reader->nodes, node);
    g_hash_table_insert(reader->joints, (void *)node->mName.data, GINT_TO_POINTER((int)reader->nodes.count));
}

static void read_joints(Reader *reader) {
    add_joint(reader, reader->scene->mRootNode, NONE);
    for (int32_t joint = 0; joint < reader->nodes.count; joint++)
        for (unsigned c = 0; c < reader->nodes.items[joint]->mNumChildren; c++)
            add_joint(reader, reader->nodes.items[joint]->mChildren[c], joint);
    reader->rest = NEW(Affine, reader->nodes.count);
    reader->bound = NEW(Affine, reader->nodes.count);
    reader->is_bound = NEW(bool, reader->nodes.count);
    for (int32_t j = 0; j < reader->nodes.count; j++) {
        const Joint *joint = &reader->rig->joints.items[j];
        Affine local = local_affine(joint->rest);
        reader->rest[j] = j ? affine_compose(&reader->rest[joint->parent], &local) : local;
    }
}

/* The nodes hold whatever pose the file was saved in; the bones know the bind pose. */
static void find_bind_pose(Reader *reader) {
    for (int32_t j = 0; j < reader->nodes.count; j++) {
        Joint *joint = &reader->rig->joints.items[j];
        Affine parent = j ? reader->bound[joint->parent] : affine_identity(), local = local_affine(joint->rest);
        if (reader->is_bound[j]) {
            Affine into_parent = affine_inverse(&parent);
            local = affine_compose(&into_parent, &reader->bound[j]);
            joint->bind = local_of_affine(&local);
        }
        reader->bound[j] = affine_compose(&parent, &local);
    }
}

/* Adds the mesh's bones, and lists their weights by vertex. */
static void read_bones(Reader *reader, const struct aiMesh *mesh, int32_t holder, Influences *weights, Keyed *order) {
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *source = mesh->mBones[b];
        Bone bone = {joint_named(reader, &source->mName), affine_of(&source->mOffsetMatrix)};
        if (bone.joint == NONE) continue;
        for (unsigned w = 0; w < source->mNumWeights; w++) {
            order[weights->count] = (Keyed){source->mWeights[w].mVertexId, weights->count};
            ARRAY_PUSH(*weights, (Influence){(int32_t)reader->rig->bones.count, source->mWeights[w].mWeight});
        }
        ARRAY_PUSH(reader->rig->bones, bone);
        Affine into_mesh = affine_inverse(&bone.from_mesh);
        reader->bound[bone.joint] = affine_compose(&reader->rest[holder], &into_mesh);
        reader->is_bound[bone.joint] = true;
    }
    sort_keyed(order, weights->count);
}

static void read_points(Reader *reader, const struct aiMesh *mesh, int32_t holder) {
    Rig *rig = reader->rig;
    int64_t total = 0, first_bone = rig->bones.count, next = 0;
    for (unsigned b = 0; b < mesh->mNumBones; b++) total += mesh->mBones[b]->mNumWeights;
    Keyed *order = NEW(Keyed, total);
    Influences weights = {0}, own = {0};
    read_bones(reader, mesh, holder, &weights, order);
    if (rig->bones.count == first_bone) ARRAY_PUSH(rig->bones, (Bone){holder, affine_identity()});
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        for (own.count = 0; next < weights.count && order[next].key == v; next++)
            ARRAY_PUSH(own, weights.items[order[next].value]);
        rig_add_point(rig, vec_of(mesh->mVertices[v]), own.items, own.count, (int32_t)first_bone);
    }
    ARRAY_FREE(weights);
    ARRAY_FREE(own);
    free(order);
}

/* Either the skinned meshes, or the rigid ones on joints that carry them. */
static bool read_meshes(Reader *reader, const bool *carries, Error *error) {
    for (int32_t joint = 0; joint < reader->nodes.count; joint++)
        for (unsigned m = 0; m < reader->nodes.items[joint]->mNumMeshes; m++) {
            const struct aiMesh *mesh = reader->scene->mMeshes[reader->nodes.items[joint]->mMeshes[m]];
            if (carries ? mesh->mNumBones || !carries[joint] : !mesh->mNumBones) continue;
            if (!body_has_room(reader->rig, mesh->mNumVertices, mesh->mNumFaces, error)) return false;
            int32_t first = (int32_t)reader->rig->points.count;
            read_points(reader, mesh, joint);
            for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
                if (face->mNumIndices != 3) continue;
                const unsigned *corner = face->mIndices;
                ARRAY_PUSH(reader->rig->triangles, (Triangle){{first + (int32_t)corner[0], first + (int32_t)corner[1],
                                                               first + (int32_t)corner[2]}});
            }
        }
    return true;
}

static void add_vector_keys(Clip *clip, Channel channel, const struct aiVectorKey *keys, unsigned count, double rate) {
    for (const struct aiVectorKey *key = keys; key < keys + count; key++) {
        ARRAY_PUSH(channel.times, key->mTime / rate);
        ARRAY_PUSH(channel.values, (Quaternion){key->mValue.x, key->mValue.y, key->mValue.z, 0});
    }
    if (count) ARRAY_PUSH(clip->channels, channel);
}

static void add_rotation_keys(Clip *clip, Channel channel, const struct aiQuatKey *keys, unsigned count, double rate) {
    for (const struct aiQuatKey *key = keys; key < keys + count; key++) {
        ARRAY_PUSH(channel.times, key->mTime / rate);
        ARRAY_PUSH(channel.values, (Quaternion){key->mValue.x, key->mValue.y, key->mValue.z, key->mValue.w});
    }
    if (count) ARRAY_PUSH(clip->channels, channel);
}

static Clip read_clip(const Reader *reader, const struct aiAnimation *animation) {
    double rate = animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : 24;
    Clip clip = {.name = memory_format("%s", animation->mName.data), .duration = animation->mDuration / rate};
    for (unsigned c = 0; c < animation->mNumChannels; c++) {
        const struct aiNodeAnim *keys = animation->mChannels[c];
        int32_t joint = joint_named(reader, &keys->mNodeName);
        if (joint == NONE) continue;
        add_vector_keys(&clip, (Channel){.joint = joint, .kind = CHANNEL_POSITION}, keys->mPositionKeys,
                        keys->mNumPositionKeys, rate);
        add_rotation_keys(&clip, (Channel){.joint = joint, .kind = CHANNEL_ROTATION}, keys->mRotationKeys,
                          keys->mNumRotationKeys, rate);
        add_vector_keys(&clip, (Channel){.joint = joint, .kind = CHANNEL_SCALE}, keys->mScalingKeys,
                        keys->mNumScalingKeys, rate);
    }
    return clip;
}

static bool convert(const struct aiScene *scene, Rig *rig, Error *error) {
    Reader reader = {.scene = scene, .rig = rig, .joints = g_hash_table_new(g_str_hash, g_str_equal)};
    rig->from_file = standard_axes(scene);
    read_joints(&reader);
    bool ok = read_meshes(&reader, NULL, error);
    bool *carries = body_joints_that_carry(rig, rig->bones.count);
    ok = ok && read_meshes(&reader, carries, error);
    find_bind_pose(&reader);
    for (unsigned a = 0; a < scene->mNumAnimations; a++) {
        Clip clip = read_clip(&reader, scene->mAnimations[a]);
        ARRAY_PUSH(rig->clips, clip);
    }
    free(carries);
    g_hash_table_destroy(reader.joints);
    ARRAY_FREE(reader.nodes);
    free(reader.rest);
    free(reader.bound);
    free(reader.is_bound);
    return ok;
}

bool fbx_read(const Bytes *bytes, Rig *rig, Error *error) {
    if (!bytes->count) return error_set(error, STATUS_BAD_INPUT, "it is empty; export it again");
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, 0);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, 0);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_MATERIALS, 0);
    const struct aiScene *scene = aiImportFileFromMemoryWithProperties(
        (const char *)bytes->items, (unsigned)bytes->count, aiProcess_Triangulate, "fbx", options);
    aiReleasePropertyStore(options);
    bool ok =
        scene && scene->mRootNode
            ? convert(scene, rig, error)
            : error_set(error, STATUS_BAD_INPUT, "it cannot be read as FBX (%s); export it again as FBX 2011 or later",
                        aiGetErrorString());
    aiReleaseImport(scene);
    return ok;
}
