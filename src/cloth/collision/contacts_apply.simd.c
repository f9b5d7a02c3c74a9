/* Gives the vertices what their contacts have added up to. */
#include "cloth/collision/contacts_wide.h"

/* Metres. A preload starts at no more than the first, and at most triples or grows by the second in a step, so that an
 * impact leaves little to bounce on. The third only says that the vertex is supported. */
static const float FIRST_PRELOAD = 3e-6f, PRELOAD_GROWTH = 1e-4f, LEAST_PRELOAD = 1e-9f;
/* Below 1, so that a lone contact between the middles of two features is resolved in one pass. */
static const float FEWEST_MASS_SPLITS = 0.7f;
/* Within the material's passes, which are near their own limit of stability, no contact may overshoot. */
static const float FEWEST_SUPPORTING_SPLITS = 1.2f;

/* Where more contacts pushed than the mass was split for, they are averaged. */
WIDE_INLINE void apply_sums(IslandState *state, RowSums sums, Relaxation what, TouchedBatch touched, int at) {
    VertexBatch *batch = &state->batches.items[touched.batch];
    int64_t row = touched.first_row + at;
    WideRow sum = wide_load_rows(sums.items + row);
    WideMask pushed = wide_int_less(wide_int_all(0), wide_bits(sum.w));
    if (!mask_any(pushed)) return;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) wide_store(&sums.items[row].x + (ptrdiff_t)k * WIDE_LANES, wide_zero());
    WideRow move = wide_load_rows(state->move.items + row);
    Wide mass_splits = wide_max(wide_from_int(wide_bits(sum.w)) / SUM_WEIGHT,
                                wide_all(what == RELAX_SUPPORT ? FEWEST_SUPPORTING_SPLITS : FEWEST_MASS_SPLITS)),
         assumed = wide_load(batch->mass_splits + at);
    if (what != RELAX_COUNT) {
        Wide3 total = {wide_from_int(wide_bits(sum.x)), wide_from_int(wide_bits(sum.y)),
                       wide_from_int(wide_bits(sum.z))};
        Wide3 moved = wide3_along(wide3_of(move), total, FIXED_METRES / wide_max(mass_splits, assumed));
        if (what != RELAX_SUPPORT && what != RELAX_BEAR)
            moved = kept_off_planes(batch, at, STILL_PLANES, moved, wide3_zero(), 1, 1);
        move = wide3_row(wide3_select(pushed, moved, wide3_of(move)), move.w);
    }
    if (what != RELAX_SEPARATE && what != RELAX_BEAR) {
        wide_store(batch->mass_splits + at, wide_select(pushed, mass_splits, assumed));
        move.w = wide_select(pushed, mass_splits * wide_load(batch->inverse_mass + at), move.w);
    }
    wide_store_rows(state->move.items + row, move);
}

void WIDE_NAME(contacts_apply)(IslandState *state, const ContactSet *contacts, RowSums sums, Relaxation what) {
    state->masses_split = true;
    ARRAY_EACH (touched, contacts->batches)
        for (int at = 0; at < BATCH; at += WIDE_LANES) apply_sums(state, sums, what, *touched, at);
}

void WIDE_NAME(contacts_split_masses)(IslandState *state, const ContactSet *contacts) {
    if (!state->masses_split) return;
    ARRAY_EACH (touched, contacts->batches)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            Wide mass_splits = wide_load(state->batches.items[touched->batch].mass_splits + at);
            if (!mask_any(mask_not(wide_int_equal(wide_bits(mass_splits), wide_bits(wide_all(1)))))) continue;
            WideRow move = wide_load_rows(state->move.items + touched->first_row + at);
            move.w *= mass_splits;
            wide_store_rows(state->move.items + touched->first_row + at, move);
        }
}

void WIDE_NAME(contacts_remember)(IslandState *state, RowSums sums) {
    ARRAY_EACH (batch, state->batches)
        for (int64_t row = batch->first_row; row < batch->first_row + BATCH; row += WIDE_LANES) {
            WideRow sum = wide_load_rows(sums.items + row);
            Wide weight = wide_from_int(wide_bits(sum.w)),
                 per_weight = SUM_WEIGHT * FIXED_METRES / wide_max(weight, wide_all(SUM_WEIGHT / 100));
            Wide closed = wide_from_int(wide_bits(sum.x)) * per_weight,
                 overlap = wide_from_int(wide_bits(sum.y)) * per_weight;
            Wide before = wide_load(state->preload.items + row);
            Wide preload = before + wide_min(closed, wide_min(2 * before + FIRST_PRELOAD, wide_all(PRELOAD_GROWTH)));
            preload = wide_max(wide_min(preload, overlap), wide_all(LEAST_PRELOAD));
            wide_store(state->preload.items + row, wide_or_zero(wide_less(wide_zero(), weight), preload));
            wide_store_rows(sums.items + row, wide3_row(wide3_zero(), wide_zero()));
        }
}
