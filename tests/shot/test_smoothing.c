/* Subdivision makes no crossing, within a garment or between any that are exported together. */
#include "core/hash.h"
#include "io/check/crossings.h"
#include "io/file.h"
#include "io/mesh.h"
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <glib.h>

enum { SIDE = 12 };

/* Two layers of quads, 2 mm apart, over the same random hills. The lower is the inner part alone, so its rim is an open
 * edge, which smoothing leaves where it is. */
static void append_layer(GString *obj, uint64_t seed, int layer, int first_vertex) {
    int rim = layer ? 0 : 3, side = SIDE - 2 * rim;
    for (int i = 0; i < side * side; i++) {
        int row = rim + i / side, column = rim + i % side;
        uint64_t hash = hash_with(seed, (uint64_t)row * SIDE + (uint64_t)column);
        g_string_append_printf(obj, "v %g %g %g\n", 0.03 * column, hash_draw(&hash, 0, 0.03) + 0.002 * layer,
                               0.03 * row);
    }
    for (int i = 0, v = first_vertex; i < side * (side - 1); i++, v++)
        if ((i + 1) % side) g_string_append_printf(obj, "f %d %d %d %d\n", v, v + side, v + side + 1, v + 1);
}

static void write_layers(const char *name, uint64_t seed, bool lower, bool upper) {
    g_autoptr(GString) obj = g_string_new("");
    if (upper) append_layer(obj, seed, 1, 1);
    if (lower) append_layer(obj, seed, 0, upper ? SIDE * SIDE + 1 : 1);
    scratch_write(name, obj->str);
}

static const char *still_shot(const char *const *meshes, int count) {
    const char *scene = "frames: 1\ngarments:\n";
    for (int i = 0; i < count; i++)
        scene =
            scratch_text("%s- {name: %s, mesh: %s.obj, thickness: 0.0003, pins: [{box: [[-9, -9, -9], [9, 9, 9]]}]}\n",
                         scene, meshes[i], meshes[i]);
    return run_scene(1, scene);
}

static Mesh read_mesh(const char *name) {
    Bytes bytes = {0};
    Mesh mesh = {0};
    const char *path = scratch_path("%s", name);
    CU_ASSERT(file_read(path, INT32_MAX, &bytes, &(Error){0}) && mesh_parse(&bytes, path, 1, &mesh, &(Error){0}));
    ARRAY_FREE(bytes);
    return mesh;
}

static int64_t crossings_between(const char *const *names, int count) {
    Points points = {0};
    Triangles triangles = {0};
    for (int i = 0; i < count; i++) {
        Mesh mesh = read_mesh(names[i]);
        int32_t first = (int32_t)points.count;
        ARRAY_EACH (point, mesh.points) ARRAY_PUSH(points, *point);
        ARRAY_EACH (own, mesh.triangles)
            ARRAY_PUSH(triangles, (Triangle){{first + own->corner[0], first + own->corner[1], first + own->corner[2]}});
        mesh_free(&mesh);
    }
    int64_t crossings = crossings_count(points.items, triangles.items, triangles.count);
    ARRAY_FREE(points);
    ARRAY_FREE(triangles);
    return crossings;
}

#define SUBDIVIDE(ranks, folder, name, ...)                                                                            \
    ended_with(THRONG(ranks, "export", folder, "--subdivide", "-o", scratch_path(name), __VA_ARGS__), 0)

static void layers_of_one_garment_stay_apart(void) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        write_layers("both.obj", seed, true, true);
        CU_ASSERT_FATAL(SUBDIVIDE(1, still_shot((const char *[]){"both"}, 1), "fine.obj", NULL));
        CU_ASSERT_EQUAL(crossings_between((const char *[]){"fine.obj"}, 1), 0);
    }
}

static int64_t points_that_differ(const char *name, const char *other_name) {
    Mesh mesh = read_mesh(name), other = read_mesh(other_name);
    int64_t count = 0;
    for (int64_t i = 0; i < mesh.points.count; i++)
        count += vec_distance(mesh.points.items[i], other.points.items[i]) > 0;
    mesh_free(&mesh);
    mesh_free(&other);
    return count;
}

static void garments_in_files_of_their_own_stay_apart_and_are_smooth_elsewhere(void) {
    write_layers("lower.obj", 7, true, false);
    write_layers("upper.obj", 7, false, true);
    const char *folder = still_shot((const char *[]){"lower", "upper"}, 2);
    CU_ASSERT_FATAL(SUBDIVIDE(1, folder, "alone/lower.obj", "--only", "lower") &&
                    SUBDIVIDE(1, folder, "alone/upper.obj", "--only", "upper"));
    CU_ASSERT(crossings_between((const char *[]){"alone/lower.obj", "alone/upper.obj"}, 2) > 0);
    CU_ASSERT_FATAL(SUBDIVIDE(1, folder, "one/{agent}#.obj", NULL) && SUBDIVIDE(3, folder, "three/{agent}#.obj", NULL));
    CU_ASSERT_EQUAL(crossings_between((const char *[]){"one/lower1.obj", "one/upper1.obj"}, 2), 0);
    CU_ASSERT(ended_with(COMMAND("diff", "-r", scratch_path("one"), scratch_path("three")), 0));
    int64_t restrained = points_that_differ("alone/upper.obj", "one/upper1.obj");
    CU_ASSERT(restrained > 0 && restrained < (2 * SIDE - 1) * (2 * SIDE - 1) / 2);
}

SUITE(TEST(layers_of_one_garment_stay_apart), TEST(garments_in_files_of_their_own_stay_apart_and_are_smooth_elsewhere))
