/* Grouping items by a small key, in the order in which they come: count each, open the buckets, and take a place for
 * each. Then bucket k runs from `first[k]` to `first[k + 1]`. */
#pragma once

#include "core/memory.h"

/* `first` is a new block, which the caller keeps or frees. */
typedef struct {
    int32_t *first;
    int64_t count;
} Buckets;

static inline Buckets buckets_create(int64_t count) { return (Buckets){NEW(int32_t, count + 2), count}; }

static inline void buckets_count(Buckets buckets, int64_t key) { buckets.first[key + 2]++; }

/* Returns how many items were counted. */
static inline int32_t buckets_open(Buckets buckets) {
    for (int64_t key = 0; key < buckets.count; key++) buckets.first[key + 2] += buckets.first[key + 1];
    return buckets.first[buckets.count + 1];
}

static inline int32_t buckets_take(Buckets buckets, int64_t key) { return buckets.first[key + 1]++; }
