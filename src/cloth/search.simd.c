#include "cloth/search.h"

#include "cloth/lanes_wide.h"

/* The lanes of a group that meet one moving box, whose numbers are `stride` apart. See moving_boxes_meet. */
WIDE_INLINE unsigned blocks_meeting(const BlockGroup *many, const uint16_t *low, const uint16_t *high,
                                    ptrdiff_t stride) {
    Halves apart = {0};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        ptrdiff_t first = axis * stride, last = (axis + 3) * stride;
        apart |= (high[first] - HALVES_AT(many->low[0][axis])) & (high[last] - HALVES_AT(many->low[1][axis]));
        apart |= (HALVES_AT(many->high[0][axis]) - low[first]) & (HALVES_AT(many->high[1][axis]) - low[last]);
    }
    return ~halves_negative(&apart) | many->too_large;
}

WIDE_INLINE unsigned blocks_meeting_patch(const Island *island, const BlockGroup *many, const IslandPatch *patch) {
    uint16_t low[6], high[6];
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++) {
        low[k] = (uint16_t)(patch->box.low[k / 3][k % 3] >> island->coarse_shift);
        high[k] = (uint16_t)(patch->box.high[k / 3][k % 3] >> island->coarse_shift);
    }
    return many->used & (patch->too_large ? ~0U : blocks_meeting(many, low, high, 1));
}

/* The lanes of `many` that meet one box, whose axes are `stride` apart. */
WIDE_INLINE unsigned features_meeting(const FeatureBoxes *many, const uint16_t *low, const uint16_t *high,
                                      ptrdiff_t stride) {
    Halves apart = {0};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        apart |=
            (high[axis * stride] - HALVES_AT(many->low[axis])) | (HALVES_AT(many->high[axis]) - low[axis * stride]);
    return ~halves_negative(&apart);
}

/* A block's boxes as they sweep past the frame of another block. */
WIDE_INLINE void sweep_boxes(FeatureBoxes *into, const FeatureBoxes *boxes, const BlockState *own,
                             const BlockState *viewer) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        Halves sweep = (Halves){0} + own->motion[axis] - viewer->motion[axis];
        Halves back = sweep & (Halves)((SignedHalves)sweep >> 15);
        *(Halves *)into->low[axis] = HALVES_AT(boxes->low[axis]) + back;
        *(Halves *)into->high[axis] = HALVES_AT(boxes->high[axis]) + (sweep - back);
    }
}

/* A feature, and the lanes of another block that it meets. The search goes through stages that each fill a list of
 * these, because a branch on every answer would cost more than the tests. */
typedef struct {
    int32_t block, other;
    uint16_t lane, lanes;
} Meeting;

enum { MOST_MEETINGS = 512 };

typedef struct {
    Island *island;
    bool one_garment;
    int count;
    Meeting meetings[MOST_MEETINGS + BATCH * BATCH];
} Search;

WIDE_INLINE bool finds_piercings(FeatureKind kind, FeatureKind other_kind) {
    return kind == FEATURE_EDGE && other_kind == FEATURE_TRIANGLE;
}

WIDE_INLINE unsigned sharing_a_vertex(const Island *island, Meeting meeting, FeatureKind kind, FeatureKind other_kind) {
    const FeatureBlock *first = &island->blocks.items[meeting.block], *second = &island->blocks.items[meeting.other];
    unsigned lanes = 0;
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        WideMask shared = mask_from_bits(0);
#pragma GCC unroll 6
        for (int k = 0; k < feature_corners(kind) * feature_corners(other_kind); k++)
            shared = mask_or(
                shared, wide_int_equal(wide_int_load(second->corner[k % feature_corners(other_kind)] + at),
                                       wide_int_all(first->corner[k / feature_corners(other_kind)][meeting.lane])));
        lanes |= mask_bits(shared) << at;
    }
    return lanes;
}

WIDE_INLINE void drop_neighbours(Search *search, FeatureKind kind, FeatureKind other_kind) {
    int kept = 0;
    for (int i = 0, count = search->count; i < count; i++) {
        Meeting meeting = search->meetings[i];
        meeting.lanes &= (uint16_t)~sharing_a_vertex(search->island, meeting, kind, other_kind);
        search->meetings[kept] = meeting;
        kept += meeting.lanes != 0;
    }
    search->count = kept;
}

WIDE_INLINE void list_pairs(Search *search, FeatureKind kind, FeatureKind other_kind) {
    columns_reserve(&search->island->candidates, PAIR_COLUMNS, (int64_t)search->count * BATCH);
    Columns found = search->island->candidates;
    const FeatureBlock *blocks = search->island->blocks.items;
    for (int i = 0, count = search->count; i < count; i++) {
        Meeting meeting = search->meetings[i];
#pragma GCC unroll 2
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            unsigned taken = (unsigned)meeting.lanes >> at & ((1U << WIDE_LANES) - 1);
            WideInt cells[PAIR_COLUMNS] = {
                wide_int_all(meeting.block * BATCH + meeting.lane),
                wide_int_pick(taken, wide_int_lanes() + (uint32_t)(meeting.other * BATCH + at))};
#pragma GCC unroll 4
            for (int k = 0; k < PAIR_COLUMNS; k++) {
                if (!finds_piercings(kind, other_kind) && k < feature_corners(kind))
                    cells[k] = wide_int_all(blocks[meeting.block].corner[k][meeting.lane]);
                if (!finds_piercings(kind, other_kind) && k >= feature_corners(kind))
                    cells[k] = wide_int_pick(
                        taken, wide_int_load(blocks[meeting.other].corner[k - feature_corners(kind)] + at));
            }
#pragma GCC unroll 4
            for (int k = 0; k < PAIR_COLUMNS; k++) wide_int_store(columns_int(&found, k, found.count), cells[k]);
            found.count += __builtin_popcount(taken);
        }
    }
    search->island->candidates.count = found.count;
}

WIDE_INLINE void finish_meetings(Search *search, FeatureKind kind, FeatureKind other_kind) {
    if (search->one_garment) drop_neighbours(search, kind, other_kind);
    list_pairs(search, kind, other_kind);
    search->count = 0;
}

/* Lists the features of one block that meet some of another's, and may pair with them. */
WIDE_INLINE void meet_blocks(Search *search, int32_t block, int32_t other, bool both_flagged) {
    const Island *island = search->island;
    const BlockState *own = &island->block_states.items[block], *others = &island->block_states.items[other];
    unsigned used = others->used, flagged = others->flagged, free_lanes = both_flagged ? 0 : own->flagged;
    unsigned lanes = both_flagged || !flagged ? own->flagged : own->used;
    unsigned untrusted = own->too_large | others->too_large ? ~0U : 0, later = block == other ? ~1U : 0;
    FeatureBoxes swept, boxes = island->feature_boxes.items[other];
    sweep_boxes(&swept, &island->feature_boxes.items[block], own, others);
    const uint16_t *low = (const uint16_t *)swept.low, *high = (const uint16_t *)swept.high;
    lanes &= untrusted | features_meeting(&swept, others->low, others->high, 1);
    Meeting *next = search->meetings + search->count;
    EACH_BIT (lane, lanes) {
        unsigned met = (untrusted | features_meeting(&boxes, low + lane, high + lane, BATCH)) &
                       (free_lanes >> lane & 1 ? used : flagged);
        met &= later ? later << lane : ~0U;
        *next = (Meeting){block, other, (uint16_t)lane, (uint16_t)met};
        next += met != 0;
    }
    search->count = (int)(next - search->meetings);
}

/* Some blocks of a group. */
typedef struct {
    const BlockGroup *group;
    unsigned lanes;
} Blocks;

WIDE_INLINE void meet_groups(Search *search, Blocks ones, FeatureKind kind, Blocks others, FeatureKind other_kind) {
    const BlockGroup *own = ones.group;
    unsigned flagged = others.lanes & others.group->flagged, met[BATCH], any = 0;
    if (finds_piercings(kind, other_kind)) others.lanes = flagged;
    if (finds_piercings(kind, other_kind) || !flagged) ones.lanes &= own->flagged;
    EACH_BIT (lane, ones.lanes) {
        met[lane] =
            blocks_meeting(others.group, (const uint16_t *)own->low + lane, (const uint16_t *)own->high + lane, BATCH) |
            -(own->too_large >> lane & 1U);
        met[lane] &= (own->flagged >> lane & 1 ? others.lanes : flagged) & (own == others.group ? ~0U << lane : ~0U);
        any |= (unsigned)(met[lane] != 0) << lane;
    }
    EACH_BIT (lane, any) {
        EACH_BIT (other, met[lane])
            meet_blocks(search, own->first_block + (int32_t)lane, others.group->first_block + (int32_t)other,
                        finds_piercings(kind, other_kind));
        if (search->count >= MOST_MEETINGS) finish_meetings(search, kind, other_kind);
    }
}

WIDE_INLINE Blocks blocks_near(const Island *island, int32_t index, const IslandPatch *own, const IslandPatch *other) {
    const BlockGroup *group = &island->groups.items[index];
    if (own == other) return (Blocks){group, group->used};
    unsigned lanes = other->flagged ? group->used : group->flagged;
    return (Blocks){group, lanes ? lanes & blocks_meeting_patch(island, group, other) : 0};
}

WIDE_INLINE void pair_patches(Island *island, int32_t first, FeatureKind kind, int32_t second, FeatureKind other_kind) {
    const IslandPatch *patch = &island->patches.items[first], *other = &island->patches.items[second];
    Search search; /* its list is too long to clear */
    search.island = island;
    search.one_garment = patch->garment == other->garment;
    search.count = 0;
    island->candidates.count = 0;
    for (int32_t i = patch->first_group[kind]; i < patch->first_group[kind + 1]; i++) {
        Blocks ones = blocks_near(island, i, patch, other);
        int32_t from = patch == other && kind == other_kind ? i : other->first_group[other_kind];
        for (int32_t j = from; ones.lanes && j < other->first_group[other_kind + 1]; j++) {
            Blocks others = blocks_near(island, j, other, patch);
            if (others.lanes) meet_groups(&search, ones, kind, others, other_kind);
        }
    }
    if (search.count) finish_meetings(&search, kind, other_kind);
}

void WIDE_NAME(search_pairs)(Island *island, PairKind kind, int32_t first, int32_t second) {
    if (kind == PAIR_EDGE_EDGE)
        pair_patches(island, first, FEATURE_EDGE, second, FEATURE_EDGE);
    else
        pair_patches(island, first, FEATURE_VERTEX, second, FEATURE_TRIANGLE);
}

void WIDE_NAME(search_piercings)(Island *island, int32_t first, int32_t second) {
    pair_patches(island, first, FEATURE_EDGE, second, FEATURE_TRIANGLE);
}
