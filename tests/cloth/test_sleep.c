/* Cloth that has lain still takes no steps, and all that could move it wakes it. */
#include "cloth/state/stillness.h"
#include "core/hash.h"
#include "support/launch.h"
#include "support/mannequin.h"
#include "support/scratch.h"
#include "support/sheets.h"
#include "support/suite.h"

enum { SIDE = 5, VERTICES = SIDE * SIDE, ASLEEP_BY = 22 };

#define FLOOR "{name: floor, plane: {}, friction: 0.5}"
#define LYING "{name: a, mesh: sheet.obj, position: [0, 0.004, 0]}"

/* A step leaves a trace of speed in cloth that bears a weight; only sleep leaves none. */
static bool is_asleep(Throng *throng) {
    for (int i = 0; i < VERTICES; i++)
        if (vec_length(velocity_of(throng_cloth(throng), i)) > 0) return false;
    return true;
}

/* Of the first garment, from its sleep until a frame. */
static Vec3 move_after_sleep(int64_t frame, const char *scene) {
    scratch_sheet("sheet.obj", SIDE, 0.1);
    Throng *throng = play("frames: 48\n%s", scene);
    play_to(throng, ASLEEP_BY);
    CU_ASSERT(is_asleep(throng));
    Vec3 before = mean_position(throng, 0, VERTICES);
    play_to(throng, frame);
    Vec3 move = vec_sub(mean_position(throng, 0, VERTICES), before);
    throng_close(throng);
    return move;
}

static void it_stays_where_it_is(void) {
    CU_ASSERT(vec_length(move_after_sleep(48, "colliders: [" FLOOR "]\ngarments: [" LYING "]")) == 0);
}

static void it_falls_when_its_support_goes(void) {
    const char *const scenes[] = {
        "colliders: [{name: floor, plane: {}, active: [0, 1]}]\ngarments: [" LYING "]",
        "colliders: [{name: floor, plane: {}, keys: [{time: 1, position: [0, 0, 0]}, {time: 2, position: [0, -9, "
        "0]}]}]\n"
        "garments: [" LYING "]",
        "garments: [{name: a, mesh: sheet.obj, pins: [{box: [[-1, -1, -1], [1, 1, 1]], active: [0, 1]}]}]",
        "garments: [{name: a, mesh: sheet.obj, position: [0, 0.008, 0]},"
        " {name: b, mesh: sheet.obj, scale: 2, active: [0, 1], pins: [{box: [[-1, -1, -1], [1, 1, 1]]}]}]",
        "garments: [{name: a, mesh: sheet.obj, position: [0, 0.008, 0]}, {name: b, mesh: sheet.obj, scale: 2, pins: "
        "[{box: [[-1, -1, -1], [1, 1, 1]], keys: [{time: 1, position: [0, 0, 0]}, {time: 2, position: [0, -9, "
        "0]}]}]}]"};
    for (int i = 0; i < COUNT_OF(scenes); i++) {
        Vec3 move = move_after_sleep(30, scratch_text("air: {density: 0}\n%s", scenes[i]));
        CU_ASSERT_DOUBLE_EQUAL(move.y, -9.81 * 0.25 * 0.25 / 2, 0.02);
    }
}

static void a_gust_blows_it(void) {
    Vec3 move = move_after_sleep(40, "air: {wind: {keys: [{time: 1, wind: [0, 0, 0]}, {time: 1.1, wind: [4, 0, 0]}]}}\n"
                                     "garments: [{name: a, mesh: sheet.obj, rotation: [0, 0, 90], "
                                     "pins: [{box: [[0.04, -1, -1], [1, 1, 1]]}]}]");
    CU_ASSERT(move.x > 0.01);
}

static void a_walker_kicks_it(void) {
    Vec3 move = move_after_sleep(
        48, scratch_text("colliders: [" FLOOR
                         "]\ngarments: [{name: a, mesh: sheet.obj, scale: 4, position: [0, 0.004, 0]}]\n%s\n"
                         "crowds: [{name: c, character: dressed, clip: walk, simulate: false, speed: 1.1, agents: "
                         "[{position: [0, -0.05, -1.9]}]}]",
                         mannequin_characters()));
    CU_ASSERT(vec_length(move) > 0.001);
}

static const char *const STRUCK = "frames: 30\noutput: {samples: 2}\ncolliders: [" FLOOR
                                  "]\ngarments:\n- {name: a, mesh: large.obj, position: [0, 0.004, 0]}\n"
                                  "- {name: b, mesh: large.obj, position: [0, 0.6, 0], rotation: [70, 20, 0], "
                                  "velocity: [0, -9, 0], active: [0.8, 9]}\n"
                                  "- {name: c, mesh: large.obj, position: [0.6, 0.004, 0]}\n";

static void falling_cloth_does_not_pass_through_it(void) {
    scratch_sheet("large.obj", 13, 0.3);
    Throng *throng = play("%s", STRUCK);
    CU_ASSERT_EQUAL(most_crossings_until(throng, 0, 30, 13), 0);
    throng_close(throng);
}

static void it_sleeps_and_wakes_alike_on_any_ranks(void) {
    scratch_sheet("large.obj", 13, 0.3);
    CU_ASSERT(same_frames(run_scene(1, STRUCK), run_scene(4, STRUCK)));
}

/* Of a patch far from the origin whose vertices tremble by a millimetre, and also make some moves. */
static bool stays_in_place(double drift, double swing, double last_speed) {
    ClothVertex vertices[2][VERTICES] = {0};
    uint64_t draw = 5;
    bool stayed = false;
    for (int frame = 0; frame <= 24; frame++) {
        PatchFrame patch = {vertices[(frame + 1) % 2], vertices[frame % 2], VERTICES, 1.0 / 24};
        for (int i = 0; i < VERTICES; i++) {
            Vec3 at = {-4000 + drift * frame / 24, hash_draw(&draw, -0.001, 0.001),
                       i ? 0.02 * i : swing * (frame == 12)};
            patch.after[i] = (ClothVertex){fixed_point(at), .mean_velocity = {0, (float)last_speed, 0}};
        }
        CU_ASSERT(!has_lain_still(patch));
        stayed = has_stayed_in_place(patch);
        if (frame == 0) note_places(patch);
    }
    return stayed;
}

static void trembling_counts_as_rest_unless_it_gets_somewhere(void) {
    CU_ASSERT(stays_in_place(0, 0, 0));
    CU_ASSERT(!stays_in_place(0.002, 0, 0));
    CU_ASSERT(!stays_in_place(0, 0.02, 0));
    CU_ASSERT(!stays_in_place(0, 0, -0.04));
}

static void cloth_that_sinks_slowly_stays_awake(void) {
    scratch_sheet("sheet.obj", SIDE, 0.1);
    Throng *throng = play("frames: 72\ngravity: [0, -0.005, 0]\ngarments: [{name: a, mesh: sheet.obj}]");
    play_to(throng, 72);
    double speed = -velocity_of(throng_cloth(throng), 0).y;
    CU_ASSERT(speed > 0.002 && speed < 0.01);
    throng_close(throng);
}

SUITE(TEST(trembling_counts_as_rest_unless_it_gets_somewhere), TEST(cloth_that_sinks_slowly_stays_awake),
      TEST(it_stays_where_it_is), TEST(it_falls_when_its_support_goes), TEST(a_gust_blows_it), TEST(a_walker_kicks_it),
      TEST(falling_cloth_does_not_pass_through_it), TEST(it_sleeps_and_wakes_alike_on_any_ranks))
