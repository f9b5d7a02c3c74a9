/* `run --against` and `merge`. */
#include "support/launch.h"
#include "support/mannequin.h"
#include "support/scratch.h"
#include "support/sheets.h"
#include "support/suite.h"

#include <jansson.h>
#include <math.h>

enum { SIDE = 9, SHEET = 3 * SIDE * SIDE };

/* A sheet falls on a hammock that is pinned along two sides. */
static const char *hammock(void) {
    scratch_sheet("sheet.obj", SIDE, 0.4);
    return scratch_write("hammock.yaml", "frames: 8\nunits: m\ngarments:\n"
                                         "- {name: low, mesh: sheet.obj, pins: [{box: [[-1, -1, -1], [-0.19, 1, 1]]}, "
                                         "{box: [[0.19, -1, -1], [1, 1, 1]]}]}\n"
                                         "- {name: top, mesh: sheet.obj, position: [0, 0.03, 0], scale: 0.6}\n");
}

/* The most that some coordinates of frame 8 differ. */
static double difference(const char *one, const char *other, int64_t first, int64_t count) {
    int64_t total = 0;
    double *a = read_numbers(one, "frame_000008.h5", "cloth/position", &total),
           *b = read_numbers(other, "frame_000008.h5", "cloth/position", &total);
    double most = a && b && first + count <= total ? 0 : INFINITY;
    for (int64_t i = first; isfinite(most) && i < first + count; i++) most = fmax(most, fabs(a[i] - b[i]));
    free(a);
    free(b);
    return most;
}

static bool refused(Outcome outcome, const char *words) {
    return ended_with(outcome, 2) && strstr(outcome.output, words);
}

static void a_retake_rests_on_the_stored_cloth_and_merges_back(void) {
    const char *scene = hammock(), *shot = scratch_path("shot"), *fix = scratch_path("fix"),
               *merged = scratch_path("merged");
    const char *again = scratch_path("again"), *other = scratch_path("other"),
               *change = "garments.top.position=[0.05, 0.06, 0]";
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "-o", shot), 0));
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "--set", change, "--only", "top", "--against", shot, "-o", fix), 0));
    CU_ASSERT(ended_with(THRONG(2, "run", scene, "--set", change, "--only", "top", "--against", shot, "-o", again), 0));
    CU_ASSERT(same_frames(fix, again));
    scratch_write("fix/run.json", "{\"overlaps\": [{\"agents\": [\"c/0\", \"c/1\"], \"frames\": [2, 3]}]}");
    CU_ASSERT(ended_with(THRONG(2, "merge", shot, fix, "-o", merged), 0));
    json_t *report = json_load_file(scratch_path("merged/run.json"), 0, NULL);
    CU_ASSERT(json_array_size(json_object_get(report, "overlaps")) == 1 && json_object_get(report, "per_rank"));
    json_decref(report);
    CU_ASSERT_EQUAL(difference(merged, shot, 0, SHEET), 0);
    CU_ASSERT_EQUAL(difference(merged, fix, SHEET, SHEET), 0);
    double moved = difference(merged, shot, SHEET, SHEET);
    CU_ASSERT(moved > 0.02 && moved < 0.1);
    CU_ASSERT(ended_with(THRONG(1, "check", merged, "--fail-on", "crossings>0"), 0));

    CU_ASSERT(ended_with(THRONG(1, "run", scene, "--set", "gravity=[0, -5, 0]", "-o", other), 0));
    CU_ASSERT(refused(THRONG(1, "merge", other, fix, "-o", scratch_path("no")), "a retake of another shot"));
    CU_ASSERT(refused(THRONG(1, "merge", shot, other, "-o", scratch_path("no")), "it is no retake"));
    CU_ASSERT(refused(THRONG(1, "merge", shot, fix, "-o", fix, "--force"), "is being read"));
    CU_ASSERT(
        refused(THRONG(1, "run", scene, "--only", "top", "--against", shot, "-o", shot, "--force"), "another folder"));
    CU_ASSERT(refused(
        THRONG(1, "run", scene, "--set", "frames=9", "--only", "top", "--against", shot, "-o", scratch_path("no")),
        "needs 0 to 9"));
}

/* At 6 fps the hammock bounces well off the straight way between two frames. */
static void sub_frames_follow_the_stored_ones_and_do_not_cross_them(void) {
    const char *scene = hammock(), *shot = scratch_path("blurred"), *fix = scratch_path("blurred_fix");
#define BLURRED(samples) "run", scene, "--set", "frames=3", "--set", "fps=6", "--set", samples
    CU_ASSERT(ended_with(THRONG(1, BLURRED("output.samples=3"), "-o", shot), 0));
    CU_ASSERT(ended_with(THRONG(1, BLURRED("output.samples=3"), "--set", "garments.top.position=[0.02, 0.01, 0]",
                                "--only", "top", "--against", shot, "-o", fix),
                         0));
    for (int moment = 0; moment < 6; moment++) {
        const char *file = scratch_text("frame_%06d.%03d.h5", moment / 2, 1 + moment % 2);
        int64_t total = 0;
        double *stored = read_numbers(shot, file, "cloth/position", &total),
               *retaken = read_numbers(fix, file, "cloth/position", &total);
        double most = 0;
        for (int i = 0; i < SHEET; i++) most = fmax(most, fabs(retaken[i] - stored[i]));
        CU_ASSERT(most < 1e-5);
        memcpy(retaken, stored, SHEET * sizeof *stored);
        CU_ASSERT_EQUAL(sheet_crossings((const Vec3 *)retaken, total / 3, SIDE), 0);
        free(stored);
        free(retaken);
    }
    CU_ASSERT(
        refused(THRONG(1, BLURRED("output.samples=2"), "--only", "top", "--against", shot, "-o", scratch_path("no")),
                "not the sub-frames"));
}

static void a_retake_far_from_the_others_is_the_agent_alone(void) {
    const char *scene =
        scratch_write("far.yaml", scratch_text("frames: 1\n%s\ncrowds: [{name: c, character: dressed, wears: [skirt], "
                                               "agents: [{}, {position: [9, 0, 0]}]}]",
                                               mannequin_characters()));
    const char *shot = scratch_path("far"), *fix = scratch_path("far_fix"), *alone = scratch_path("far_alone"),
               *merged = scratch_path("far_merged");
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "-o", shot), 0));
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "--only", "c/1", "--against", shot, "-o", fix), 0));
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "--only", "c/1", "-o", alone), 0));
    CU_ASSERT(same_frames(fix, alone));
    CU_ASSERT(ended_with(THRONG(1, "merge", shot, fix, alone, "-o", merged), 0));
    CU_ASSERT(same_frames(merged, shot));
}

SUITE(TEST(a_retake_rests_on_the_stored_cloth_and_merges_back),
      TEST(sub_frames_follow_the_stored_ones_and_do_not_cross_them),
      TEST(a_retake_far_from_the_others_is_the_agent_alone))
