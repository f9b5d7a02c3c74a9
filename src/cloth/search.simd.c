#include "cloth/search.h"

#include "cloth/lanes_wide.h"

typedef struct {
    WideInt low[2][3], high[2][3];
} WideBoxes;

WIDE_INLINE WideBoxes boxes_load(const BoxLanes *boxes, int at) {
    WideBoxes wide;
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++) {
        wide.low[k / 3][k % 3] = wide_int_load(boxes->low[k / 3][k % 3] + at);
        wide.high[k / 3][k % 3] = wide_int_load(boxes->high[k / 3][k % 3] + at);
    }
    return wide;
}

/* Two moving boxes are apart if one face parts them both at the start and at the end. The answer is the sign. */
WIDE_INLINE WideInt apart_from(const WideBoxes *many, const BoxLanes *boxes, unsigned lane) {
    WideInt apart = wide_int_all(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        apart |= (boxes->high[0][axis][lane] - many->low[0][axis]) & (boxes->high[1][axis][lane] - many->low[1][axis]);
        apart |= (many->high[0][axis] - boxes->low[0][axis][lane]) & (many->high[1][axis] - boxes->low[1][axis][lane]);
    }
    return apart;
}

/* The lanes of `many` that meet item `index` of `boxes`. */
WIDE_INLINE unsigned lanes_meeting(const BoxLanes *many, const BoxLanes *boxes, int32_t index) {
    unsigned apart = 0;
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        WideBoxes wide = boxes_load(many, at);
        apart |= mask_bits(wide_int_negative(apart_from(&wide, &boxes[index / BATCH], (unsigned)index % BATCH))) << at;
    }
    return ~apart & 0xffff;
}

bool WIDE_NAME(search_patches_meet)(const Island *island, int32_t first, int32_t second) {
    return lanes_meeting(&island->patch_boxes.items[first / BATCH], island->patch_boxes.items, second) >>
               first % BATCH &
           1;
}

/* The blocks from `first` up to `last`, among the BATCH that start at `base`, that meet a box. */
WIDE_INLINE unsigned blocks_meeting(const Island *island, int32_t base, int32_t first, int32_t last,
                                    const BoxLanes *boxes, int32_t index) {
    unsigned in_range = ((1U << MIN(last - base, BATCH)) - 1) & ~0U << MAX(first - base, 0);
    return lanes_meeting(&island->block_boxes.items[base / BATCH], boxes, index) & in_range;
}

typedef struct {
    Halves low[3], high[3];
} CoarseBoxes;

/* A block's boxes as they sweep past the frame of another block. */
WIDE_INLINE void load_swept(CoarseBoxes *into, const CoarseBoxLanes *boxes, const BlockState *own,
                            const BlockState *viewer) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        int16_t sweep = (int16_t)(own->motion[axis] - viewer->motion[axis]);
        into->low[axis] = HALVES_AT(boxes->low[axis]) + (uint16_t)MIN(sweep, 0);
        into->high[axis] = HALVES_AT(boxes->high[axis]) + (uint16_t)MAX(sweep, 0);
    }
}

/* The lanes of `many` that meet one box, whose axes are `stride` apart. */
WIDE_INLINE unsigned coarsely_meeting(const CoarseBoxes *many, const uint16_t *low, const uint16_t *high,
                                      ptrdiff_t stride) {
    Halves apart = {0};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        apart |= (high[axis * stride] - many->low[axis]) | (many->high[axis] - low[axis * stride]);
    return halves_negative(&apart) ^ 0xffff;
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
    unsigned lanes = both_flagged ? (flagged ? own->flagged : 0) : (flagged ? own->used : own->flagged);
    if (!lanes) return;
    const CoarseBoxLanes *own_boxes = &island->feature_boxes.items[block];
    const uint16_t *low = (const uint16_t *)own_boxes->low, *high = (const uint16_t *)own_boxes->high;
    unsigned untrusted = own->too_large || others->too_large ? ~0U : 0;
    CoarseBoxes boxes;
    load_swept(&boxes, own_boxes, own, others);
    lanes &= untrusted | coarsely_meeting(&boxes, others->low, others->high, 1);
    load_swept(&boxes, &island->feature_boxes.items[other], others, own);
    Meeting *next = search->meetings + search->count;
    EACH_BIT (lane, lanes) {
        unsigned met = (untrusted | coarsely_meeting(&boxes, low + lane, high + lane, BATCH)) &
                       (free_lanes >> lane & 1 ? used : flagged);
        met &= block == other ? ~1U << lane : ~0U;
        *next = (Meeting){block, other, (uint16_t)lane, (uint16_t)met};
        next += met != 0;
    }
    search->count = (int)(next - search->meetings);
}

WIDE_INLINE void pair_block(Search *search, int32_t block, FeatureKind kind, const IslandPatch *other,
                            FeatureKind other_kind) {
    int32_t first = other->first_block[other_kind], last = other->first_block[other_kind + 1];
    if (first <= block && block < last) first = block;
    if (!search->island->block_states.items[block].flagged && (finds_piercings(kind, other_kind) || !other->flagged))
        return;
    for (int32_t base = first / BATCH * BATCH; base < last; base += BATCH) {
        EACH_BIT (offset, blocks_meeting(search->island, base, first, last, search->island->block_boxes.items, block))
            meet_blocks(search, block, base + (int32_t)offset, finds_piercings(kind, other_kind));
        if (search->count >= MOST_MEETINGS) finish_meetings(search, kind, other_kind);
    }
}

WIDE_INLINE void pair_patches(Island *island, int32_t index, FeatureKind kind, int32_t other, FeatureKind other_kind) {
    const IslandPatch *patch = &island->patches.items[index];
    int32_t first = patch->first_block[kind], last = patch->first_block[kind + 1];
    Search search; /* its list is too long to clear */
    search.island = island;
    search.one_garment = patch->garment == island->patches.items[other].garment;
    search.count = 0;
    island->candidates.count = 0;
    for (int32_t base = first / BATCH * BATCH; base < last; base += BATCH)
        EACH_BIT (offset, blocks_meeting(island, base, first, last, island->patch_boxes.items, other))
            pair_block(&search, base + (int32_t)offset, kind, &island->patches.items[other], other_kind);
    finish_meetings(&search, kind, other_kind);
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
