#include "cloth/collision/kept_pairs.h"

#include "cloth/collision/rules.h"
#include "core/hash.h"

/* A margin is made to last this many steps at the present speed, and not made if it would last under the second. */
static const float WANTED_STEPS = 10, FEWEST_STEPS = 3;
/* The widest margin, in mean edge lengths. Beyond it the list would cost more than the search. */
static const float WIDEST_MARGIN = 0.14f;
/* Metres: the narrowest, and what is left unused for rounding. */
static const float NARROWEST_MARGIN = 1e-4f, UNUSED_MARGIN = 2e-5f;
/* A list is made again once a margin this many times narrower would do. */
static const float NARROWING = 3;
/* Drifts wrap, as positions do, so all lists are forgotten once the bounds of one patch are this many metres apart. */
static const float FAR_DRIFT = 16;

static void forget_lists(KeptPatch *patch) {
    ARRAY_EACH (list, patch->lists) free(list->rows);
    ARRAY_FREE(patch->lists);
}

void kept_pairs_free(KeptPairs *kept) {
    ARRAY_EACH (patch, kept->patches) forget_lists(patch);
    ARRAY_FREE(kept->patches);
    ARRAY_FREE(kept->earlier);
    for (int which = 0; which < PAIR_LISTS; which++) columns_free(&kept->found[which]);
    Columns *scratch[] = {&kept->close, &kept->near, &kept->unsure};
    for (int i = 0; i < COUNT_OF(scratch); i++) columns_free(scratch[i]);
}

static Drift drift_plus(Drift a, Drift b) { return (Drift){a.low + b.low, a.high + b.high}; }
static Drift drift_since(Drift now, Drift before) { return (Drift){now.low - before.low, now.high - before.high}; }

/* The most metres that a point within one drift moves against a point within the other. */
static float relative_drift(Drift a, Drift b) {
    Quad one_way = a.high - b.low, other_way = b.high - a.low;
    float squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        float along = MAX(fabsf((float)(int32_t)one_way[axis]), fabsf((float)(int32_t)other_way[axis]));
        squared += along * along;
    }
    return sqrtf(squared) * FIXED_METRES;
}

static void begin_afresh(KeptPairs *kept, const BroadPhase *broad) {
    ARRAY_EACH (patch, kept->patches) forget_lists(patch);
    ARRAY_RESIZE(kept->patches, broad->patches.count);
    CLEAR(kept->patches.items, kept->patches.count);
    kept->layout_key = broad->layout_key;
    kept->knows_last = false;
}

void kept_pairs_follow(KeptPairs *kept, const BroadPhase *broad, const IslandState *state) {
    kept->knows_last = kept->layout_key == broad->layout_key;
    bool far = false;
    for (int64_t index = 0; kept->knows_last && index < kept->patches.count; index++) {
        KeptPatch *patch = &kept->patches.items[index];
        patch->total = drift_plus(patch->total, broad->patches.items[index].last);
        far |= relative_drift(patch->total, patch->total) > FAR_DRIFT;
    }
    if (far || !kept->knows_last) begin_afresh(kept, broad);
    state_keep_start(&kept->earlier, state);
}

static bool still_holds(const KeptList *list, const KeptPairs *kept, const BroadPhase *broad, BvhPair patches) {
    Drift a = drift_since(kept->patches.items[patches.a].total, list->before[0]),
          b = drift_since(kept->patches.items[patches.b].total, list->before[1]);
    float used = MAX(relative_drift(a, b), relative_drift(drift_plus(a, broad->patches.items[patches.a].ahead),
                                                          drift_plus(b, broad->patches.items[patches.b].ahead)));
    return used < list->margin - UNUSED_MARGIN;
}

/* Leaves in `close` the pairs that come within range and margin. */
static void find_close(KeptPairs *kept, const BroadPhase *broad, const IslandLayout *layout, const IslandState *state,
                       float range, int which) {
    NarrowPhaseOutput output = {0, 0, range, &kept->close, &kept->near, &kept->unsure, 0};
    kept->close.count = kept->near.count = kept->unsure.count = 0;
    if (!kept->found[which].count) return;
    SIMD_PICK(layout->simd, narrow_phase_classify)
    (kind_of_list(which), &kept->found[which], state->start.items, broad->end.items, &output);
}

static void fill_list(KeptList *list, KeptPairs *kept, BroadPhase *broad, const IslandLayout *layout,
                      const IslandState *state, BvhPair pair) {
    SIMD_PICK(layout->simd, broad_phase_fit_blocks)(broad, layout, state, pair.a);
    SIMD_PICK(layout->simd, broad_phase_fit_blocks)(broad, layout, state, pair.b);
    PatchPairs patches = {.items = {pair}, .count = 1, .margin = list->margin};
    SIMD_PICK(layout->simd, broad_phase_find_pairs)(kept->found, broad, layout, &patches);
    for (int which = 0; which < PAIR_LISTS; which++) {
        find_close(kept, broad, layout, state, patch_pairs_range(layout, &patches), which);
        int64_t first = list->first[which], count = kept->close.count;
        list->first[which + 1] = (int32_t)(first + count);
        if (!count) continue;
        list->rows = memory_resize(list->rows, PAIR_COLUMNS * (first + count), sizeof *list->rows);
        for (int k = 0; k < PAIR_COLUMNS; k++)
            COPY(list->rows + PAIR_COLUMNS * first + k * count, columns_int(&kept->close, k, 0), count);
    }
}

static float widest_margin(const IslandLayout *layout, BvhPair pair) {
    const IslandGarment *a = layout_patch_garment(layout, pair.a), *b = layout_patch_garment(layout, pair.b);
    return WIDEST_MARGIN * (float)MIN(a->model->spacing * a->scale, b->model->spacing * b->scale);
}

const KeptList *kept_pairs_between(KeptPairs *kept, BroadPhase *broad, const IslandLayout *layout,
                                   const IslandState *state, BvhPair patches) {
    if (!kept->knows_last) return NULL;
    KeptPatch *patch = &kept->patches.items[patches.a], *other = &kept->patches.items[patches.b];
    const PatchBounds *a = &broad->patches.items[patches.a], *b = &broad->patches.items[patches.b];
    float speed = relative_drift(a->last, b->last), needed = relative_drift(a->ahead, b->ahead) + NARROWEST_MARGIN;
    ARRAY_EACH (list, patch->lists) {
        if (list->other != patches.b) continue;
        if (still_holds(list, kept, broad, patches) && list->margin < NARROWING * (needed + WANTED_STEPS * speed))
            return list;
        free(list->rows);
        *list = patch->lists.items[--patch->lists.count];
        break;
    }
    float widest = widest_margin(layout, patches);
    if (needed + FEWEST_STEPS * speed > widest) return NULL;
    KeptList made = {
        patches.b, MIN(1.25f * needed + WANTED_STEPS * speed, widest), {patch->total, other->total}, {0}, NULL};
    fill_list(&made, kept, broad, layout, state, patches);
    ARRAY_PUSH(patch->lists, made);
    return &patch->lists.items[patch->lists.count - 1];
}

void kept_list_append(Columns *candidates, const KeptList *list, int which) {
    int64_t first = list->first[which], count = list->first[which + 1] - first;
    if (!count) return;
    columns_reserve(candidates, PAIR_COLUMNS, count);
    for (int k = 0; k < PAIR_COLUMNS; k++)
        COPY(columns_int(candidates, k, candidates->count), list->rows + PAIR_COLUMNS * first + k * count, count);
    candidates->count += count;
}
