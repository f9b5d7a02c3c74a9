#include "step/tempo.h"
#include "support/launch.h"
#include "support/suite.h"

/* Rank 1 takes `ratio` times as long for the same work. */
static double factor_for(Ranks *ranks, double ratio) {
    Tempo tempo = {.seconds = ranks_self(ranks) ? ratio : 1};
    Burden burden = tempo_weigh(&tempo, &(World){.ranks = ranks}, 500);
    double own = 500 * tempo.slowness, most = own, total = own;
    ranks_reduce_doubles(ranks, REDUCE_MAX, &most, 1);
    ranks_reduce_doubles(ranks, REDUCE_SUM, &total, 1);
    CU_ASSERT_DOUBLE_EQUAL(burden.most, most, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(burden.mean, total / 2, 1e-9);
    return tempo.slowness;
}

static void a_slower_rank_s_work_weighs_more_within_bounds(void) {
    if (relaunched(2, __func__)) return;
    Ranks *ranks = launched_ranks();
    bool slow = ranks_self(ranks), measured = ranks_run_freely(ranks);
    CU_ASSERT_DOUBLE_EQUAL(factor_for(ranks, 1.2), measured ? (slow ? 1.2 : 1) / 1.1 : 1, 1e-12);
    CU_ASSERT_DOUBLE_EQUAL(factor_for(ranks, 50), measured ? (slow ? 1.2 : 1 / 1.2) : 1, 1e-12);
}

static void a_map_is_due_when_losses_reach_its_price(void) {
    Reckoning reckoning = {.price = 10};
    int frames = 1;
    while (!reckoning_is_due(&reckoning, 3)) frames++;
    CU_ASSERT_EQUAL(frames, 4);
}

SUITE(TEST(a_slower_rank_s_work_weighs_more_within_bounds), TEST(a_map_is_due_when_losses_reach_its_price))
