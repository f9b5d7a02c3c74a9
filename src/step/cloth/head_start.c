#include "step/cloth/head_start.h"

#include "partition/trade.h"
#include "step/cloth/balance.h"
#include "step/cloth/retry.h"
#include "step/cloth/winds.h"

/* Of a rank's mean work: how much is done before the trade, and how much at worst. With less, more retries come after
 * it; with more, too little is left to even out. */
static const double HEAD_START = 0.82, LONGEST_HEAD_START = 0.88;

typedef struct {
    const Island *island;
    double most_work; /* with a retry, if it is mixed */
    bool is_mixed, is_worn, is_chosen, is_done;
} Group;

typedef ARRAY(Group) GroupList;

static Group describe(const Cloth *cloth, const Island *island) {
    Group group = {island, .is_worn = true};
    unsigned levels = 0;
    ARRAY_EACH (owned, island->owned) levels |= 1U << cloth->wanted_level[cloth->owned.items[*owned].instance->outfit];
    group.is_mixed = __builtin_popcount(levels) > 1;
    ARRAY_EACH (owned, island->owned) {
        group.most_work += retry_most_work(cloth, &cloth->owned.items[*owned], levels);
        group.is_worn &= cloth->owned.items[*owned].instance->agent != NULL;
    }
    return group;
}

static int heavier_first(const void *a, const void *b) {
    double one = ((const Group *)a)->most_work, other = ((const Group *)b)->most_work;
    return (one < other) - (one > other);
}

static GroupList list_groups(const Cloth *cloth, const Plan *plan) {
    GroupList groups = {0};
    ARRAY_EACH (island, plan->islands)
        if (island->owned.count) ARRAY_PUSH(groups, describe(cloth, island));
    if (groups.count) qsort(groups.items, (size_t)groups.count, sizeof(Group), heavier_first);
    return groups;
}

static Plan plan_alone(Cloth *cloth, const SliceJob *job, SpareOutcomes *spares) {
    Rehearsal rehearsal;
    rehearsal_begin(&rehearsal, cloth, spares);
    Plan plan = plan_make(cloth, (PlanRequest){cloth_meeting(cloth, &job->staging), .level = ANY_LEVEL});
    rehearsal_undo(&rehearsal);
    return plan;
}

static void rehearse_chosen(Cloth *cloth, const SliceJob *job, const uint8_t *levels, SpareOutcomes *spares,
                            Rehearse *rehearse, GroupList groups) {
    Rehearsal rehearsal;
    rehearsal_begin(&rehearsal, cloth, spares);
    ARRAY_EACH (group, groups) {
        if (!group->is_chosen) rehearsal_leave_out(&rehearsal, group->island);
        group->is_done |= group->is_chosen;
    }
    rehearse(cloth, job, levels, spares);
    rehearsal_undo(&rehearsal);
}

/* Returns whether any fits. */
static bool choose_up_to(GroupList groups, bool mixed, double work) {
    bool any = false;
    ARRAY_EACH (group, groups) {
        any |= group->is_chosen = group->is_mixed == mixed && !group->is_done && group->most_work <= work;
        if (group->is_chosen) work -= group->most_work;
    }
    return any;
}

/* Returns the rank for each owned patch, in a new block. Only its own rank knows whether a free garment sleeps. */
static int32_t *trade_the_rest(const Cloth *cloth, GroupList groups) {
    int32_t self = ranks_self(cloth->world->ranks), *rank_of_owned = NEW(int32_t, cloth->owned.count);
    Lot *lots = NEW(Lot, groups.count);
    double fixed = 0;
    ARRAY_EACH (group, groups) {
        double left = group->is_done ? 0 : group->most_work;
        lots[group - groups.items] = (Lot){group->is_worn ? left : 0, self};
        fixed += group->is_worn ? 0 : left;
    }
    trade_lots(cloth->world->ranks, lots, groups.count, 0, fixed);
    for (int64_t i = 0; i < cloth->owned.count; i++) rank_of_owned[i] = self;
    ARRAY_EACH (group, groups)
        ARRAY_EACH (owned, group->island->owned) rank_of_owned[*owned] = lots[group - groups.items].rank;
    free(lots);
    return rank_of_owned;
}

static void hand_over(Cloth *cloth, const SliceJob *job, const int32_t *rank_of_owned, uint8_t *levels) {
    cloth_migrate(cloth, rank_of_owned);
    plan_predict_bounds(cloth, job->simulated, 1 / (cloth->world->scene->fps * job->slice.count));
    winds_sample(cloth, job->air);
    ARRAY_EACH (patch, cloth->owned)
        if (patch->instance->agent) levels[patch->instance->outfit] = job->wanted_level[patch->instance->outfit];
}

void head_start_take(Cloth *cloth, const SliceJob *job, uint8_t *levels, SpareOutcomes *spares, Rehearse *rehearse) {
    Plan plan = plan_alone(cloth, job, spares);
    GroupList groups = list_groups(cloth, &plan);
    double before = cloth->work_done;
    while (choose_up_to(groups, true, before + LONGEST_HEAD_START * job->mean_work - cloth->work_done) ||
           choose_up_to(groups, false, before + HEAD_START * job->mean_work - cloth->work_done))
        rehearse_chosen(cloth, job, levels, spares, rehearse, groups);
    timers_enter(cloth->world->timers, PHASE_EXCHANGE);
    int32_t *rank_of_owned = trade_the_rest(cloth, groups);
    hand_over(cloth, job, rank_of_owned, levels);
    spares_follow_migration(spares, cloth);
    free(rank_of_owned);
    ARRAY_FREE(groups);
    plan_free(&plan);
}
