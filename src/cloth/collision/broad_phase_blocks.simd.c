/* From a pair of patches through the pairs of their blocks, to the features whose boxes meet. */
#include "cloth/collision/broad_phase.h"

#include "cloth/collision/broad_phase_features_wide.h"

enum { VECTORS = BATCH / WIDE_LANES };

/* The boxes of a group, mirrored and widened: [time * 3 + axis]. */
typedef struct {
    WideInt ranges[VECTORS][6];
} MirroredGroup;

WIDE_INLINE MirroredGroup mirror_group(const BlockGroup *group, CoarseRange margin) {
    MirroredGroup mirrored;
#pragma GCC unroll 12
    for (int k = 0; k < 6 * VECTORS; k++)
        mirrored.ranges[k / 6][k % 6] =
            ranges_add(ranges_mirrored(wide_int_load(group->ranges[k / 3 % 2][k % 3] + (ptrdiff_t)k / 6 * WIDE_LANES)),
                       ranges_all(margin));
    return mirrored;
}

/* The lanes of a group that meet one moving box, whose ranges are `stride` apart. See moving_boxes_meet. */
WIDE_INLINE unsigned blocks_meeting(const MirroredGroup *many, const CoarseRange *one, ptrdiff_t stride) {
    unsigned lanes = 0;
#pragma GCC unroll 2
    for (int part = 0; part < VECTORS; part++) {
        WideInt sums = wide_int_all(0);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            sums |= ranges_add(many->ranges[part][axis], ranges_all(one[axis * stride])) &
                    ranges_add(many->ranges[part][axis + 3], ranges_all(one[(axis + 3) * stride]));
        lanes |= mask_bits(wide_int_lacks(sums, ranges_all(RANGE_SIGNS))) << part * WIDE_LANES;
    }
    return lanes;
}

/* The box is one of the patch's. */
WIDE_INLINE unsigned blocks_meeting_box(const Search *search, const BlockGroup *many, const PatchBounds *patch,
                                        const MovingBox *box) {
    CoarseRange ranges[6];
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++)
        ranges[k] = COARSE_RANGE(box->low[k / 3][k % 3], box->high[k / 3][k % 3], search->broad->coarse_shift);
    MirroredGroup mirrored = mirror_group(many, search->margin);
    return many->used & (patch->too_large ? ~0U : blocks_meeting(&mirrored, ranges, 1) | many->too_large);
}

/* One block, as it is tested against others. */
typedef struct {
    WideInt mirrored[VECTORS][3]; /* its features' boxes */
    WideInt whole[3], motion[3];  /* its own box, also mirrored, and how that moves */
    int32_t index;
    uint32_t used, flagged, signs;
} OwnBlock;

WIDE_INLINE OwnBlock own_block(const BroadPhase *broad, int32_t index, CoarseRange margin) {
    const BlockBounds *bounds = &broad->blocks.items[index];
    OwnBlock own;
    own.index = index;
    own.used = bounds->used;
    own.flagged = bounds->flagged;
    own.signs = bounds->signs;
#pragma GCC unroll 6
    for (int k = 0; k < 3 * VECTORS; k++)
        own.mirrored[k / 3][k % 3] =
            ranges_add(ranges_mirrored(wide_int_load(broad->feature_boxes.items[index].ranges[k % 3] +
                                                     (ptrdiff_t)k / 3 * WIDE_LANES)),
                       ranges_all(margin));
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        own.whole[axis] = ranges_add(ranges_mirrored(ranges_all(bounds->ranges[axis])), ranges_all(margin));
        own.motion[axis] = ranges_all(bounds->motion[axis]);
    }
    return own;
}

WIDE_INLINE WideInt with_bits_where_clear(WideInt a, WideInt bits, WideInt sums, WideInt signs) {
#if WIDE_LANES == 16
    return (WideInt)_mm512_mask_or_epi32((__m512i)a, wide_int_lacks(sums, signs), (__m512i)a, (__m512i)bits);
#elif WIDE_LANES == 8
    return a | (bits & (WideInt)((sums & signs) == 0));
#else
    return sums & signs ? a : a | bits;
#endif
}

/* The lanes of the other block whose features meet the own block's box. */
WIDE_INLINE unsigned features_near(const OwnBlock *own, const WideInt sweep[3], const FeatureBoxes *boxes,
                                   WideInt signs) {
    unsigned lanes = 0;
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        WideInt sums = wide_int_all(0);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            sums |= ranges_add(ranges_add(own->whole[axis], sweep[axis]), wide_int_load(boxes->ranges[axis] + at));
        lanes |= mask_bits(wide_int_lacks(sums, signs)) << at;
    }
    return lanes;
}

/* For each feature of the own block, those of some lanes of the other whose boxes meet its own. */
WIDE_INLINE void features_meeting(const OwnBlock *own, const WideInt sweep[3], const FeatureBoxes *boxes, WideInt signs,
                                  unsigned lanes, WideInt met[VECTORS]) {
    static const int32_t bit_of[BATCH] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    WideInt swept[VECTORS][3];
#pragma GCC unroll 6
    for (int k = 0; k < 3 * VECTORS; k++) {
        swept[k / 3][k % 3] = ranges_add(own->mirrored[k / 3][k % 3], sweep[k % 3]);
        met[k / 3] = wide_int_all(0);
    }
    for (uint64_t left = lanes; left; left &= left - 1) {
        size_t lane = (size_t)__builtin_ctzll(left);
#pragma GCC unroll 2
        for (int part = 0; part < VECTORS; part++) {
            WideInt sums = ranges_add(swept[part][0], ranges_all(boxes->ranges[0][lane])) |
                           ranges_add(swept[part][1], ranges_all(boxes->ranges[1][lane])) |
                           ranges_add(swept[part][2], ranges_all(boxes->ranges[2][lane]));
            met[part] = with_bits_where_clear(met[part], wide_int_all(bit_of[lane]), sums, signs);
        }
    }
}

WIDE_INLINE WideInt load_excluded(const ExcludedLanes *excluded, int at) {
#if WIDE_LANES == 16
    return (WideInt)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)(excluded->of + at)));
#elif WIDE_LANES == 8
    return (WideInt)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)(excluded->of + at)));
#else
    return excluded->of[at];
#endif
}

/* Appends to the `hits` so far, and returns their number. A pair needs a flagged row, or one on each side. */
WIDE_INLINE int meet_blocks(Search *search, int hits, const OwnBlock *own, int32_t other, const ExcludedLanes *excluded,
                            bool both_flagged) {
    const BlockBounds *bounds = &search->broad->blocks.items[other];
    const FeatureBoxes *boxes = &search->broad->feature_boxes.items[other];
    WideInt sweep[3], meeting[VECTORS], signs = ranges_all(own->signs & bounds->signs);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        sweep[axis] = ranges_from_zero(ranges_sub(ranges_all(bounds->motion[axis]), own->motion[axis]));
    unsigned near =
        features_near(own, sweep, boxes, signs) & (own->flagged && !both_flagged ? bounds->used : bounds->flagged);
    if (!near) return hits;
    features_meeting(own, sweep, boxes, signs, near, meeting);
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        WideInt partners = wide_int_select(mask_from_bits(both_flagged ? 0 : own->flagged >> at),
                                           wide_int_all(bounds->used), wide_int_all(bounds->flagged));
        WideInt met = partners & meeting[at / WIDE_LANES] & ~load_excluded(excluded, at);
        unsigned lanes =
            mask_bits(wide_int_less(wide_int_all(0), met)) & (both_flagged ? own->flagged : own->used) >> at;
        wide_int_store(search->feature + hits,
                       wide_int_pick(lanes, wide_int_lanes() + (uint32_t)(own->index * BLOCK_WORDS + at)));
        wide_int_store(search->other_block + hits, wide_int_all(other * BLOCK_WORDS));
        wide_int_store(search->other_lanes + hits, wide_int_pick(lanes, met));
        hits += __builtin_popcount(lanes);
    }
    return hits;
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

/* The other patch's blocks are taken this many groups at a time, a bit each. In all but the strangest meshes that is
 * all of them. */
enum { MOST_GROUPS = MOST_TABULATED_BLOCKS / BATCH };

typedef struct {
    MirroredGroup boxes[MOST_GROUPS];
    int groups;
    int32_t first;
    uint64_t used, flagged, too_large;
} OtherBlocks;

WIDE_INLINE void take_groups(OtherBlocks *others, const BlockGroup *groups, int count, CoarseRange margin) {
    others->groups = count;
    others->first = groups->first_block;
    others->used = others->flagged = others->too_large = 0;
    for (int i = 0; i < count; i++) {
        others->boxes[i] = mirror_group(groups + i, margin);
        others->used |= (uint64_t)groups[i].used << i * BATCH;
        others->flagged |= (uint64_t)groups[i].flagged << i * BATCH;
        others->too_large |= (uint64_t)groups[i].too_large << i * BATCH;
    }
}

WIDE_INLINE uint64_t others_meeting(const OtherBlocks *others, const BlockGroup *own, unsigned lane) {
    uint64_t met = others->too_large | -(uint64_t)(own->too_large >> lane & 1);
    for (int i = 0; i < others->groups; i++)
        met |= (uint64_t)blocks_meeting(&others->boxes[i], (const CoarseRange *)own->ranges + lane, BATCH) << i * BATCH;
    return met;
}

/* What the topology knows of the blocks of two patches. */
typedef struct {
    const ExcludedLanes *excluded;
    const AdjacentBlocks *adjacent; /* from `first_block` on, or NULL */
    int32_t first_block;
} Adjacency;

/* Returns how many hits it added. */
WIDE_INLINE int64_t meet_group(Search *search, const BlockGroup *group, unsigned lanes, FeatureKind kind,
                               const OtherBlocks *others, FeatureKind other_kind, Adjacency known) {
    bool both_flagged = finds_piercings(kind, other_kind);
    uint64_t met[BATCH];
    unsigned meeting = 0;
    EACH_BIT (lane, lanes) {
        int32_t earlier = kind == other_kind ? group->first_block + (int32_t)lane - others->first : 0;
        met[lane] = others_meeting(others, group, lane) &
                    (group->flagged >> lane & 1 && !both_flagged ? others->used : others->flagged) &
                    (earlier >= MOST_TABULATED_BLOCKS ? 0 : ~UINT64_C(0) << MAX(earlier, 0));
        if (known.adjacent) {
            int32_t first = known.adjacent[group->first_block + (int32_t)lane - known.first_block].first_excluded;
            wide_fetch((const char *)(known.excluded + first), 4 * sizeof *known.excluded);
        }
        meeting |= (unsigned)(met[lane] != 0) << lane;
    }
    int hits = search->hits;
    int64_t added = -hits;
    EACH_BIT (lane, meeting) {
        const OwnBlock own = own_block(search->broad, group->first_block + (int32_t)lane, search->margin);
        AdjacentBlocks adjacent = known.adjacent ? known.adjacent[own.index - known.first_block] : (AdjacentBlocks){0};
        for (uint64_t left = met[lane]; left; left &= left - 1) {
            int32_t other = others->first + __builtin_ctzll(left);
            int32_t tabulated = adjacent.first_excluded + __builtin_popcountll(adjacent.blocks & ((left & -left) - 1));
            int32_t is_adjacent = (int32_t)(adjacent.blocks >> __builtin_ctzll(left) & 1);
            int32_t excluded = (tabulated & -is_adjacent) | ((other == own.index) & ~is_adjacent);
            hits = meet_blocks(search, hits, &own, other, known.excluded + excluded, both_flagged);
            if (hits < MOST_HITS) continue;
            added += search->hits = hits;
            finish(search, kind, other_kind);
            hits = 0;
        }
    }
    search->hits = hits;
    return added + hits;
}

WIDE_INLINE Adjacency adjacency_of(const IslandLayout *layout, BvhPair patches, FeatureKind kind, bool tabulated) {
    const IslandPatch *patch = &layout->patches.items[patches.a], *other = &layout->patches.items[patches.b];
    const Topology *topology = layout->garments.items[patch->garment].model->topology;
    tabulated &= patch->garment == other->garment;
    return (Adjacency){topology->excluded_lanes.items,
                       tabulated ? topology_adjacent_blocks(topology, patch->index, kind, other->index) : NULL,
                       patch->first_block[kind]};
}

/* The tables are seldom still in the nearest caches since the last step. */
WIDE_INLINE void fetch_adjacent(const IslandLayout *layout, BvhPair patches, FeatureKind kind, Adjacency known) {
    size_t blocks = (size_t)(layout->patches.items[patches.a].first_block[kind + 1] - known.first_block);
    if (known.adjacent) wide_fetch((const char *)known.adjacent, (blocks + 3) * sizeof *known.adjacent);
}

/* Returns how many hits it added. */
WIDE_INLINE int64_t pair_patches(Search *search, BvhPair patches, FeatureKind kind, FeatureKind other_kind,
                                 Adjacency known) {
    const BroadPhase *broad = search->broad;
    const PatchBounds *patch = &broad->patches.items[patches.a], *other = &broad->patches.items[patches.b];
    int64_t hits = 0;
    OtherBlocks others;
    for (int32_t j = other->first_group[other_kind], end = other->first_group[other_kind + 1]; j < end;
         j += MOST_GROUPS) {
        take_groups(&others, broad->groups.items + j, MIN(end - j, MOST_GROUPS), search->margin);
        for (int32_t i = patch->first_group[kind]; i < patch->first_group[kind + 1]; i++) {
            const BlockGroup *group = &broad->groups.items[i];
            unsigned lanes = group->flagged;
            if (lanes && patch != other) lanes &= blocks_meeting_box(search, group, other, &other->box);
            if (others.flagged && group->flagged != group->used && !finds_piercings(kind, other_kind))
                lanes |= blocks_meeting_box(search, group, other,
                                            broad->fitted_all ? &other->box : &other->flagged_box[other_kind]);
            if (lanes) hits += meet_group(search, group, lanes, kind, &others, other_kind, known);
        }
    }
    return hits;
}

/* Each slant is rounded down by less than a unit. Those of a patch that is too large may wrap, and so part nothing. */
static Slants least_gap_of(const BroadPhase *broad, const IslandLayout *layout, const PatchPairs *patches) {
    float units = patch_pairs_range(layout, patches) * FIXED_PER_METRE / (float)(1 << slant_shift(broad));
    for (int i = 0; i < patches->count; i++)
        if (broad->patches.items[patches->items[i].a].too_large || broad->patches.items[patches->items[i].b].too_large)
            units = INT16_MAX;
    SlantRow gap;
    for (int axis = 0; axis < SLANTED_AXES; axis++) {
        const int8_t *way = SLANTED_AXIS[axis];
        float length = sqrtf((float)(abs(way[0]) + abs(way[1]) + abs(way[2])));
        gap.along[axis][0] = gap.along[axis][1] = (int16_t)MIN(units * length + 1, INT16_MAX);
    }
    return slants_load(&gap);
}

WIDE_INLINE void begin_search(Search *search, Columns *candidates, const BroadPhase *broad,
                              const IslandLayout *layout) {
    search->candidates = candidates;
    search->broad = broad;
    search->corners = (const int32_t *)layout->blocks.items;
    search->hits = 0;
    search->margin = 0;
    candidates->count = 0;
}

void WIDE_NAME(broad_phase_find_pairs)(Columns *candidates, const BroadPhase *broad, const IslandLayout *layout,
                                       PairKind kind, PatchPairs *patches, bool swapped) {
    Search search; /* its lists are too long to clear */
    begin_search(&search, candidates, broad, layout);
    if (!patches->count) return;
    search.margin = 0x10001U * (uint32_t)ceilf(patches->margin * FIXED_PER_METRE / (float)(1 << broad->coarse_shift));
    search.least_gap = least_gap_of(broad, layout, patches);
    FeatureKind first_kind = kind == PAIR_EDGE_EDGE ? FEATURE_EDGE : FEATURE_VERTEX;
    BvhPair pairs[MOST_PATCH_PAIRS];
    Adjacency known[MOST_PATCH_PAIRS];
    for (int i = 0; i < patches->count; i++) {
        pairs[i] = swapped ? (BvhPair){patches->items[i].b, patches->items[i].a} : patches->items[i];
        known[i] = adjacency_of(layout, pairs[i], first_kind, true);
        fetch_adjacent(layout, pairs[i], first_kind, known[i]);
    }
    for (int i = 0; i < patches->count; i++) {
        if (kind == PAIR_EDGE_EDGE)
            patches->hits[i] += pair_patches(&search, pairs[i], FEATURE_EDGE, FEATURE_EDGE, known[i]);
        else if (!swapped || pairs[i].a != pairs[i].b)
            patches->hits[i] += pair_patches(&search, pairs[i], FEATURE_VERTEX, FEATURE_TRIANGLE, known[i]);
    }
    (kind == PAIR_EDGE_EDGE ? finish_edges : finish_vertices)(&search);
}

void WIDE_NAME(broad_phase_find_piercings)(Columns *candidates, const BroadPhase *broad, const IslandLayout *layout,
                                           BvhPair patches) {
    Search search;
    begin_search(&search, candidates, broad, layout);
    pair_patches(&search, patches, FEATURE_EDGE, FEATURE_TRIANGLE, adjacency_of(layout, patches, FEATURE_EDGE, false));
    finish_piercings(&search);
}
