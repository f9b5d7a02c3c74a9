#include "cloth/wearer/tears.h"

#include "cloth/state/batch_wide.h"

/* A patch is torn when what its triangles' sides have beyond this multiple of their longest length adds up to this
 * share of it. */
static const float FAR_BEYOND = 1.35f, TORN_SHARE = 0.3f;
/* A patch bursts when its moves in one step differ by this many metres at life size, and by this many edges. */
static const float WORN_BURST = 0.2f, FREE_BURST = 0.6f, BURST_EDGES = 4;

static float longest_stretch(const Garment *garment) {
    double limit = 0;
    ARRAY_EACH (material, garment->materials) limit = MAX(limit, material->stretch_limit);
    return (float)((1 + limit) * MAX(garment->shrink, 1));
}

WIDE_INLINE Wide surplus_between(WideRows from, WideRows to, float longest) {
    Wide allowed = longest * wide3_length(wide3_sub(wide3_of(to.second), wide3_of(from.second)));
    Wide length = wide3_length(wide_fixed_difference(to.first, from.first));
    return wide_max(length - FAR_BEYOND * allowed, wide_zero()) - TORN_SHARE * allowed;
}

bool WIDE_NAME(patch_is_torn)(const IslandLayout *layout, const IslandState *state, const IslandPatch *patch) {
    float longest = longest_stretch(layout->garments.items[patch->garment].model->garment), surplus[BATCH] = {0},
          sum = 0;
    for (int32_t block = patch->first_block[FEATURE_TRIANGLE]; block < patch->first_block[FEATURE_TRIANGLE + 1];
         block++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            WideRows corners[3];
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++)
                corners[k] = wide_gather_both(state->start.items, layout->rest.items,
                                              layout->blocks.items[block].corner[k] + at, sizeof(Row));
            Wide sides = surplus_between(corners[0], corners[1], longest) +
                         surplus_between(corners[1], corners[2], longest) +
                         surplus_between(corners[2], corners[0], longest);
            WideMask used = mask_from_bits((unsigned)layout->used_lanes.items[block] >> at);
            wide_store(surplus + at, wide_load(surplus + at) + wide_or_zero(used, sides));
        }
    for (int lane = 0; lane < BATCH; lane++) sum += surplus[lane];
    return sum > 0;
}

bool WIDE_NAME(patch_bursts)(const IslandLayout *layout, const IslandState *state, const IslandPatch *patch,
                             int parts) {
    const IslandGarment *garment = &layout->garments.items[patch->garment];
    const Row *move = state->move.items + patch->first_row;
    Wide3 first = wide3_all(row_vec(*move));
    float most = garment->scale *
                 MAX(garment->agent == NONE ? FREE_BURST : WORN_BURST,
                     BURST_EDGES * garment->model->longest_edge[patch->index]) /
                 (float)parts;
    unsigned lanes = 0;
    for (int32_t row = 0; row < patch->row_count; row += WIDE_LANES) {
        Wide3 apart = wide3_sub(wide3_of(wide_load_rows(move + row)), first);
        lanes |= mask_bits(
            mask_and(mask_first(patch->row_count - row), wide_less(wide_all(most * most), wide3_dot(apart, apart))));
    }
    return lanes;
}
