#include "core/rows.h"

#include <stdbool.h>
#include <string.h>

static inline __attribute__((always_inline)) void copy_rows(unsigned char *to, const unsigned char *from,
                                                            const int32_t *places, int64_t count, size_t size,
                                                            bool gathers) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + (size_t)(gathers ? i : places[i]) * size, from + (size_t)(gathers ? places[i] : i) * size, size);
}

/* The usual sizes are spelt out so that they compile to plain moves. */
static inline __attribute__((always_inline)) void copy_by_size(void *to, const void *from, const int32_t *places,
                                                               int64_t count, size_t size, bool gathers) {
    switch (size) {
    case 1:
        copy_rows(to, from, places, count, 1, gathers);
        break;
    case 4:
        copy_rows(to, from, places, count, 4, gathers);
        break;
    case 8:
        copy_rows(to, from, places, count, 8, gathers);
        break;
    case 12:
        copy_rows(to, from, places, count, 12, gathers);
        break;
    case 16:
        copy_rows(to, from, places, count, 16, gathers);
        break;
    case 32:
        copy_rows(to, from, places, count, 32, gathers);
        break;
    default:
        copy_rows(to, from, places, count, size, gathers);
    }
}

void rows_gather(void *to, const void *from, const int32_t *places, int64_t count, size_t size) {
    copy_by_size(to, from, places, count, size, true);
}

void rows_scatter(void *to, const int32_t *places, const void *from, int64_t count, size_t size) {
    copy_by_size(to, from, places, count, size, false);
}
