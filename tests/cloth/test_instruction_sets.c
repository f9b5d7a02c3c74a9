/* The cloth gives the same bits with any instruction set. It is a suite by itself, since emulated AVX-512 is slow. */
#include "core/simd.h"
#include "support/launch.h"
#include "support/sheets.h"
#include "support/suite.h"

#include <stdlib.h>

static void every_instruction_set(void) {
    const char *best = run_scene(1, sheets_on_a_ball(0));
    for (Simd simd = SIMD_SCALAR; simd < simd_best(); simd++) {
        setenv("THRONG_SIMD", simd_name(simd), 1);
        CU_ASSERT(same_frames(best, run_scene(1, sheets_on_a_ball(0))));
    }
    unsetenv("THRONG_SIMD");
}

SUITE(TEST(every_instruction_set))
