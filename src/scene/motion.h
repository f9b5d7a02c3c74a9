/* Where things are and when: placements, keyed motion and spans of time. All of it is a pure function of time. */
#pragma once

#include "core/memory.h"
#include "core/vec.h"

typedef struct {
    Vec3 position;
    Vec3 rotation; /* degrees about the fixed x, then y, then z axis */
    Vec3 scale;
} Placement;

static inline Placement placement_identity(void) { return (Placement){.scale = {1, 1, 1}}; }
static inline Affine placement_affine(Placement at) { return affine_place(at.position, at.rotation, at.scale); }

/* Every key is whole: what the file left out was filled in from the other keys, or else from the object's own. */
typedef struct {
    double time;
    Placement placement;
} Key;

/* In strictly ascending time. */
typedef ARRAY(Key) Keys;

typedef struct {
    Placement own; /* applies when there are no keys */
    Keys keys;
} Motion;

/* Linear between keys, and held before the first and after the last. */
Placement motion_placement(const Motion *motion, double time);
Affine motion_affine(const Motion *motion, double time);
/* False only if the placement is the same at all times from `from` to `to`. */
bool motion_changes(const Motion *motion, double from, double to);

/* A moment between two of a list of ascending times; `share` of the way from `before` to `after`. */
typedef struct {
    int64_t before, after;
    double share;
} Between;

/* The times are the first member of each of `count` items, `stride` bytes apart. Held beyond both ends. */
Between between_times(const void *items, int64_t count, size_t stride, double time);

/* From `from` up to but not including `to`. Either may be infinite. */
typedef struct {
    double from, to;
} Span;

static inline Span span_always(void) { return (Span){-INFINITY, INFINITY}; }
static inline bool span_holds(Span span, double time) { return span.from <= time && time < span.to; }
