#include "support/launch.h"
#include "support/sample_shot.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <string.h>
#include <unistd.h>

static bool diff_says(const char *other, int status, const char *words) {
    Outcome outcome = THRONG(1, "diff", sample_shot(), other);
    return ended_with(outcome, status) && strstr(outcome.output, words);
}

static void equal_runs_are_the_same(void) { CU_ASSERT(diff_says(sample_shot_with(2, "seed=0"), 0, "0 to 3")); }

static void the_first_frame_and_object_that_differ_are_named(void) {
    CU_ASSERT(diff_says(sample_shot_with(1, "gravity=[0, -981.1, 0]"), 1, "frame 0.5 differs: vertex 0 of `sheet`"));
    CU_ASSERT(diff_says(sample_shot_with(1, "particles.beads.size=9"), 1, "of `beads`, in /particles/radius"));
    CU_ASSERT(diff_says(sample_shot_with(1, "frames=2"), 1, "frame 2.5 differs: only"));
}

static void what_is_no_run_or_is_damaged_is_bad_input(void) {
    CU_ASSERT(diff_says(scratch_path("nowhere"), 2, "nowhere holds no run"));
    const char *damaged = sample_shot_with(1, "seed=0");
    CU_ASSERT(truncate(scratch_text("%s/frame_000001.h5", damaged), 900) == 0);
    CU_ASSERT(diff_says(damaged, 2, "frame_000001.h5 is damaged"));
}

SUITE(TEST(equal_runs_are_the_same), TEST(the_first_frame_and_object_that_differ_are_named),
      TEST(what_is_no_run_or_is_damaged_is_bad_input))
