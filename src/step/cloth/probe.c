#include "step/cloth/probe.h"

#include "cloth/state/transfer.h"
#include "step/cloth/assemble.h"
#include "step/cloth/phases.h"

void gather_garment_pairs(Ranks *ranks, GarmentPairs *pairs) {
    garment_pairs_make_distinct(pairs);
    GarmentPair *own = pairs->items;
    pairs->items = ranks_gather_all(ranks, own, pairs->count, sizeof *own, &pairs->count);
    pairs->capacity = pairs->count;
    free(own);
    garment_pairs_make_distinct(pairs);
}

static bool is_worth_probing(const Cloth *cloth, const Plan *plan, int64_t index) {
    Indices owned = plan->islands.items[index].owned;
    const uint8_t *levels = plan->request.levels;
    if (index == SHARED_ISLAND) return owned.count;
    int64_t first = cloth->owned.items[owned.items[0]].instance->outfit;
    ARRAY_EACH (patch, owned) {
        int64_t outfit = cloth->owned.items[*patch].instance->outfit;
        if (levels ? levels[outfit] != levels[first] : outfit != first) return true;
    }
    return false;
}

static void probe_island(Cloth *cloth, const Island *island, Probe what, GarmentPairs *found) {
    StepContext *context = cloth->context;
    context->layout.meeting.others_only = true;
    island_load(cloth, island, &(Winds){0}, NULL, what == PROBE_CROSSED);
    exchange_deal_pairs(&context->exchange, &context->collision.broad, &context->layout, cloth->owner);
    if (what == PROBE_CROSSED) {
        phase_untangle(context, (Step){0}, found);
        return;
    }
    const int32_t *index = island->owned.items;
    ARRAY_EACH (patch, context->layout.patches)
        if (patch->row_count && what == PROBE_THROUGH_SLICE)
            transfer_moves(&context->state, patch, &cloth->owned.items[*index++]);
    phase_detect(context, DETECT_ALL);
    contacts_list_garments(found, &context->collision.contacts, &context->layout);
}

GarmentPairs probe_garments(Cloth *cloth, PlanRequest request, Probe what, Ids *border) {
    GarmentPairs found = {0};
    if (!cloth->world->scene->self_collision.enabled) return found;
    request.observed = what == PROBE_THROUGH_SLICE;
    Plan plan = plan_make(cloth, request);
    for (int64_t index = SHARED_ISLAND + cloth->is_rehearsal; index < plan.islands.count; index++)
        if (island_enter(cloth, &plan, index, is_worth_probing(cloth, &plan, index)))
            probe_island(cloth, &plan.islands.items[index], what, &found);
    timers_enter(cloth->world->timers, PHASE_EXCHANGE);
    for (int64_t i = 0; border && i < plan.border_outfits.count; i++) ARRAY_PUSH(*border, plan.border_outfits.items[i]);
    plan_free(&plan);
    garment_pairs_make_distinct(&found);
    return found;
}
