#include "cloth/search.h"

#include "cloth/lanes_wide.h"

bool WIDE_NAME(search_flag_rows)(Island *island, bool all) {
    unsigned any = 0;
    for (int64_t row = 0; row < island->start.count; row += WIDE_LANES) {
        WideRow now = wide_fixed_moved(wide_load_rows(island->start.items + row),
                                       wide3_of(wide_load_rows(island->move.items + row)));
        WideMask strayed = mask_from_bits(~0U);
        if (!all) {
            WideRow searched = wide_load_rows(island->end.items + row);
            Wide3 stray = wide_fixed_difference(now, searched);
            Wide slack = wide_load(island->slack.items + row);
            strayed = wide_less(slack * slack, wide3_dot(stray, stray));
            now = wide3_row(wide3_select(strayed, wide3_of(now), wide3_of(searched)), now.w);
        }
        now.w = wide_or_zero(strayed, wide_of_bits(wide_int_all(-1)));
        wide_store_rows(island->end.items + row, now);
        any |= mask_bits(strayed);
    }
    return any;
}

static void scan_vertices(const Island *island, IslandPatch *patch, FeatureKind kind) {
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++)
        for (int lane = 0; lane < BATCH; lane++) {
            int32_t row = island->blocks.items[block].corner[0][lane];
            patch->flagged |= island->end.items[row].w != 0;
            patch->marks |= island->start.items[row].w;
        }
}

/* Extents are taken from the first corner, so that they are right across the wrap of the integers. */
WIDE_INLINE WideInt fit_features(const FixedRow *rows, const FeatureBlock *block, int corners, int at, WideInt reach,
                                 BoxLanes *boxes, int time) {
    WideRow first = wide_gather_rows(rows, block->corner[0] + at);
    WideInt origin[3] = {wide_bits(first.x), wide_bits(first.y), wide_bits(first.z)}, flags = wide_bits(first.w);
    WideInt low[3] = {0}, high[3] = {0};
#pragma GCC unroll 2
    for (int k = 1; k < corners; k++) {
        WideRow row = wide_gather_rows(rows, block->corner[k] + at);
        WideInt offset[3] = {wide_bits(row.x) - origin[0], wide_bits(row.y) - origin[1], wide_bits(row.z) - origin[2]};
        flags |= wide_bits(row.w);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = wide_int_min(low[axis], offset[axis]);
            high[axis] = wide_int_max(high[axis], offset[axis]);
        }
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        wide_int_store(boxes->low[time][axis] + at, origin[axis] + low[axis] - reach);
        wide_int_store(boxes->high[time][axis] + at, origin[axis] + high[axis] + reach);
    }
    return flags;
}

/* The box around all lanes of `boxes` goes into one lane of `into`. */
WIDE_INLINE void enclose_lanes(const BoxLanes *boxes, BoxLanes *into, int lane) {
    for (int time = 0; time < 2; time++)
        for (int axis = 0; axis < 3; axis++) {
            uint32_t origin = boxes->low[time][axis][0];
            WideInt below = wide_int_all(0), above = wide_int_all(0);
            for (int at = 0; at < BATCH; at += WIDE_LANES) {
                below = wide_int_min(below, wide_int_load(boxes->low[time][axis] + at) - origin);
                above = wide_int_min(above, origin - wide_int_load(boxes->high[time][axis] + at));
            }
            into->low[time][axis][lane] = origin + (uint32_t)wide_int_least(below);
            into->high[time][axis][lane] = origin - (uint32_t)wide_int_least(above);
        }
}

WIDE_INLINE void fit_blocks(Island *island, const IslandPatch *patch, FeatureKind kind, WideInt reach) {
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++) {
        BoxLanes *boxes = &island->feature_boxes.items[block];
        unsigned flagged = 0;
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            fit_features(island->start.items, &island->blocks.items[block], feature_corners(kind), at, reach, boxes, 0);
            WideInt flags = fit_features(island->end.items, &island->blocks.items[block], feature_corners(kind), at,
                                         reach, boxes, 1);
            flagged |= mask_bits(wide_int_negative(flags)) << at;
        }
        island->flagged_lanes.items[block] = (uint16_t)(flagged & island->used_lanes.items[block]);
        enclose_lanes(boxes, &island->block_boxes.items[block / BATCH], block % BATCH);
    }
}

static void widen_by_blocks(Island *island, int32_t index, FeatureKind kind) {
    const IslandPatch *patch = &island->patches.items[index];
    BoxLanes *into = &island->patch_boxes.items[index / BATCH];
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++)
        for (int time = 0; time < 2; time++)
            for (int axis = 0; axis < 3; axis++) {
                const BoxLanes *from = &island->block_boxes.items[block / BATCH];
                uint32_t low = from->low[time][axis][block % BATCH], high = from->high[time][axis][block % BATCH];
                uint32_t *least = &into->low[time][axis][index % BATCH], *most = &into->high[time][axis][index % BATCH];
                bool first = block == patch->first_block[0];
                *least = first || (int32_t)(low - *least) < 0 ? low : *least;
                *most = first || (int32_t)(high - *most) > 0 ? high : *most;
            }
}

static Vec3 corner_of(const uint32_t (*corner)[BATCH], int lane, FixedPoint anchor) {
    return fixed_vec(fixed_unwrap((FixedRow){corner[0][lane], corner[1][lane], corner[2][lane], 0}, anchor));
}

static void fit_patch(Island *island, int32_t index) {
    IslandPatch *patch = &island->patches.items[index];
    widen_by_blocks(island, index, FEATURE_VERTEX);
    widen_by_blocks(island, index, FEATURE_RIM);
    const BoxLanes *boxes = &island->patch_boxes.items[index / BATCH];
    patch->bounds = box_empty();
    for (int time = 0; time < 2; time++)
        patch->bounds = box_union(patch->bounds, (Box){corner_of(boxes->low[time], index % BATCH, patch->anchor),
                                                       corner_of(boxes->high[time], index % BATCH, patch->anchor)});
    patch->observed = box_union(patch->observed, patch->bounds);
}

void WIDE_NAME(search_refit)(Island *island, int32_t index, bool anyway) {
    IslandPatch *patch = &island->patches.items[index];
    patch->flagged = false;
    patch->marks = 0;
    scan_vertices(island, patch, FEATURE_VERTEX);
    scan_vertices(island, patch, FEATURE_RIM);
    if (!patch->flagged && !anyway) {
        CLEAR(island->flagged_lanes.items + patch->first_block[0],
              patch->first_block[FEATURE_KINDS] - patch->first_block[0]);
        return;
    }
    WideInt reach =
        wide_int_all((int32_t)(island_reach(island, &island->garments.items[patch->garment]) * FIXED_PER_METRE));
    fit_blocks(island, patch, FEATURE_VERTEX, reach);
    fit_blocks(island, patch, FEATURE_EDGE, reach);
    fit_blocks(island, patch, FEATURE_TRIANGLE, reach);
    fit_blocks(island, patch, FEATURE_RIM, reach);
    fit_patch(island, index);
}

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

/* Two blocks, and the lanes of the first that come near the second. */
typedef struct {
    int32_t first, second;
    unsigned lanes;
} BlockPair;

WIDE_INLINE unsigned partners_of(const Island *island, BlockPair pair, unsigned lane, bool both_flagged) {
    unsigned flagged = island->flagged_lanes.items[pair.second];
    bool enough = !both_flagged && island->flagged_lanes.items[pair.first] >> lane & 1;
    return (enough ? island->used_lanes.items[pair.second] : flagged) & (pair.first == pair.second ? ~1U << lane : ~0U);
}

WIDE_INLINE void pair_features(Island *island, BlockPair pair, int first_corners, int second_corners) {
    bool piercing = first_corners + second_corners > PAIR_COLUMNS;
    const FeatureBlock *first = &island->blocks.items[pair.first], *second = &island->blocks.items[pair.second];
    const BoxLanes *first_boxes = &island->feature_boxes.items[pair.first];
    columns_reserve(&island->candidates, PAIR_COLUMNS, (int64_t)BATCH * BATCH);
    Columns found = island->candidates;
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        WideBoxes boxes = boxes_load(&island->feature_boxes.items[pair.second], at);
        WideInt corners[3] = {wide_int_load(second->corner[0] + at), wide_int_load(second->corner[1] + at),
                              wide_int_load(second->corner[2] + at)};
        EACH_BIT (lane, pair.lanes) {
            WideMask refused = wide_int_negative(apart_from(&boxes, first_boxes, lane));
#pragma GCC unroll 6
            for (int k = 0; k < first_corners * second_corners; k++)
                refused = mask_or(refused, wide_int_equal(corners[k % second_corners],
                                                          wide_int_all(first->corner[k / second_corners][lane])));
            WideMask taken =
                mask_and(mask_not(refused), mask_from_bits(partners_of(island, pair, lane, piercing) >> at));
            if (piercing) {
                wide_int_store(columns_int(&found, 0, found.count), wide_int_all(pair.first * BATCH + (int32_t)lane));
                wide_int_store(columns_int(&found, 1, found.count),
                               wide_int_compress(taken, wide_int_lanes() + (uint32_t)(pair.second * BATCH + at)));
            } else {
#pragma GCC unroll 4
                for (int k = 0; k < PAIR_COLUMNS; k++)
                    wide_int_store(columns_int(&found, k, found.count),
                                   k < first_corners ? wide_int_all(first->corner[k][lane])
                                                     : wide_int_compress(taken, corners[k - first_corners]));
            }
            found.count += mask_count(taken);
        }
    }
    island->candidates.count = found.count;
}

WIDE_INLINE void pair_block(Island *island, int32_t block, FeatureKind kind, const IslandPatch *other,
                            FeatureKind other_kind) {
    bool piercing = kind == FEATURE_EDGE && other_kind == FEATURE_TRIANGLE;
    int32_t first = other->first_block[other_kind], last = other->first_block[other_kind + 1];
    if (first <= block && block < last) first = block;
    unsigned flagged = island->flagged_lanes.items[block];
    for (int32_t base = first / BATCH * BATCH; base < last; base += BATCH)
        EACH_BIT (offset, blocks_meeting(island, base, first, last, island->block_boxes.items, block)) {
            BlockPair pair = {block, base + (int32_t)offset, 0};
            bool other_flagged = island->flagged_lanes.items[pair.second];
            pair.lanes =
                piercing ? (other_flagged ? flagged : 0) : (other_flagged ? island->used_lanes.items[block] : flagged);
            if (!pair.lanes) continue;
            pair.lanes &= lanes_meeting(&island->feature_boxes.items[block], island->block_boxes.items, pair.second);
            pair_features(island, pair, feature_corners(kind), feature_corners(other_kind));
        }
}

WIDE_INLINE void pair_patches(Island *island, int32_t patch, FeatureKind kind, int32_t other, FeatureKind other_kind) {
    int32_t first = island->patches.items[patch].first_block[kind],
            last = island->patches.items[patch].first_block[kind + 1];
    island->candidates.count = 0;
    for (int32_t base = first / BATCH * BATCH; base < last; base += BATCH)
        EACH_BIT (offset, blocks_meeting(island, base, first, last, island->patch_boxes.items, other))
            pair_block(island, base + (int32_t)offset, kind, &island->patches.items[other], other_kind);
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
