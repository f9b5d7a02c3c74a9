#include "core/trig.h"
#include "support/hammock.h"
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

static const char FLOOR[] = "colliders: [{name: floor, plane: {}}]\n";
/* The default, in metres. */
static const double THICKNESS = 0.00381;

static const char *ball(double size, double height, const char *fields) {
    return scratch_text("particles: [{name: ball, size: %g, packing: {enabled: true},"
                        " emitters: [{points: [[0.01, %g, 0.003]]%s}]}]\n",
                        size, height, fields);
}

static double mass_of(double size) { return 2500 * PI / 6 * size * size * size; }

static void a_ball_of_any_weight_comes_to_rest_on_a_hammock_and_never_in_it(void) {
    const double sizes[] = {0.05, 0.14, 0.22, 0.35};
    for (int i = 0; i < 4; i++) {
        double radius = sizes[i] / 2;
        Throng *throng = play("frames: 40\n%s%s", hammock(), ball(sizes[i], radius + 0.2, ""));
        for (int frame = 1; frame <= 40; frame++) {
            play_to(throng, frame);
            CU_ASSERT(distance_to_cloth(throng) > radius && sheet_stretch(throng) < 0.45);
            CU_ASSERT(beads_of(throng).box.low.y < radius + 0.2);
        }
        CU_ASSERT_DOUBLE_EQUAL(distance_to_cloth(throng), radius + THICKNESS, 2e-3);
        CU_ASSERT(beads_of(throng).top_speed < 0.05);
        throng_close(throng);
    }
}

static void a_ball_and_a_loose_sheet_keep_their_momentum(void) {
    Throng *throng =
        play("frames: 6\ngravity: [0, 0, 0]\n%s%s", loose_sheet(""), ball(0.05, 0.07, ", velocity: [0, -2, 0]"));
    play_to(throng, 6);
    double mass = mass_of(0.05), speed = -beads_of(throng).mean_velocity.y;
    CU_ASSERT(speed < 1.9);
    CU_ASSERT_DOUBLE_EQUAL((mass * speed - sheet_momentum(throng)) / (2 * mass), 1, 0.005);
    throng_close(throng);
}

/* It cannot lose more than to a sheet that it threw off at twice its speed. */
static void a_curtain_hardly_slows_a_heavy_ball(void) {
    const double speeds[] = {2, 10};
    for (int i = 0; i < 2; i++) {
        Throng *throng =
            play("frames: 12\ngravity: [0, 0, 0]\n%s%s", loose_sheet(", pins: [{box: [[-1, -1, 0.19], [1, 1, 1]]}]"),
                 ball(0.15, 0.1, scratch_text(", velocity: [0, %g, 0]", -speeds[i])));
        play_to(throng, 12);
        CU_ASSERT_DOUBLE_EQUAL(beads_of(throng).mean_velocity.y / -speeds[i], 1, 4 * 0.024 / mass_of(0.15));
        throng_close(throng);
    }
}

static void a_ball_that_is_smaller_than_the_triangles_slides_off_them(void) {
    scratch_sheet("coarse.obj", 4, 0.6);
    Throng *throng = play("frames: 12\ngravity: [0, 0, 0]\ngarments: [{name: curtain, mesh: coarse.obj,"
                          " pins: [{box: [[-1, -1, 0.29], [1, 1, 1]]}]}]\n%s",
                          ball(0.14, 0.1, ", velocity: [0, -4, 0]"));
    play_to(throng, 2);
    CU_ASSERT(cloth_of(throng).box.low.y < beads_of(throng).box.low.y);
    play_to(throng, 12);
    CU_ASSERT_DOUBLE_EQUAL(beads_of(throng).mean_velocity.y / -4, 1, 4 * 0.054 / mass_of(0.14));
    throng_close(throng);
}

static void a_sheet_that_falls_on_a_ball_covers_it_and_leaves_it_where_it_is(void) {
    Throng *throng = play("frames: 24\n%s%s%s", FLOOR, loose_sheet(", position: [0, 0.4, 0]"), ball(0.2, 0.1, ""));
    play_to(throng, 24);
    CU_ASSERT(vec_distance(beads_of(throng).box.low, (Vec3){0.01, 0.1, 0.003}) < 0.002);
    CU_ASSERT_DOUBLE_EQUAL(distance_to_cloth(throng), 0.1 + THICKNESS, 5e-4);
    throng_close(throng);
}

static void a_ball_lies_on_a_sheet_on_a_floor(void) {
    Throng *throng = play("frames: 18\n%s%s%s", FLOOR, loose_sheet(", position: [0, 0.004, 0]"), ball(0.2, 0.3, ""));
    play_to(throng, 18);
    CU_ASSERT_DOUBLE_EQUAL(beads_of(throng).box.low.y, 0.1 + 2 * THICKNESS, 1e-3);
    CU_ASSERT(sheet_stretch(throng) < 0.05);
    throng_close(throng);
}

static void a_ball_rolls_down_a_hammock(void) {
    Throng *throng = play("frames: 8\n%sparticles: [{name: ball, size: 0.08, packing: {enabled: true, rolling: 0,"
                          " friction: 1}, emitters: [{points: [[0.13, 0.04, 0]]}]}]",
                          hammock());
    play_to(throng, 8);
    double speed = -beads_of(throng).mean_velocity.x;
    CU_ASSERT(speed > 0.1);
    CU_ASSERT_DOUBLE_EQUAL(throng_beads(throng).spins[2] * 0.04 / speed, 1, 0.35);
    throng_close(throng);
}

static void ranks_and_a_restart_change_no_bit(void) {
    const char *scene =
        scratch_text("%sparticles: [{name: balls, size: {between: [0.04, 0.07]}, packing: {enabled: true},"
                     " emitters: [{pulse: 30, box: [[-0.15, 0.07, -0.15], [0.15, 0.3, 0.15]]}]}]\n",
                     hammock());
    const char *file = scratch_write("short.yaml", scratch_text("frames: 5\n%s", scene)),
               *folder = scratch_path("resumed");
    CU_ASSERT(ended_with(THRONG(3, "run", file, "-o", folder), 0));
    CU_ASSERT(ended_with(THRONG(2, "run", file, "-o", folder, "--resume", "--set", "frames=8"), 0));
    CU_ASSERT(same_frames(folder, run_scene(1, scratch_text("frames: 8\n%s", scene))));
}

SUITE(TEST(a_ball_of_any_weight_comes_to_rest_on_a_hammock_and_never_in_it),
      TEST(a_ball_and_a_loose_sheet_keep_their_momentum),
      TEST(a_ball_that_is_smaller_than_the_triangles_slides_off_them), TEST(a_curtain_hardly_slows_a_heavy_ball),
      TEST(a_sheet_that_falls_on_a_ball_covers_it_and_leaves_it_where_it_is), TEST(a_ball_lies_on_a_sheet_on_a_floor),
      TEST(a_ball_rolls_down_a_hammock), TEST(ranks_and_a_restart_change_no_bit))
