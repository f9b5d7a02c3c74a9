/* From the leaves whose boxes meet to candidate pairs of their features, for broad_phase_blocks.simd.c only. Each stage
 * fills a list for the next, because a branch on every answer would cost more than the tests. */
#pragma once

#include "cloth/collision/coarse_wide.h"
#include "cloth/collision/pair_wide.h"
#include "cloth/collision/slants_wide.h"

/* The lists have room for what one more pair of blocks can add, and for a vector after that. */
enum { MOST_HITS = 480, HIT_ROOM = MOST_HITS + 2 * BATCH };

/* A leaf is named by the place of its first corner among the words of all LeafBlocks. */
enum { BLOCK_WORDS = sizeof(LeafBlock) / sizeof(int32_t), SHAPE_WORD = offsetof(LeafBlock, shape) / sizeof(int32_t) };

/* The pairs that two leaves make: the feature of each, and the list that it goes to. */
enum { MATCHES = 13 };
static const struct {
    uint8_t first, second, list;
} MATCH[MATCHES] = {{1, 1, LIST_EDGES},  {1, 2, LIST_EDGES},    {1, 3, LIST_EDGES},    {2, 1, LIST_EDGES},
                    {2, 2, LIST_EDGES},  {2, 3, LIST_EDGES},    {3, 1, LIST_EDGES},    {3, 2, LIST_EDGES},
                    {3, 3, LIST_EDGES},  {0, 4, LIST_VERTICES}, {0, 5, LIST_VERTICES}, {4, 0, LIST_SWAPPED},
                    {5, 0, LIST_SWAPPED}};

/* Pairs of leaves that no slanted axis parts, a lane each. */
enum { MOST_MATCHED = 3 * BATCH, MATCH_ROOM = MOST_MATCHED + BATCH };
typedef struct {
    _Alignas(64) int32_t row[2][4][MATCH_ROOM];
    LeafShape shape[2][MATCH_ROOM];
    int32_t other_leaf[MATCH_ROOM];      /* zero where a leaf meets itself */
    uint32_t apart[MATCHES][MATCH_ROOM]; /* not zero where an axis parts the two features */
    int count;
} Matches;

typedef struct {
    Columns *candidates[PAIR_LISTS];
    const BroadPhase *broad;
    const int32_t *words; /* of all LeafBlocks */
    CoarseRange margin;   /* widens a range both ways */
    Slants gap;           /* what a slanted axis parts by more than this is out of range */
    uint32_t trusted;     /* all ones, or zero if slants may have wrapped */
    bool trusts_stars;
    int hits; /* leaves whose boxes meet some in another block */
    _Alignas(64) int32_t leaf[HIT_ROOM], other_block[HIT_ROOM], other_lanes[HIT_ROOM];
    Matches matches;
} Search;

typedef struct {
    _Alignas(64) int32_t first[HIT_ROOM], second[HIT_ROOM];
    int count;
} LeafPairs;

/* Takes the lowest lane of each hit, and keeps the hits that have more. */
WIDE_INLINE void take_lowest_lanes(Search *search, LeafPairs *pairs) {
    int kept = 0, count = search->hits;
    for (int at = 0; at < count; at += WIDE_LANES) {
        WideInt leaf = wide_int_load(search->leaf + at), block = wide_int_load(search->other_block + at),
                lanes = wide_int_load(search->other_lanes + at), rest = lanes & (lanes - 1);
        WideInt lowest = (wide_bits(wide_from_int(lanes ^ rest)) >> 23) - 127;
        wide_int_store(pairs->first + at, leaf);
        wide_int_store(pairs->second + at, block + lowest);
        unsigned more = mask_bits(mask_and(mask_first(count - at), wide_int_less(wide_int_all(0), rest)));
        wide_int_store(search->leaf + kept, wide_int_pick(more, leaf));
        wide_int_store(search->other_block + kept, wide_int_pick(more, block));
        wide_int_store(search->other_lanes + kept, wide_int_pick(more, rest));
        kept += __builtin_popcount(more);
    }
    pairs->count = count;
    search->hits = kept;
}

/* A batch of pairs of leaves, with the extents of their corners. Those of the first are widened by the range. */
typedef struct {
    Slants corners[BATCH][2][4];
    const int32_t *leaf[2];
    unsigned lanes; /* that no slanted axis parts */
} CloseLeaves;

WIDE_INLINE Slants extent_union(int side, Slants a, Slants b) { return side ? slants_min(a, b) : slants_max(a, b); }

/* Fills in the extents of a leaf's corners, and returns its own. Differences come first, since positions wrap. */
WIDE_INLINE Slants measure_leaf(Slants *corners, int side, const SlantRow *rows, const uint32_t *leaf, Slants origin,
                                Slants gap) {
    Slants whole = corners[0] = gap;
#pragma GCC unroll 4
    for (int k = !side; k < 4; k++) {
        Slants at = slants_load(rows + leaf[k * BATCH]);
        Slants extent = extent_union(side, slants_sub(at, origin), slants_swapped(slants_sub(origin, at)));
        corners[k] = extent = side ? extent : slants_plus(extent, gap);
        whole = k ? extent_union(side, whole, extent) : extent;
    }
    return whole;
}

WIDE_INLINE void find_close(CloseLeaves *close, const Search *search, const LeafPairs *pairs, int first) {
    const SlantRow *rows = search->broad->slants.items;
    const uint32_t *words = (const uint32_t *)search->words;
    const Slants gap = search->gap;
    int count = MIN(pairs->count - first, BATCH);
    _Alignas(64) uint32_t apart[BATCH] = {0};
    for (int i = 0; i < count; i++) {
        const uint32_t *a = words + pairs->first[first + i], *b = words + pairs->second[first + i];
        Slants origin = slants_load(rows + *a), own = measure_leaf(close->corners[i][0], 0, rows, a, origin, gap);
        apart[i] = slants_exceed(measure_leaf(close->corners[i][1], 1, rows, b, origin, gap), own);
    }
    close->leaf[0] = pairs->first + first;
    close->leaf[1] = pairs->second + first;
    close->lanes = 0;
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES)
        close->lanes |= mask_bits(wide_int_lacks(wide_int_load(apart + at), wide_int_all((int32_t)search->trusted)))
                        << at;
    close->lanes &= (1U << count) - 1;
}

/* Both triangles begin with the diagonal, which is then found once. */
WIDE_INLINE Slants extent_of(const Slants corners[2][4], int side, LeafShape shape, int feature) {
    Slants extent = corners[side][leaf_corner(shape, feature, 0)];
#pragma GCC unroll 2
    for (int k = 1; k < leaf_corner_count(feature); k++)
        extent = extent_union(side, extent,
                              corners[side][leaf_corner(shape, feature, feature == LEAF_TRIANGLE ? 3 - k : k)]);
    return extent;
}

WIDE_INLINE void part_features(Search *search, const CloseLeaves *close) {
    Matches *matches = &search->matches;
    int lane = matches->count;
    EACH_BIT (index, close->lanes) {
        Slants extents[2][LEAF_FEATURES];
#pragma GCC unroll 2
        for (int side = 0; side < 2; side++) {
            const int32_t *leaf = search->words + close->leaf[side][index];
            LeafShape shape = matches->shape[side][lane] = (LeafShape)leaf[SHAPE_WORD];
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++) matches->row[side][k][lane] = leaf[k * BATCH];
#pragma GCC unroll 6
            for (int i = 0; i < LEAF_FEATURES; i++) extents[side][i] = extent_of(close->corners[index], side, shape, i);
        }
#pragma GCC unroll 13
        for (int i = 0; i < MATCHES; i++)
            matches->apart[i][lane] = slants_exceed(extents[1][MATCH[i].second], extents[0][MATCH[i].first]);
        matches->other_leaf[lane++] = close->leaf[1][index] - close->leaf[0][index];
    }
    matches->count = lane;
}

/* One feature of a vector of leaves. */
typedef struct {
    WideInt row[3];
    WideMask present;
} WideFeature;

WIDE_INLINE WideFeature feature_of(const Matches *matches, int side, int at, int feature) {
    WideInt shape = wide_int_load(matches->shape[side] + at), corner[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) corner[k] = wide_int_load(matches->row[side][k] + at);
    WideFeature found = {.present = wide_int_negative(shape << __builtin_clz(leaf_has(feature)))};
    WideMask odd = wide_int_negative(shape << (31 - 2 * feature)),
             late = wide_int_negative(shape << (30 - 2 * feature));
#pragma GCC unroll 3
    for (int k = 0; k < leaf_corner_count(feature); k++)
        found.row[k] = feature == LEAF_EDGE || feature >= LEAF_TRIANGLE
                           ? corner[leaf_corner(0, feature, k)]
                           : wide_int_select(late, wide_int_select(odd, corner[(k + 3) % 4], corner[k + 2]),
                                             wide_int_select(odd, corner[k + 1], corner[k]));
    return found;
}

WIDE_INLINE void list_match(Columns *list, WideMask chosen, const WideFeature *first, const WideFeature *second,
                            int first_corners) {
    chosen = mask_and(chosen, mask_and(first->present, second->present));
#pragma GCC unroll 2
    for (int a = 0; a < first_corners; a++)
#pragma GCC unroll 3
        for (int b = 0; b < 4 - first_corners; b++) chosen = wide_int_unequal_in(chosen, first->row[a], second->row[b]);
#pragma GCC unroll 4
    for (int k = 0; k < PAIR_COLUMNS; k++)
        column_append(list, k, chosen,
                      wide_of_bits(k < first_corners ? first->row[k] : second->row[k - first_corners]));
    list->count += mask_count(chosen);
}

/* A leaf also meets itself, and its pairs then come only once. */
WIDE_INLINE void list_matches(const Search *search, int at) {
    const Matches *matches = &search->matches;
    WideFeature features[2][LEAF_FEATURES];
#pragma GCC unroll 12
    for (int i = 0; i < 2 * LEAF_FEATURES; i++)
        features[i / LEAF_FEATURES][i % LEAF_FEATURES] = feature_of(matches, i / LEAF_FEATURES, at, i % LEAF_FEATURES);
    WideMask all = mask_first(matches->count - at),
             two_leaves = wide_int_unequal_in(all, wide_int_load(matches->other_leaf + at), wide_int_all(0));
    WideInt trusted = wide_int_all((int32_t)search->trusted);
#pragma GCC unroll 3
    for (int which = 0; which < PAIR_LISTS; which++) {
        Columns list = *search->candidates[which];
#pragma GCC unroll 13
        for (int i = 0; i < MATCHES; i++) {
            if (MATCH[i].list != which) continue;
            const WideFeature *a = &features[0][MATCH[i].first], *b = &features[1][MATCH[i].second];
            WideMask chosen = mask_and(MATCH[i].first < MATCH[i].second ? all : two_leaves,
                                       wide_int_lacks(wide_int_load(matches->apart[i] + at), trusted));
            list_match(&list, chosen, which == LIST_SWAPPED ? b : a, which == LIST_SWAPPED ? a : b,
                       which == LIST_EDGES ? 2 : 1);
        }
        search->candidates[which]->count = list.count;
    }
}

/* Turns the matches into candidates, and forgets them. */
static void list_pairs(Search *search) {
    for (int which = 0; which < PAIR_LISTS; which++)
        columns_reserve(search->candidates[which], PAIR_COLUMNS, (int64_t)MATCHES * MATCH_ROOM);
    for (int at = 0; at < search->matches.count; at += WIDE_LANES) list_matches(search, at);
    search->matches.count = 0;
}

static void list_piercing(const Search *search, const int32_t *with_edge, int edge, const int32_t *with_face,
                          int face) {
    LeafShape shape = (LeafShape)with_edge[SHAPE_WORD];
    int32_t rows[PIERCING_COLUMNS], name = (int32_t)(with_edge - search->words);
    const uint8_t *flags = search->broad->flags.items;
    for (int k = 0; k < 2; k++) rows[k] = with_edge[leaf_corner(shape, edge, k) * BATCH];
    for (int k = 0; k < 3; k++) {
        rows[PIERCING_FACE + k] = with_face[leaf_corner(0, face, k) * BATCH];
        if (rows[PIERCING_FACE + k] == rows[0] || rows[PIERCING_FACE + k] == rows[1]) return;
    }
    if (!(flags[rows[0]] | flags[rows[1]]) ||
        !(flags[rows[PIERCING_FACE]] | flags[rows[PIERCING_FACE + 1]] | flags[rows[PIERCING_FACE + 2]]))
        return;
    rows[2] = with_edge[leaf_far_corner(shape, edge, with_edge[2 * BATCH] != with_edge[3 * BATCH]) * BATCH];
    rows[3] = search->broad->blocks.items[name / BLOCK_WORDS].wings->corner[edge - LEAF_EDGE][name % BATCH];
    columns_append(search->candidates[0], PIERCING_COLUMNS, &(Columns){(unsigned char *)rows, 1, 1, PIERCING_COLUMNS},
                   0);
}

static void list_piercings(const Search *search, const CloseLeaves *close) {
    EACH_BIT (lane, close->lanes)
#pragma GCC unroll 2
        for (int side = 0; side < 2; side++) {
            const int32_t *leaf[] = {search->words + close->leaf[0][lane], search->words + close->leaf[1][lane]};
            const LeafShape shape[] = {(LeafShape)leaf[0][SHAPE_WORD], (LeafShape)leaf[1][SHAPE_WORD]};
            if (side && leaf[0] == leaf[1]) break;
#pragma GCC unroll 6
            for (int k = 0; k < 2 * EDGES_IN_LEAF; k++) {
                int edge = LEAF_EDGE + k / 2, face = LEAF_TRIANGLE + k % 2;
                uint32_t apart = slants_exceed(extent_of(close->corners[lane], 1, shape[1], side ? edge : face),
                                               extent_of(close->corners[lane], 0, shape[0], side ? face : edge));
                if (shape[side] & leaf_has(edge) && shape[!side] & leaf_has(face) && !(search->trusted & apart))
                    list_piercing(search, leaf[side], edge, leaf[!side], face);
            }
        }
}

/* Turns the hits into piercings, or into matches and some of those into candidates, and forgets them. */
static void take_hits(Search *search, bool piercings) {
    LeafPairs pairs;
    CloseLeaves close;
    while (search->hits) {
        take_lowest_lanes(search, &pairs);
        for (int at = 0; at < pairs.count; at += BATCH) {
            find_close(&close, search, &pairs, at);
            if (piercings)
                list_piercings(search, &close);
            else
                part_features(search, &close);
            if (search->matches.count > MOST_MATCHED) list_pairs(search);
        }
    }
}
