/* From a pair of blocks to the leaves whose boxes meet, for broad_phase_blocks.simd.c only. */
#pragma once

#include "cloth/collision/broad_phase_candidates_wide.h"

enum { VECTORS = BATCH / WIDE_LANES };

static const int32_t BIT_OF[BATCH] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

/* One block, as it is tested against others. */
typedef struct {
    WideInt mirrored[VECTORS][3]; /* its leaves' boxes */
    WideInt whole[3], motion[3];  /* its own box, also mirrored, and how that moves */
    int32_t index;
    uint32_t used, flagged, open[4], signs;
} OwnBlock;

WIDE_INLINE OwnBlock own_block(const BroadPhase *broad, int32_t index, CoarseRange margin) {
    const BlockBounds *bounds = &broad->blocks.items[index];
    OwnBlock own;
    own.index = index;
    own.used = bounds->used;
    own.flagged = bounds->flagged;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) own.open[k] = bounds->open[k];
    own.signs = bounds->signs;
#pragma GCC unroll 6
    for (int k = 0; k < 3 * VECTORS; k++)
        own.mirrored[k / 3][k % 3] = ranges_add(
            ranges_mirrored(wide_int_load(broad->leaves.items[index].ranges[k % 3] + (ptrdiff_t)k / 3 * WIDE_LANES)),
            ranges_all(margin));
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        own.whole[axis] = ranges_add(ranges_mirrored(ranges_all(bounds->ranges[axis])), ranges_all(margin));
        own.motion[axis] = ranges_all(bounds->motion[axis]);
    }
    return own;
}

/* The lanes of the other block whose leaves meet the own block's box. */
WIDE_INLINE unsigned leaves_near(const OwnBlock *own, const WideInt sweep[3], const LeafBlock *leaves, WideInt signs) {
    unsigned lanes = 0;
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        WideInt sums = wide_int_all(0);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            sums |= ranges_add(ranges_add(own->whole[axis], sweep[axis]), wide_int_load(leaves->ranges[axis] + at));
        lanes |= mask_bits(wide_int_lacks(sums, signs)) << at;
    }
    return lanes;
}

/* For each leaf of the own block, those of some lanes of the other whose boxes meet its own. */
WIDE_INLINE void leaves_meeting(const OwnBlock *own, const WideInt sweep[3], const LeafBlock *leaves, WideInt signs,
                                unsigned lanes, WideInt met[VECTORS]) {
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
            WideInt sums = ranges_add(swept[part][0], ranges_all(leaves->ranges[0][lane])) |
                           ranges_add(swept[part][1], ranges_all(leaves->ranges[1][lane])) |
                           ranges_add(swept[part][2], ranges_all(leaves->ranges[2][lane]));
            met[part] = with_bits_where_clear(met[part], wide_int_all(BIT_OF[lane]), sums, signs);
        }
    }
}

/* Appends to the `hits` so far, and returns their number. A pair needs a flagged row, or one on each side. Two leaves
 * that touch lie in one star, so they are apart if that has room for the straying of both. */
WIDE_INLINE int meet_blocks(Search *search, int hits, const OwnBlock *own, int32_t other, const TouchingLanes *touching,
                            bool both_flagged) {
    const BlockBounds *bounds = &search->broad->blocks.items[other];
    const LeafBlock *leaves = &search->broad->leaves.items[other];
    WideInt sweep[3], meeting[VECTORS], signs = ranges_all(own->signs & bounds->signs);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        sweep[axis] = ranges_from_zero(ranges_sub(ranges_all(bounds->motion[axis]), own->motion[axis]));
    unsigned near =
        leaves_near(own, sweep, leaves, signs) & (own->flagged && !both_flagged ? bounds->used : bounds->flagged);
    if (!near) return hits;
    leaves_meeting(own, sweep, leaves, signs, near, meeting);
#pragma GCC unroll 2
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        WideInt partners = wide_int_select(mask_from_bits(both_flagged ? 0 : own->flagged >> at),
                                           wide_int_all(bounds->used), wide_int_all(bounds->flagged));
        WideInt apart = wide_int_all(0);
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            apart = wide_int_select(mask_from_bits(own->open[k] >> at), apart | halves_widened(touching->of[k] + at),
                                    apart);
        apart &= wide_int_all(bounds->calm);
        WideInt earlier = (wide_int_load(BIT_OF + at) - 1) & wide_int_all(-(other == own->index));
        WideInt met = partners & meeting[at / WIDE_LANES] & ~(apart | earlier);
        unsigned lanes =
            mask_bits(wide_int_less(wide_int_all(0), met)) & (both_flagged ? own->flagged : own->used) >> at;
        wide_int_store(search->leaf + hits,
                       wide_int_pick(lanes, wide_int_lanes() + (uint32_t)(own->index * BLOCK_WORDS + at)));
        wide_int_store(search->other_block + hits, wide_int_all(other * BLOCK_WORDS));
        wide_int_store(search->other_lanes + hits, wide_int_pick(lanes, met));
        hits += __builtin_popcount(lanes);
    }
    return hits;
}
