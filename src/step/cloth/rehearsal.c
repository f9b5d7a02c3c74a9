#include "step/cloth/rehearsal.h"

static void keep_outcome(SpareOutcomes *spares, Cloth *cloth, int64_t owned) {
    OwnedPatch *patch = &cloth->owned.items[owned];
    if (!patch->stepped_with) return;
    if (!spares->latest) spares->latest = NEW(int32_t, cloth->owned.count);
    ARRAY_PUSH(spares->all, (SpareOutcome){*patch, spares->latest[owned]});
    spares->latest[owned] = (int32_t)spares->all.count;
    /* Earlier slices have taken some of the frame's samples. */
    int64_t samples = (int64_t)(cloth->world->scene->output.samples - 1) * patch->vertex_count;
    if (patch->samples) patch->samples = memory_duplicate(patch->samples, samples, sizeof *patch->samples);
    patch->next = NULL;
    CLEAR(&patch->swept, 1);
    CLEAR(&patch->pushes, 1);
    CLEAR(&patch->touched, 1);
    CLEAR(&patch->next_skin_pairs, 1);
    owned_forget_outcome(patch);
}

void spares_keep(SpareOutcomes *spares, Cloth *cloth, const Island *island) {
    ARRAY_EACH (owned, island->owned) keep_outcome(spares, cloth, *owned);
}

static OwnedPatch *find_spare(const SpareOutcomes *spares, int64_t owned, uint64_t signature) {
    for (int32_t at = spares->latest ? spares->latest[owned] : 0; at; at = spares->all.items[at - 1].earlier)
        if (spares->all.items[at - 1].patch.stepped_with == signature) return &spares->all.items[at - 1].patch;
    return NULL;
}

static void recall_outcome(SpareOutcomes *spares, Cloth *cloth, int64_t owned, uint64_t signature) {
    OwnedPatch *patch = &cloth->owned.items[owned], replaced = *patch;
    if (patch->stepped_with == signature) return;
    OwnedPatch *spare = find_spare(spares, owned, signature);
    *patch = *spare;
    patch->predicted = replaced.predicted;
    *spare = replaced;
}

bool spares_recall(SpareOutcomes *spares, Cloth *cloth, const Island *island) {
    ARRAY_EACH (owned, island->owned)
        if (cloth->owned.items[*owned].stepped_with != island->signature &&
            !find_spare(spares, *owned, island->signature))
            return false;
    ARRAY_EACH (owned, island->owned) recall_outcome(spares, cloth, *owned, island->signature);
    return true;
}

void spares_follow_migration(SpareOutcomes *spares, const Cloth *cloth) {
    free(spares->latest);
    spares->latest = NEW(int32_t, cloth->owned.count);
    for (int32_t i = 0; i < spares->all.count; i++)
        spares->latest[owned_find(cloth->owned, spares->all.items[i].patch.id)] = i + 1;
}

void spares_free(SpareOutcomes *spares) {
    ARRAY_EACH (spare, spares->all) owned_free_outcome(&spare->patch);
    ARRAY_FREE(spares->all);
    free(spares->latest);
    spares->latest = NULL;
}

void rehearsal_begin(Rehearsal *rehearsal, Cloth *cloth, SpareOutcomes *spares) {
    *rehearsal = (Rehearsal){cloth, spares, cloth->world, *cloth->world, NEW(PatchBefore, cloth->owned.count)};
    rehearsal->world.ranks = ranks_open(NULL);
    cloth->world = &rehearsal->world;
    cloth->is_rehearsal = true;
    ARRAY_EACH (patch, cloth->owned)
        rehearsal->before[patch - cloth->owned.items] =
            (PatchBefore){patch->predicted, patch->observed, patch->stepped_with};
}

void rehearsal_leave_out(Rehearsal *rehearsal, const Island *island) {
    ARRAY_EACH (owned, island->owned) {
        OwnedPatch *patch = &rehearsal->cloth->owned.items[*owned];
        patch->predicted = patch->observed = box_empty();
    }
}

static void rejoin_ranks(Rehearsal *rehearsal) {
    rehearsal->cloth->world = rehearsal->real_world;
    rehearsal->cloth->is_rehearsal = false;
    ranks_close(rehearsal->world.ranks);
}

static void restore_patches(const Rehearsal *rehearsal) {
    Cloth *cloth = rehearsal->cloth;
    for (int64_t i = 0; i < cloth->owned.count; i++) {
        PatchBefore before = rehearsal->before[i];
        if (before.stepped_with)
            recall_outcome(rehearsal->spares, cloth, i, before.stepped_with);
        else
            keep_outcome(rehearsal->spares, cloth, i);
        cloth->owned.items[i].predicted = before.predicted;
        cloth->owned.items[i].observed = before.observed;
    }
}

void rehearsal_undo(Rehearsal *rehearsal) {
    rejoin_ranks(rehearsal);
    restore_patches(rehearsal);
    free(rehearsal->before);
}

/* To hold all that they did in any attempt. */
static void widen_predicted_bounds(Cloth *cloth, const SpareOutcomes *spares) {
    ARRAY_EACH (patch, cloth->owned) patch->predicted = box_union(patch->predicted, patch->observed);
    ARRAY_EACH (spare, spares->all) {
        OwnedPatch *patch = &cloth->owned.items[owned_find(cloth->owned, spare->patch.id)];
        patch->predicted = box_union(patch->predicted, spare->patch.observed);
    }
}

bool rehearsal_accept(Rehearsal *rehearsal, Meeting meeting, bool settled) {
    Cloth *cloth = rehearsal->cloth;
    rejoin_ranks(rehearsal);
    widen_predicted_bounds(cloth, rehearsal->spares);
    Plan plan = plan_make(cloth, (PlanRequest){meeting, .level = ANY_LEVEL});
    int64_t refused = !settled || plan.islands.items[SHARED_ISLAND].owned.count;
    plan_free(&plan);
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, &refused, 1);
    if (refused) restore_patches(rehearsal);
    free(rehearsal->before);
    return !refused;
}
