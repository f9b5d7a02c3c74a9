#include "core/sort.h"

#include "core/memory.h"

/* A wider digit saves passes over a long run, but its counts must be cleared and summed for each. */
enum { NARROW_DIGIT = 8, WIDE_DIGIT = 11, SHORT_RUN = 64, LONG_RUN = 1 << 13 };

static void insertion_sort(Keyed *items, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        Keyed item = items[i];
        int64_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--) items[at] = items[at - 1];
        items[at] = item;
    }
}

static void sort_by_digit(const Keyed *from, Keyed *to, int64_t count, int shift, int bits) {
    int64_t next[(1 << WIDE_DIGIT) + 1], digits = 1 << bits;
    uint64_t mask = (uint64_t)digits - 1;
    CLEAR(next, digits + 1);
    for (int64_t i = 0; i < count; i++) next[(from[i].key >> shift & mask) + 1]++;
    for (int64_t digit = 0; digit < digits; digit++) next[digit + 1] += next[digit];
    for (int64_t i = 0; i < count; i++) to[next[from[i].key >> shift & mask]++] = from[i];
}

void sort_keyed(Keyed *items, int64_t count) {
    Keyed *spare = count > SHORT_RUN ? memory_resize(NULL, count, sizeof *spare) : NULL;
    sort_keyed_using(items, count, spare);
    free(spare);
}

void sort_keyed_using(Keyed *items, int64_t count, Keyed *spare) {
    if (count <= SHORT_RUN) {
        insertion_sort(items, count);
        return;
    }
    uint64_t varying = 0;
    for (int64_t i = 1; i < count; i++) varying |= items[i].key ^ items[0].key;
    Keyed *from = items, *to = spare;
    int bits = count < LONG_RUN ? NARROW_DIGIT : WIDE_DIGIT;
    for (int shift = 0; shift < 64 && varying >> shift; shift += bits) {
        shift += __builtin_ctzll(varying >> shift);
        sort_by_digit(from, to, count, shift, bits);
        Keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items) COPY(items, from, count);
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

static int compare_numbers(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
}

int64_t sort_distinct(int32_t *numbers, int64_t count) {
    if (count < 2) return count;
    qsort(numbers, (size_t)count, sizeof *numbers, compare_numbers);
    int64_t kept = 1;
    for (int64_t i = 1; i < count; i++)
        if (numbers[i] != numbers[kept - 1]) numbers[kept++] = numbers[i];
    return kept;
}

int64_t count_below(const void *items, int64_t count, size_t size, size_t offset, int64_t limit) {
    int64_t low = 0, high = count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        int64_t member;
        memcpy(&member, (const char *)items + (size_t)middle * size + offset, sizeof member);
        if (member < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
