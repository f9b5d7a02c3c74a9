/* The one-lane build of core/wide.h. It defines what each operation means; the others must give its bits. */
#pragma once

#define WIDE_NAME(kernel) kernel##_scalar

typedef float Wide;
typedef uint32_t WideInt;
typedef bool WideMask;

typedef struct {
    Wide x, y, z, w;
} WideRow;

WIDE_INLINE Wide wide_all(float value) { return value; }
WIDE_INLINE WideInt wide_int_all(int32_t value) { return (WideInt)value; }
/* 0, 1, 2, ... */
WIDE_INLINE WideInt wide_int_lanes(void) { return 0; }
WIDE_INLINE Wide wide_fma(Wide a, Wide b, Wide c) { return __builtin_fmaf(a, b, c); }
WIDE_INLINE Wide wide_sqrt(Wide a) { return __builtin_sqrtf(a); }
/* Both give `b` for equal values and for NaN. */
WIDE_INLINE Wide wide_min(Wide a, Wide b) { return a < b ? a : b; }
WIDE_INLINE Wide wide_max(Wide a, Wide b) { return a > b ? a : b; }
WIDE_INLINE WideInt wide_int_min(WideInt a, WideInt b) { return (int32_t)a < (int32_t)b ? a : b; }
WIDE_INLINE WideInt wide_int_max(WideInt a, WideInt b) { return (int32_t)a > (int32_t)b ? a : b; }
WIDE_INLINE Wide wide_from_int(WideInt a) { return (float)(int32_t)a; }

/* To the nearest, ties to even; INT32_MIN when out of range. */
WIDE_INLINE WideInt wide_round(Wide a) {
    return __builtin_fabsf(a) < 0x1p31f ? (WideInt)(int32_t)__builtin_rintf(a) : UINT32_C(1) << 31;
}

WIDE_INLINE WideMask wide_less(Wide a, Wide b) { return a < b; }
WIDE_INLINE WideMask wide_at_most(Wide a, Wide b) { return a <= b; }
WIDE_INLINE WideMask wide_int_less(WideInt a, WideInt b) { return (int32_t)a < (int32_t)b; }
WIDE_INLINE WideMask wide_int_equal(WideInt a, WideInt b) { return a == b; }
WIDE_INLINE WideMask wide_int_unequal_in(WideMask lanes, WideInt a, WideInt b) { return lanes && a != b; }
/* Has none of the bits. */
WIDE_INLINE WideMask wide_int_lacks(WideInt a, WideInt bits) { return !(a & bits); }
WIDE_INLINE WideMask wide_int_negative(WideInt a) { return a >> 31; }
WIDE_INLINE WideMask mask_and(WideMask a, WideMask b) { return a && b; }
WIDE_INLINE WideMask mask_or(WideMask a, WideMask b) { return a || b; }
WIDE_INLINE WideMask mask_not(WideMask a) { return !a; }
/* Bit i is lane i. */
WIDE_INLINE unsigned mask_bits(WideMask a) { return a; }
WIDE_INLINE WideMask mask_from_bits_at(unsigned bits, int first) { return bits >> first & 1; }
WIDE_INLINE Wide wide_select(WideMask mask, Wide yes, Wide no) { return mask ? yes : no; }

/* The lanes whose bits are set, moved to the front in order; the lanes after them are unspecified. */
WIDE_INLINE Wide wide_pick(unsigned lanes, Wide a) {
    (void)lanes;
    return a;
}

/* One 32-bit item a lane. Where several numbers go together, rows are much faster. */
WIDE_INLINE Wide wide_gather(const void *items, WideInt index) {
    Wide value;
    memcpy(&value, (const char *)items + (ptrdiff_t)(int32_t)index * 4, sizeof value);
    return value;
}

/* A WideRow is packed while its rows lie in it whole, as in memory, and not yet as a vector of each number. What treats
 * all numbers alike can be done in either form. This turns one into the other. */
WIDE_INLINE WideRow wide_transposed(WideRow r) { return r; }

/* Part 0 to 3 of the packed rows, a lane each, that start `index` times `unit` bytes on. */
WIDE_INLINE Wide wide_gather_part(const void *rows, const int32_t *index, int unit, int part) {
    return wide_gather(ROW_AT(rows, *index, unit), (WideInt)part);
}

/* The same of one row in all lanes. */
WIDE_INLINE WideInt wide_part_all(Quad row, int part) { return row[part]; }

/* Of packed rows of signed integers, the least of each of their four numbers. */
WIDE_INLINE Quad wide_least_row(const WideInt parts[4]) { return (Quad){parts[0], parts[1], parts[2], parts[3]}; }

/* Where lanes name one row, the last wins. */
WIDE_INLINE void wide_scatter_spaced(void *rows, const int32_t *index, int unit, WideRow row) {
    memcpy(ROW_AT(rows, *index, unit), &row, sizeof row);
}

/* Consecutive rows. */
WIDE_INLINE WideRow wide_load_rows(const void *rows) {
    WideRow row;
    memcpy(&row, rows, sizeof row);
    return row;
}

WIDE_INLINE void wide_store_rows(void *rows, WideRow row) { memcpy(rows, &row, sizeof row); }
