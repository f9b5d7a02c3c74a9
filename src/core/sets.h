/* Disjoint sets, as an array in which each member names another of its set, and a root names itself. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

/* Shortens the way for later calls. */
static inline int32_t set_root(int32_t *root, int32_t member) {
    while (root[member] != member) member = root[member] = root[root[member]];
    return member;
}

/* In a new block, each member is alone. */
static inline int32_t *sets_create(int64_t count) {
    int32_t *sets = NEW(int32_t, count);
    for (int32_t member = 0; member < count; member++) sets[member] = member;
    return sets;
}

/* The lower root becomes that of both. */
static inline void sets_join(int32_t *sets, int32_t a, int32_t b) {
    a = set_root(sets, a);
    b = set_root(sets, b);
    sets[MAX(a, b)] = MIN(a, b);
}
