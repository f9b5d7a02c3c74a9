#include "cloth/solids/faces_wide.h"

/* A vertex takes the weighted mean of its contacts' shifts, as if they weighed at least this. A lone contact is then
 * nearly resolved in one pass wherever it lies in its triangle, and no corner moves further than the contact asks. */
static const float LEAST_WEIGHT = 0.34f;
/* Metres of depth that are left alone. */
static const float TOLERANCE = 2e-7f;

void WIDE_NAME(faces_bound_query)(FaceQuery *query, const IslandLayout *layout, const IslandPatch *patch) {
    const FeatureKind kinds[] = {FEATURE_VERTEX, FEATURE_RIM};
    Wide3 low = wide3_zero(), high = wide3_zero();
    for (int k = 0; k < COUNT_OF(kinds); k++)
        for (int32_t block = patch->first_block[kinds[k]]; block < patch->first_block[kinds[k] + 1]; block++)
            for (int at = 0; at < BATCH; at += WIDE_LANES) {
                const int32_t *rows = layout->blocks.items[block].corner[0] + at;
                Wide3 from = corner_starts(query, rows), to = wide3_add(from, wide3_of(CORNER_ROWS(query, move, rows)));
                low = wide3_min(low, wide3_min(from, to));
                high = wide3_max(high, wide3_max(from, to));
            }
    query->bounds = box_of_lanes(query->origin, low, high);
}

WIDE_INLINE Row metres_of(Quad fixed, float sign) {
    float unit = sign * FIXED_METRES;
    return (Row){(float)(int32_t)fixed[0] * unit, (float)(int32_t)fixed[1] * unit, (float)(int32_t)fixed[2] * unit, 0};
}

void WIDE_NAME(faces_bound_blocks)(const FaceQuery *query, FaceBounds *bounds) {
    const Quad origin = {query->origin_row.x, query->origin_row.y, query->origin_row.z, 0};
    for (int32_t i = 0; i < query->block_count; i++) {
        const FeatureBlock *block = &query->blocks[i];
        if (i + 3 < query->block_count) wide_fetch((const char *)(block + 3), 3 * sizeof *block->corner);
        WideInt least[4], least_negated[4];
#pragma GCC unroll 4
        for (int part = 0; part < 4; part++) {
            WideInt low = wide_int_all(INT32_MAX), high = wide_int_all(-INT32_MAX);
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++)
                for (int at = 0; at < BATCH; at += WIDE_LANES) {
                    WideInt rows = wide_bits(wide_gather_part(query->start, block->corner[k] + at, sizeof(Row), part)) -
                                   wide_part_all(origin, part);
                    low = wide_int_min(low, rows);
                    high = wide_int_max(high, rows);
                }
            least[part] = low;
            least_negated[part] = -high;
        }
        bounds[i].low = metres_of(wide_least_row(least), 1);
        bounds[i].high = metres_of(wide_least_row(least_negated), -1);
    }
    for (int32_t i = 0; i < query->block_count; i++) {
        const int32_t *rows = query->blocks[i].corner[0];
        /* The first and the last triangle lie far apart. */
        Row one = query->corners[rows[0]].move,
            other = query->corners[rows[__builtin_popcount(query->used_lanes[i]) - 1]].move;
        bounds[i].move = (Row){(one.x + other.x) / 2, (one.y + other.y) / 2, (one.z + other.z) / 2, 0};
    }
}

WIDE_INLINE Wide cells(const Columns *contacts, int column, int64_t line) {
    return wide_load(columns_float(contacts, column, line));
}

WIDE_INLINE Wide3 cells3(const Columns *contacts, int column, int64_t line) {
    return (Wide3){cells(contacts, column, line), cells(contacts, column + 1, line), cells(contacts, column + 2, line)};
}

WIDE_INLINE void add_shifts(RowSums sums, const Columns *contacts, int64_t line, WideMask active, Wide3 shift) {
    Quad parts[3][WIDE_LANES], *totals = (Quad *)sums.items;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Wide weight = cells(contacts, FACE_WEIGHT + k, line);
        Wide3 part = wide3_scale(shift, weight * FIXED_PER_METRE);
        wide_store_rows(parts[k],
                        (WideRow){wide_of_bits(wide_round(part.x)), wide_of_bits(wide_round(part.y)),
                                  wide_of_bits(wide_round(part.z)), wide_of_bits(wide_round(weight * SUM_WEIGHT) | 1)});
    }
    EACH_BIT (lane, mask_bits(active)) {
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) totals[*columns_int(contacts, FACE_ROW + k, line + lane)] += parts[k][lane];
    }
}

WIDE_INLINE Wide3 relative_move(const Columns *contacts, int64_t line, const Row *move, float share) {
    Wide3 corner[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) corner[k] = wide3_of(wide_gather_rows(move, columns_int(contacts, FACE_ROW + k, line)));
    Wide3 moved = wide3_mixed(corner[0], corner[1], corner[2], cells3(contacts, FACE_WEIGHT, line));
    return wide3_along(moved, cells3(contacts, FACE_MOTION, line), wide_all(-share));
}

void WIDE_NAME(faces_carry_on)(const Columns *contacts, const Row *move, float share) {
    for (int64_t line = 0; line < contacts->count; line += WIDE_LANES) {
        Wide opening = wide3_dot(cells3(contacts, FACE_NORMAL, line), relative_move(contacts, line, move, share));
        wide_store(columns_float(contacts, FACE_GAP, line), cells(contacts, FACE_GAP, line) + opening);
    }
}

/* Friction pulls toward the spot of the solid where the step began. */
bool WIDE_NAME(faces_relax)(RowSums sums, const Columns *shared, const Row *move, float share, float mended) {
    const Columns table = *shared, *contacts = &table;
    bool any = false;
    for (int64_t line = 0; line < contacts->count; line += WIDE_LANES) {
        Wide3 relative = relative_move(contacts, line, move, share);
        Wide3 normal = cells3(contacts, FACE_NORMAL, line);
        Wide gap = cells(contacts, FACE_GAP, line);
        Wide opening = wide3_dot(normal, relative), depth = -(wide_max(gap, gap * mended) + opening);
        WideMask active = mask_and(mask_first(contacts->count - line), wide_less(wide_all(TOLERANCE), depth));
        if (!mask_any(active)) continue;
        Wide3 slip = wide3_along(relative, normal, -opening);
        Wide grip = wide_min(cells(contacts, FACE_FRICTION, line) * depth, cells(contacts, FACE_GRIP, line));
        Wide held_back = wide_min(grip / (wide3_length(slip) + TINY), wide_all(1));
        add_shifts(sums, contacts, line, active, wide3_along(wide3_scale(normal, depth), slip, -held_back));
        any = true;
    }
    return any;
}

WIDE_INLINE void apply_sums(FixedRow *sums, Row *moves) {
    WideInt any = wide_int_all(0);
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) any |= wide_int_load(&sums->x + (ptrdiff_t)k * WIDE_LANES);
    if (!mask_any(mask_not(wide_int_lacks(any, any)))) return;
    WideRow sum = wide_load_rows(sums);
    WideMask pushed = wide_int_less(wide_int_all(0), wide_bits(sum.w));
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) wide_store(&sums->x + (ptrdiff_t)k * WIDE_LANES, wide_zero());
    WideRow move = wide_load_rows(moves);
    Wide weight = wide_max(wide_from_int(wide_bits(sum.w)) / SUM_WEIGHT, wide_all(LEAST_WEIGHT));
    Wide3 total = {wide_from_int(wide_bits(sum.x)), wide_from_int(wide_bits(sum.y)), wide_from_int(wide_bits(sum.z))};
    Wide3 moved = wide3_along(wide3_of(move), total, FIXED_METRES / weight);
    pushed = mask_and(pushed, wide_less(wide_zero(), move.w));
    wide_store_rows(moves, wide3_row(wide3_select(pushed, moved, wide3_of(move)), move.w));
}

void WIDE_NAME(faces_apply)(Indices batches, Row *move, RowSums sums) {
    ARRAY_EACH (first, batches)
        for (int32_t row = *first; row < *first + BATCH; row += WIDE_LANES) apply_sums(sums.items + row, move + row);
}
