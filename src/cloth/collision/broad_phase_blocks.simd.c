/* From a pair of patches to the pairs of their blocks that meet. */
#include "cloth/collision/broad_phase.h"

#include "cloth/collision/broad_phase_features_wide.h"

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

WIDE_INLINE unsigned blocks_meeting_box(const Search *search, const BlockGroup *many, const MovingBox *box) {
    CoarseRange ranges[6];
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++)
        ranges[k] = COARSE_RANGE(box->low[k / 3][k % 3], box->high[k / 3][k % 3], search->broad->coarse_shift);
    MirroredGroup mirrored = mirror_group(many, search->margin);
    return many->used &
           (is_too_large(box, search->broad->coarse_shift) ? ~0U
                                                           : blocks_meeting(&mirrored, ranges, 1) | many->too_large);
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
            if (lanes && patch != other) lanes &= blocks_meeting_box(search, group, &other->box);
            if (others.flagged && group->flagged != group->used && !finds_piercings(kind, other_kind))
                lanes |= blocks_meeting_box(search, group,
                                            broad->fitted_all ? &other->box : &other->flagged_box[other_kind]);
            if (lanes) hits += meet_group(search, group, lanes, kind, &others, other_kind, known);
        }
    }
    return hits;
}

/* Each slant is rounded down by less than a unit. Those of a patch that is too large may wrap, and so part nothing. */
static Slants least_gap_of(const BroadPhase *broad, const PatchPairs *patches, float range) {
    float units = range * FIXED_PER_METRE / (float)(1 << slant_shift(broad));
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
    search.least_gap = least_gap_of(broad, patches, patch_pairs_range(layout, patches));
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
    search.least_gap = least_gap_of(broad, &(PatchPairs){.items = {patches}, .count = 1}, 0);
    pair_patches(&search, patches, FEATURE_EDGE, FEATURE_TRIANGLE, adjacency_of(layout, patches, FEATURE_EDGE, false));
    finish_piercings(&search);
}
