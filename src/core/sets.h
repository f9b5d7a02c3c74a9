/* Disjoint sets, as an array in which each member names another of its set, and a root names itself. */
#pragma once

#include <stdint.h>

/* Shortens the way for later calls. */
static inline int32_t set_root(int32_t *root, int32_t member) {
    while (root[member] != member) member = root[member] = root[root[member]];
    return member;
}
