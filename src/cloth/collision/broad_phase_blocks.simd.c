/* From a pair of patches to the pairs of their blocks that meet. */
#include "cloth/collision/broad_phase.h"

#include "cloth/collision/broad_phase_leaves_wide.h"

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

/* What the topology knows of the blocks of two patches. Its numbers for blocks are those here plus a shift. */
typedef struct {
    const LeafTraits *traits; /* NULL if that is of no use */
    const TouchingLanes *lanes;
    int32_t shift, other_shift;
} Adjacency;

static int32_t shift_of(const BroadPhase *broad, const IslandLayout *layout, const Topology *topology, int32_t patch) {
    return topology->patches.items[layout->patches.items[patch].index].first_traits -
           broad->patches.items[patch].first_block;
}

WIDE_INLINE Adjacency adjacency_of(const Search *search, const IslandLayout *layout, BvhPair patches) {
    const IslandGarment *garment = layout_patch_garment(layout, patches.a);
    const Topology *topology = garment->model->topology;
    if (!search->trusts_stars || garment != layout_patch_garment(layout, patches.b))
        return (Adjacency){.lanes = topology->touching_lanes.items};
    return (Adjacency){topology->leaf_traits.items, topology->touching_lanes.items,
                       shift_of(search->broad, layout, topology, patches.a),
                       shift_of(search->broad, layout, topology, patches.b)};
}

WIDE_INLINE const TouchingLanes *touching_lanes(const Adjacency *known, int32_t block, int32_t other) {
    if (!known->traits) return known->lanes;
    const LeafTraits *traits = known->traits + (block + known->shift);
    unsigned found = 1U << MOST_TOUCHING_BLOCKS;
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES)
        found |= mask_bits(wide_int_equal(wide_int_load((const int32_t *)traits + at),
                                          wide_int_all(other + known->other_shift)))
                 << at;
    int32_t index = __builtin_ctz(found);
    return known->lanes + ((traits->first_touching + index) & -(index < MOST_TOUCHING_BLOCKS));
}

/* Asks for those of the next block, which are seldom still in the nearest caches since the last step. */
WIDE_INLINE void fetch_tables_after(const Adjacency *known, int32_t block) {
    enum { USUAL_TABLES = 5 };
    const LeafTraits *traits = known->traits + (block + known->shift);
    __builtin_prefetch(traits + 1);
    wide_fetch((const char *)(known->lanes + traits->first_touching + USUAL_TABLES),
               USUAL_TABLES * sizeof *known->lanes);
}

/* Some lanes of one group against another group. Returns how many hits it added. */
WIDE_INLINE int64_t meet_groups(Search *search, const BlockGroup *group, unsigned lanes, const BlockGroup *others,
                                Adjacency known, bool piercings) {
    const MirroredGroup boxes = mirror_group(others, search->margin);
    unsigned met[BATCH], meeting = 0;
    EACH_BIT (lane, lanes) {
        met[lane] = (blocks_meeting(&boxes, (const CoarseRange *)group->ranges + lane, BATCH) | others->too_large |
                     -(group->too_large >> lane & 1U)) &
                    (group->flagged >> lane & 1 && !piercings ? others->used : others->flagged) &
                    ~0U << (group == others ? lane : 0);
        meeting |= (unsigned)(met[lane] != 0) << lane;
    }
    int hits = search->hits;
    int64_t added = -hits;
    EACH_BIT (lane, meeting) {
        const OwnBlock own = own_block(search->broad, group->first_block + (int32_t)lane, search->margin);
        if (known.traits && group == others) fetch_tables_after(&known, own.index);
        EACH_BIT (other_lane, met[lane]) {
            int32_t other = others->first_block + (int32_t)other_lane;
            hits = meet_blocks(search, hits, &own, other, touching_lanes(&known, own.index, other), piercings);
            if (hits < MOST_HITS) continue;
            added += search->hits = hits;
            take_hits(search, piercings);
            hits = 0;
        }
    }
    search->hits = hits;
    return added + hits;
}

/* Returns how many hits it added. */
WIDE_INLINE int64_t pair_patches(Search *search, const IslandLayout *layout, BvhPair patches, bool piercings) {
    const BroadPhase *broad = search->broad;
    const PatchBounds *patch = &broad->patches.items[patches.a], *other = &broad->patches.items[patches.b];
    const Adjacency known = adjacency_of(search, layout, patches);
    int64_t hits = 0;
    for (int32_t i = patch->first_group; i < patch->end_group; i++) {
        const BlockGroup *group = &broad->groups.items[i];
        unsigned lanes = group->flagged;
        if (lanes && patch != other) lanes &= blocks_meeting_box(search, group, &other->box);
        if (other->has_flagged_blocks && group->flagged != group->used && !piercings)
            lanes |= blocks_meeting_box(search, group, broad->fitted_all ? &other->box : &other->flagged_box);
        for (int32_t j = MAX(i, other->first_group); lanes && j < other->end_group; j++)
            hits += meet_groups(search, group, lanes, &broad->groups.items[j], known, piercings);
    }
    return hits;
}

/* The slants of a patch that is too large may wrap, and so part nothing. */
static bool has_sound_slants(const BroadPhase *broad, const PatchPairs *patches) {
    for (int i = 0; i < patches->count; i++)
        if (broad->patches.items[patches->items[i].a].too_large || broad->patches.items[patches->items[i].b].too_large)
            return false;
    return true;
}

/* Each slant is rounded down by less than a unit. */
static Slants gap_of(const BroadPhase *broad, float range) {
    float units = range * FIXED_PER_METRE / (float)(1 << slant_shift(broad));
    SlantRow gap;
#pragma GCC unroll 16
    for (int axis = 0; axis < SLANTED_AXES; axis++) {
        int32_t x = SLANTED_AXIS[0][axis], y = SLANTED_AXIS[1][axis], z = SLANTED_AXIS[2][axis];
        gap.start[axis] = gap.minus_end[axis] =
            (int16_t)MIN(units * sqrtf((float)(x * x + y * y + z * z)) + 1, INT16_MAX);
    }
    return slants_load(&gap);
}

/* Its lists are too long to clear. */
WIDE_INLINE void begin_search(Search *search, const BroadPhase *broad, const PatchPairs *patches, float range) {
    search->broad = broad;
    search->words = (const int32_t *)broad->leaves.items;
    search->margin = 0x10001U * (uint32_t)ceilf(patches->margin * FIXED_PER_METRE / (float)(1 << broad->coarse_shift));
    search->gap = gap_of(broad, range);
    search->trusted = has_sound_slants(broad, patches) ? UINT32_MAX : 0;
    search->trusts_stars = patches->margin == 0;
    search->hits = search->matches.count = 0;
}

void WIDE_NAME(broad_phase_find_pairs)(Columns candidates[PAIR_LISTS], const BroadPhase *broad,
                                       const IslandLayout *layout, PatchPairs *patches) {
    for (int which = 0; which < PAIR_LISTS; which++) candidates[which].count = 0;
    if (!patches->count) return;
    Search search;
    begin_search(&search, broad, patches, patch_pairs_range(layout, patches));
    for (int which = 0; which < PAIR_LISTS; which++) search.candidates[which] = &candidates[which];
    if (layout_patch_garment(layout, patches->items[0].a) == layout_patch_garment(layout, patches->items[0].b))
        search.candidates[LIST_SWAPPED] = &candidates[LIST_VERTICES];
    for (int i = 0; i < patches->count; i++)
        patches->hits[i] += pair_patches(&search, layout, patches->items[i], false);
    take_hits(&search, false);
    if (search.matches.count) list_pairs(&search);
    for (int which = 0; which < PAIR_LISTS && !broad->fitted_all; which++)
        pairs_keep_flagged(&candidates[which], broad->flags.items);
}

void WIDE_NAME(broad_phase_find_piercings)(Columns *candidates, const BroadPhase *broad, const IslandLayout *layout,
                                           BvhPair patches) {
    Search search;
    begin_search(&search, broad, &(PatchPairs){.items = {patches}, .count = 1}, 0);
    search.candidates[0] = candidates;
    candidates->count = 0;
    pair_patches(&search, layout, patches, true);
    take_hits(&search, true);
}
