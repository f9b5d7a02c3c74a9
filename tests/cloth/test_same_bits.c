/* The cloth gives the same bits on any ranks, and anywhere in the world. */
#include "support/launch.h"
#include "support/mannequin.h"
#include "support/scratch.h"
#include "support/sheets.h"
#include "support/suite.h"

static void sheets_in_contact_split_over_ranks(void) {
    const char *alone = run_scene(1, sheets_on_a_ball(0));
    CU_ASSERT(same_frames(alone, run_scene(2, sheets_on_a_ball(0))));
    CU_ASSERT(same_frames(alone, run_scene(5, sheets_on_a_ball(0))));
}

/* In each, the rank that takes a pair has another kind of news for the owners of its ghosts. */
static void nudges_zones_and_sides_cross_borders(void) {
    scratch_sheet("sheet.obj", 19, 0.36);
    const char *const cases[][2] = {
        {"{}", "rotation: [25, 30, 0]"},
        {"{passes: 1, mode: basic}", "position: [0, 0.1, 0], rotation: [9, 30, 0], velocity: [0, -30, 0]"},
        {"{passes: 1, guard: false}", "position: [0, 0.1, 0], rotation: [9, 30, 0], velocity: [0, -9, 0]"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *scene = scratch_text("frames: 3\nself_collision: %s\ngarments:\n- {name: a, mesh: sheet.obj}\n"
                                         "- {name: b, mesh: sheet.obj, %s}\n",
                                         cases[i][0], cases[i][1]);
        CU_ASSERT(same_frames(run_scene(1, scene), run_scene(3, scene)));
    }
}

static bool same_constants(const char *folder, const char *other, const char *dataset) {
    int64_t count, other_count;
    double *a = read_numbers(folder, "scene.h5", dataset, &count),
           *b = read_numbers(other, "scene.h5", dataset, &other_count);
    bool same = a && b && count == other_count;
    for (int64_t i = 0; same && i < count; i++) same = a[i] == b[i];
    free(a);
    free(b);
    return same;
}

/* One rank builds the large one's tables for all, and each writes a part of it. */
static void a_large_pinned_sheet_beside_a_small_one(void) {
    scratch_sheet("large.obj", 182, 3.6);
    scratch_sheet("sheet.obj", 19, 0.36);
    const char *scene = "frames: 1\nfps: 120\ngarments:\n- {name: a, mesh: sheet.obj, position: [0, 0.005, 0]}\n"
                        "- {name: b, mesh: large.obj, pins: [{box: [[-2, -1, -2], [0, 1, 0]]}]}\n";
    const char *alone = run_scene(1, scene), *split = run_scene(3, scene);
    CU_ASSERT(same_frames(alone, split));
    const char *const datasets[] = {"cloth/rest", "cloth/triangles", "cloth/polygon_sizes", "cloth/polygon_corners",
                                    "cloth/uv"};
    for (int i = 0; i < COUNT_OF(datasets); i++) CU_ASSERT(same_constants(alone, split, datasets[i]));
}

static void ten_kilometres_out_the_cloth_does_the_same(void) {
    Throng *near = play("%s", sheets_on_a_ball(0)), *far = play("%s", sheets_on_a_ball(10000));
    CU_ASSERT_EQUAL(most_crossings_until(far, 0, 8, 19), 0);
    play_to(near, 8);
    int64_t count = throng_cloth(near).count;
    CU_ASSERT(vec_distance(vec_add(mean_position(near, 0, count), (Vec3){10000, 0, 0}), mean_position(far, 0, count)) <
              0.01);
    throng_close(near);
    throng_close(far);
}

/* Its pins snatch a resting sheet half a metre in one frame, which no claim foresees. */
static void a_surprise_meeting_is_not_missed(void) {
    scratch_sheet("sheet.obj", 13, 0.24);
    const char *scene =
        "frames: 3\ngravity: [0, 0, 0]\ngarments:\n- {name: still, mesh: sheet.obj, position: [0, 0.4, 0]}\n"
        "- {name: snatched, mesh: sheet.obj, pins: [{box: [[-1, -1, -1], [1, 1, 1]], keys: "
        "[{time: 0.0417, position: [0, 0, 0]}, {time: 0.0833, position: [0, 0.5, 0]}]}]}\n";
    Throng *throng = play("%s", scene);
    play_to(throng, 2);
    CU_ASSERT(mean_position(throng, 0, 169).y > 0.49);
    throng_close(throng);
    CU_ASSERT(same_frames(run_scene(1, scene), run_scene(3, scene)));
}

static void agents_who_brush_past_each_other(void) {
    const char *scene = scratch_text(
        "frames: 8\npreroll: 0.25\n%s\ncrowds: [{name: street, character: dressed, clip: walk, speed: 1.1, "
        "agents: [{position: [0, 0, -0.3]}, {position: [0.42, 0, 0.3], heading: 180}]}]\n",
        mannequin_characters());
    CU_ASSERT(same_frames(run_scene(1, scene), run_scene(3, scene)));
}

SUITE(TEST(sheets_in_contact_split_over_ranks), TEST(nudges_zones_and_sides_cross_borders),
      TEST(a_large_pinned_sheet_beside_a_small_one), TEST(ten_kilometres_out_the_cloth_does_the_same),
      TEST(a_surprise_meeting_is_not_missed), TEST(agents_who_brush_past_each_other))
