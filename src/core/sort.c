#include "core/sort.h"

#include "core/memory.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, SHORT_RUN = 64 };

static void insertion_sort(Keyed *items, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        Keyed item = items[i];
        int64_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--) items[at] = items[at - 1];
        items[at] = item;
    }
}

static void sort_by_digit(const Keyed *from, Keyed *to, int64_t count, int shift) {
    int64_t next[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; i++) next[(from[i].key >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++) next[digit + 1] += next[digit];
    for (int64_t i = 0; i < count; i++) to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
}

void sort_keyed(Keyed *items, int64_t count) {
    if (count <= SHORT_RUN) {
        insertion_sort(items, count);
        return;
    }
    uint64_t varying = 0;
    for (int64_t i = 1; i < count; i++) varying |= items[i].key ^ items[0].key;
    Keyed *spare = memory_resize(NULL, count, sizeof *spare), *from = items, *to = spare;
    for (int shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        shift += __builtin_ctzll(varying >> shift);
        sort_by_digit(from, to, count, shift);
        Keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items) COPY(items, from, count);
    free(spare);
}

int64_t sort_find(const Keyed *items, int64_t count, uint64_t key) {
    int64_t low = 0, high = count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
