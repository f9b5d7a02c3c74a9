/* From a pair of patches to the pairs of their blocks that meet. */
#include "cloth/search.h"

#include "cloth/encounters_wide.h"

enum { VECTORS = BATCH / WIDE_LANES };

/* The boxes of a group, mirrored: [time * 3 + axis]. */
typedef struct {
    WideInt spans[VECTORS][6];
} MirroredGroup;

WIDE_INLINE MirroredGroup mirror_group(const BlockGroup *group) {
    MirroredGroup mirrored;
#pragma GCC unroll 12
    for (int k = 0; k < 6 * VECTORS; k++)
        mirrored.spans[k / 6][k % 6] =
            spans_mirrored(wide_int_load(group->spans[k / 3 % 2][k % 3] + (ptrdiff_t)k / 6 * WIDE_LANES));
    return mirrored;
}

/* The lanes of a group that meet one moving box, whose spans are `stride` apart. See moving_boxes_meet. */
WIDE_INLINE unsigned blocks_meeting(const MirroredGroup *many, const CoarseSpan *one, ptrdiff_t stride) {
    unsigned lanes = 0;
#pragma GCC unroll 2
    for (int part = 0; part < VECTORS; part++) {
        WideInt sums = wide_int_all(0);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            sums |= spans_add(many->spans[part][axis], spans_all(one[axis * stride])) &
                    spans_add(many->spans[part][axis + 3], spans_all(one[(axis + 3) * stride]));
        lanes |= mask_bits(wide_int_lacks(sums, spans_all(SPAN_SIGNS))) << part * WIDE_LANES;
    }
    return lanes;
}

WIDE_INLINE unsigned blocks_meeting_patch(const Island *island, const BlockGroup *many, const IslandPatch *patch) {
    CoarseSpan spans[6];
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++)
        spans[k] = COARSE_SPAN(patch->box.low[k / 3][k % 3], patch->box.high[k / 3][k % 3], island->coarse_shift);
    MirroredGroup mirrored = mirror_group(many);
    return many->used & (patch->too_large ? ~0U : blocks_meeting(&mirrored, spans, 1) | many->too_large);
}

/* Some blocks of a group. */
typedef struct {
    const BlockGroup *group;
    unsigned lanes;
} Blocks;

WIDE_INLINE void meet_groups(Search *search, Blocks ones, FeatureKind kind, Blocks others, FeatureKind other_kind) {
    const BlockGroup *own = ones.group;
    unsigned flagged = others.lanes & others.group->flagged;
    if (finds_piercings(kind, other_kind)) others.lanes = flagged;
    if (finds_piercings(kind, other_kind) || !flagged) ones.lanes &= own->flagged;
    MirroredGroup mirrored = mirror_group(others.group);
    int count = search->encounters;
    EACH_BIT (lane, ones.lanes) {
        unsigned met = blocks_meeting(&mirrored, (const CoarseSpan *)own->spans + lane, BATCH) |
                       others.group->too_large | -(own->too_large >> lane & 1U);
        met &= (own->flagged >> lane & 1 ? others.lanes : flagged) & (own == others.group ? ~0U << lane : ~0U);
#pragma GCC unroll 2
        for (int at = 0; at < BATCH; at += WIDE_LANES)
            wide_int_store(search->block + count + at, wide_int_all(own->first_block + (int32_t)lane));
        append_lanes(search->other, &count, met, others.group->first_block);
        if (count < MOST_ENCOUNTERS) continue;
        search->encounters = count;
        finish_encounters(search, kind, other_kind);
        count = 0;
    }
    search->encounters = count;
}

WIDE_INLINE Blocks blocks_near(const Island *island, int32_t index, const IslandPatch *own, const IslandPatch *other) {
    const BlockGroup *group = &island->groups.items[index];
    if (own == other) return (Blocks){group, group->used};
    unsigned lanes = other->flagged ? group->used : group->flagged;
    return (Blocks){group, lanes ? lanes & blocks_meeting_patch(island, group, other) : 0};
}

WIDE_INLINE void pair_patches(Island *island, int32_t first, FeatureKind kind, int32_t second, FeatureKind other_kind) {
    const IslandPatch *patch = &island->patches.items[first], *other = &island->patches.items[second];
    Search search; /* its lists are too long to clear */
    search.island = island;
    search.one_garment = patch->garment == other->garment;
    search.encounters = 0;
    island->candidates.count = 0;
    for (int32_t i = patch->first_group[kind]; i < patch->first_group[kind + 1]; i++) {
        Blocks ones = blocks_near(island, i, patch, other);
        int32_t from = patch == other && kind == other_kind ? i : other->first_group[other_kind];
        for (int32_t j = from; ones.lanes && j < other->first_group[other_kind + 1]; j++) {
            Blocks others = blocks_near(island, j, other, patch);
            if (others.lanes) meet_groups(&search, ones, kind, others, other_kind);
        }
    }
    if (search.encounters) finish_encounters(&search, kind, other_kind);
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
