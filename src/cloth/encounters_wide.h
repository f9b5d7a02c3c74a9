/* From pairs of blocks that meet to pairs of features, for search.simd.c only. It goes through stages that each fill a
 * list for the next, because a branch on every answer would cost more than the tests. */
#pragma once

#include "cloth/coarse_wide.h"
#include "cloth/search.h"

/* The lanes of `many` that meet one box, whose spans are `stride` apart. One of the two must be mirrored. */
WIDE_INLINE unsigned features_meeting(const FeatureBoxes *many, const CoarseSpan *one, ptrdiff_t stride) {
    unsigned lanes = 0;
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        WideInt sums = wide_int_all(0);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            sums |= spans_add(wide_int_load(many->spans[axis] + at), spans_all(one[axis * stride]));
        lanes |= lanes_not_apart(sums) << at;
    }
    return lanes;
}

/* The lists have room for what one more block can add. */
enum { MOST_ENCOUNTERS = 32, ENCOUNTER_ROOM = MOST_ENCOUNTERS + BATCH };

/* The features of one block as another sees them. */
typedef struct {
    _Alignas(64) FeatureBoxes swept; /* past the other's frame, and mirrored */
    uint32_t partners[BATCH];        /* the other's lanes that each may pair with */
} View;

typedef struct {
    Island *island;
    bool one_garment;
    int encounters;                                                       /* pairs of blocks that meet */
    int32_t block[ENCOUNTER_ROOM + BATCH], other[ENCOUNTER_ROOM + BATCH]; /* of each */
    uint32_t untrusted[ENCOUNTER_ROOM];                                   /* all bits, if either is too large */
    View views[ENCOUNTER_ROOM];
    int count;
    uint32_t seekers[(ENCOUNTER_ROOM + 1) * BATCH]; /* features, as encounter * BATCH + lane */
    uint32_t met[ENCOUNTER_ROOM * BATCH];           /* the lanes of the other block that each meets */
} Search;

/* A feature, and the lanes of another block that it meets. */
typedef struct {
    int32_t block, other, lane;
    unsigned lanes;
} Meeting;

WIDE_INLINE Meeting meeting_at(const Search *search, int index) {
    uint32_t seeker = search->seekers[index];
    return (Meeting){search->block[seeker / BATCH], search->other[seeker / BATCH], seeker % BATCH, search->met[index]};
}

/* Keeps a seeker in the list that is being rewritten, if it still meets something. */
WIDE_INLINE void keep_meeting(Search *search, int *kept, uint32_t seeker, unsigned lanes) {
    search->seekers[*kept] = seeker;
    search->met[*kept] = lanes;
    *kept += lanes != 0;
}

/* Appends `first` plus each of the lanes. It may write a batch beyond them. */
WIDE_INLINE void append_lanes(int32_t *list, int *count, unsigned lanes, int32_t first) {
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        unsigned taken = lanes >> at & ((1U << WIDE_LANES) - 1);
        wide_int_store(list + *count, wide_int_pick(taken, wide_int_lanes() + (uint32_t)(first + at)));
        *count += __builtin_popcount(taken);
    }
}

WIDE_INLINE bool finds_piercings(FeatureKind kind, FeatureKind other_kind) {
    return kind == FEATURE_EDGE && other_kind == FEATURE_TRIANGLE;
}

WIDE_INLINE void sweep_boxes(FeatureBoxes *into, const FeatureBoxes *boxes, const BlockState *own,
                             const BlockState *viewer) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        WideInt sweep = spans_from_zero(spans_sub(spans_all(own->motion[axis]), spans_all(viewer->motion[axis])));
#pragma GCC unroll 2
        for (int at = 0; at < BATCH; at += WIDE_LANES)
            wide_int_store(into->spans[axis] + at,
                           spans_mirrored(spans_add(wide_int_load(boxes->spans[axis] + at), sweep)));
    }
}

/* A pair needs a flagged row, or one on each side, and within one block it comes once. */
WIDE_INLINE void choose_partners(View *view, const BlockState *own, const BlockState *others, bool both_flagged) {
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        WideInt partners = wide_int_select(mask_from_bits(both_flagged ? 0 : (unsigned)own->flagged >> at),
                                           wide_int_all(others->used), wide_int_all(others->flagged));
        WideInt earlier =
            wide_int_all(own == others ? -1 : 0) & ((wide_int_all(2) << (wide_int_lanes() + (uint32_t)at)) - 1);
        wide_int_store(view->partners + at, partners & ~earlier);
    }
}

/* The blocks of a few garments are already too many for the nearest caches. */
WIDE_INLINE void fetch_for_later(const Search *search, int encounter, FeatureKind kind, FeatureKind other_kind) {
    const FeatureBlock *blocks = search->island->blocks.items;
    wide_fetch((const char *)&search->island->feature_boxes.items[search->other[encounter]], sizeof(FeatureBoxes));
    wide_fetch((const char *)&blocks[search->block[encounter]], (size_t)feature_corners(kind) * sizeof *blocks->corner);
    wide_fetch((const char *)&blocks[search->other[encounter]],
               (size_t)feature_corners(other_kind) * sizeof *blocks->corner);
}

/* Lists the features that meet the box of the other block. */
WIDE_INLINE void find_seekers(Search *search, FeatureKind kind, FeatureKind other_kind) {
    bool both_flagged = finds_piercings(kind, other_kind);
    const BlockState *states = search->island->block_states.items;
    const FeatureBoxes *boxes = search->island->feature_boxes.items;
    int count = 0;
    for (int i = 0, encounters = search->encounters; i < encounters; i++) {
        const BlockState *own = &states[search->block[i]], *others = &states[search->other[i]];
        View *view = &search->views[i];
        fetch_for_later(search, i, kind, other_kind);
        sweep_boxes(&view->swept, &boxes[search->block[i]], own, others);
        choose_partners(view, own, others, both_flagged);
        search->untrusted[i] = -(uint32_t)(own->too_large | others->too_large);
        unsigned lanes = both_flagged ? own->flagged : own->flagged | (own->used & -(unsigned)(others->flagged != 0));
        lanes &= search->untrusted[i] | features_meeting(&view->swept, others->spans, 1);
        append_lanes((int32_t *)search->seekers, &count, lanes, i * BATCH);
    }
    search->count = count;
}

WIDE_INLINE void find_meetings(Search *search) {
    const FeatureBoxes *boxes = search->island->feature_boxes.items;
    int kept = 0;
    for (int i = 0, count = search->count; i < count; i++) {
        uint32_t seeker = search->seekers[i], encounter = seeker / BATCH, lane = seeker % BATCH;
        const View *view = &search->views[encounter];
        unsigned met =
            features_meeting(&boxes[search->other[encounter]], (const CoarseSpan *)view->swept.spans + lane, BATCH);
        keep_meeting(search, &kept, seeker, (met | search->untrusted[encounter]) & view->partners[lane]);
    }
    search->count = kept;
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
        Meeting meeting = meeting_at(search, i);
        keep_meeting(search, &kept, search->seekers[i],
                     meeting.lanes & ~sharing_a_vertex(search->island, meeting, kind, other_kind));
    }
    search->count = kept;
}

WIDE_INLINE void list_pairs(Search *search, FeatureKind kind, FeatureKind other_kind) {
    columns_reserve(&search->island->candidates, PAIR_COLUMNS, (int64_t)search->count * BATCH);
    Columns found = search->island->candidates;
    const FeatureBlock *blocks = search->island->blocks.items;
    for (int i = 0, count = search->count; i < count; i++) {
        Meeting meeting = meeting_at(search, i);
#pragma GCC unroll 2
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            unsigned taken = meeting.lanes >> at & ((1U << WIDE_LANES) - 1);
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

/* Adds the encounters' pairs to the island's candidates, and forgets them. */
WIDE_INLINE void finish_encounters(Search *search, FeatureKind kind, FeatureKind other_kind) {
    find_seekers(search, kind, other_kind);
    find_meetings(search);
    if (search->one_garment) drop_neighbours(search, kind, other_kind);
    list_pairs(search, kind, other_kind);
    search->encounters = 0;
}
