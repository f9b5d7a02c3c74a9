#include "core/hash.h"
#include "support/suite.h"

#include <math.h>

enum { DRAWS = 4000 };

static void each_input_bit_flips_half_of_the_output(void) {
    for (int bit = 0; bit < 64; bit++) {
        uint64_t flip = UINT64_C(1) << bit;
        double by_seed = 0, by_value = 0;
        for (uint64_t i = 0; i < DRAWS; i++) {
            by_seed += __builtin_popcountll(hash_with(i, 7) ^ hash_with(i ^ flip, 7));
            by_value += __builtin_popcountll(hash_with(7, i) ^ hash_with(7, i ^ flip));
        }
        CU_ASSERT(fabs(by_seed / DRAWS - 32) < 0.5 && fabs(by_value / DRAWS - 32) < 0.5);
    }
}

static void draws_fill_their_range_evenly(void) {
    int bins[10] = {0};
    uint64_t seed = 0;
    for (int i = 0; i < 10 * DRAWS; i++) bins[(int)(hash_draw(&seed, 5, 15) - 5)]++;
    for (int bin = 0; bin < 10; bin++) CU_ASSERT(fabs((double)bins[bin] - DRAWS) < 4 * sqrt(DRAWS));
    CU_ASSERT(hash_unit(0) == 0 && hash_unit(UINT64_MAX) < 1);
}

static void every_byte_and_the_length_count(void) {
    unsigned char bytes[21] = {0};
    uint64_t plain = hash_bytes(0, bytes, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++) {
        CU_ASSERT_NOT_EQUAL(hash_bytes(0, bytes, i), plain);
        bytes[i] = 1;
        CU_ASSERT_NOT_EQUAL(hash_bytes(0, bytes, sizeof bytes), plain);
        bytes[i] = 0;
    }
    CU_ASSERT_NOT_EQUAL(hash_text(hash_text(0, "ab"), "c"), hash_text(hash_text(0, "a"), "bc"));
}

SUITE(TEST(each_input_bit_flips_half_of_the_output), TEST(draws_fill_their_range_evenly),
      TEST(every_byte_and_the_length_count))
