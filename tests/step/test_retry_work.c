/* What the balance expects a retry to cost. */
#include "step/cloth/retry.h"
#include "support/suite.h"

/* A walker's patch takes 100 at its own pace, and its group has a runner at four times that. */
static void a_retry_costs_the_same_whatever_pace_the_work_was_measured_at(void) {
    enum { WALK = 0, RUN = 3 };
    Cloth cloth = {.wanted_level = (uint8_t[]){WALK}};
    const GarmentInstance instance = {.outfit = 0};
    for (int level = WALK; level <= RUN; level++) {
        int pace = level_multiple(level);
        OwnedPatch patch = {.instance = &instance, .work = 100.0 * pace, .pace = pace};
        CU_ASSERT_DOUBLE_EQUAL(retry_most_work(&cloth, &patch, 1U << WALK | 1U << RUN), 100 + 400, 1e-9);
        CU_ASSERT_EQUAL(retry_most_work(&cloth, &patch, 1U << WALK), patch.work);
    }
}

SUITE(TEST(a_retry_costs_the_same_whatever_pace_the_work_was_measured_at))
