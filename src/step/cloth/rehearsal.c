#include "step/cloth/rehearsal.h"

void rehearsal_begin(Rehearsal *rehearsal, const Cloth *cloth, const Plan *plans, unsigned levels) {
    *rehearsal = (Rehearsal){*cloth, *cloth->world};
    rehearsal->world.ranks = ranks_open(NULL);
    rehearsal->cloth.world = &rehearsal->world;
    rehearsal->cloth.is_rehearsal = true;
    OwnedPatch *patches = rehearsal->cloth.owned.items =
        memory_duplicate(cloth->owned.items, cloth->owned.count, sizeof *patches);
    for (int level = 0; levels >> level; level++)
        for (int64_t i = 0; levels >> level & 1 && i < cloth->owned.count; i++)
            if (plans[level].island_of_owned.items[i] == SHARED_ISLAND) {
                patches[i].predicted = box_empty();
                owned_forget_outcome(&patches[i]);
            }
}

void rehearsal_end(Rehearsal *rehearsal) {
    ranks_close(rehearsal->world.ranks);
    free(rehearsal->cloth.owned.items);
}

static void duplicate_outcome(const Cloth *cloth, OwnedPatch *patch) {
    int64_t samples = (int64_t)(cloth->world->scene->output.samples - 1) * patch->vertex_count;
    if (patch->next) patch->next = memory_duplicate(patch->next, patch->vertex_count, sizeof *patch->next);
    if (patch->samples) patch->samples = memory_duplicate(patch->samples, samples, sizeof *patch->samples);
    patch->swept.items = memory_duplicate(patch->swept.items, patch->swept.count, sizeof *patch->swept.items);
    patch->swept.capacity = patch->swept.count;
}

static void free_outcome(const OwnedPatch *patch) {
    free(patch->next);
    free(patch->samples);
    free(patch->swept.items);
}

void rehearsal_detach(Cloth *cloth, const Island *island) {
    ARRAY_EACH (owned, island->owned) duplicate_outcome(cloth, &cloth->owned.items[*owned]);
}

void rehearsed_keep(Rehearsed *rehearsed, const Cloth *cloth, const Island *island) {
    ARRAY_EACH (owned, island->owned) ARRAY_PUSH(*rehearsed, cloth->owned.items[*owned]);
}

bool rehearsed_recall(const Rehearsed *rehearsed, Cloth *cloth, const Island *island) {
    int64_t at = 0;
    while (at < rehearsed->count && rehearsed->items[at].stepped_with != island->signature) at++;
    if (at == rehearsed->count) return false;
    ARRAY_EACH (owned, island->owned) {
        OwnedPatch *patch = &cloth->owned.items[*owned];
        Box predicted = patch->predicted;
        if (!cloth->is_rehearsal) free_outcome(patch);
        *patch = rehearsed->items[at++];
        patch->predicted = predicted;
        if (!cloth->is_rehearsal) duplicate_outcome(cloth, patch);
    }
    return true;
}

void rehearsed_free(Rehearsed *rehearsed) {
    ARRAY_EACH (patch, *rehearsed) free_outcome(patch);
    ARRAY_FREE(*rehearsed);
}
