#include "cloth/collision/watched.h"

#include "cloth/collision/pair_wide.h"

/* A pair is checked unless it surely stays this many WATCHED_UNITs apart, which is well over SURE_GAP. */
enum { SAFE_GAP = 4 };

WIDE_INLINE WideMask same_bits(Wide a, Wide b) { return wide_int_equal(wide_bits(a), wide_bits(b)); }

WIDE_INLINE WideMask is_as_before(const WatchedRows *rows, int64_t row, WideRow now, WideInt search) {
    WideRow before = wide_load_rows(rows->end.items + row);
    return mask_and(
        mask_and(same_bits(now.x, before.x), same_bits(now.y, before.y)),
        mask_and(same_bits(now.z, before.z), wide_int_equal(wide_int_load(rows->news.items + row) >> 16, search)));
}

void WIDE_NAME(watched_follow_rows)(WatchedRows *rows, const IslandState *state, const BroadPhase *broad, bool first) {
    ARRAY_RENEW(rows->end, state->start.count);
    ARRAY_RENEW(rows->news, state->start.count);
    for (int64_t row = 0; row < state->start.count; row += WIDE_LANES) {
        WideRow now = wide_fixed_moved(wide_load_rows(state->start.items + row),
                                       wide3_of(wide_load_rows(state->move.items + row)));
        Wide strayed = wide3_length(wide_fixed_difference(now, wide_load_rows(broad->end.items + row)));
        WideInt search = wide_int_load(broad->searched_in.items + row),
                news = search << 16 | watched_units(strayed + WATCHED_UNIT);
        if (!first) news = wide_int_select(is_as_before(rows, row, now, search), news, news | ROW_CHANGED);
        wide_int_store(rows->news.items + row, first ? news | ROW_CHANGED : news);
        wide_store_rows(rows->end.items + row, now);
    }
}

WIDE_INLINE void pick(PairKind kind, Columns *at_risk, Columns *watched, const uint32_t *news) {
    const Columns all = *watched;
    Columns kept = all, picked = *at_risk;
    kept.count = 0;
    for (int64_t line = 0; line < all.count; line += WIDE_LANES) {
        WideInt latest = wide_int_all(0), any = latest, strayed[2] = {latest, latest};
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            WideInt of_row = wide_bits(wide_gather(news, wide_int_load(columns_int(&all, k, line))));
            WideInt *of_feature = &strayed[k >= pair_first_corners(kind)];
            *of_feature = wide_int_max(*of_feature, of_row & MOST_WATCHED_UNITS);
            latest = wide_int_max(latest, of_row);
            any |= of_row;
        }
        WideInt own = wide_int_load(columns_int(&all, WATCHED_NEWS, line));
        WideMask valid = mask_and(mask_first(all.count - line), wide_int_less(latest >> 16, (own >> 16) + 1));
        WideMask risky = mask_and(mask_and(valid, wide_int_negative(any << 16)),
                                  wide_int_less(own & MOST_WATCHED_UNITS, strayed[0] + strayed[1] + SAFE_GAP));
        if (mask_any(risky)) columns_append_lanes(&picked, PAIR_COLUMNS, risky, &all, line);
        picked.count += mask_count(risky);
        columns_append_lanes(&kept, WATCHED_COLUMNS, valid, &all, line);
        kept.count += mask_count(valid);
    }
    at_risk->count = picked.count;
    watched->count = kept.count;
}

void WIDE_NAME(watched_pick)(Columns *at_risk, Columns *watched, const WatchedRows *rows, PairKind kind) {
    at_risk->count = 0;
    columns_reserve(at_risk, PAIR_COLUMNS, watched->count);
    columns_pad(watched, PAIR_COLUMNS);
    if (kind == PAIR_EDGE_EDGE)
        pick(PAIR_EDGE_EDGE, at_risk, watched, rows->news.items);
    else
        pick(PAIR_VERTEX_TRIANGLE, at_risk, watched, rows->news.items);
}
