#include "core/hash.h"
#include "core/trig.h"
#include "support/suite.h"

#include <math.h>

static void sines_and_cosines_match_the_library(void) {
    uint64_t seed = 1;
    long double worst = 0;
    for (int i = 0; i < 20000; i++) {
        double degrees = hash_draw(&seed, -3600, 3600);
        long double radians = degrees * (acosl(-1) / 180);
        SinCos found = trig_degrees(degrees);
        worst = fmaxl(worst, fmaxl(fabsl(found.sin - sinl(radians)), fabsl(found.cos - cosl(radians))));
    }
    CU_ASSERT(worst < 1e-15);
}

static void right_angles_are_exact(void) {
    const double sines[] = {0, 1, 0, -1};
    for (int quarters = -12; quarters <= 12; quarters++) {
        SinCos found = trig_degrees(90.0 * quarters);
        CU_ASSERT(found.sin == sines[(quarters + 12) % 4] && found.cos == sines[(quarters + 13) % 4]);
    }
}

static void angles_match_the_library(void) {
    uint64_t seed = 2;
    double worst = 0;
    for (int i = 0; i < 20000; i++) {
        double y = hash_draw(&seed, -1, 1), x = hash_draw(&seed, -1, 1) * pow(10, i % 13 - 6);
        worst = fmax(worst, fabs(trig_atan2(y, x) - atan2(y, x)));
    }
    CU_ASSERT(worst < 2e-15);
    CU_ASSERT(trig_atan2(0, 0) == 0 && trig_atan2(0, -1) == PI && trig_atan2(-1, 0) == -PI / 2);
}

SUITE(TEST(sines_and_cosines_match_the_library), TEST(right_angles_are_exact), TEST(angles_match_the_library))
