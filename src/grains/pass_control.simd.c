#include "grains/pass_control.h"

#include "grains/contact_wide.h"

void WIDE_NAME(pass_add_overlaps)(const Pass *pass, const PairBatch *batches, int64_t batch_count, int32_t owned,
                                  float slow, Overlaps *sums) {
    for (int64_t i = 0; i < batch_count; i++) {
        int32_t millionths[BATCH];
        for (int lane = 0; lane < BATCH; lane += WIDE_LANES) {
            const int32_t *a = batches[i].a + lane, *b = batches[i].b + lane;
            Spacing spacing = spacing_of(pass, a, b);
            Wide3 velocity = velocity_between(pass, a, b, pass->spins ? TWO_ROWS : ONE_ROW);
            Wide speed = wide_abs(velocity.x) + wide_abs(velocity.y) + wide_abs(velocity.z);
            WideMask held = wide_int_less(wide_int_load(a), wide_int_all(offset_of_bead(owned)));
            WideMask loaded = wide_at_most(wide_abs(wide_load(batches[i].cached.eased + lane)), wide_zero());
            WideMask counts = mask_and(mask_and(held, loaded), wide_at_most(speed, wide_all(slow)));
            Wide overlap = wide_all(1) - wide3_length(spacing.apart) / spacing.reach;
            wide_int_store(millionths + lane, wide_round(wide_or_zero(counts, overlap * wide_all(1e6F))));
            sums->count += mask_count(counts);
        }
        for (int lane = 0; lane < BATCH; lane++) sums->millionths += millionths[lane];
    }
}
