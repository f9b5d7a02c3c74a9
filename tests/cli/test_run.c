/* `throng run` as a user meets it. */
#include "core/memory.h"
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <jansson.h>
#include <limits.h>
#include <unistd.h>

static const char *small_scene(void) {
    scratch_sheet("patch.obj", 4, 0.1);
    return scratch_write("small.yaml", "frames: 2\nair: {density: 0}\ngarments: [{name: patch, mesh: patch.obj}]\n"
                                       "particles: [{name: '\"é\" <b>', emitters: [{points: [[1, 1, 1]]}]}]\n");
}

static int times_in(const char *text, const char *word) {
    int times = 0;
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word)) times++;
    return times;
}

static bool refused(Outcome outcome, const char *word) {
    return ended_with(outcome, 2) && times_in(outcome.output, "throng: ") == 1 && strstr(outcome.output, word);
}

static void libraries_in_the_current_folder_are_not_loaded(void) {
    scratch_write("libm.so.6", "no library");
    const char *program = realpath(throng_program(), (char[PATH_MAX]){0});
    CU_ASSERT(ended_with(COMMAND("env", "-C", scratch_path("."), program, "--version"), 0));
    unlink(scratch_path("libm.so.6"));
}

static void wrong_commands_are_refused(void) {
    const char *scene = small_scene(), *folder = scratch_path("never");
    CU_ASSERT(refused(THRONG(1, "walk"), "walk"));
    CU_ASSERT(refused(THRONG(1, "run", scene), "-o DIR is missing"));
    CU_ASSERT(refused(THRONG(1, "run", scene, "-o"), "followed by DIR"));
    CU_ASSERT(refused(THRONG(1, "run", scene, "-o", folder, "--fource"), "--fource"));
    CU_ASSERT(refused(THRONG(1, "run", scene, scene, "-o", folder), "unexpected"));
    CU_ASSERT(refused(THRONG(1, "run", scene, "-o", folder, "--force", "--resume"), "give one"));
    CU_ASSERT(refused(THRONG(1, "run", scene, "-o", scene), "folder"));
    CU_ASSERT(refused(THRONG(3, "run", scene, "-o", folder, "--set=frames=-1"), "frames"));
    CU_ASSERT(access(folder, F_OK) != 0);
    CU_ASSERT(strstr(THRONG(1, "run", "--help").output, "--resume") && strstr(THRONG(1, "--help").output, "preview"));
    CU_ASSERT_STRING_EQUAL(THRONG(1, "--version").output, "throng " THRONG_VERSION "\n");
}

static void force_removes_the_earlier_run_and_nothing_else(void) {
    const char *scene = small_scene(), *folder = scratch_path("deep/shot");
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "-o", folder, "--set", "frames=4"), 0));
    const char *notes = scratch_write("deep/shot/frame_notes.h5", "mine");
    CU_ASSERT(refused(THRONG(1, "run", scene, "-o", folder), "--force"));
    CU_ASSERT(refused(THRONG(1, "run", scene, "-o", folder, "--force", "--set", "fps=0"), "fps"));
    CU_ASSERT(access(scratch_path("deep/shot/frame_000004.h5"), F_OK) == 0);
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "-o", folder, "--force"), 0));
    CU_ASSERT_STRING_EQUAL(COMMAND("env", "LC_ALL=C", "ls", folder).output,
                           "checkpoint_000002.h5\nframe_000000.h5\nframe_000001.h5\nframe_000002.h5\nframe_notes.h5\n"
                           "run.json\nrun.xdmf\nscene.h5\n");
    CU_ASSERT_STRING_EQUAL(scratch_read(notes), "mine");
}

static void idle_ranks_are_harmless_and_reported(void) {
    const char *scene = small_scene(), *one = scratch_path("one"), *five = scratch_path("five");
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "-o", one), 0));
    Outcome outcome = THRONG(5, "run", scene, "-o", five);
    CU_ASSERT(ended_with(outcome, 0) && same_frames(one, five));
    CU_ASSERT(times_in(outcome.output, "frame 1 of 2") == 1 && times_in(outcome.output, "total") == 1);
    json_t *report = json_load_file(scratch_path("five/run.json"), 0, NULL), *ranks;
    int done, alive;
    double total;
    CU_ASSERT_FATAL(json_unpack(report, "{si s{sF} s{s{si}} so}", "frames_done", &done, "seconds", "total", &total,
                                "particles", "\"é\" <b>", "alive", &alive, "per_rank", &ranks) == 0);
    json_int_t vertices = 0;
    for (size_t rank = 0; rank < json_array_size(ranks); rank++)
        vertices += json_integer_value(json_object_get(json_array_get(ranks, rank), "vertices"));
    CU_ASSERT(done == 2 && total > 0 && alive == 1 && json_array_size(ranks) == 5 && vertices == 16);
    json_decref(report);
}

static void the_peak_memory_is_not_that_of_the_program_that_started_the_run(void) {
    enum { HELD = 300 << 20 };
    char *held = NEW_ALIGNED(char, HELD);
    CU_ASSERT(ended_with(THRONG(1, "run", small_scene(), "-o", scratch_path("peak")), 0));
    free(held);
    json_t *report = json_load_file(scratch_path("peak/run.json"), 0, NULL);
    json_int_t peak;
    CU_ASSERT_FATAL(json_unpack(report, "{s[{sI}]}", "per_rank", "peak_memory", &peak) == 0);
    CU_ASSERT(peak > 1 << 20 && peak < HELD);
    json_decref(report);
}

static void a_terminal_gets_one_bar_that_is_cleared_at_the_end(void) {
    const char *command = scratch_text("'%s' run '%s' -o '%s'", throng_program(), small_scene(), scratch_path("bar"));
    Outcome outcome = COMMAND("script", "--quiet", "--return", "--command", command, "/dev/null");
    CU_ASSERT(ended_with(outcome, 0) &&
              strstr(outcome.output, "\r\033[K[###############...............] frame 1 of 2"));
    CU_ASSERT_PTR_NOT_NULL(strstr(outcome.output, "#] frame 2 of 2\r\033[K"));
}

static void sub_frames_lie_between_the_frames(void) {
    const char *folder = scratch_path("blurred");
    CU_ASSERT(ended_with(THRONG(1, "run", small_scene(), "-o", folder, "--set", "output.samples=3"), 0));
    const char *files[] = {"frame_000001.h5", "frame_000001.001.h5", "frame_000001.002.h5", "frame_000002.h5"};
    const char *speeds[] = {"cloth/velocity", "particles/velocity"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        for (int kind = 0; kind < COUNT_OF(speeds); kind++) {
            int64_t count;
            double *velocity = read_numbers(folder, files[i], speeds[kind], &count);
            CU_ASSERT_FATAL(count >= 3);
            double between_samples = 9.81 / 24 / 3;
            CU_ASSERT_DOUBLE_EQUAL(velocity[1], -between_samples * (3 + i), 0.45 * between_samples);
            free(velocity);
        }
    }
    CU_ASSERT_EQUAL(times_in(scratch_read(scratch_path("blurred/run.xdmf")), "<Time "), 7);
}

SUITE(TEST(libraries_in_the_current_folder_are_not_loaded), TEST(wrong_commands_are_refused),
      TEST(force_removes_the_earlier_run_and_nothing_else), TEST(idle_ranks_are_harmless_and_reported),
      TEST(the_peak_memory_is_not_that_of_the_program_that_started_the_run),
      TEST(a_terminal_gets_one_bar_that_is_cleared_at_the_end), TEST(sub_frames_lie_between_the_frames))
