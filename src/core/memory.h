/* Allocation and the one growable array. Counts are signed 64-bit numbers; blocks are released with free().
 *
 * Running out of memory is the one failure that does not travel up as a value: a rank that cannot allocate cannot
 * join the next exchange either, so it says so and exits with status 1, and the launcher ends the others. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *memory_zeroed(int64_t count, size_t size) __attribute__((returns_nonnull, malloc));
/* Zeroed, and aligned to a cache line. */
void *memory_aligned(int64_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *memory_resize(void *block, int64_t count, size_t size) __attribute__((returns_nonnull));
void *memory_duplicate(const void *items, int64_t count, size_t size) __attribute__((returns_nonnull, malloc));
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull, malloc));

/* For a program to call at its start. Large blocks come and go with every frame that is written. Left in the heap,
 * their holes would swell a rank, and zeroed ones would take memory that is never used. */
void memory_keep_large_blocks_apart(void);
/* Undoes that until it is called again. Each stage of set-up frees large blocks and the next wants others, and pages
 * that are fresh from the system cost more than most of the work that is done in them. */
void memory_reuse_large_blocks(void);

/* The most bytes that this process has had resident, or 0 if the system does not say. */
int64_t memory_peak(void);

#define NEW(Type, count) ((Type *)memory_zeroed(count, sizeof(Type)))
#define NEW_ALIGNED(Type, count) ((Type *)memory_aligned(count, sizeof(Type)))
#define COUNT_OF(fixed) ((int64_t)(sizeof(fixed) / sizeof *(fixed)))
#define COPY(to, from, count) ((count) > 0 ? (void)memmove(to, from, (size_t)(count) * sizeof *(to)) : (void)0)
#define CLEAR(items, count) ((count) > 0 ? (void)memset(items, 0, (size_t)(count) * sizeof *(items)) : (void)0)

/* A zeroed array is empty. Growing may move `items`. Items of whole cache lines are aligned to one. */
#define ARRAY(Type)                                                                                                    \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        int64_t count, capacity;                                                                                       \
    }

void *array_grow(void *items, int64_t *capacity, int64_t wanted, size_t size) __attribute__((returns_nonnull));
void *array_renew(void *items, int64_t *capacity, int64_t wanted, size_t size) __attribute__((returns_nonnull));

static inline void *array_with_room(void *items, int64_t *capacity, int64_t wanted, size_t size) {
    return items && wanted <= *capacity ? items : array_grow(items, capacity, wanted, size);
}

#define ARRAY_RESERVE(array, wanted)                                                                                   \
    ((array).items = array_with_room((array).items, &(array).capacity, wanted, sizeof *(array).items))
/* New items are not initialised. */
#define ARRAY_RESIZE(array, wanted) ((array).count = (wanted), ARRAY_RESERVE(array, (array).count))
/* As ARRAY_RESIZE, for arrays that kernels stream through: aligned to a cache line, and the old items are lost. */
#define ARRAY_RENEW(array, wanted)                                                                                     \
    ((array).count = (wanted),                                                                                         \
     (array).items = array_renew((array).items, &(array).capacity, (array).count, sizeof *(array).items))
#define ARRAY_PUSH(array, ...) (ARRAY_RESERVE(array, (array).count + 1), (array).items[(array).count++] = (__VA_ARGS__))
#define ARRAY_FREE(array) (free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)
#define ARRAY_EACH(item, array)                                                                                        \
    for (__typeof__(&*(array).items) item = (array).items; item && item < (array).items + (array).count; item++)

typedef ARRAY(int32_t) Indices;
typedef ARRAY(int64_t) Ids;
typedef ARRAY(unsigned char) Bytes;

static inline void bytes_append(Bytes *bytes, const void *data, size_t size) {
    ARRAY_RESERVE(*bytes, bytes->count + (int64_t)size);
    if (size) memcpy(bytes->items + bytes->count, data, size);
    bytes->count += (int64_t)size;
}
