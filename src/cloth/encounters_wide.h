/* From pairs of blocks that meet to pairs of features, for search.simd.c only. It goes through stages that each fill a
 * list for the next, because a branch on every answer would cost more than the tests. */
#pragma once

#include "cloth/coarse_wide.h"
#include "cloth/search.h"

/* The lists have room for what one more block can add. */
enum { MOST_ENCOUNTERS = 32, ENCOUNTER_ROOM = MOST_ENCOUNTERS + BATCH };

/* The features of one block as another sees them, beside all that they are tested against. */
typedef struct {
    _Alignas(64) FeatureBoxes swept; /* past the other's frame, and mirrored */
    uint32_t partners[BATCH];        /* the other's lanes that each may pair with */
    int32_t corner[2][BATCH];
    const FeatureBoxes *other_boxes;
    const FeatureBlock *other_block;
    uint32_t signs; /* SPAN_SIGNS, or none if either block is too large for its boxes to be trusted */
} View;

enum { VIEW_WORDS = sizeof(View) / sizeof(uint32_t) };

typedef struct {
    Island *island;
    bool one_garment;
    int encounters;                                                       /* pairs of blocks that meet */
    int32_t block[ENCOUNTER_ROOM + BATCH], other[ENCOUNTER_ROOM + BATCH]; /* of each */
    View views[ENCOUNTER_ROOM];
    int count;
    uint32_t seekers[(ENCOUNTER_ROOM + 1) * BATCH]; /* features, as encounter * VIEW_WORDS + lane */
    uint32_t met[ENCOUNTER_ROOM * BATCH];           /* the lanes of the other block that each meets */
} Search;

/* A seeker is the offset of its own words in the views, so that it takes no arithmetic to find them. */
#define SEEKER_WORD(search, seeker, field)                                                                             \
    ((const uint32_t *)(search)->views + offsetof(View, field) / sizeof(uint32_t) + (seeker))

WIDE_INLINE const View *view_of(const Search *search, uint32_t seeker) {
    return (const View *)((const uint32_t *)search->views + (seeker - seeker % BATCH));
}

WIDE_INLINE WideInt corner_of(const Search *search, uint32_t seeker, ptrdiff_t corner) {
    return wide_int_all((int32_t)SEEKER_WORD(search, seeker, corner)[corner * BATCH]);
}

/* The lanes of `many` that meet one box, whose spans are `stride` apart. One of the two must be mirrored. */
WIDE_INLINE WideMask features_meeting(const FeatureBoxes *many, int at, const CoarseSpan *one, ptrdiff_t stride,
                                      uint32_t signs) {
    WideInt sums = wide_int_all(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        sums |= spans_add(wide_int_load(many->spans[axis] + at), spans_all(one[axis * stride]));
    return wide_int_lacks(sums, spans_all(signs));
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

/* The blocks of a few garments are already too many for the nearest caches, so the other is asked for now. */
WIDE_INLINE void point_view(View *view, const FeatureBlock *own, FeatureKind kind, const FeatureBlock *other,
                            const FeatureBoxes *other_boxes, FeatureKind other_kind) {
    wide_fetch((const char *)other_boxes, sizeof *other_boxes);
    wide_fetch((const char *)other, (size_t)feature_corners(other_kind) * sizeof *other->corner);
    view->other_boxes = other_boxes;
    view->other_block = other;
#pragma GCC unroll 4
    for (int at = 0; at < feature_corners(kind) * BATCH; at += WIDE_LANES)
        wide_int_store((int32_t *)view->corner + at, wide_int_load((const int32_t *)own->corner + at));
}

/* Lists the features that meet the box of the other block. */
WIDE_INLINE void find_seekers(Search *search, FeatureKind kind, FeatureKind other_kind) {
    bool both_flagged = finds_piercings(kind, other_kind);
    const BlockState *states = search->island->block_states.items;
    const FeatureBoxes *boxes = search->island->feature_boxes.items;
    const FeatureBlock *blocks = search->island->blocks.items;
    int count = 0;
    for (int i = 0, encounters = search->encounters; i < encounters; i++) {
        int32_t block = search->block[i], other = search->other[i];
        const BlockState *own = &states[block], *others = &states[other];
        View *view = &search->views[i];
        point_view(view, &blocks[block], kind, &blocks[other], &boxes[other], other_kind);
        sweep_boxes(&view->swept, &boxes[block], own, others);
        choose_partners(view, own, others, both_flagged);
        view->signs = own->signs & others->signs;
        unsigned met = 0;
#pragma GCC unroll 2
        for (int at = 0; at < BATCH; at += WIDE_LANES)
            met |= mask_bits(features_meeting(&view->swept, at, others->spans, 1, view->signs)) << at;
        met &= both_flagged || !others->flagged ? own->flagged : own->used;
        append_lanes((int32_t *)search->seekers, &count, met, i * VIEW_WORDS);
    }
    search->count = count;
}

WIDE_INLINE WideMask sharing_no_vertex(const Search *search, uint32_t seeker, int at, WideMask lanes, FeatureKind kind,
                                       FeatureKind other_kind) {
    const FeatureBlock *other = view_of(search, seeker)->other_block;
#pragma GCC unroll 6
    for (int k = 0; k < feature_corners(kind) * feature_corners(other_kind); k++)
        lanes = wide_int_unequal_in(lanes, wide_int_load(other->corner[k % feature_corners(other_kind)] + at),
                                    corner_of(search, seeker, k / feature_corners(other_kind)));
    return lanes;
}

/* Keeps the seekers that meet a feature. */
WIDE_INLINE void find_meetings(Search *search, FeatureKind kind, FeatureKind other_kind, bool one_garment) {
    int64_t kept = 0;
    for (int i = 0, count = search->count; i < count; i++) {
        uint32_t seeker = search->seekers[i], met = 0;
        const View *view = view_of(search, seeker);
#pragma GCC unroll 2
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            WideMask lanes =
                features_meeting(view->other_boxes, at, SEEKER_WORD(search, seeker, swept), BATCH, view->signs);
            met |= mask_bits(one_garment ? sharing_no_vertex(search, seeker, at, lanes, kind, other_kind) : lanes)
                   << at;
        }
        met &= *SEEKER_WORD(search, seeker, partners);
        search->seekers[kept] = seeker;
        search->met[kept] = met;
        kept += met != 0;
    }
    search->count = (int)kept;
}

WIDE_INLINE WideInt pair_cell(const Search *search, uint32_t seeker, int at, unsigned taken, int column,
                              FeatureKind kind, FeatureKind other_kind) {
    if (finds_piercings(kind, other_kind)) {
        uint32_t encounter = seeker / VIEW_WORDS;
        if (column == 0) return wide_int_all(search->block[encounter] * BATCH + (int32_t)(seeker % BATCH));
        return wide_int_pick(taken, wide_int_lanes() + (uint32_t)(search->other[encounter] * BATCH + at));
    }
    if (column < feature_corners(kind)) return corner_of(search, seeker, column);
    const FeatureBlock *other = view_of(search, seeker)->other_block;
    return wide_int_pick(taken, wide_int_load(other->corner[column - feature_corners(kind)] + at));
}

WIDE_INLINE void list_pairs(Search *search, FeatureKind kind, FeatureKind other_kind) {
    columns_reserve(&search->island->candidates, PAIR_COLUMNS, (int64_t)search->count * BATCH);
    Columns found = search->island->candidates;
    for (int i = 0, count = search->count; i < count; i++) {
        uint32_t seeker = search->seekers[i], met = search->met[i];
#pragma GCC unroll 2
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            unsigned taken = met >> at & ((1U << WIDE_LANES) - 1);
            WideInt cells[PAIR_COLUMNS];
#pragma GCC unroll 4
            for (int k = 0; k < PAIR_COLUMNS; k++) cells[k] = pair_cell(search, seeker, at, taken, k, kind, other_kind);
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
    if (search->one_garment)
        find_meetings(search, kind, other_kind, true);
    else
        find_meetings(search, kind, other_kind, false);
    list_pairs(search, kind, other_kind);
    search->encounters = 0;
}
