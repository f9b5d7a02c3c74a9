#include "body/pose.h"
#include "core/closest.h"
#include "io/body.h"
#include "io/file.h"
#include "support/mannequin.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <glib.h>

/* A triangle and two joints. Each corner gives a fifth of its weight to `still` and, in a second set, the rest to
 * `mover`, whose keys take it from x = 0 to x = 1 in two seconds. */
static const struct {
    float positions[3][3];
    uint8_t joints[2][3][4], weights[2][3][4];
    float times[2], places[2][3], cubic[2][3][3];
} buffer = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
            {{{0}, {0}, {0}}, {{1}, {1}, {1}}},
            {{{51}, {51}, {51}}, {{204}, {204}, {204}}},
            {0, 2},
            {{0, 0, 0}, {1, 0, 0}},
            {{{0}, {0}, {0.25f}}, {{0}, {1}, {0}}}};

static const char document[] =
    "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 2, 3]}],"
    "'nodes': [{'name': 'still', 'children': [1]}, {'name': 'mover'}, {'mesh': 0, 'skin': 0}, {'name': 'prop', 'mesh': "
    "0}],"
    "'skins': [{'joints': [0, 1]}], 'buffers': [{'uri': 'URI'}], 'bufferViews': [{'buffer': 0, 'byteLength': 188}],"
    "'meshes': [{'primitives': [{'mode': 4, 'attributes': {'POSITION': 0, 'JOINTS_0': 1, 'JOINTS_1': 2, 'WEIGHTS_0': 3,"
    "  'WEIGHTS_1': 4}}]}],"
    "'animations': [{'name': 'slide', 'samplers': [{'input': 5, 'output': 6, 'interpolation': 'LINEAR'}],"
    "  'channels': [{'sampler': 0, 'target': {'node': 1, 'path': 'translation'}}]}],"
    "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},"
    "{'bufferView': 0, 'byteOffset': 36, 'componentType': 5121, 'count': 3, 'type': 'VEC4'},"
    "{'bufferView': 0, 'byteOffset': 48, 'componentType': 5121, 'count': 3, 'type': 'VEC4'},"
    "{'bufferView': 0, 'byteOffset': 60, 'componentType': 5121, 'normalized': true, 'count': 3, 'type': 'VEC4'},"
    "{'bufferView': 0, 'byteOffset': 72, 'componentType': 5121, 'normalized': true, 'count': 3, 'type': 'VEC4'},"
    "{'bufferView': 0, 'byteOffset': 84, 'componentType': 5126, 'count': 2, 'type': 'SCALAR'},"
    "{'bufferView': 0, 'byteOffset': 92, 'componentType': 5126, 'count': 2, 'type': 'VEC3'},"
    "{'bufferView': 0, 'byteOffset': 116, 'componentType': 5126, 'count': 6, 'type': 'VEC3'},"
    "{'componentType': 5126, 'count': 2, 'type': 'VEC3', 'sparse': {'count': 1, 'values': {'bufferView': 0, "
    "  'byteOffset': 24}, 'indices': {'bufferView': 0, 'byteOffset': 48, 'componentType': 5121}}}]}";

/* Writes the document with one piece of text replaced. */
static const char *gltf_with(const char *old, const char *new) {
    GString *text = g_string_new(document);
    CU_ASSERT(g_string_replace(text, old, new, 1) == 1);
    char *encoded = g_base64_encode((const guchar *)&buffer, sizeof buffer);
    g_string_replace(text, "URI", scratch_text("data:application/octet-stream;base64,%s", encoded), 1);
    const char *path = scratch_write("body.gltf", g_strdelimit(text->str, "'", '"'));
    g_free(encoded);
    g_string_free(text, true);
    return path;
}

/* The box around the body at a time. */
static Box posed(const char *path, const char *settings, const char *clip, double time) {
    Cast *cast = cast_of_scene(scratch_text("{frames: 1, %s characters: [{name: a, body: '%s'}], crowds: [{name: c, "
                                            "character: a, clip: %s, agents: [{}]}]}",
                                            settings, path, clip));
    Pose pose = {0};
    Vec3 points[3];
    CU_ASSERT_EQUAL_FATAL(cast_body(cast, 0)->point_count, 3);
    pose_set(&pose, cast, 0, time);
    pose_points(&pose, points);
    pose_free(&pose);
    cast_close(cast);
    return triangle_box(points, (Triangle){{0, 1, 2}});
}

static bool is_box(Box box, Vec3 low, Vec3 size) {
    return vec_distance(box.low, low) < 1e-5 && vec_distance(box_size(box), size) < 1e-5;
}

static bool slides_to(const char *path, Vec3 wanted) {
    return is_box(posed(path, "", "slide", 1), wanted, (Vec3){1, 1, 0});
}

static void gltf_keys_and_weights_of_every_kind(void) {
    CU_ASSERT(slides_to(gltf_with("{", "\xef\xbb\xbf{"), (Vec3){0.4, 0, 0}));
    CU_ASSERT(slides_to(gltf_with("LINEAR", "STEP"), (Vec3){0, 0, 0}));
    CU_ASSERT(
        slides_to(gltf_with("6, 'interpolation': 'LINEAR", "7, 'interpolation': 'CUBICSPLINE"), (Vec3){0.45, 0, 0}));
    CU_ASSERT(slides_to(gltf_with("'output': 6", "'output': 8"), (Vec3){0, 0.4, 0}));
    CU_ASSERT(slides_to(gltf_with("'mode': 4", "'mode': 5"), (Vec3){0.4, 0, 0}));
    CU_ASSERT(is_box(posed(gltf_with("{", "{"), "up: z, units: cm,", "slide", 3), (Vec3){0.4, 0, 0}, (Vec3){1, 0, 1}));
}

static Rig *read_body(const char *path, uint64_t *hash, Error *error) {
    Affine upright = affine_identity();
    return body_read(path, &upright, hash, error);
}

static void a_buffer_beside_the_file_is_read_and_hashed(void) {
    const char *path = gltf_with("URI", "my%20data.bin");
    uint64_t hashes[2] = {0};
    Error error;
    for (size_t extra = 0; extra < 2; extra++) {
        unsigned char bytes[sizeof buffer + 1] = {0};
        memcpy(bytes, &buffer, sizeof buffer);
        CU_ASSERT(file_write(scratch_path("my data.bin"), bytes, sizeof buffer + extra, &error));
        CU_ASSERT(slides_to(path, (Vec3){0.4, 0, 0}));
        rig_free(read_body(path, &hashes[extra], &error));
    }
    CU_ASSERT_NOT_EQUAL(hashes[0], hashes[1]);
}

static bool refused(const char *path, const char *words) {
    Error error = {0};
    Rig *rig = read_body(path, &(uint64_t){0}, &error);
    rig_free(rig);
    if (!rig && error.status == STATUS_BAD_INPUT && strstr(error.message, path) && strstr(error.message, words))
        return true;
    printf("wanted '%s', got '%s'\n", words, error.message);
    return false;
}

static void damaged_files_are_refused_by_name(void) {
    CU_ASSERT(refused(gltf_with("'2.0'", "'1.0'"), "glTF 2.0"));
    CU_ASSERT(refused(gltf_with("{", "{'extensionsRequired': ['KHR_draco_mesh_compression'],"), "without compression"));
    CU_ASSERT(refused(gltf_with("URI", "absent.bin"), "absent.bin"));
    CU_ASSERT(refused(gltf_with("188", "100"), "accessor 6"));
    CU_ASSERT(refused(gltf_with("'count': 3", "'count': 2000000000"), "far more data"));
    CU_ASSERT(refused(gltf_with("'mover'", "'mover', 'children': [0]"), "own ancestor"));
    CU_ASSERT(refused(gltf_with("'mover'", "'mover', 'scale': [0, 1, 1]"), "no size"));
    CU_ASSERT(refused(gltf_with("'joints': [0, 1]", "'joints': [0]"), "names a joint"));
    CU_ASSERT(refused(gltf_with("'mode': 4", "'mode': 1"), "no triangles"));
    CU_ASSERT(refused(scratch_write("empty.glb", ""), "not a glTF"));
    CU_ASSERT(refused(scratch_write("cut.glb", "glTF\2"), "cut off"));
    CU_ASSERT(refused(scratch_write("words.fbx", "This is no model.\n"), "FBX"));
    CU_ASSERT(refused(scratch_write("empty.fbx", ""), "empty"));
}

/* Every number of the document in turn takes values that its writer never meant. */
static void no_number_in_a_gltf_can_crash_the_reader(void) {
    static const char *const values[] = {"-1", "0", "2", "7", "1e9", "1e300", "0.5", "null", "[]"};
    int read = 0, refusals = 0;
    for (const char *at = document + 1; *at; at++) {
        if (!g_ascii_isdigit(*at) || !strchr(" [", at[-1])) continue;
        for (int64_t v = 0; v < COUNT_OF(values); v++) {
            Error error;
            const char *changed = scratch_text("%s%s", values[v], at + strspn(at, "0123456789"));
            Rig *rig = read_body(gltf_with(at, changed), &(uint64_t){0}, &error);
            if (rig) body_destroy(body_create(NULL, &(Character){.rig = rig}));
            *(rig ? &read : &refusals) += 1;
            rig_free(rig);
        }
    }
    CU_ASSERT(read > 50 && refusals > 200);
}

/* In inches with z up. The bone was bound at 0 but saved at x = 30; its keys take it to x = 100 in a second. */
static const char fbx[] =
    "; FBX 7.4.0 project file\nFBXHeaderExtension: {\n FBXHeaderVersion: 1003\n FBXVersion: 7400\n}\n"
    "GlobalSettings: {\n Properties70: {\n P: 'UpAxis', 'int', 'Integer', '',2\n P: 'FrontAxis', 'int', 'Integer', "
    "'',1\n"
    " P: 'FrontAxisSign', 'int', 'Integer', '',-1\n P: 'UnitScaleFactor', 'double', 'Number', '',2.54\n"
    " P: 'TimeMode', 'enum', '', '',11\n }\n}\n"
    "Objects: {\n"
    " Geometry: 1, 'Geometry::skin', 'Mesh' {\n Vertices: *9 {\n a: 0,0,0,100,0,0,0,0,100\n }\n"
    "  PolygonVertexIndex: *3 {\n a: 0,1,-3\n }\n }\n"
    " Model: 2, 'Model::skin', 'Mesh' {\n Version: 232\n }\n"
    " Model: 3, 'Model::bone', 'LimbNode' {\n Properties70: {\n P: 'Lcl Translation', 'Lcl Translation', '', "
    "'A',30,0,0\n }\n }\n"
    " Deformer: 4, 'Deformer::skin', 'Skin' {\n Version: 101\n }\n"
    " Deformer: 5, 'SubDeformer::bone', 'Cluster' {\n Indexes: *3 {\n a: 0,1,2\n }\n Weights: *3 {\n a: 1,1,1\n }\n"
    "  Transform: *16 {\n a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1\n }\n"
    "  TransformLink: *16 {\n a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1\n }\n }\n"
    " AnimationStack: 6, 'AnimStack::slide', '' {\n Version: 1\n }\n AnimationLayer: 7, 'AnimLayer::base', '' {\n "
    "Version: 1\n }\n"
    " AnimationCurveNode: 8, 'AnimCurveNode::T', '' {\n Version: 1\n }\n"
    " AnimationCurve: 9, 'AnimCurve::', '' {\n KeyTime: *2 {\n a: 0,46186158000\n }\n KeyValueFloat: *2 {\n a: 0,100\n "
    "}\n }\n"
    "}\nConnections: {\n C: 'OO',2,0\n C: 'OO',3,0\n C: 'OO',1,2\n C: 'OO',4,1\n C: 'OO',5,4\n C: 'OO',3,5\n C: "
    "'OO',7,6\n"
    " C: 'OO',8,7\n C: 'OP',8,3, 'Lcl Translation'\n C: 'OP',9,8, 'd|X'\n}\n";

static void fbx_in_its_own_units_and_axes_finds_its_bind_pose(void) {
    char *text = g_strdelimit(g_strdup(fbx), "'", '"');
    const char *path = scratch_write("Body.FBX", text);
    g_free(text);
    CU_ASSERT(is_box(posed(path, "", "none", 0), (Vec3){0, 0, 0}, (Vec3){2.54, 2.54, 0}));
    CU_ASSERT(is_box(posed(path, "", "slide", 0.5), (Vec3){1.27, 0, 0}, (Vec3){2.54, 2.54, 0}));
}

SUITE(TEST(gltf_keys_and_weights_of_every_kind), TEST(a_buffer_beside_the_file_is_read_and_hashed),
      TEST(damaged_files_are_refused_by_name), TEST(no_number_in_a_gltf_can_crash_the_reader),
      TEST(fbx_in_its_own_units_and_axes_finds_its_bind_pose))
