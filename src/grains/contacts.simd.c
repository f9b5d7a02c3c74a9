#include "grains/contacts.h"

#include "core/wide.h"

void WIDE_NAME(grips_recall)(GrainSet *set, PairBatch *batches, int64_t first, int64_t end) {
    const Grain *grains = set->grains.items;
    const int32_t *tags = set->grips.tags.items;
    Row *rows = set->grips.rows.items, fresh;
    for (uint64_t pair = (uint64_t)first; pair < (uint64_t)end; pair++) {
        PairBatch *batch = &batches[pair / BATCH];
        const Grain *holder = &grains[batch->a[pair % BATCH]];
        WideInt tag = wide_int_all(grip_tag_of_grain(grains[batch->b[pair % BATCH]].id));
        int32_t at = holder->first_grip, beyond = at + holder->grip_count;
        unsigned found = mask_bits(wide_int_equal(wide_int_load(tags + at), tag));
        while ((at + WIDE_LANES < beyond) & !found) {
            at += WIDE_LANES;
            found = mask_bits(wide_int_equal(wide_int_load(tags + at), tag));
        }
        at += __builtin_ctz(found | 1U << WIDE_LANES);
        fresh = grip_fresh();
        Row *choices[2] = {&fresh, rows + MIN(at, beyond)}; /* a branch here would be a coin toss */
        grip_put(&batch->grip, (int64_t)(pair % BATCH), grip_take(holder, choices[at < beyond]));
    }
}

unsigned WIDE_NAME(grips_touching)(const GripBatch *grips) {
    unsigned bits = 0;
    for (int lane = 0; lane < BATCH; lane += WIDE_LANES)
        bits |= mask_bits(wide_at_most(wide_zero(), wide_load(grips->eased + lane))) << lane;
    return bits;
}
