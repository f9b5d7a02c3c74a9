/* From the features whose boxes meet to candidate pairs, for broad_phase_blocks.simd.c only. Each stage fills a list
 * for the next, because a branch on every answer would cost more than the tests. */
#pragma once

#include "cloth/collision/broad_phase.h"
#include "cloth/collision/coarse_wide.h"
#include "cloth/collision/slants_wide.h"

/* The lists have room for what one more pair of blocks can add, and for a vector after that. */
enum { MOST_HITS = 480, HIT_ROOM = MOST_HITS + 2 * BATCH };

/* A feature is named by the place of its first corner among the words of all blocks. */
enum { BLOCK_WORDS = sizeof(FeatureBlock) / sizeof(int32_t) };

typedef struct {
    Columns *candidates;
    const BroadPhase *broad;
    const int32_t *corners; /* of all blocks */
    CoarseRange margin;     /* widens a range both ways */
    Slants least_gap;       /* features that a slanted axis parts by more than this are out of range */
    int hits;               /* features whose boxes meet some in another block */
    _Alignas(64) int32_t feature[HIT_ROOM], other_block[HIT_ROOM], other_lanes[HIT_ROOM];
} Search;

/* Pairs of features. */
typedef struct {
    _Alignas(64) int32_t first[HIT_ROOM], second[HIT_ROOM];
    int count;
} FeaturePairs;

WIDE_INLINE bool finds_piercings(FeatureKind kind, FeatureKind other_kind) {
    return kind == FEATURE_EDGE && other_kind == FEATURE_TRIANGLE;
}

/* Takes the lowest lane of each hit, and keeps the hits that have more. */
WIDE_INLINE void take_lowest_lanes(Search *search, FeaturePairs *pairs) {
    int kept = 0, count = search->hits;
    for (int at = 0; at < count; at += WIDE_LANES) {
        WideInt feature = wide_int_load(search->feature + at), block = wide_int_load(search->other_block + at),
                lanes = wide_int_load(search->other_lanes + at), rest = lanes & (lanes - 1);
        WideInt lowest = (wide_bits(wide_from_int(lanes ^ rest)) >> 23) - 127;
        wide_int_store(pairs->first + at, feature);
        wide_int_store(pairs->second + at, block + lowest);
        unsigned more = mask_bits(mask_and(mask_first(count - at), wide_int_less(wide_int_all(0), rest)));
        wide_int_store(search->feature + kept, wide_int_pick(more, feature));
        wide_int_store(search->other_block + kept, wide_int_pick(more, block));
        wide_int_store(search->other_lanes + kept, wide_int_pick(more, rest));
        kept += __builtin_popcount(more);
    }
    pairs->count = count;
    search->hits = kept;
}

/* Whether one slanted axis parts the features at both times. Differences come first, since positions wrap. */
WIDE_INLINE bool parted_aslant(const SlantRow *rows, Quad pair, FeatureKind kind, Slants least_gap) {
    Slants origin = slants_load(rows + pair[0]), b = slants_sub(slants_load(rows + pair[1]), origin),
           c = slants_sub(slants_load(rows + pair[2]), origin), d = slants_sub(slants_load(rows + pair[3]), origin);
    Slants low = slants_min(c, d), high = slants_max(c, d), zero = {0};
    if (kind == FEATURE_EDGE)
        return slants_exceed(slants_sub(low, slants_max(b, zero)), slants_sub(slants_min(b, zero), high), least_gap);
    return slants_exceed(slants_min(low, b), slants_sub(zero, slants_max(high, b)), least_gap);
}

/* Returns how many pairs no slanted axis parts, and gives their rows. */
WIDE_INLINE int keep_unparted(const Search *search, const FeaturePairs *pairs, FeatureKind kind, Quad *kept) {
    const SlantRow *rows = search->broad->slants.items;
    const uint32_t *corners = (const uint32_t *)search->corners;
    Slants least_gap = search->least_gap;
    int count = 0;
    for (int i = 0, end = pairs->count; i < end; i++) {
        const uint32_t *a = corners + pairs->first[i], *b = corners + pairs->second[i];
        Quad pair =
            kind == FEATURE_EDGE ? (Quad){a[0], a[BATCH], b[0], b[BATCH]} : (Quad){a[0], b[0], b[BATCH], b[2 * BATCH]};
        kept[count] = pair;
        count += !parted_aslant(rows, pair, kind, least_gap);
    }
    return count;
}

/* The topology's tables have excluded nearly all that share a vertex, but they leave out very crowded ones. */
WIDE_INLINE void list_pairs(Columns *candidates, const Quad *pairs, int count, FeatureKind kind) {
    columns_reserve(candidates, PAIR_COLUMNS, count);
    Columns found = *candidates;
    for (int at = 0; at < count; at += WIDE_LANES) {
        WideRow rows = wide_load_rows(pairs + at);
        const WideInt corner[] = {wide_bits(rows.x), wide_bits(rows.y), wide_bits(rows.z), wide_bits(rows.w)};
        WideMask distinct = mask_first(count - at);
#pragma GCC unroll 2
        for (int a = 0; a < feature_corners(kind); a++)
#pragma GCC unroll 3
            for (int b = feature_corners(kind); b < 4; b++)
                distinct = wide_int_unequal_in(distinct, corner[a], corner[b]);
#pragma GCC unroll 4
        for (int k = 0; k < PAIR_COLUMNS; k++)
            wide_int_store(columns_int(&found, k, found.count), wide_int_compress(distinct, corner[k]));
        found.count += mask_count(distinct);
    }
    candidates->count = found.count;
}

WIDE_INLINE bool edge_clears_triangle(const Search *search, const int32_t *edge, const int32_t *triangle) {
    const SlantRow *rows = search->broad->slants.items;
    Slants origin = slants_load(rows + edge[0]), tip = slants_sub(slants_load(rows + edge[BATCH]), origin), zero = {0};
    Slants low = slants_sub(slants_load(rows + triangle[0]), origin), high = low;
#pragma GCC unroll 2
    for (int k = 1; k < 3; k++) {
        Slants corner = slants_sub(slants_load(rows + triangle[k * BATCH]), origin);
        low = slants_min(low, corner);
        high = slants_max(high, corner);
    }
    return slants_exceed(slants_sub(low, slants_max(tip, zero)), slants_sub(slants_min(tip, zero), high),
                         search->least_gap);
}

WIDE_INLINE void list_piercings(const Search *search, FeaturePairs *pairs) {
    int count = 0;
    for (int i = 0, end = pairs->count; i < end; i++) {
        int32_t edge = pairs->first[count] = pairs->first[i], triangle = pairs->second[count] = pairs->second[i];
        bool shared = false;
#pragma GCC unroll 6
        for (int k = 0; k < 6; k++)
            shared |= search->corners[edge + k / 3 * BATCH] == search->corners[triangle + k % 3 * BATCH];
        count += !shared;
    }
    Columns *found = search->candidates;
    columns_reserve(found, PAIR_COLUMNS, count);
    for (int i = 0; i < count; i++) {
        const int32_t features[] = {pairs->first[i], pairs->second[i]};
        if (edge_clears_triangle(search, search->corners + features[0], search->corners + features[1])) continue;
        for (int k = 0; k < 2; k++)
            *columns_int(found, k, found->count) = features[k] / BLOCK_WORDS * BATCH + features[k] % BATCH;
        found->count++;
    }
}

/* Turns the hits into candidates, and forgets them. */
WIDE_INLINE void finish_hits(Search *search, FeatureKind kind, FeatureKind other_kind) {
    FeaturePairs pairs;
    Quad unparted[2 * HIT_ROOM];
    int count = 0;
    while (search->hits) {
        take_lowest_lanes(search, &pairs);
        if (finds_piercings(kind, other_kind))
            list_piercings(search, &pairs);
        else
            count += keep_unparted(search, &pairs, kind, unparted + count);
        if (count < MOST_HITS && search->hits) continue;
        list_pairs(search->candidates, unparted, count, kind);
        count = 0;
    }
}

static void finish_edges(Search *search) { finish_hits(search, FEATURE_EDGE, FEATURE_EDGE); }
static void finish_vertices(Search *search) { finish_hits(search, FEATURE_VERTEX, FEATURE_TRIANGLE); }
static void finish_piercings(Search *search) { finish_hits(search, FEATURE_EDGE, FEATURE_TRIANGLE); }

WIDE_INLINE void finish(Search *search, FeatureKind kind, FeatureKind other_kind) {
    if (finds_piercings(kind, other_kind))
        finish_piercings(search);
    else if (kind == FEATURE_EDGE)
        finish_edges(search);
    else
        finish_vertices(search);
}
