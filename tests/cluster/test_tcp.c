#include "support/everything.h"
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

static void a_run_over_tcp_gives_the_same_bits(void) {
    const char *scene = scene_of_everything(), *alone = scratch_path("alone"), *spread = scratch_path("spread");
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "-o", alone, "--set", "frames=6"), 0));
    Outcome outcome = COMMAND("env", "LSAN_OPTIONS=detect_leaks=0", source_path("tests/cluster/over_tcp"),
                              throng_program(), "run", scene, "-o", spread, "--set", "frames=6");
    CU_ASSERT(ended_with(outcome, 0) && strstr(outcome.output, "on 4 ranks"));
    printf("%.*s: ", (int)strcspn(outcome.output, "\n"), outcome.output);
    CU_ASSERT(same_frames(alone, spread));
}

SUITE(TEST(a_run_over_tcp_gives_the_same_bits))
