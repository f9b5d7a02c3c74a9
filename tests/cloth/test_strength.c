/* Cloth holds together under gales, pressure and blows with the default steps. */
#include "support/garments.h"
#include "support/hammock.h"
#include "support/launch.h"
#include "support/mannequin.h"
#include "support/scratch.h"
#include "support/sheets.h"
#include "support/suite.h"

static const char HOIST[] = "{box: [[-1, -1, -1], [-0.49, 1, 1]]}", FLY[] = "{box: [[0.49, -1, -1], [1, 1, 1]]}";
enum { SIDE = 41, FRAMES = 14 };

/* The mean elongation along x of a square metre of SIDE vertices a side. */
static double mean_stretch(Throng *throng) {
    ThrongPoints cloth = throng_cloth(throng);
    double length = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        if (i % SIDE) length += vec_distance(position_of(cloth, i), position_of(cloth, i - 1));
    return length / SIDE - 1;
}

/* `rest` is YAML for the top level. */
static const char *square(const char *garment, const char *rest) {
    scratch_sheet("square.obj", SIDE, 1);
    return scratch_text("garments: [{name: a, mesh: square.obj, %s}]\n%s\n", garment, rest);
}

static double most_stretch(const char *scene) {
    Throng *throng = play("frames: %d\n%s", FRAMES, scene);
    double most = 0;
    for (int frame = 1; frame <= FRAMES; frame++) {
        play_to(throng, frame);
        most = MAX(most, mean_stretch(throng));
    }
    throng_close(throng);
    return most;
}

static void a_flag_in_a_gale_keeps_its_length(void) {
    const char *flag = scratch_text("rotation: [90, 0, 0], pins: [%s]", HOIST);
    CU_ASSERT(most_stretch(square(flag, "air: {wind: [35, 0, 0], turbulence: 3}")) < 0.12);
}

static void a_sail_in_a_gale_keeps_its_length(void) {
    double stretch = most_stretch(square(scratch_text("pins: [%s, %s]", HOIST, FLY), "air: {wind: [0, 35, 0]}"));
    CU_ASSERT(stretch > 0.03 && stretch < 0.2);
}

static void a_sheet_that_is_whipped_or_twirled_keeps_its_length(void) {
    const char *whipped = "pins: [{box: [[-1, -1, -1], [-0.49, 1, 1]], keys: [{time: 0, position: [0, 0, 0]},"
                          " {time: 0.25, position: [0, 0, 1.5]}, {time: 0.5, position: [0, 0, 0]},"
                          " {time: 0.75, position: [0, 0, 1.5]}]}]",
               *twirled = "pins: [{box: [[-0.04, -1, -0.04], [0.04, 1, 0.04]],"
                          " keys: [{time: 0, rotation: [0, 0, 0]}, {time: 1, rotation: [0, 1700, 0]}]}]";
    CU_ASSERT(most_stretch(square(whipped, "air: {density: 0}")) < 0.1);
    CU_ASSERT(most_stretch(square(twirled, "")) < 0.1);
}

static const char *curtain(const char *rest) {
    return square("rotation: [90, 0, -90], position: [0.1, 1.35, 0], pins: [{vertices: [0, 205, 410, 615, 820, 1025,"
                  " 1230, 1435, 1640]}]",
                  rest);
}

static const char BAT[] = "colliders: [{name: bat, sphere: {radius: 0.12},"
                          " keys: [{time: 0.05, position: [0, 1.4, -1]}, {time: 0.15, position: [0, 1.4, 2]}]}]";

static const char *runner(double speed) {
    return scratch_text("%s\ncrowds: [{name: c, character: bare, clip: walk, speed: %g,"
                        " agents: [{position: [0, 0, -1]}]}]",
                        mannequin_characters(), speed);
}

static void a_curtain_bears_a_bat_and_a_runner(void) {
    CU_ASSERT(most_stretch(curtain(BAT)) < 0.1);
    CU_ASSERT(most_stretch(curtain(runner(10))) < 0.1);
    CU_ASSERT(most_stretch(curtain(runner(16))) < 0.1);
}

static void a_curtain_that_too_few_steps_have_torn_hangs_whole_again(void) {
    const char *scene = scratch_text("frames: 12\nsubsteps: 5\n%s", curtain(BAT));
    CU_ASSERT(strstr(scratch_read(scratch_text("%s/run.json", run_scene(1, scene))), "\"garment\": \"a\"") != NULL);
    Throng *throng = play("%s", scene);
    play_to(throng, 12);
    CU_ASSERT_DOUBLE_EQUAL(mean_stretch(throng), 0, 0.01);
    throng_close(throng);
}

static void a_pillow_swells_no_further_than_its_cloth_allows(void) {
    Mesh mesh = {0};
    add_panel(&mesh, (Vec3){0}, (Vec3){0.02, 0, 0}, SHEET_SIDE - 1, (Vec3){0, 0, 0.02}, SHEET_SIDE - 1);
    thicken(&mesh, (Vec3){0, 0.02, 0});
    save_mesh(&mesh, "pillow.obj");
    const double pressures[] = {1e3, 1e4, 1e6};
    for (int i = 0; i < 3; i++) {
        Throng *throng = play("frames: 12\ngravity: [0, 0, 0]\ngarments: [{name: a, mesh: pillow.obj, pressure: %g}]\n",
                              pressures[i]);
        play_to(throng, 12);
        ThrongPoints cloth = throng_cloth(throng);
        int64_t middle = SHEET_SIDE * SHEET_SIDE / 2;
        CU_ASSERT(vec_distance(position_of(cloth, middle), position_of(cloth, cloth.count / 2 + middle)) > 0.2);
        CU_ASSERT(sheet_stretch(throng) < 0.25);
        throng_close(throng);
    }
}

/* The sail takes more steps than the sheet, until they touch. */
static const char *sheet_blown_onto_a_sail(void) {
    scratch_sheet("small.obj", SHEET_SIDE, 1);
    return scratch_text("frames: 8\nair: {wind: [0, 25, 0]}\ngarments: [{name: sail, mesh: small.obj, pins: [%s, %s]},"
                        " {name: sheet, mesh: small.obj, position: [0.01, -1.5, 0.02]}]\n",
                        HOIST, FLY);
}

static void a_sheet_that_is_blown_onto_a_sail_never_crosses_it(void) {
    Throng *throng = play("%s", sheet_blown_onto_a_sail());
    CU_ASSERT_EQUAL(most_crossings_until(throng, 1, 8, SHEET_SIDE), 0);
    CU_ASSERT(mean_position(throng, (int64_t)SHEET_SIDE * SHEET_SIDE, (int64_t)SHEET_SIDE * SHEET_SIDE).y > -0.2);
    throng_close(throng);
}

static void ranks_change_no_bit(void) {
    const char *scenes[] = {sheet_blown_onto_a_sail(), scratch_text("frames: 5\n%s", curtain(BAT)),
                            scratch_text("frames: 6\n%s", curtain(runner(7))),
                            scratch_text("frames: 7\nsubsteps: 5\n%s", curtain(BAT))};
    for (int i = 0; i < COUNT_OF(scenes); i++) CU_ASSERT(same_frames(run_scene(1, scenes[i]), run_scene(3, scenes[i])));
}

SUITE(TEST(a_flag_in_a_gale_keeps_its_length), TEST(a_sail_in_a_gale_keeps_its_length),
      TEST(a_pillow_swells_no_further_than_its_cloth_allows), TEST(a_sheet_that_is_blown_onto_a_sail_never_crosses_it),
      TEST(a_sheet_that_is_whipped_or_twirled_keeps_its_length), TEST(a_curtain_bears_a_bat_and_a_runner),
      TEST(a_curtain_that_too_few_steps_have_torn_hangs_whole_again), TEST(ranks_change_no_bit))
