/* Small types that all parts of a scene use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In place of an index, where there is no such thing. */
enum { NONE = -1 };

/* In place of a value that is never negative, where the scene leaves it to be inherited or chosen by the solver. */
enum { UNSET = -1 };

static inline bool is_set(double value) { return value >= 0; }

/* One bit for each group name; bit 0 is `default`. Two things meet only if they share a bit. */
typedef uint64_t Groups;

/* What a draw lies between; both ends are equal for a plain value. */
typedef struct {
    double low, high;
} Range;
