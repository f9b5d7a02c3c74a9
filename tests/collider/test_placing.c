/* Births, hauling, artworks, and what wakes sleepers. */
#include "core/hash.h"
#include "support/scratch.h"
#include "support/stage.h"
#include "support/suite.h"

#include <glib.h>

static bool admits(const Stage *stage, Vec3 point, double radius) {
    return walls_admit(stage->walls, 1, &point, radius);
}

static void births_are_clipped(void) {
    Stage stage = stage_open("colliders: [{name: room, box: {size: [20, 20, 20]}, faces: inner},"
                             "{name: left, sphere: {radius: 1}, position: [-2, 0, 0], faces: inner},"
                             "{name: right, sphere: {radius: 1}, position: [2, 0, 0], faces: inner},"
                             "{name: stone, sphere: {radius: 0.2}, position: [2, 0, 0]},"
                             "{name: late, plane: {}, position: [0, 5, 0], active: [1, 2]}]");
    CU_ASSERT(admits(&stage, (Vec3){-2, 0, 0}, 0.9) && admits(&stage, (Vec3){2.5, 0, 0}, 0.29));
    CU_ASSERT_FALSE(admits(&stage, (Vec3){-2.2, 0, 0}, 0.9));
    CU_ASSERT_FALSE(admits(&stage, (Vec3){2.5, 0, 0}, 0.31));
    CU_ASSERT_FALSE(admits(&stage, (Vec3){2.1, 0, 0}, 0));
    CU_ASSERT_FALSE(admits(&stage, vec_all(0), 0));
    walls_set(stage.walls, 1, 1);
    CU_ASSERT_FALSE(admits(&stage, (Vec3){-2, 0, 0}, 0));
    stage_close(&stage);
}

static void a_point_on_a_face_belongs_to_its_front(void) {
    scratch_write("face.obj", "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n");
    Stage stage = stage_open("colliders: [{name: a, mesh: face.obj, rotation: [10, 20, 170]}]");
    Affine pose = collider_state(stage.colliders, 0, 0).pose;
    uint64_t state = 1;
    for (int trial = 0; trial < 200; trial++) {
        Vec3 point = affine_point(&pose, vec_mul(random_point(&state, 1), (Vec3){1, 5e-7, 1}));
        double radius = trial % 2 * 0.01;
        CU_ASSERT(walls_admit(stage.walls, 1, &point, radius));
        CU_ASSERT_DOUBLE_EQUAL(vec_dot(point, pose.y), radius + WALL_SKIN, 1e-9);
    }
    stage_close(&stage);
    stage = stage_open("colliders: [{name: a, box: {size: [2, 2, 2]}, faces: inner}]");
    Vec3 corner = vec_all(1);
    CU_ASSERT(walls_admit(stage.walls, 1, &corner, 0.1) && vec_distance(corner, vec_all(0.9)) < 1e-4);
    stage_close(&stage);
}

static void surface_births_are_even_and_in_front(void) {
    Stage stage =
        stage_open("colliders: [{name: a, capsule: {radius: 0.5, length: 1}, offset: 0.1, position: [5, 0, 0]}]\n"
                   "particles: [{name: p, emitters: [{pulse: 1, surface: a}]}]");
    int on_tube = 0;
    for (uint64_t draw = 0; draw < 4000; draw++) {
        Vec3 point;
        CU_ASSERT(walls_sample(stage.walls, 0, hash_with(1, draw), 0.2, &point) && admits(&stage, point, 0.2));
        CU_ASSERT_DOUBLE_EQUAL(vec_distance(point, (Vec3){5, clamp(point.y, -0.5, 0.5), 0}), 0.8, 1e-5);
        on_tube += fabs(point.y) < 0.5;
    }
    CU_ASSERT(abs(on_tube - 2000) < 100);
    stage_close(&stage);
}

/* How many of a cloud end up inside the first collider once it has appeared. */
static int inside_after_hauling(const char *colliders, double radius) {
    Stage stage = stage_open("colliders: [{name: a, active: [1, 2], %s}]", colliders);
    walls_set(stage.walls, 1, 1.1);
    CU_ASSERT(walls_have_appeared(stage.walls, 0.9) && !walls_have_appeared(stage.walls, 1));
    uint64_t state = 2;
    int inside = 0;
    for (int i = 0; i < 500; i++) {
        Vec3 point = random_point(&state, 2);
        walls_haul(stage.walls, 1, &point, radius);
        inside += walls_is_inside(stage.walls, 0, point);
    }
    stage_close(&stage);
    return inside;
}

static void a_late_container_hauls_or_leaves(void) {
    scratch_drawing("star.svg", "<path d='M0 -1L.05 -.1L1 0L.05 .1L0 1L-.05 .1L-1 0L-.05 -.1z'/>");
    scratch_write("spike.obj", "v 0 1 0\nv -.1 0 .1\nv .1 0 .1\nv 0 0 -.1\nf 1 2 3\nf 1 3 4\nf 1 4 2\nf 2 4 3\n");
    const char *const jars[] = {"image: star.svg, size: [1, 1], depth: 0.1", "mesh: spike.obj",
                                "box: {size: [0.1, 0.2, 0.3]}"};
    for (int i = 0; i < COUNT_OF(jars); i++) {
        CU_ASSERT_EQUAL(inside_after_hauling(scratch_text("faces: inner, %s", jars[i]), 0), 500);
        CU_ASSERT_EQUAL(inside_after_hauling(scratch_text("faces: inner, %s", jars[i]), 0.01), 500);
        CU_ASSERT(inside_after_hauling(scratch_text("faces: inner, outside: leave, %s", jars[i]), 0) < 2);
        CU_ASSERT(inside_after_hauling(scratch_text("faces: inner, open: {side: top, at: 0}, %s", jars[i]), 0) < 2);
    }
    CU_ASSERT_EQUAL(inside_after_hauling("sphere: {radius: 1.5}", 0), 0);
}

static void hauling_does_not_pull_through_other_walls(void) {
    scratch_sheet("sheet.obj", 2, 100);
    int inside =
        inside_after_hauling("faces: inner, sphere: {radius: 0.1}, position: [0, 1, 0]}, {name: b, mesh: sheet.obj", 0);
    CU_ASSERT(inside > 200 && inside < 300);
}

/* The artwork is the right half of a square, on an arm that turns a quarter; it doubles in size and ends at time 2. */
static bool artwork_holds(const char *fields, double time, Vec3 point) {
    scratch_drawing("half.svg", "<rect x='0' y='-1' width='1' height='2'/>");
    Stage stage =
        stage_open("artworks: [{name: arm, keys: [{time: 0, rotation: [0, 0, 90]}, {time: 1, rotation: [0, 0, 180]}]},"
                   "{name: logo, image: half.svg, size: [0.2, 0.2], parent: arm, position: [1, 0, 0], active: [0, 2],"
                   " keys: [{time: 0, scale: 1}, {time: 1, scale: 2}]}]\n"
                   "colliders: [{name: a, artwork: logo, size: [1, 1], depth: 0.1, %s}]",
                   fields);
    walls_set(stage.walls, time, time);
    bool holds = walls_is_solid(stage.walls, 1, point);
    stage_close(&stage);
    return holds;
}

static void artworks_are_frozen_fitted_or_followed(void) {
    CU_ASSERT(artwork_holds("", 1, (Vec3){-0.45, 0.45, 0}) && !artwork_holds("", 1, (Vec3){0.45, -0.05, 0}));
    CU_ASSERT(artwork_holds("rotation: [0, 0, 90]", 1, (Vec3){-0.45, -0.45, 0}));
    CU_ASSERT(artwork_holds("fit: true", 1, (Vec3){0, 1.09, 0}) && !artwork_holds("fit: true", 1, (Vec3){0, 1.11, 0}));
    CU_ASSERT(artwork_holds("follow: true", 1, (Vec3){-1.19, 0, 0.09}) &&
              !artwork_holds("follow: true", 1, (Vec3){-0.99, 0, 0}));
    CU_ASSERT(artwork_holds("follow: true", 2, (Vec3){-0.45, 0.45, 0}));
}

static void changes_are_noticed_when_and_where_they_happen(void) {
    Stage stage = stage_open(
        "colliders: [{name: jar, sphere: {radius: 1}, faces: inner, open: {side: top, at: 1}, active: [0, 3]},"
        "{name: lift, plane: {}, keys: [{time: 4, position: [0, -9, 0]}, {time: 5, position: [0, 0, 0]}]}]");
    Box box = {vec_all(-0.5), vec_all(0.5)}, far = {vec_all(5), vec_all(6)};
    const struct {
        double time;
        bool changes;
    } moments[] = {{0.5, false}, {0.95, true}, {2, false},  {2.95, true},
                   {3.5, false}, {4.1, false}, {4.9, true}, {6, false}};
    for (int i = 0; i < COUNT_OF(moments); i++) {
        walls_set(stage.walls, moments[i].time, moments[i].time + 0.1);
        CU_ASSERT_EQUAL(walls_change_near(stage.walls, 1, box), moments[i].changes);
        CU_ASSERT_FALSE(walls_change_near(stage.walls, 1, far));
    }
    stage_close(&stage);
}

static void clearance_holds_throughout_the_span(void) {
    Stage stage = stage_open("colliders: [{name: a, capsule: {radius: 0.1, length: 1}, offset: 0.02, keys: [{time: 0},"
                             "{time: 0.05, rotation: [0, 0, 50], scale: 1.5}, {time: 0.1, position: [0.3, 0, 0]}]}]");
    Walls *moment = walls_create(stage.colliders, NULL);
    walls_set(stage.walls, 0, 0.1);
    uint64_t state = 3;
    for (int trial = 0; trial < 100; trial++) {
        Vec3 point = random_point(&state, 1);
        double bound = walls_clearance(stage.walls, 1, point, 0.5), least = INFINITY;
        for (int i = 0; i <= 50; i++) {
            walls_set(moment, i / 500.0, i / 500.0);
            double now = walls_clearance(moment, 1, point, 0.5);
            least = MIN(least, now);
        }
        CU_ASSERT(bound <= least && bound > 0.9 * least - 0.1);
    }
    walls_destroy(moment);
    stage_close(&stage);
}

static void a_thousand_colliders_answer_as_each_would(void) {
    enum { COUNT = 1000 };
    static Vec3 centres[COUNT];
    GString *list = g_string_new("colliders:\n");
    uint64_t state = 4;
    for (int i = 0; i < COUNT; i++) {
        Vec3 at = centres[i] = random_point(&state, 1);
        g_string_append_printf(
            list,
            "- {name: c%d, sphere: {radius: 0.05}, position: [%.9f, %.9f, %.9f], groups: [%s], active: [%g, 2]}\n", i,
            at.x, at.y, at.z, i % 2 ? "other" : "default", 1 + i * 1e-5);
    }
    Stage stage = stage_open("%s", list->str);
    g_string_free(list, true);
    walls_set(stage.walls, 1, 1.04);
    for (int trial = 0; trial < 200; trial++) {
        Vec3 point = random_point(&state, 1.5);
        double least = INFINITY;
        for (int i = 0; i < COUNT; i += 2) least = fmin(least, fabs(vec_distance(point, centres[i]) - 0.05));
        CU_ASSERT_DOUBLE_EQUAL(walls_clearance(stage.walls, 1, point, 10), least, 1e-5);
    }
    stage_close(&stage);
}

SUITE(TEST(births_are_clipped), TEST(a_point_on_a_face_belongs_to_its_front),
      TEST(surface_births_are_even_and_in_front), TEST(a_late_container_hauls_or_leaves),
      TEST(hauling_does_not_pull_through_other_walls), TEST(artworks_are_frozen_fitted_or_followed),
      TEST(changes_are_noticed_when_and_where_they_happen), TEST(clearance_holds_throughout_the_span),
      TEST(a_thousand_colliders_answer_as_each_would))
