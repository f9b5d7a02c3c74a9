/* Agents beside each other and in trouble: steps of their own, overlaps and rescue. None may cost a bit on other ranks,
 * alone or after a restart. */
#include "core/memory.h"
#include "support/launch.h"
#include "support/mannequin.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

static const char *street(int frames, const char *agents) {
    return scratch_text(
        "frames: %d\n%s\ncrowds: [{name: street, character: dressed, wears: [shirt], clip: walk, agents: [%s]}]\n",
        frames, mannequin_characters(), agents);
}

static int64_t listed(const char *folder, const char *key) {
    json_t *report = json_load_file(scratch_text("%s/run.json", folder), 0, NULL);
    json_t *list = json_object_get(report, key);
    int64_t count = json_is_array(list) ? (int64_t)json_array_size(list) : -1;
    json_decref(report);
    return count;
}

static bool is_uncrossed(const char *folder) {
    return ended_with(THRONG(1, "check", folder, "--fail-on", "crossings>0"), 0);
}

/* Whether the cloth of one shot's frame is the first of another's. */
static bool same_cloth(const char *part, const char *folder, const char *frame) {
    int64_t count, all_count;
    double *own = read_numbers(part, frame, "cloth/position", &count),
           *all = read_numbers(folder, frame, "cloth/position", &all_count);
    bool same = own && all && count <= all_count && !memcmp(own, all, (size_t)count * sizeof *own);
    free(own);
    free(all);
    return same;
}

/* Whether the first agent's cloth in a frame is the same when it is simulated alone. */
static bool same_alone(const char *scene, const char *folder, const char *frame) {
    const char *alone = scratch_text("%s-alone", folder);
    return ended_with(THRONG(1, "run", scratch_write("alone.yaml", scene), "--only", "street/0", "-o", alone), 0) &&
           same_cloth(alone, folder, frame);
}

static bool same_after_a_restart(const char *scene, const char *folder, const char *frames) {
    const char *file = scratch_write("halves.yaml", scene), *halves = scratch_text("%s-halves", folder);
    return ended_with(THRONG(1, "run", file, "-o", halves, "--set", frames), 0) &&
           ended_with(THRONG(2, "run", file, "-o", halves, "--resume"), 0) && same_frames(folder, halves) &&
           listed(halves, "overlaps") == listed(folder, "overlaps") &&
           listed(halves, "rescued") == listed(folder, "rescued");
}

static void a_fast_neighbour_changes_no_bit_until_they_touch(void) {
    const char *near = street(3, "{}, {position: [0, 0, 0.42], rate: 4}");
    CU_ASSERT(same_alone(near, run_scene(1, near), "frame_000003.h5"));
    const char *brush = street(6, "{}, {position: [0.5, 0, -0.4], speed: 2, rate: 3}"), *folder = run_scene(1, brush);
    CU_ASSERT_FALSE(same_alone(brush, folder, "frame_000006.h5"));
    CU_ASSERT(same_frames(folder, run_scene(3, brush)));
    CU_ASSERT_EQUAL(listed(folder, "overlaps"), 0);
    CU_ASSERT(is_uncrossed(folder));
}

static void agents_who_walk_through_each_other_part_unharmed(void) {
    const char *scene =
        street(12, "{position: [0, 0, -0.4], speed: 2}, {position: [0.02, 0, 0.4], speed: 2, heading: 180}");
    const char *folder = run_scene(1, scene);
    CU_ASSERT_EQUAL(listed(folder, "overlaps"), 1);
    CU_ASSERT_EQUAL(listed(folder, "rescued"), 0);
    CU_ASSERT(same_alone(scene, folder, "frame_000012.h5"));
    CU_ASSERT(same_after_a_restart(scene, folder, "frames=5"));
}

static void clothes_that_are_left_behind_are_put_back(void) {
    const char *scene =
        scratch_text("frames: 4\noutput: {precision: double}\n%s\ncrowds: [{name: street, character: dressed, wears: "
                     "[skirt], clip: walk, agents: "
                     "[{}, {cuts: [], "
                     "keys: [{time: 0.05, position: [3, 0, 0]}, {time: 0.06, position: [3, 0, 900]}]}]}]\n",
                     mannequin_characters());
    const char *folder = scratch_path("torn");
    Outcome outcome = THRONG(1, "run", scratch_write("torn.yaml", scene), "-o", folder);
    CU_ASSERT(ended_with(outcome, 0));
    CU_ASSERT_PTR_NOT_NULL(strstr(outcome.output, "\"street/1/skirt\" could not do what frame 2 asks"));
    CU_ASSERT_EQUAL(listed(folder, "rescued"), 1);
    CU_ASSERT(ended_with(THRONG(1, "check", folder, "--fail-on", "crossings>0,stretch>0.3"), 0));
    CU_ASSERT(same_alone(scene, folder, "frame_000004.h5"));
    CU_ASSERT(same_after_a_restart(scene, folder, "frames=2"));
}

static void a_free_garment_with_absurd_motion_is_stopped(void) {
    scratch_sheet("sheet.obj", 3, 0.1);
    const char *scene =
        "frames: 3\nair: {density: 0}\ngarments:\n- {name: rag, mesh: sheet.obj, velocity: [5000, 0, 0]}\n"
        "- {name: flag, mesh: sheet.obj, position: [0, 1, 0], pins: [{vertices: [0], keys: "
        "[{time: 0.05, position: [0, 0, 0]}, {time: 0.06, position: [0, 0, 70]}]}]}\n";
    const char *folder = run_scene(2, scene);
    CU_ASSERT_EQUAL(listed(folder, "rescued"), 2);
    int64_t count;
    double *last = read_numbers(folder, "frame_000003.h5", "cloth/position", &count);
    CU_ASSERT(fabs(last[0]) < 0.1 && fabs(last[count - 1] - 70) < 0.2);
    free(last);
}

static void a_pin_may_jump_while_it_does_not_hold(void) {
    scratch_sheet("sheet.obj", 3, 0.1);
    const char *scene =
        "frames: 3\ngarments:\n- {name: flag, mesh: sheet.obj, pins: [{vertices: [2], active: [1, 2], keys: "
        "[{time: 0.05, position: [0, 0, 70]}, {time: 0.06, position: [0, 0, 0]}]}]}\n";
    CU_ASSERT_EQUAL(listed(run_scene(1, scene), "rescued"), 0);
}

static void gusts_are_the_same_beside_particles(void) {
    const char *scene = scratch_text("%sair: {turbulence: 1}\nparticles: [{name: far, packing: {enabled: true}, "
                                     "emitters: [{points: [[100, 0, 0]]}]}]\n",
                                     street(14, "{}"));
    CU_ASSERT(same_alone(scene, run_scene(1, scene), "frame_000014.h5"));
}

/* Particles make a slice of each step, and so short a step has no search of its own. */
static void faces_keep_their_pairs_with_skin_from_slice_to_slice(void) {
    const char *scene = scratch_text("%ssubsteps: 15\n", street(4, "{}, {position: [0.4, 0, 0.1], phase: 0.5}"));
    const char *sliced = scratch_text(
        "%sparticles: [{name: far, packing: {enabled: true}, emitters: [{points: [[100, 0, 0]]}]}]\n", scene);
    CU_ASSERT(same_cloth(run_scene(1, scene), run_scene(2, sliced), "frame_000004.h5"));
}

SUITE(TEST(a_fast_neighbour_changes_no_bit_until_they_touch), TEST(agents_who_walk_through_each_other_part_unharmed),
      TEST(clothes_that_are_left_behind_are_put_back), TEST(a_free_garment_with_absurd_motion_is_stopped),
      TEST(a_pin_may_jump_while_it_does_not_hold), TEST(gusts_are_the_same_beside_particles),
      TEST(faces_keep_their_pairs_with_skin_from_slice_to_slice))
