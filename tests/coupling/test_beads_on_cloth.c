#include "support/hammock.h"
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

static void a_ball_and_a_loose_sheet_share_their_momentum(void) {
    const double densities[] = {2500, 10000, 20000};
    for (int i = 0; i < 3; i++) {
        Throng *throng =
            play("frames: 8\ngravity: [0, 0, 0]\n%sparticles: [{name: ball, size: 0.03, density: %g,"
                 " packing: {enabled: true}, emitters: [{points: [[0.003, 0.07, 0.005]], velocity: [0, -2, 0]}]}]",
                 loose_sheet(""), densities[i]);
        play_to(throng, 8);
        double ball = densities[i] * 1.4137e-5,
               momentum = ball * beads_of(throng).mean_velocity.y + sheet_momentum(throng);
        CU_ASSERT_DOUBLE_EQUAL(momentum / (-2 * ball), 1, 0.06);
        CU_ASSERT(beads_of(throng).box.low.y > cloth_of(throng).box.low.y);
        throng_close(throng);
    }
}

static void a_ball_never_leaves_a_hammock_higher_than_it_fell_from(void) {
    const char *balls[] = {"size: 0.03", "size: 0.1, density: 1000", "size: 0.1, density: 7800"};
    for (int i = 0; i < 3; i++) {
        Throng *throng = play("frames: 30\n%sparticles: [{name: ball, %s, packing: {enabled: true},"
                              " emitters: [{points: [[0.03, 0.3, 0.01]]}]}]",
                              hammock(), balls[i]);
        for (int frame = 5; frame <= 30; frame++) {
            play_to(throng, frame);
            CU_ASSERT(beads_of(throng).box.low.y < 0.3 && beads_of(throng).box.low.y > cloth_of(throng).box.low.y);
        }
        throng_close(throng);
    }
}

static void a_loaded_sheet_falls_as_fast_as_an_empty_one(void) {
    Throng *throng = play("frames: 12\n%sparticles: [{name: ball, size: 0.03, packing: {enabled: true},"
                          " emitters: [{points: [[0.003, 0.0188, 0.005]]}]}]",
                          loose_sheet(""));
    play_to(throng, 12);
    CU_ASSERT_DOUBLE_EQUAL(beads_of(throng).mean_velocity.y, -9.81 / 2, 0.3);
    throng_close(throng);
}

static void bullets_neither_pass_nor_shred_a_hammock(void) {
    Throng *throng = play("frames: 4\n%sparticles: [{name: shot, packing: {enabled: true}, emitters: ["
                          "{pulse: 20, box: [[-0.1, 1, -0.1], [0.1, 2, 0.1]], velocity: [0, -500, 0]}]}]",
                          hammock());
    for (int frame = 1; frame <= 4; frame++) {
        play_to(throng, frame);
        double lowest = cloth_of(throng).box.low.y;
        CU_ASSERT(lowest > -0.2);
        ThrongPoints shot = throng_particles(throng);
        for (int64_t i = 0; i < shot.count; i++) {
            Vec3 at = position_of(shot, i);
            CU_ASSERT(at.y > lowest || MAX(fabs(at.x), fabs(at.z)) > 0.2);
        }
    }
    throng_close(throng);
}

static const char *pile(double density) {
    return scratch_text("%sparticles: [{name: beads, density: %g, packing: {enabled: true},"
                        " emitters: [{pulse: 400, box: [[-0.06, 0.03, -0.06], [0.06, 0.2, 0.06]]}]}]\n",
                        hammock(), density);
}

static void a_hammock_sags_under_a_pile_and_comes_to_rest(void) {
    Throng *empty = play("frames: 48\n%s", hammock()), *loaded = play("frames: 48\n%s", pile(2500));
    play_to(empty, 48);
    play_to(loaded, 48);
    CU_ASSERT_EQUAL(throng_particles(loaded).count, 400);
    CU_ASSERT(beads_of(loaded).box.low.y > cloth_of(loaded).box.low.y + 0.006);
    CU_ASSERT(cloth_of(loaded).box.low.y < cloth_of(empty).box.low.y - 0.01);
    CU_ASSERT(beads_of(loaded).top_speed < 0.2);
    throng_close(empty);
    throng_close(loaded);
}

static void a_pile_of_any_weight_does_not_draw_a_hammock_apart(void) {
    const double densities[] = {2e4, 1e6};
    for (int i = 0; i < 2; i++) {
        Throng *throng =
            play("frames: 24\n%sparticles: [{name: beads, size: 0.02, density: %g, packing: {enabled: true},"
                 " emitters: [{pulse: 300, box: [[-0.1, 0.02, -0.1], [0.1, 0.25, 0.1]]}]}]",
                 hammock(), densities[i]);
        play_to(throng, 24);
        CU_ASSERT(sheet_stretch(throng) < 0.3);
        CU_ASSERT(cloth_of(throng).box.low.y < -0.05);
        throng_close(throng);
    }
}

static void a_garment_that_is_rescued_still_stops_particles(void) {
    Throng *throng =
        play("frames: 6\n%sparticles: [{name: dust, emitters: [{points: [[0, 0.15, 0]]}]}]",
             loose_sheet(", pins: [{vertices: [0]}, {vertices: [440], keys: [{time: 0, position: [0, 0, 0]},"
                         " {time: 1, position: [0, 0, 5000]}]}]"));
    play_to(throng, 6);
    CU_ASSERT_EQUAL(cloth_of(throng).box.low.y, 0);
    CU_ASSERT_DOUBLE_EQUAL(beads_of(throng).box.low.y, 0.004, 0.002);
    throng_close(throng);
}

static const char *volley(double size) {
    return scratch_text("frames: 4\n%sparticles: [{name: dust, size: %g, emitters: ["
                        "{pulse: 100, box: [[-0.1, 0.1, -0.1], [0.1, 0.3, 0.1]], velocity: [0, -3, 0]},"
                        "{pulse: 100, box: [[-0.1, 1, -0.1], [0.1, 30, 0.1]], velocity: [0, -5000, 0]}]}]\n",
                        hammock(), size);
}

static void points_stop_at_any_speed_and_their_size_moves_nothing(void) {
    Throng *small = play("%s", volley(0.001)), *large = play("%s", volley(0.05));
    play_to(small, 4);
    play_to(large, 4);
    CU_ASSERT(beads_of(small).box.low.y > cloth_of(small).box.low.y);
    CU_ASSERT(beads_of(small).box.high.y < 0.1);
    CU_ASSERT_EQUAL(play_hash(small), play_hash(large));
    throng_close(small);
    throng_close(large);
}

static void cloth_stops_a_move_by_hand_but_not_another_group(void) {
    Throng *throng = play("frames: 2\ngravity: [0, 0, 0]\n%sparticles:\n"
                          "- {name: a, emitters: [{points: [[0, 1, 0]]}], moves: [{at: 0.02, by: [0, -2, 0]}]}\n"
                          "- {name: b, emitters: [{points: [[0, 1, 0]], velocity: [0, -24, 0]}], groups: [other]}",
                          hammock());
    play_to(throng, 2);
    CU_ASSERT_DOUBLE_EQUAL(position_of(throng_particles(throng), 0).y, 0.003, 0.003);
    CU_ASSERT_DOUBLE_EQUAL(position_of(throng_particles(throng), 1).y, -1, 1e-3);
    throng_close(throng);
}

static void beads_on_a_floor_stay_under_a_sheet_that_falls_on_them(void) {
    Throng *throng = play("frames: 18\ncolliders: [{name: floor, plane: {}}]\n%s"
                          "particles: [{name: beads, size: 0.02, packing: {enabled: true},"
                          " emitters: [{points: [[0, 0.01, 0], [0.1, 0.01, 0.1], [-0.1, 0.01, 0.06]]}]}]",
                          loose_sheet(", position: [0, 0.3, 0]"));
    play_to(throng, 18);
    CU_ASSERT(beads_of(throng).box.low.y > 0.009 && beads_of(throng).box.high.y < 0.011);
    CU_ASSERT_DOUBLE_EQUAL(cloth_of(throng).box.high.y, 0.024, 0.006);
    CU_ASSERT(cloth_of(throng).top_speed < 0.2);
    throng_close(throng);
}

/* It is so heavy that the cloth takes its most steps, and feels only a share of it. */
static void ranks_and_a_restart_change_no_bit(void) {
    const char *scene = scratch_text("%s", pile(1e6)), *folder = scratch_path("resumed");
    const char *file = scratch_write("short.yaml", scratch_text("frames: 5\n%s", scene));
    CU_ASSERT(ended_with(THRONG(3, "run", file, "-o", folder), 0));
    CU_ASSERT(ended_with(THRONG(2, "run", file, "-o", folder, "--resume", "--set", "frames=8"), 0));
    CU_ASSERT(same_frames(folder, run_scene(1, scratch_text("frames: 8\n%s", scene))));
}

SUITE(TEST(a_ball_never_leaves_a_hammock_higher_than_it_fell_from), TEST(a_loaded_sheet_falls_as_fast_as_an_empty_one),
      TEST(a_pile_of_any_weight_does_not_draw_a_hammock_apart), TEST(a_garment_that_is_rescued_still_stops_particles),
      TEST(bullets_neither_pass_nor_shred_a_hammock), TEST(a_ball_and_a_loose_sheet_share_their_momentum),
      TEST(a_hammock_sags_under_a_pile_and_comes_to_rest), TEST(points_stop_at_any_speed_and_their_size_moves_nothing),
      TEST(cloth_stops_a_move_by_hand_but_not_another_group),
      TEST(beads_on_a_floor_stay_under_a_sheet_that_falls_on_them), TEST(ranks_and_a_restart_change_no_bit))
