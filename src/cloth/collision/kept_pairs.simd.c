#include "cloth/collision/kept_pairs.h"

#include "core/wide.h"

/* Of packed rows. The complement turns the order round, so the least of it is the highest. */
typedef struct {
    WideInt low[4], not_high[4];
} WideDrift;

WIDE_INLINE void widen(WideDrift *drift, int part, WideInt move) {
    drift->low[part] = wide_int_min(drift->low[part], move);
    drift->not_high[part] = wide_int_min(drift->not_high[part], ~move);
}

WIDE_INLINE Drift narrowed(const WideDrift *drift) {
    return (Drift){wide_least_row(drift->low), ~wide_least_row(drift->not_high)};
}

void WIDE_NAME(kept_patch_follow)(KeptPatch *patch, const PointRows *points, int64_t count, const FixedRow *earlier,
                                  const FixedRow *start, const FixedRow *end) {
    WideInt most = wide_int_all(INT32_MAX);
    WideDrift last = {{most, most, most, most}, {most, most, most, most}}, ahead = last;
    const int32_t *rows = (const int32_t *)points;
    for (int64_t at = 0; at < count * BATCH; at += WIDE_LANES)
#pragma GCC unroll 4
        for (int part = 0; part < 4; part++) {
            WideInt now = wide_bits(wide_gather_part(start, rows + at, sizeof(Row), part));
            widen(&last, part, now - wide_bits(wide_gather_part(earlier, rows + at, sizeof(Row), part)));
            widen(&ahead, part, wide_bits(wide_gather_part(end, rows + at, sizeof(Row), part)) - now);
        }
    patch->last = narrowed(&last);
    patch->ahead = narrowed(&ahead);
}
