/* Random scenes through the command, at random rank counts: no stored frame may have a crossing, nothing may fly
 * apart, and one rank must match them. THRONG_CLOTH_SOAK_SCENES and THRONG_CLOTH_SOAK_FIRST choose the seeds. */
#include "core/hash.h"
#include "io/check/crossings.h"
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdio.h>

enum { FRAMES = 10 };

static int draw_count(uint64_t *seed, int low, int high) { return (int)hash_draw(seed, low, high + 1); }

/* A bumpy, uneven grid with mixed diagonals, at most 0.3 m wide. */
static const char *draw_mesh(uint64_t *seed, const char *name) {
    int across = draw_count(seed, 3, 16), along = draw_count(seed, 3, 16);
    double edge = hash_draw(seed, 0.008, 0.018), rough = hash_draw(seed, 0, 0.3);
    FILE *file = fopen(scratch_path("%s", name), "w");
    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    for (int i = 0; i < across * along; i++) {
        int column = i % across, row = i / across;
        double off[3];
        for (int k = 0; k < 3; k++) off[k] = hash_draw(seed, -rough, rough);
        fprintf(file, "v %g %g %g\n", edge * (column - across / 2.0 + off[0]), edge * off[1],
                edge * (row - along / 2.0 + off[2]));
        int quad[] = {i + 1, i, i - across, i - across + 1, i + 1}, turn = draw_count(seed, 0, 1);
        if (column && row) fprintf(file, "f %d %d %d %d\n", quad[turn], quad[turn + 1], quad[turn + 2], quad[turn + 3]);
    }
    fclose(file);
    return name;
}

/* Each starts in a 0.45 m layer of its own, so none is crossed, and all are thrown toward the lowest. */
static const char *draw_garment(uint64_t *seed, int index, double speed) {
    static const char *const materials[] = {"cotton", "silk", "denim", "wool", "leather"};
    const char *mesh = draw_mesh(seed, scratch_text("mesh%d.obj", index)),
               *material = materials[draw_count(seed, 0, 4)];
    const char *pins = index == 0 && draw_count(seed, 0, 1) ? ", pins: [{box: [[-1, -1, -1], [1, 1, 0]]}]" : "";
    double draws[7];
    for (int k = 0; k < 7; k++) draws[k] = hash_draw(seed, 0, 1);
    return scratch_text("- {name: g%d, mesh: %s, material: %s, position: [%g, %g, 0], rotation: [%g, %g, %g], "
                        "velocity: [0, %g, 0], thickness: %g, friction: %g%s}\n",
                        index, mesh, material, 0.04 * draws[0], 0.25 + 0.45 * index, 180 * draws[1], 180 * draws[2],
                        180 * draws[3], -speed * (index + draws[4]), 0.0002 + 0.006 * draws[5] * draws[5], draws[6],
                        pins);
}

static const char *draw_scene(uint64_t *seed) {
    static const char *const modes[] = {"basic", "optimized", "advanced"};
    const char *mode = modes[draw_count(seed, 0, 2)], *ordered = draw_count(seed, 0, 1) ? "true" : "false";
    int passes = draw_count(seed, 1, 12);
    double speed = hash_draw(seed, 1, 6);
    const char *scene =
        scratch_text("frames: %d\nself_collision: {mode: %s, passes: %d, layer_ordering: %s}\n"
                     "colliders: [{name: floor, plane: {}}, {name: ball, sphere: {radius: 0.04}}]\ngarments:\n",
                     FRAMES, mode, passes, ordered);
    for (int index = 0, count = draw_count(seed, 2, 4); index < count; index++)
        scene = scratch_text("%s%s", scene, draw_garment(seed, index, speed));
    return scene;
}

static Triangles read_triangles(const char *folder) {
    int64_t count;
    double *corners = read_numbers(folder, "scene.h5", "cloth/triangles", &count);
    Triangles triangles = {0};
    for (int64_t i = 0; i < count; i += 3)
        ARRAY_PUSH(triangles, (Triangle){{(int32_t)corners[i], (int32_t)corners[i + 1], (int32_t)corners[i + 2]}});
    free(corners);
    return triangles;
}

static bool frames_are_sound(const char *folder) {
    Triangles triangles = read_triangles(folder);
    int64_t crossings = 0, count;
    double longest = 0;
    for (int frame = 0; frame <= FRAMES; frame++) {
        Vec3 *points = (Vec3 *)read_numbers(folder, scratch_text("frame_%06d.h5", frame), "cloth/position", &count);
        if (!points) break;
        crossings += crossings_count(points, triangles.items, triangles.count);
        ARRAY_EACH (triangle, triangles)
            longest = fmax(longest, vec_distance(points[triangle->corner[0]], points[triangle->corner[1]]));
        free(points);
    }
    ARRAY_FREE(triangles);
    if (crossings || longest > 0.1) printf("%lld crossings, and an edge of %g m\n", (long long)crossings, longest);
    return !crossings && longest <= 0.1;
}

static void random_scenes_never_cross(void) {
    long first = (long)suite_setting("THRONG_CLOTH_SOAK_FIRST", 0),
         count = (long)suite_setting("THRONG_CLOTH_SOAK_SCENES", 4);
    for (long number = first; number < first + count; number++) {
        uint64_t seed = hash_with(1, (uint64_t)number);
        const char *scene = draw_scene(&seed), *alone = run_scene(1, scene);
        int ranks = number % 2 ? draw_count(&seed, 2, 4) : 1;
        bool sound = frames_are_sound(alone) && (ranks == 1 || same_frames(alone, run_scene(ranks, scene)));
        CU_ASSERT(sound);
        if (!sound) printf("scene %ld, on %d ranks:\n%s", number, ranks, scene);
    }
}

SUITE(TEST(random_scenes_never_cross))
