/* Cloth against cloth: thickness, layers, friction, the modes and the guard. */
#include "support/scratch.h"
#include "support/sheets.h"
#include "support/suite.h"

enum { SIDE = 9, SHEET = SIDE * SIDE };
#define SPACE "air: {density: 0}\ngravity: [0, 0, 0]\n"
#define HELD "pins: [{box: [[-1, -1, -1], [1, 1, 1]]}]"

/* Two sheets with edges of 2 cm. */
static Throng *play_two(const char *lower, const char *upper, const char *rest) {
    scratch_sheet("sheet.obj", SIDE, 0.16);
    return play(
        "frames: 100\ngarments:\n- {name: lower, mesh: sheet.obj, %s}\n- {name: upper, mesh: sheet.obj, %s}\n%s", lower,
        upper, rest);
}

static double gap_at(Throng *throng, int64_t frame) {
    play_to(throng, frame);
    double gap = mean_position(throng, SHEET + SHEET / 2, 1).y - mean_position(throng, SHEET / 2, 1).y;
    throng_close(throng);
    return gap;
}

static void layers_rest_their_thicknesses_apart(void) {
    CU_ASSERT_DOUBLE_EQUAL(
        gap_at(play_two("thickness: 1 mm, " HELD, "thickness: 4 mm, position: [0.003, 0.02, 0.005]", ""), 12), 0.005,
        2e-4);
    CU_ASSERT_DOUBLE_EQUAL(
        gap_at(play_two(HELD, "position: [0.003, 0.06, 0.005]", "self_collision: {thickness: 22 mm}"), 12), 0.044,
        2e-3);
    CU_ASSERT(gap_at(play_two(HELD, "position: [0, 0.02, 0], groups: [other]", ""), 12) < -0.1);
}

static void an_overlap_opens_without_speed_unless_elastic(void) {
    const char *close = "position: [0.003, 0.004, 0.005]";
    CU_ASSERT_DOUBLE_EQUAL(gap_at(play_two("layer: 0", close, SPACE), 12), 0.0076, 0.0015);
    CU_ASSERT(gap_at(play_two("layer: 0", close, SPACE "self_collision: {inelastic: false}"), 12) > 0.05);
}

static void a_blow_keeps_momentum_as_the_hold_weighs_it(void) {
    for (int hold = 1; hold < 10; hold *= 3) {
        Throng *throng =
            play_two("layer: 0", "position: [0, 0.02, 0], velocity: [0, -1, 0]",
                     scratch_text(SPACE "self_collision: {layer_ordering: true, hold_strength: %d}", hold));
        play_to(throng, 3);
        double before = mean_position(throng, 0, SHEET).y;
        play_to(throng, 4);
        CU_ASSERT_DOUBLE_EQUAL(24 * (before - mean_position(throng, 0, SHEET).y), 1.0 / (1 + hold), 0.15 / (1 + hold));
        throng_close(throng);
    }
}

static double slide(const char *settings) {
    Throng *throng = play_two("scale: 4, friction: 0.1, " HELD,
                              "friction: 0.3, position: [-0.1, 0.00762, 0.005], velocity: [0.7, 0, 0]",
                              scratch_text("air: {density: 0}\nself_collision: {%s}", settings));
    play_to(throng, 22);
    double distance = mean_position(throng, SHEET, SHEET).x + 0.1;
    throng_close(throng);
    return distance;
}

static void sliding_ends_where_coulomb_says(void) {
    double without_friction = 0.7 * 0.7 / (2 * 9.81);
    CU_ASSERT_DOUBLE_EQUAL(slide(""), without_friction / 0.2, 0.008);
    CU_ASSERT_DOUBLE_EQUAL(slide("layer_ordering: true"), without_friction / 0.3, 0.008);
    CU_ASSERT_DOUBLE_EQUAL(slide("override_friction: true, friction: 0.5"), without_friction / 0.5, 0.008);
}

static void a_corner_that_starts_through_a_sheet_comes_out(void) {
    Throng *throng = play_two("layer: 0", "position: [0.003, 0.055, 0.004], rotation: [35, 0, 35]", SPACE);
    CU_ASSERT(most_crossings_until(throng, 0, 0, SIDE) > 3);
    CU_ASSERT_EQUAL(most_crossings_until(throng, 20, 24, SIDE), 0);
    throng_close(throng);
}

/* The most crossings in the last frames, after a tilted sheet is thrown at one that is held by two edges. */
static int64_t crossings_after_throw(double speed, int first_frame, const char *settings) {
    Throng *throng =
        play_two("scale: 2, pins: [{box: [[-1, -1, -1], [1, 1, -0.079]]}, {box: [[-1, -1, 0.079], [1, 1, 1]]}]",
                 scratch_text("position: [0, 0.15, 0], rotation: [25, 10, 15], velocity: [0, %g, 0]", -speed),
                 scratch_text(SPACE "self_collision: {thickness: 1 mm, %s}", settings));
    int64_t crossings = most_crossings_until(throng, first_frame, 10, SIDE);
    throng_close(throng);
    return crossings;
}

static void the_guard_holds_in_every_mode(void) {
    CU_ASSERT_EQUAL(crossings_after_throw(30, 0, "mode: basic, edge_edge: false, passes: 1"), 0);
    CU_ASSERT_EQUAL(crossings_after_throw(30, 0, "mode: optimized"), 0);
    CU_ASSERT_EQUAL(crossings_after_throw(30, 0, "mode: advanced"), 0);
}

/* Totals over a range of speeds, so that the verdict does not hang on one lucky throw. */
static int64_t unguarded_crossings(const char *mode, double slowest, int throws, int first_frame) {
    int64_t total = 0;
    for (int i = 0; i < throws; i++)
        total += crossings_after_throw(slowest + 4.0 * i / throws, first_frame,
                                       scratch_text("guard: false, passes: 2, mode: %s", mode));
    return total;
}

static void unguarded_optimized_repairs_what_basic_leaves_crossed(void) {
    CU_ASSERT(2 * unguarded_crossings("optimized", 4, 4, 10) < unguarded_crossings("basic", 4, 4, 10));
}

static void unguarded_advanced_catches_what_optimized_misses(void) {
    CU_ASSERT(2 * unguarded_crossings("advanced", 12, 20, 0) < unguarded_crossings("optimized", 12, 20, 0));
}

/* Contacts that acted only after the material let a knot pull through itself, and tear. */
static void a_wrung_sheet_neither_crosses_nor_tears(void) {
    scratch_sheet("towel.obj", 17, 0.24);
    Throng *throng =
        play("frames: 30\nself_collision: {thickness: 2 mm}\ngarments: [{name: towel, mesh: towel.obj, scale: [0.5, 1, "
             "1], pins: [{box: "
             "[[-1, -1, -1], [1, 1, -0.119]]},"
             "{box: [[-1, -1, 0.119], [1, 1, 1]], keys: [{time: 0, position: [0, 0, 0], rotation: [0, 0, 0]},"
             "{time: 0.4, position: [0, 0, -0.07], rotation: [0, 0, 100]}, {time: 1.2, position: [0, 0, -0.08], "
             "rotation: [0, 0, 330]}]}]}]");
    CU_ASSERT_EQUAL(most_crossings_until(throng, 0, 30, 17), 0);
    ThrongPoints cloth = throng_cloth(throng);
    double longest = 0;
    for (int64_t i = 0; i + 17 < cloth.count; i++)
        longest = fmax(longest, vec_distance(position_of(cloth, i), position_of(cloth, i + 17)));
    CU_ASSERT(longest < 1.4 * 0.015);
    throng_close(throng);
}

static void layers_between_closing_balls_keep_their_order(void) {
    Throng *throng = play_two("position: [0, -0.005, 0]", "position: [0.003, 0.005, 0.005]",
                              SPACE "colliders:\n"
                                    "- {name: under, sphere: {radius: 0.05}, keys: [{time: 0, position: [0, -0.07, "
                                    "0]}, {time: 0.25, position: [0, -0.03, 0]}]}\n"
                                    "- {name: over, sphere: {radius: 0.05}, keys: [{time: 0, position: [0, 0.07, 0]}, "
                                    "{time: 0.25, position: [0, 0.03, 0]}]}");
    CU_ASSERT_EQUAL(most_crossings_until(throng, 0, 8, SIDE), 0);
    double gap = gap_at(throng, 8);
    CU_ASSERT(gap > 0 && gap < 0.02);
}

SUITE(TEST(layers_rest_their_thicknesses_apart), TEST(an_overlap_opens_without_speed_unless_elastic),
      TEST(a_blow_keeps_momentum_as_the_hold_weighs_it), TEST(sliding_ends_where_coulomb_says),
      TEST(a_corner_that_starts_through_a_sheet_comes_out), TEST(the_guard_holds_in_every_mode),
      TEST(unguarded_optimized_repairs_what_basic_leaves_crossed),
      TEST(unguarded_advanced_catches_what_optimized_misses), TEST(a_wrung_sheet_neither_crosses_nor_tears),
      TEST(layers_between_closing_balls_keep_their_order))
