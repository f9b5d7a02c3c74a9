#include "core/hash.h"
#include "core/memory.h"
#include "core/wide_trial.h"
#include "support/suite.h"

static float drawn_float(uint64_t *seed) {
    const float awkward[] = {0,       -0.0f,    1,     -1,     0.5f,     1.5f,      -2.5f,
                             0x1p31f, -0x1p31f, 3e38f, 1e-42f, INFINITY, -INFINITY, NAN};
    int pick = (int)hash_draw(seed, 0, 3 * COUNT_OF(awkward));
    return pick < COUNT_OF(awkward) ? awkward[pick] : (float)hash_draw(seed, -100, 100);
}

static int32_t drawn_integer(uint64_t *seed) {
    const int32_t awkward[] = {0, 1, -1, INT32_MAX, INT32_MIN, (1 << 24) + 1};
    int pick = (int)hash_draw(seed, 0, 2 * COUNT_OF(awkward));
    return pick < COUNT_OF(awkward) ? awkward[pick] : (int32_t)hash_draw(seed, -0x1p31, 0x1p31);
}

static TrialInput drawn_input(uint64_t *seed) {
    TrialInput in = {.left = (int)hash_draw(seed, 0, 2 * BATCH)};
    for (int k = 0; k < BATCH; k++) {
        in.a[k] = drawn_float(seed), in.b[k] = drawn_float(seed), in.c[k] = drawn_float(seed);
        in.i[k] = drawn_integer(seed), in.j[k] = drawn_integer(seed);
        in.row[k] = (int32_t)hash_draw(seed, 0, TRIAL_ROWS);
    }
    for (int k = 0; k < TRIAL_ROWS; k++) in.rows[k] = row_of((Vec3){k, k + 0.25, k + 0.5}, (float)k + 0.75f);
    return in;
}

/* Which NaN an operation gives is the compiler's choice, and what follows the kept lanes is unspecified. */
static TrialOutput outcome(Simd simd, const TrialInput *in) {
    TrialOutput out;
    SIMD_PICK(simd, wide_trial)(in, &out);
    for (int result = 0; result < TRIAL_RESULTS; result++)
        for (int k = 0; k < BATCH; k++)
            if (isnan(out.results[result][k])) out.results[result][k] = NAN;
    for (int k = out.kept_count; k < 2 * BATCH; k++) out.kept[k] = 0, out.kept_integers[k] = 0;
    return out;
}

static void every_instruction_set_gives_the_scalar_bits(void) {
    uint64_t seed = 5;
    int differing = 0;
    for (int round = 0; round < 3000; round++) {
        TrialInput in = drawn_input(&seed);
        TrialOutput scalar = outcome(SIMD_SCALAR, &in);
        for (Simd simd = SIMD_AVX2; simd <= simd_best(); simd++) {
            TrialOutput wide = outcome(simd, &in);
            differing += memcmp(&scalar, &wide, sizeof wide) != 0;
        }
    }
    CU_ASSERT_EQUAL(differing, 0);
}

static void compressing_keeps_the_chosen_lanes_in_order(void) {
    TrialInput in = {.a = {-1, 2, -3, [9] = -4, [15] = -5}};
    TrialOutput out = outcome(simd_best(), &in);
    CU_ASSERT(out.kept_count == 4 && out.less_bits == 0x8205);
    CU_ASSERT(out.kept[0] == -1 && out.kept[1] == -3 && out.kept[2] == -4 && out.kept[3] == -5);
}

static void the_environment_can_choose_the_instruction_set(void) {
    Simd simd;
    Error error;
    setenv("THRONG_SIMD", "scalar", 1);
    CU_ASSERT(simd_choose(&simd, &error) && simd == SIMD_SCALAR);
    setenv("THRONG_SIMD", "mmx", 1);
    CU_ASSERT(!simd_choose(&simd, &error) && error.status == STATUS_BAD_INPUT);
    unsetenv("THRONG_SIMD");
    CU_ASSERT(simd_choose(&simd, &error) && simd == simd_best());
}

SUITE(TEST(every_instruction_set_gives_the_scalar_bits), TEST(compressing_keeps_the_chosen_lanes_in_order),
      TEST(the_environment_can_choose_the_instruction_set))
