#include "core/memory.h"

#include "core/error.h"

#include <malloc.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, PAGE = 1 << 12, VAST = 1 << 24, FIRST_HEAP = 1 << 26, MOST_MAPPED_BLOCKS = 1 << 16 };

static void *granted(void *block, size_t bytes) {
    if (block) return block;
    fprintf(stderr, "throng: out of memory (asked for %zu bytes); use more ranks or nodes, and --resume\n", bytes);
    _Exit(STATUS_FAILED);
}

/* Kernels stream through vast blocks, and would spend much of their time looking up small pages. It is only advice. */
static void *in_huge_pages(void *block, size_t bytes) {
    size_t before = (uintptr_t)block % PAGE;
    if (bytes >= VAST) madvise((char *)block - before, bytes + before, MADV_HUGEPAGE);
    return block;
}

/* Never zero, so that every block is a real one. */
static size_t bytes_for(int64_t count, size_t size) {
    size_t bytes;
    if (count < 0 || __builtin_mul_overflow((size_t)count, size, &bytes) || bytes > PTRDIFF_MAX)
        granted(NULL, SIZE_MAX);
    return count && size ? (size_t)count * size : 1;
}

void *memory_zeroed(int64_t count, size_t size) {
    size_t bytes = bytes_for(count, size);
    return granted(calloc(1, bytes), bytes);
}

static void *in_cache_lines(size_t bytes) {
    return in_huge_pages(granted(aligned_alloc(CACHE_LINE, bytes), bytes), bytes);
}

void *memory_aligned(int64_t count, size_t size) {
    size_t bytes = (bytes_for(count, size) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return memset(in_cache_lines(bytes), 0, bytes);
}

void *memory_resize(void *block, int64_t count, size_t size) {
    size_t bytes = bytes_for(count, size);
    return in_huge_pages(granted(realloc(block, bytes), bytes), bytes);
}

void *memory_duplicate(const void *items, int64_t count, size_t size) {
    void *copy = memory_resize(NULL, count, size);
    return count > 0 ? memcpy(copy, items, (size_t)count * size) : copy;
}

char *memory_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return granted(length < 0 ? NULL : text, strlen(format));
}

void memory_reuse_large_blocks(void) {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    free(memory_resize(NULL, FIRST_HEAP, 1)); /* the heap keeps the advice, and only what is touched takes memory */
}

void memory_keep_large_blocks_apart(void) {
    malloc_trim(0);
    mallopt(M_MMAP_MAX, MOST_MAPPED_BLOCKS);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

/* Not from getrusage, whose figure survives exec and so may be that of the program that started this one. */
int64_t memory_peak(void) {
    FILE *status = fopen("/proc/self/status", "r");
    if (!status) return 0;
    static const char KEY[] = "VmHWM:";
    int64_t kilobytes = 0;
    for (char line[256]; !kilobytes && fgets(line, sizeof line, status);)
        if (strncmp(line, KEY, strlen(KEY)) == 0) kilobytes = strtoll(line + strlen(KEY), NULL, 10);
    fclose(status);
    return kilobytes * 1024;
}

void *array_grow(void *items, int64_t *capacity, int64_t wanted, size_t size) {
    int64_t before = *capacity, grown = before + before / 2 + 8;
    *capacity = wanted > grown ? wanted : grown;
    if (size % CACHE_LINE) return memory_resize(items, *capacity, size);
    void *moved = in_cache_lines(bytes_for(*capacity, size));
    if (items) memcpy(moved, items, (size_t)before * size);
    free(items);
    return moved;
}

void *array_renew(void *items, int64_t *capacity, int64_t wanted, size_t size) {
    if (items && wanted <= *capacity) return items;
    free(items);
    *capacity = wanted + wanted / 16;
    return memory_aligned(*capacity, size);
}
