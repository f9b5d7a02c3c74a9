#include "grains/contacts.h"

#include "grains/pairs_wide.h"
#include "grains/twins_wide.h"

void WIDE_NAME(pairs_split_off_border)(NearPairs *near, int32_t first_ghost, NearPairs *border) {
    int64_t kept = 0, split = border->a.count;
    for (int64_t i = 0, count = near->a.count; i < count; i += WIDE_LANES) {
        WideInt a = wide_int_load(near->a.items + i), b = wide_int_load(near->b.items + i),
                ghosts = wide_int_all(offset_of_bead(first_ghost));
        WideMask real = mask_first(count - i), inner = wide_int_less(wide_int_max(a, b), ghosts);
        WideMask across = mask_and(mask_and(real, mask_not(inner)), wide_int_less(wide_int_min(a, b), ghosts));
        append_pairs(near, &kept, mask_bits(mask_and(real, inner)), a, b);
        if (!mask_any(across)) continue;
        ARRAY_RESERVE(border->a, split + 2L * BATCH);
        ARRAY_RESERVE(border->b, split + 2L * BATCH);
        append_pairs(border, &split, mask_bits(across), a, b);
    }
    near->a.count = near->b.count = kept;
    border->a.count = border->b.count = split;
}

/* A batch that the others end in is filled up lane by lane. */
void WIDE_NAME(pairs_append)(PairBatch *batches, int64_t before, const NearPairs *pairs, int32_t spare, bool fresh) {
    const int32_t *a = pairs->a.items, *b = pairs->b.items;
    PairBatch *batch = batches + before / BATCH;
    int64_t count = pairs->a.count, i = 0;
    if (before % BATCH) {
        for (int64_t lane = before % BATCH; lane < BATCH && i < count; lane++, i++) {
            batch->a[lane] = a[i];
            batch->b[lane] = b[i];
            cache_batch_put(&batch->cached, lane, cached_fresh());
        }
        batch++;
    }
    for (const Wide3 none = wide3_all(vec_all(0)); i < count; batch++) {
        for (int lane = 0; lane < BATCH; lane += WIDE_LANES, i += WIDE_LANES) {
            WideMask real = mask_first(MAX(count - i, 0));
            wide_int_store(batch->a + lane,
                           wide_int_select(real, wide_int_load(a + i), wide_int_all(offset_of_bead(spare))));
            wide_int_store(batch->b + lane,
                           wide_int_select(real, wide_int_load(b + i), wide_int_all(offset_of_bead(spare + 1))));
            if (!fresh) continue;
            lanes_store(&batch->cached.spring, lane, none);
            lanes_store(&batch->cached.roll, lane, none);
            wide_store(batch->cached.eased + lane, wide_all(cached_fresh().eased));
        }
    }
}

/* Its place in the cache, or `absent`. */
WIDE_INLINE int32_t find_cached(const int32_t *tags, const BeadLabel *holder, const BeadLabel *other, int32_t absent) {
    WideInt tag = wide_int_all(contact_tag_of_grain(other->id));
    int32_t at = holder->first_cached, beyond = at + holder->cached_count;
    unsigned found = mask_bits(wide_int_equal(wide_int_load(tags + at), tag));
    while ((at + WIDE_LANES < beyond) & !found) {
        at += WIDE_LANES;
        found = mask_bits(wide_int_equal(wide_int_load(tags + at), tag));
    }
    at += __builtin_ctz(found | 1U << WIDE_LANES);
    return at + ((absent - at) & -(at >= beyond)); /* a branch here would be a coin toss */
}

WIDE_INLINE void recall_batch(const Beads *beads, PairBatch *batch, const int32_t at[BATCH]) {
    const ContactCache *cache = &beads->set->cache;
    for (int lane = 0; lane < BATCH; lane += WIDE_LANES) {
        WideRows rows = twins_gather(cache->rows.items, at + lane, sizeof(CachedContact));
        lanes_store(&batch->cached.spring, lane, wide3_of(rows.first));
        lanes_store(&batch->cached.roll, lane, wide3_of(rows.second));
        wide_store(batch->cached.eased + lane, rows.first.w);
    }
    for (int lane = 0; beads->model->sleeps && lane < BATCH; lane++)
        if (at[lane] != cache->rows.count)
            cached_take(bead_is_asleep(beads, bead_at_offset(batch->a[lane])), &cache->rows.items[at[lane]]);
}

/* The rows of so many batches are asked for before any is used. */
enum { AT_ONCE = 4 };

void WIDE_NAME(cache_recall)(const Beads *beads, PairBatch *all, int64_t batch_count) {
    const ContactCache cache = beads->set->cache;
    const BeadLabel *labels = beads->labels;
    const int32_t absent = (int32_t)cache.rows.count;
    cache.rows.items[absent] = cached_fresh();
    for (int64_t first = 0; first < batch_count; first += AT_ONCE) {
        PairBatch *batches = all + first;
        int64_t count = MIN(batch_count - first, AT_ONCE);
        int32_t at[AT_ONCE][BATCH];
        for (int64_t i = 0; i < count; i++) {
#pragma GCC unroll 4
            for (int lane = 0; lane < BATCH; lane++) {
                at[i][lane] = find_cached(cache.tags.items, label_at(labels, batches[i].a[lane]),
                                          label_at(labels, batches[i].b[lane]), absent);
                __builtin_prefetch(&cache.rows.items[at[i][lane]]);
            }
        }
        for (int64_t i = 0; i < count; i++) recall_batch(beads, &batches[i], at[i]);
    }
}

WIDE_INLINE unsigned touching(const CacheBatch *cached) {
    unsigned bits = 0;
    for (int lane = 0; lane < BATCH; lane += WIDE_LANES)
        bits |= mask_bits(wide_at_most(wide_zero(), wide_load(cached->eased + lane))) << lane;
    return bits;
}

/* Those that are not kept go to the row beyond the end. */
WIDE_INLINE void put_rows(const ContactCache *cache, const int32_t at[BATCH], const CacheBatch *cached) {
    for (int lane = 0; lane < BATCH; lane += WIDE_LANES) {
        WideRows rows = {wide3_row(lanes_load(&cached->spring, lane), wide_load(cached->eased + lane)),
                         wide3_row(lanes_load(&cached->roll, lane), wide_zero())};
        twins_scatter(cache->rows.items, at + lane, sizeof(CachedContact), rows, TWINS_STORE);
    }
}

/* Gives each pair that touches, and whose holder is owned, that one's next place. It has no branch to guess wrong. */
WIDE_INLINE void take_places(const PairBatch *batch, int32_t owned, int32_t *next, int32_t beyond, int32_t at[BATCH]) {
    int32_t holders[BATCH], kept[BATCH];
    for (int lane = 0; lane < BATCH; lane += WIDE_LANES) {
        WideInt holder = wide_int_load(batch->a + lane) / BEAD_STRIDE;
        WideMask keeps = mask_and(wide_at_most(wide_zero(), wide_load(batch->cached.eased + lane)),
                                  wide_int_less(holder, wide_int_all(owned)));
        wide_int_store(holders + lane, holder);
        wide_int_store(kept + lane, wide_int_select(keeps, wide_int_all(1), wide_int_all(0)));
    }
#pragma GCC unroll 16
    for (int lane = 0; lane < BATCH; lane++) {
        int32_t place = next[holders[lane]];
        next[holders[lane]] = place + kept[lane];
        at[lane] = beyond + ((place - beyond) & -kept[lane]);
    }
}

void WIDE_NAME(cache_keep_pairs)(const Beads *beads, const PairBatch *all, int64_t batch_count, int32_t *next,
                                 const ContactCache *into) {
    const ContactCache cache = *into;
    const BeadLabel *labels = beads->labels;
    for (int64_t first = 0; first < batch_count; first += AT_ONCE) {
        const PairBatch *batches = all + first;
        int64_t count = MIN(batch_count - first, AT_ONCE);
        int32_t at[AT_ONCE][BATCH];
        for (int64_t i = 0; i < count; i++) {
            wide_fetch((const char *)&batches[MIN(i + AT_ONCE, batch_count - first - 1)], sizeof *batches);
            take_places(&batches[i], beads->owned, next, (int32_t)cache.rows.count, at[i]);
        }
        for (int64_t i = 0; i < count; i++) {
#pragma GCC unroll 16
            for (int lane = 0; lane < BATCH; lane++) {
                cache.tags.items[at[i][lane]] = contact_tag_of_grain(label_at(labels, batches[i].b[lane])->id);
                __builtin_prefetch(&cache.rows.items[at[i][lane]]);
            }
        }
        for (int64_t i = 0; i < count; i++) put_rows(&cache, at[i], &batches[i].cached);
    }
}

void WIDE_NAME(cache_keep_walls)(const WallBatch *batches, int64_t batch_count, int32_t *next,
                                 const ContactCache *into) {
    for (const WallBatch *batch = batches; batch < batches + batch_count; batch++) {
        int32_t at[BATCH];
        for (int lane = 0; lane < BATCH; lane++) at[lane] = (int32_t)into->rows.count;
        EACH_BIT (lane, touching(&batch->cached)) {
            at[lane] = next[batch->bead[lane]]++;
            into->tags.items[at[lane]] = batch->tag[lane];
        }
        put_rows(into, at, &batch->cached);
    }
}
