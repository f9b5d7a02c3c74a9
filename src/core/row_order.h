/* Where the rows that one rank holds belong in an array that is spread over all ranks. */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t first, count;
} Rows;

/* Part `index` of `parts` even parts of so many rows. */
static inline Rows rows_share(int64_t total, int64_t index, int64_t parts) {
    int64_t first = total * index / parts;
    return (Rows){first, total * (index + 1) / parts - first};
}

/* Its count is 0 or less where they share none. */
static inline Rows rows_in_both(Rows a, Rows b) {
    int64_t first = a.first > b.first ? a.first : b.first, end_a = a.first + a.count, end_b = b.first + b.count;
    return (Rows){first, (end_a < end_b ? end_a : end_b) - first};
}

typedef struct {
    enum { ROWS_BY_ID, ROWS_BY_VERTEX, ROWS_BY_RANGE, ROWS_BY_RANK, ROWS_SHARED } kind;
    int64_t count; /* of rows; of ranges for ROWS_BY_RANGE */
    const int64_t *ids;
    const Rows *ranges;
    /* For ROWS_BY_VERTEX, or NULL: the first row that each rank is to get, and last the total. */
    const int64_t *borders;
} RowOrder;

/* In ascending order of id (0 or more) over all ranks. Ids may have gaps and may repeat. */
static inline RowOrder rows_by_id(const int64_t *ids, int64_t count) {
    return (RowOrder){ROWS_BY_ID, count, .ids = ids};
}

/* The same where the ids are those of the cloth's vertices, each of which one rank has. */
static inline RowOrder rows_by_vertex(const int64_t *ids, int64_t count) {
    return (RowOrder){ROWS_BY_VERTEX, count, .ids = ids};
}

/* This rank's rows, end to end, fill these ranges. All ranks' ranges together cover the array once. */
static inline RowOrder rows_by_range(const Rows *ranges, int64_t range_count) {
    return (RowOrder){ROWS_BY_RANGE, range_count, .ranges = ranges};
}

/* Rank 0's rows, then rank 1's, and so on. */
static inline RowOrder rows_by_rank(int64_t count) { return (RowOrder){ROWS_BY_RANK, .count = count}; }

/* Every rank has the same few rows. */
static inline RowOrder rows_shared(int64_t count) { return (RowOrder){ROWS_SHARED, .count = count}; }
