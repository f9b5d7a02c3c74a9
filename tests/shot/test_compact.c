#include "core/hash.h"
#include "io/check/crossings.h"
#include "io/shot/frame.h"
#include "support/launch.h"
#include "support/sample_shot.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <glib.h>

enum { SIDE = 12, POINTS = SIDE * SIDE + 1 };

/* An uneven grid, and last a vertex that no triangle uses. */
static ShotMesh uneven_grid(void) {
    ShotMesh mesh = {0};
    uint64_t state = 1;
    for (int32_t i = 0; i < POINTS; i++) {
        int32_t row = i / SIDE, column = i % SIDE;
        ARRAY_PUSH(mesh.points, (Vec3){column + hash_draw(&state, -0.3, 0.3), 0, row});
        if (row >= SIDE - 1 || column == SIDE - 1) continue;
        ARRAY_PUSH(mesh.triangles, (Triangle){{i, i + SIDE, i + 1}});
        ARRAY_PUSH(mesh.triangles, (Triangle){{i + 1, i + SIDE, i + SIDE + 1}});
    }
    return mesh;
}

static void blocks_come_back_within_their_grid_and_survive_damage(void) {
    ShotMesh mesh = uneven_grid();
    Predictors predictors = predictors_create(&mesh.points, &mesh.triangles);
    CU_ASSERT_EQUAL(predictors.checksum, 3307826168U); /* stored shots depend on it */
    Affine pose = affine_place((Vec3){-8000, 3, 1e-3}, (Vec3){10, 20, 30}, vec_all(0.01));
    uint8_t levels[POINTS] = {[5] = 3, [77] = 7};
    Vec3 posed[POINTS], back[POINTS];
    for (int i = 0; i < POINTS; i++) posed[i] = affine_point(&pose, mesh.points.items[i]);
    BlockCoder *coder = block_coder_create();
    Bytes coded = {0};
    RowShape shape = {STORE_DOUBLE, 3};
    block_encode(coder, shape, posed, POINTS, &predictors, (Rounding){-17, 7, levels}, &coded);
    CU_ASSERT(coded.count < 3 * POINTS && block_decode(coder, &coded, shape, POINTS, &predictors, back));
    for (int i = 0; i < POINTS; i++) CU_ASSERT(vec_distance(back[i], posed[i]) <= ldexp(0.8661, -17 - levels[i]));
    CU_ASSERT(!block_decode(coder, &coded, shape, POINTS, NULL, back));
    ARRAY_EACH (byte, coded) {
        *byte ^= 0x41;
        block_decode(coder, &coded, shape, POINTS, &predictors, back);
        *byte ^= 0x41;
    }
    const int64_t extremes[] = {INT64_MAX, INT64_MIN, 0, -1, 7};
    int64_t whole[COUNT_OF(extremes)];
    coded.count = 0;
    block_encode(coder, (RowShape){STORE_INT64, 1}, extremes, COUNT_OF(whole), NULL, (Rounding){0}, &coded);
    CU_ASSERT(block_decode(coder, &coded, (RowShape){STORE_INT64, 1}, COUNT_OF(whole), NULL, whole));
    CU_ASSERT(memcmp(whole, extremes, sizeof whole) == 0);
    ARRAY_FREE(coded);
    block_coder_destroy(coder);
    free(predictors.rows);
    shot_mesh_free(&mesh);
}

typedef struct {
    Shot shot;
    Frame frame;
} Stored;

static Stored stored_in(const char *folder, int64_t moment) {
    Stored stored;
    Error error;
    if (shot_open(&stored.shot, folder, &error) && shot_read_surfaces(&stored.shot, &error) &&
        frame_read(&stored.frame, &stored.shot, &stored.shot.moments.items[moment], FRAME_CLOTH | FRAME_BEADS, &error))
        return stored;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static void stored_free(Stored *stored) {
    frame_free(&stored->frame);
    shot_free(&stored->shot);
}

/* Two wavy layers of one garment, and two of another, each 0.01 mm above the last and with other vertices. */
static void rounding_makes_no_crossing_on_any_ranks(void) {
    g_autoptr(GString) obj = g_string_new("");
    for (int i = 0; i < 2 * SIDE * SIDE; i++) {
        int layer = i / (SIDE * SIDE), row = i / SIDE % SIDE, column = i % SIDE;
        g_string_append_printf(obj, "v %g %.9g %g\n", 0.01 * column, 0.002 * (column % 3) + 1e-5 * layer,
                               0.01 * row + 0.0033 * layer);
        if (row && column) g_string_append_printf(obj, "f %d %d %d %d\n", i + 1, i, i - SIDE, i - SIDE + 1);
    }
    scratch_write("layers.obj", obj->str);
    const char *scene = "{frames: 0, output: {format: compact, tolerance: 1 mm}, garments: ["
                        "{name: a, mesh: layers.obj, rotation: [25, 0, 0]},"
                        "{name: b, mesh: layers.obj, rotation: [25, 0, 0], position: [0, 0.000022, 0]}]}";
    const char *alone = run_scene(1, scene);
    Stored stored = stored_in(alone, 0);
    const Surface *cloth = &stored.shot.cloth;
    CU_ASSERT_EQUAL(crossings_count(stored.frame.cloth.items, cloth->triangles.items, cloth->triangles.count), 0);
    ARRAY_EACH (point, cloth->rest)
        *point = (Vec3){rint(point->x * 1024), rint(point->y * 1024), rint(point->z * 1024)};
    CU_ASSERT(crossings_count(cloth->rest.items, cloth->triangles.items, cloth->triangles.count) > 100);
    stored_free(&stored);
    CU_ASSERT(same_frames(alone, run_scene(2, scene)));
}

static void a_seam_needs_no_finer_grid(void) {
    scratch_write("panels.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 4 5 6\n");
    Stored stored = stored_in(run_scene(1, "{frames: 0, output: {format: compact, tolerance: 1 mm}, garments: "
                                           "[{name: a, mesh: panels.obj, position: [0.1234, 0, 0]}]}"),
                              0);
    ARRAY_EACH (point, stored.frame.cloth) CU_ASSERT(point->x * 1024 == rint(point->x * 1024));
    stored_free(&stored);
}

static const char *converted(const char *from, const char *name, const char *format, const char *velocities) {
    CU_ASSERT(ended_with(
        THRONG(1, "convert", from, "-o", scratch_path("%s", name), "--format", format, "--velocities", velocities), 0));
    return scratch_path("%s", name);
}

/* Of the sample's moment 3, in centimetres. */
static void check_near_sample(const char *folder, double speed_error) {
    Stored plain = stored_in(sample_shot(), 3), other = stored_in(folder, 3);
    CU_ASSERT_FATAL(other.frame.cloth.count == plain.frame.cloth.count && other.frame.beads.count == SAMPLE_BEADS);
    for (int64_t i = 0; i < plain.frame.cloth.count; i++) {
        CU_ASSERT(vec_distance(plain.frame.cloth.items[i], other.frame.cloth.items[i]) <= 0.001);
        CU_ASSERT(vec_distance(plain.shot.cloth.rest.items[i], other.shot.cloth.rest.items[i]) == 0);
        CU_ASSERT(vec_distance(plain.frame.cloth_velocity.items[i], other.frame.cloth_velocity.items[i]) < speed_error);
    }
    for (int i = 0; i < SAMPLE_BEADS; i++) {
        const Bead *a = &plain.frame.beads.items[i], *b = &other.frame.beads.items[i];
        CU_ASSERT(a->id == b->id && fabs(a->radius - b->radius) < 1e-6 &&
                  vec_distance(a->position, b->position) <= 0.001);
        CU_ASSERT(vec_distance(a->velocity, b->velocity) < speed_error);
    }
    stored_free(&plain);
    stored_free(&other);
}

static void convert_goes_both_ways_and_velocities_come_from_the_frames(void) {
    const char *compact = converted(sample_shot(), "compact", "compact", "true"),
               *back = converted(compact, "back", "plain", "true");
    check_near_sample(compact, 1);
    CU_ASSERT(ended_with(THRONG(1, "diff", compact, back), 0));
    CU_ASSERT_STRING_EQUAL(scratch_read(scratch_text("%s/run.xdmf", back)),
                           scratch_read(scratch_text("%s/run.xdmf", sample_shot())));
    CU_ASSERT(!*scratch_read(scratch_text("%s/run.xdmf", compact)));
    check_near_sample(converted(compact, "still", "compact", "false"), 6); /* it falls at 60 cm/s */
    CU_ASSERT(ended_with(THRONG(1, "convert", back, "-o", back, "--format", "plain", "--force"), 2));
    CU_ASSERT(ended_with(THRONG(1, "convert", back, "-o", compact, "--format", "plain"), 2));
    converted(converted(source_path("tests/shot/format1/shot"), "old", "compact", "true"), "old_plain", "plain",
              "true");
    CU_ASSERT(ended_with(THRONG(1, "diff", scratch_path("old"), scratch_path("old_plain")), 0));
}

static void convert_copies_the_report_as_it_is(void) {
    const char *folder = run_scene(1, "{frames: 0, particles: [{name: a, emitters: [{points: [[0, 0, 0]]}]}]}");
    const char *report = scratch_read(scratch_text("%s/run.json", folder));
    const char *copy = converted(folder, "reported", "compact", "true");
    CU_ASSERT(*report && !strcmp(report, scratch_read(scratch_text("%s/run.json", copy))));
}

SUITE(TEST(blocks_come_back_within_their_grid_and_survive_damage), TEST(rounding_makes_no_crossing_on_any_ranks),
      TEST(a_seam_needs_no_finer_grid), TEST(convert_copies_the_report_as_it_is),
      TEST(convert_goes_both_ways_and_velocities_come_from_the_frames))
