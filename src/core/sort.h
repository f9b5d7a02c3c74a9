/* The one sort: stable, by a 64-bit key, in linear time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    int64_t value;
} Keyed;

void sort_keyed(Keyed *items, int64_t count);
/* The same with room for as many items, for a caller that sorts often: a large block is slow to come by. */
void sort_keyed_using(Keyed *items, int64_t count, Keyed *spare);

/* The first of the sorted items whose key is at least `key`; `count` if there is none. */
int64_t sort_find(const Keyed *items, int64_t count, uint64_t key);

/* Sorts numbers, and returns how many are left without those that repeat. */
int64_t sort_distinct(int32_t *numbers, int64_t count);

/* A key that orders as the number does. */
static inline uint64_t sort_key_of(double number) {
    union {
        double number;
        uint64_t bits;
    } both = {number};
    return both.bits >> 63 ? ~both.bits : both.bits | UINT64_C(1) << 63;
}

/* The number of items, in ascending order of the int64_t at `offset`, in which that member is under `limit`. */
int64_t count_below(const void *items, int64_t count, size_t size, size_t offset, int64_t limit);
