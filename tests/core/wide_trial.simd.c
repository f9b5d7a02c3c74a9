#include "core/wide_trial.h"

#include "core/memory.h"
#include "core/wide.h"

typedef struct {
    TrialOutput *out;
    int at, count;
} Record;

static void note(Record *record, const Wide *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) wide_store(&record->out->results[record->count++][record->at], values[i]);
}

#define NOTE(record, ...) note(record, (Wide[]){__VA_ARGS__}, COUNT_OF(((Wide[]){__VA_ARGS__})))

WIDE_INLINE Wide shown(WideMask mask) { return wide_or_zero(mask, wide_all(1)); }

static void try_floats(Record *record, Wide a, Wide b, Wide c) {
    NOTE(record, a + b, a - b, a * b, a / b, -a, wide_fma(a, b, c), wide_sqrt(a), wide_abs(a));
    NOTE(record, wide_min(a, b), wide_max(a, b), wide_clamp(a, b, c), wide_select(wide_less(a, b), b, c));
    Wide3 u = {a, b, c}, v = wide3_add((Wide3){c, a, b}, wide3_all((Vec3){0.1, 0.2, 0.3}));
    Wide3 mixed = wide3_select(wide_less(a, c), wide3_cross(u, v), wide3_along(wide3_sub(u, v), wide3_scale(u, b), c));
    NOTE(record, wide3_dot(u, v), wide3_length(u), mixed.x, mixed.y, mixed.z);
}

static void try_integers(Record *record, WideInt i, WideInt j, Wide a) {
    WideInt values[] = {i + j,
                        i - j,
                        i * j,
                        (i & j) ^ (i | j),
                        i << 3,
                        i >> 5,
                        wide_int_min(i, j),
                        wide_int_max(i, j),
                        wide_round(a),
                        wide_int_lanes() + wide_int_all(record->at),
                        wide_int_select(wide_int_negative(i), i, j)};
    /* By halves, because the bits of a whole integer may spell a NaN. */
    for (int k = 0; k < COUNT_OF(values); k++)
        NOTE(record, wide_from_int(values[k] >> 16), wide_from_int(values[k] & 0xffffU));
    NOTE(record, wide_from_int(i));
}

static void try_masks(Record *record, const TrialInput *in, Wide a, Wide b, WideInt i, WideInt j) {
    WideMask less = wide_less(a, b), below = wide_int_less(i, j);
    NOTE(record, shown(less), shown(wide_at_most(a, b)), shown(below), shown(wide_int_equal(i, j)));
    NOTE(record, shown(mask_and(less, below)), shown(mask_or(less, wide_int_negative(j))), shown(mask_not(less)));
    NOTE(record, shown(wide_int_unequal_in(less, i & 1, j & 1)), shown(wide_int_lacks(i, j & 0x80000001U)));
    NOTE(record, shown(mask_from_bits((unsigned)in->i[0] >> record->at)),
         shown(mask_first(MAX(in->left - record->at, 0))));
    TrialOutput *out = record->out;
    out->less_bits |= mask_bits(less) << record->at;
    wide_store(out->kept + out->kept_count, wide_compress(less, a));
    wide_int_store(out->kept_integers + out->kept_count, wide_int_compress(less, i));
    if (mask_any(less)) out->kept_count += mask_count(less);
}

static void try_rows(Record *record, const TrialInput *in) {
    const int32_t *index = in->row + record->at;
    WideRow gathered = wide_gather_rows(in->rows, index), loaded = wide_load_rows(in->rows + record->at);
    NOTE(record, wide_gather(in->rows, wide_int_load(index)), gathered.x, gathered.y, gathered.z, gathered.w);
    NOTE(record, loaded.x, loaded.y, loaded.z, loaded.w);
    wide_scatter_spaced(record->out->scattered, index, sizeof(Row), wide3_row(wide3_of(loaded), gathered.w));
    wide_store_rows(record->out->stored + record->at, gathered);
}

static void try_packed_rows(Record *record, const TrialInput *in) {
    const int32_t *index = in->row + record->at;
    WideRows both = wide_gather_both(in->rows, in->rows + 3, index, sizeof(Row) / 2);
    NOTE(record, both.first.x, both.first.w, both.second.y, both.second.z);
    Quad added;
    memcpy(&added, in->i, sizeof added);
    WideInt parts[4];
    for (int part = 0; part < 4; part++)
        parts[part] = wide_bits(wide_gather_part(in->rows, index, sizeof(Row), part)) + wide_part_all(added, part);
    Quad least = wide_least_row(parts);
    int32_t *so_far = record->out->least;
    for (int k = 0; k < 4; k++) so_far[k] = record->at ? MIN(so_far[k], (int32_t)least[k]) : (int32_t)least[k];
}

void WIDE_NAME(wide_trial)(const TrialInput *in, TrialOutput *out) {
    *out = (TrialOutput){0};
    for (int at = 0; at < BATCH; at += WIDE_LANES) {
        Record record = {out, at, 0};
        Wide a = wide_load(in->a + at), b = wide_load(in->b + at);
        WideInt i = wide_int_load(in->i + at), j = wide_int_load(in->j + at);
        try_floats(&record, a, b, wide_load(in->c + at));
        try_integers(&record, i, j, a);
        try_masks(&record, in, a, b, i, j);
        try_rows(&record, in);
        try_packed_rows(&record, in);
    }
}
