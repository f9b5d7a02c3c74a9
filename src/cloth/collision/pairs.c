#include "cloth/collision/pairs.h"

#include "core/sort.h"
#include "scene/common.h"

int64_t pairs_last_flagged(const Columns *pairs, int64_t before, const uint8_t *flags) {
    if (!before) return NONE;
    const int32_t *a = columns_int(pairs, 0, 0), *b = columns_int(pairs, 1, 0), *c = columns_int(pairs, 2, 0),
                  *d = columns_int(pairs, 3, 0);
    int64_t line = before - 1;
    while (line >= 0 && !(flags[a[line]] | flags[b[line]] | flags[c[line]] | flags[d[line]])) line--;
    return line;
}

void pairs_keep_flagged(Columns *pairs, const uint8_t *flags) {
    if (!pairs->count) return;
    int32_t *a = columns_int(pairs, 0, 0), *b = columns_int(pairs, 1, 0), *c = columns_int(pairs, 2, 0),
            *d = columns_int(pairs, 3, 0);
    int64_t kept = 0;
    for (int64_t line = 0, end = pairs->count; line < end; line++) {
        const int32_t rows[] = {a[line], b[line], c[line], d[line]};
        a[kept] = rows[0], b[kept] = rows[1], c[kept] = rows[2], d[kept] = rows[3];
        kept += (flags[rows[0]] | flags[rows[1]] | flags[rows[2]] | flags[rows[3]]) != 0;
    }
    pairs->count = kept;
}

void line_weights(PairKind kind, const Columns *table, int64_t line, double weights[4]) {
    double s = *columns_float(table, NEAR_S, line), t = *columns_float(table, NEAR_T, line);
    const double of_kind[PAIR_KINDS][4] = {{1, s + t - 1, -s, -t}, {1 - s, s, t - 1, -t}};
    COPY(weights, of_kind[kind], 4);
}

Vec3 line_between(PairKind kind, const Columns *table, int64_t line, const Row *rows) {
    double weights[4];
    line_weights(kind, table, line, weights);
    Vec3 between = {0, 0, 0};
    for (int k = 0; k < 4; k++) between = vec_along(between, row_vec(rows[*columns_int(table, k, line)]), weights[k]);
    return between;
}

void garment_pairs_make_distinct(GarmentPairs *pairs) {
    int64_t count = pairs->count;
    Keyed *sorted = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) {
        GarmentPair pair = pairs->items[i];
        sorted[i].key = (uint64_t)MIN(pair.garment, pair.other) << 32 | (uint64_t)MAX(pair.garment, pair.other);
    }
    sort_keyed(sorted, count);
    pairs->count = 0;
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || sorted[i].key != sorted[i - 1].key)
            pairs->items[pairs->count++] =
                (GarmentPair){(int64_t)(sorted[i].key >> 32), (int64_t)(sorted[i].key & UINT32_MAX)};
    free(sorted);
}
