/* Feeds the parsers damaged copies of good files. Each must end in a sound result or in a message about bad input; the
 * sanitizers watch the rest. THRONG_FUZZ_SECONDS sets the length of a long run and THRONG_FUZZ_SEED varies it. */
#include "core/hash.h"
#include "core/timers.h"
#include "io/body.h"
#include "io/cache.h"
#include "io/file.h"
#include "io/mesh.h"
#include "io/scene.h"
#include "support/scratch.h"
#include "support/spike.h"
#include "support/suite.h"

#include <inttypes.h>

enum { SHORT_RUN = 1500 };

typedef struct Sample {
    const char *name, *data;
    size_t size;
    bool (*parse)(const struct Sample *sample, Bytes *bytes, Error *error);
} Sample;

static int64_t below(uint64_t *seed, int64_t count) { return (int64_t)hash_draw(seed, 0, (double)count); }

static void splice(Bytes *bytes, int64_t at, int64_t removed, const void *data, size_t size) {
    Bytes result = {0};
    bytes_append(&result, bytes->items, (size_t)at);
    bytes_append(&result, data, size);
    bytes_append(&result, bytes->items + at + removed, (size_t)(bytes->count - at - removed));
    ARRAY_FREE(*bytes);
    *bytes = result;
}

/* Changes a byte, drops or repeats a piece, or puts in a word that parsers find hard. */
static void damage(Bytes *bytes, uint64_t *seed) {
    static const char *const words[] = {"-1",
                                        "0",
                                        "1e308",
                                        "1e-320",
                                        "nan",
                                        ".inf",
                                        "2147483648",
                                        "99999999999999999999",
                                        "\n",
                                        "\r",
                                        "\"",
                                        ",",
                                        ";",
                                        "/",
                                        "\\\n",
                                        "[]",
                                        "{}",
                                        "[",
                                        "*k",
                                        "&k ",
                                        "~",
                                        "''",
                                        "<<: ",
                                        ": ",
                                        "- ",
                                        "\t",
                                        " ",
                                        "#",
                                        "\xff\xfe",
                                        "\xff\xff\xff\x7f",
                                        "{one_of: [1, []]}",
                                        "{between: [1, 2]}",
                                        "list ",
                                        "null"};
    int64_t at = below(seed, bytes->count), length = below(seed, 12), from = below(seed, bytes->count);
    int64_t removed = MIN(length, bytes->count - at), word_length = 0, copied = below(seed, 60);
    while (at + word_length < bytes->count && !strchr(" ,;]}\n", bytes->items[at + word_length])) word_length++;
    const char *word = words[below(seed, COUNT_OF(words))];
    switch (below(seed, 6)) {
    case 0:
        splice(bytes, at, MIN(removed, 1), &(unsigned char){(unsigned char)below(seed, 256)}, 1);
        break;
    case 1:
        splice(bytes, at, removed, "", 0);
        break;
    case 2:
        splice(bytes, at, 0, bytes->items + from, (size_t)MIN(copied, bytes->count - from));
        break;
    case 3:
        splice(bytes, at, 0, word, strlen(word));
        break;
    default:
        splice(bytes, at, word_length, word, strlen(word));
    }
}

static bool parse_mesh(const Sample *sample, Bytes *bytes, Error *error) {
    Mesh mesh;
    if (!mesh_parse(bytes, sample->name, 1, &mesh, error)) return false;
    bool sound = mesh.triangle_region.count == mesh.triangles.count &&
                 (!mesh.colours.count || mesh.colours.count == mesh.points.count) &&
                 (!mesh.uvs.count || mesh.uvs.count == mesh.polygon_corners.count);
    ARRAY_EACH (point, mesh.points) sound &= vec_finite(*point);
    ARRAY_EACH (vertex, mesh.polygon_corners) sound &= *vertex >= 0 && *vertex < mesh.points.count;
    CU_ASSERT(sound);
    mesh_free(&mesh);
    return true;
}

static bool parse_cache(const Sample *sample, Bytes *bytes, Error *error) {
    PointCache cache;
    if (!cache_parse(bytes, sample->name, 24, 1, &cache, error)) return false;
    CU_ASSERT(vec_finite(cache_sample(&cache, cache.times.count - 1, cache.point_count - 1)));
    cache_free(&cache);
    return true;
}

static bool parse_body(const Sample *sample, Bytes *bytes, Error *error) {
    Affine upright = affine_identity();
    Rig *rig = body_parse(bytes, sample->name, &upright, &(uint64_t){0}, error);
    if (rig)
        ARRAY_EACH (point, rig->points) CU_ASSERT(vec_finite(*point));
    rig_free(rig);
    return rig;
}

static const char *scene_path;

/* A scene that loads must load again, as itself, from its stored copy. */
static bool load(const char *text, const SceneOptions *options, Error *error) {
    Scene *scene = scene_parse(text, scene_path, options, error);
    if (!scene) return false;
    Scene *again = scene_parse(scene->resolved, scene_path, NULL, error);
    bool same = again && again->fingerprint == scene->fingerprint;
    if (!same) fprintf(stderr, "%s\nwas stored as\n%s\n%s\n", text, scene->resolved, again ? "" : error->message);
    CU_ASSERT(same);
    EACH_AGENT (agent, scene->agents) CU_ASSERT(vec_finite(agent_affine(scene, agent, 1).origin));
    scene_free(scene);
    scene_free(again);
    return true;
}

#define CHARACTER "characters: [{name: a, body: s.obj, wears: [{name: w, mesh: s.obj}]}]\n"

static const char scene_text[] =
    "frames: 2\nunits: cm\nmaterials: {m: &k {like: silk, bend: 1}, n: {<<: *k}}\n" CHARACTER
    "garments:\n- {name: g, mesh: s.obj, material: m, scale: 2, pins: [{vertices: [0, 1], keys: [{time: 0, scale: 1}]},"
    " {box: [[-9, -9, -9], [9, 9, 9]], active: [0, 1]}]}\n"
    "crowds:\n- {name: c, character: a, phase: {between: [0, 1]}, wears: {one_of: [[w], []]}, grid: {count: [2, 1], "
    "spacing: [1, 1]}}\n"
    "- {name: d, character: a, groups: [x], agents: [{clip: none, keys: [{time: 1, position: [0, 1 m, 0]}]}]}\n"
    "artworks: [{name: r, parent: q}, {name: q}]\n"
    "colliders:\n- {name: f, plane: {}, open: {side: top}}\n- {name: b, mesh: s.obj, faces: inner}\n"
    "particles:\n- name: p\n  size: {between: [1, 2]}\n  kill: [{inside: f}]\n  moves: [{at: 1, by: [1, 0, 0]}]\n"
    "  emitters: [{points: [[0, 0, 0]]}, {rate: 9, surface: b}, {pulse: 2, sphere: {radius: 1}}]\n"
    "air: {wind: {keys: [{time: 0, wind: [1, 0, 0]}]}, grid: {box: [[0, 0, 0], [1, 1, 1]], cell: 1}}\n";

static const char *text_of(Bytes *bytes) {
    ARRAY_PUSH(*bytes, 0);
    return (const char *)bytes->items;
}

static bool parse_scene(const Sample *sample, Bytes *bytes, Error *error) {
    (void)sample;
    return load(text_of(bytes), NULL, error);
}

static bool parse_set(const Sample *sample, Bytes *bytes, Error *error) {
    (void)sample;
    return load(scene_text, &(SceneOptions){.sets = (const char *[]){text_of(bytes)}, .set_count = 1}, error);
}

static const char *table_path;

static bool parse_table(const Sample *sample, Bytes *bytes, Error *error) {
    (void)sample;
    return file_write(table_path, bytes->items, (size_t)bytes->count, error) &&
           load("frames: 1\n" CHARACTER "crowds: [{name: c, character: a, agents: t.csv}]\n"
                "particles: [{name: p, emitters: [{points: t.csv}]}]",
                NULL, error);
}

#define SAMPLE(name, data, parse)                                                                                      \
    { name, data, sizeof(data) - 1, parse }
#define ONE "\0\0\x80\x3f"
#define NIL "\0\0\0\0"

enum { ASCII_FBX, BINARY_FBX };

static Sample samples[] = {
    [ASCII_FBX] = {"a.fbx", spike_fbx, 0, parse_body},
    [BINARY_FBX] = {"b.fbx", NULL, 0, parse_body},
    SAMPLE("a.bvh",
           "HIERARCHY\nROOT a\n{\nOFFSET 0 1 0\nCHANNELS 2 Xposition Zrotation\nJOINT b {\nEnd Site\n{ OFFSET 0 1 0 } "
           "}\n}\n"
           "MOTION\nFrames: 2\nFrame Time: 0.5\n1 2\n3 4\n",
           parse_body),
    SAMPLE("scene", scene_text, parse_scene),
    SAMPLE("set", "crowds.d.agents.0.keys.0.position=[1, 2 cm, 3]", parse_set),
    SAMPLE("table",
           "Title\nx (cm);y;z;wears;active;keys;rate\n1,5;\"2\";3;w|w;0 1;[{time: 0}];\"{one_of: [1]}\"\n;;\n4;5;6\n",
           parse_table),
    SAMPLE("a.obj", "v 0 0 0 1 0 0\nv 2 0 0\nv .5 .5 0\nv 0 2 0\nvt 0 1\nusemtl a\nf 2/1 3/1/1 \\\n 4//1 -4\nf 1 2 3\n",
           parse_mesh),
    SAMPLE("a.ply",
           "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
           "property uchar red\nproperty float s\nproperty float t\nelement face 1\nproperty list uchar int "
           "vertex_indices\n"
           "property list uchar float texcoord\nproperty int material_index\nend_header\n"
           "0 0 0 1 0 0\n1 0 0 1 0 0\n0 1 0 1 0 0\n3 0 1 2 6 0 0 1 0 0 1 4\n",
           parse_mesh),
    SAMPLE("b.ply",
           "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\nproperty short y\n"
           "property char z\nelement face 1\nproperty list uchar uchar vertex_index\nend_header\n" NIL "\0\0\0" ONE
           "\0\0\0" NIL "\1\0\xff"
           "\3\0\1\2",
           parse_mesh),
    SAMPLE("a.pc2", "POINTCACHE2\0\1\0\0\0\1\0\0\0" NIL ONE "\2\0\0\0" ONE ONE ONE NIL NIL NIL, parse_cache),
    SAMPLE("a.mdd", "\0\0\0\2\0\0\0\1" NIL "\x3f\x80\0\0" NIL NIL NIL NIL NIL NIL, parse_cache),
};

static bool try_sample(const Sample *sample, int64_t damages, uint64_t seed) {
    Bytes bytes = {0};
    bytes_append(&bytes, sample->data, sample->size);
    for (int64_t d = 0; d < damages; d++) damage(&bytes, &seed);
    Error error = {0};
    bool taken = sample->parse(sample, &bytes, &error);
    CU_ASSERT(taken || (error.status == STATUS_BAD_INPUT && *error.message));
    ARRAY_FREE(bytes);
    return taken;
}

static void damaged_files_do_no_harm(void) {
    scratch_sheet("s.obj", 2, 1);
    scene_path = scratch_path("scene.yaml"), table_path = scratch_path("t.csv");
    Bytes binary = fbx_as_binary(spike_fbx, 7500);
    samples[ASCII_FBX].size = strlen(spike_fbx);
    samples[BINARY_FBX].data = (const char *)binary.items, samples[BINARY_FBX].size = (size_t)binary.count;
    for (int s = 0; s < COUNT_OF(samples); s++) CU_ASSERT(try_sample(&samples[s], 0, 0));
    double end = timers_now() + suite_setting("THRONG_FUZZ_SECONDS", 0);
    int64_t tries = 0, taken = 0;
    for (; tries < SHORT_RUN * COUNT_OF(samples) || timers_now() < end; tries++) {
        uint64_t seed = hash_with((uint64_t)suite_setting("THRONG_FUZZ_SEED", 0), (uint64_t)tries);
        taken += try_sample(&samples[tries % COUNT_OF(samples)], 1 + (int64_t)(seed % 3), seed);
    }
    printf("%" PRId64 " damaged files, of which %" PRId64 " still loaded\n", tries, taken);
    CU_ASSERT(taken > 0 && taken < tries);
    ARRAY_FREE(binary);
}

SUITE(TEST(damaged_files_do_no_harm))
