#include "grains/search.h"

#include "core/wide.h"

/* One bead in all lanes, and the bins that it can reach. */
typedef struct {
    WideInt x, y, z, last_passed, beyond;
    Wide reach;
} Probe;

WIDE_INLINE Probe probe_at(const Pencils *pencils, int32_t i, int32_t shift, int32_t bins) {
    WideInt bin = wide_int_all(pencils->bin.items[i] + shift);
    return (Probe){wide_int_all(pencils->x.items[i]), wide_int_all(pencils->y.items[i]),
                   wide_int_all(pencils->z.items[i]), bin - wide_int_all(bins + 1),
                   bin + wide_int_all(bins + 1),      wide_all(pencils->reach.items[i])};
}

WIDE_INLINE WideMask within_reach(const Probe *probe, const Pencils *pencils, int32_t at) {
    Wide3 apart = {wide_from_int(wide_int_load(pencils->x.items + at) - probe->x),
                   wide_from_int(wide_int_load(pencils->y.items + at) - probe->y),
                   wide_from_int(wide_int_load(pencils->z.items + at) - probe->z)};
    Wide reach = probe->reach + wide_load(pencils->reach.items + at);
    return wide_less(wide3_dot(apart, apart), reach * reach);
}

/* Returns where the next probe may start. */
WIDE_INLINE int32_t seek(const Probe *probe, const Pencils *pencils, int32_t first, int32_t end, int32_t *found,
                         int64_t *count) {
    for (int32_t at = first;; at += WIDE_LANES) {
        WideInt bin = wide_int_load(pencils->bin.items + at);
        WideMask real = wide_int_less(wide_int_lanes(), wide_int_all(end - at));
        WideMask reached = mask_and(real, wide_int_less(bin, probe->beyond));
        WideMask within = mask_and(reached, wide_int_less(probe->last_passed, bin));
        unsigned near = mask_bits(mask_and(within, within_reach(probe, pencils, at)));
        wide_int_store(found + *count, wide_int_pick(near, wide_int_load(pencils->bead.items + at)));
        *count += __builtin_popcount(near);
        int reached_count = mask_count(reached);
        first += reached_count - mask_count(within);
        if (reached_count < WIDE_LANES) return first;
    }
}

void WIDE_NAME(search_runs)(Run ones, Runs *others, int32_t shift, int32_t bins, NearPairs *pairs) {
    const Pencils other = *others->pencils;
    bool meets_itself = ones.pencils == others->pencils && ones.first == others->first[0];
    int64_t count = pairs->a.count, most = BATCH;
    for (int k = 0; k < others->count; k++) most += others->end[k] - others->first[k];
    for (int32_t i = ones.first; i < ones.end; i++) {
        int32_t *a = ARRAY_RESERVE(pairs->a, count + most), *b = ARRAY_RESERVE(pairs->b, count + most);
        int64_t at = count;
        Probe probe = probe_at(ones.pencils, i, shift, bins);
        if (meets_itself) others->first[0] = i + 1;
        for (int k = 0, runs = others->count; k < runs; k++)
            others->first[k] = seek(&probe, &other, others->first[k], others->end[k], b, &count);
        do {
            wide_int_store(a + at, wide_int_all(ones.pencils->bead.items[i]));
        } while ((at += WIDE_LANES) < count);
    }
    pairs->a.count = pairs->b.count = count;
}
