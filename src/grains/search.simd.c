#include "grains/search.h"

#include "core/wide.h"

WIDE_INLINE Wide quanta_from(int32_t place, const int32_t *places) {
    return wide_from_int(wide_int_load(places) - wide_int_all(place));
}

void WIDE_NAME(search_runs)(Run ones, Run others, int32_t shift, int32_t stops, NearPairs *pairs) {
    const Pencils one = *ones.pencils, other = *others.pencils;
    bool same = ones.pencils == others.pencils && ones.first == others.first;
    int64_t count = pairs->a.count;
    int32_t from = others.first;
    for (int32_t i = ones.first; i < ones.end; i++) {
        if (same) from = i + 1;
        int64_t most = count + others.end - from + BATCH;
        int32_t *a = ARRAY_RESERVE(pairs->a, most), *b = ARRAY_RESERVE(pairs->b, most);
        WideInt lowest = wide_int_all(one.stop.items[i] + shift - stops);
        WideInt beyond = wide_int_all(one.stop.items[i] + shift + stops + 1);
        for (int32_t j = from;; j += WIDE_LANES) {
            WideInt stop = wide_int_load(other.stop.items + j);
            WideMask real = wide_int_less(wide_int_lanes(), wide_int_all(others.end - j));
            WideMask reached = mask_and(real, wide_int_less(stop, beyond));
            from += mask_count(mask_and(real, wide_int_less(stop, lowest)));
            Wide3 apart = {quanta_from(one.x.items[i], other.x.items + j),
                           quanta_from(one.y.items[i], other.y.items + j),
                           quanta_from(one.z.items[i], other.z.items + j)};
            Wide reach = wide_all(one.reach.items[i]) + wide_load(other.reach.items + j);
            WideMask near = mask_and(mask_and(reached, mask_not(wide_int_less(stop, lowest))),
                                     wide_less(wide3_dot(apart, apart), reach * reach));
            wide_int_store(a + count, wide_int_all(one.bead.items[i]));
            wide_int_store(b + count, wide_int_compress(near, wide_int_load(other.bead.items + j)));
            count += mask_count(near);
            if (mask_count(reached) < WIDE_LANES) break;
        }
    }
    pairs->a.count = pairs->b.count = count;
}
