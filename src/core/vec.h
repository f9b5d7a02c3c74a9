/* Vectors, boxes and affine maps in double precision. Only exactly rounded operations are used. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#ifndef MIN /* GLib has the same two */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

static inline double clamp(double value, double low, double high) { return MIN(MAX(value, low), high); }

typedef struct {
    double x, y, z;
} Vec3;

static inline Vec3 vec_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3 vec_sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3 vec_scale(Vec3 a, double s) { return (Vec3){a.x * s, a.y * s, a.z * s}; }
static inline Vec3 vec_mul(Vec3 a, Vec3 b) { return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z}; }
static inline Vec3 vec_along(Vec3 from, Vec3 direction, double s) { return vec_add(from, vec_scale(direction, s)); }
static inline Vec3 vec_lerp(Vec3 a, Vec3 b, double s) { return vec_along(a, vec_sub(b, a), s); }
static inline Vec3 vec_min(Vec3 a, Vec3 b) { return (Vec3){MIN(a.x, b.x), MIN(a.y, b.y), MIN(a.z, b.z)}; }
static inline Vec3 vec_max(Vec3 a, Vec3 b) { return (Vec3){MAX(a.x, b.x), MAX(a.y, b.y), MAX(a.z, b.z)}; }
static inline Vec3 vec_all(double s) { return (Vec3){s, s, s}; }
static inline double vec_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vec_length(Vec3 a) { return sqrt(vec_dot(a, a)); }
static inline double vec_distance(Vec3 a, Vec3 b) { return vec_length(vec_sub(a, b)); }
static inline double vec_axis(Vec3 a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }
static inline bool vec_finite(Vec3 a) { return isfinite(a.x) && isfinite(a.y) && isfinite(a.z); }

static inline Vec3 vec_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Zero stays zero. */
static inline Vec3 vec_unit(Vec3 a) {
    double length = vec_length(a);
    return length > 0 ? vec_scale(a, 1 / length) : a;
}

/* Four floats that kernels load and store together: a vector and one number that goes with it. */
typedef struct {
    float x, y, z, w;
} Row;

/* The hottest kernels name a row by its offset in this many bytes, the most by which x86 scales an index for free. */
enum { OFFSET_UNIT = 8, OFFSETS_PER_ROW = sizeof(Row) / OFFSET_UNIT };

static inline int32_t offset_of_row(int32_t row) { return row * OFFSETS_PER_ROW; }
static inline int32_t row_at_offset(int32_t offset) { return (int32_t)((uint32_t)offset / OFFSETS_PER_ROW); }

static inline Vec3 row_vec(Row row) { return (Vec3){row.x, row.y, row.z}; }
static inline Row row_of(Vec3 a, float w) { return (Row){(float)a.x, (float)a.y, (float)a.z, w}; }

static inline Vec3 floats_vec(const float floats[3]) { return (Vec3){floats[0], floats[1], floats[2]}; }

static inline void floats_set(float floats[3], Vec3 a) {
    floats[0] = (float)a.x;
    floats[1] = (float)a.y;
    floats[2] = (float)a.z;
}

typedef struct {
    int32_t corner[3];
} Triangle;

typedef struct {
    Vec3 low, high;
} Box;

static inline Box box_empty(void) { return (Box){vec_all(INFINITY), vec_all(-INFINITY)}; }
static inline bool box_is_empty(Box box) { return box.low.x > box.high.x; }
static inline Box box_with(Box box, Vec3 point) { return (Box){vec_min(box.low, point), vec_max(box.high, point)}; }
static inline Box box_union(Box a, Box b) { return (Box){vec_min(a.low, b.low), vec_max(a.high, b.high)}; }
static inline Box box_grown(Box a, double by) {
    return (Box){vec_sub(a.low, vec_all(by)), vec_add(a.high, vec_all(by))};
}
static inline Vec3 box_centre(Box box) { return vec_scale(vec_add(box.low, box.high), 0.5); }
static inline Vec3 box_size(Box box) { return vec_sub(box.high, box.low); }

static inline bool box_overlaps(Box a, Box b) {
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y &&
           a.low.z <= b.high.z && b.low.z <= a.high.z;
}

static inline bool box_contains(Box box, Vec3 point) { return box_overlaps(box, (Box){point, point}); }

static inline int box_longest_axis(Box box) {
    Vec3 size = box_size(box);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

/* Where the three axes and the origin go. */
typedef struct {
    Vec3 x, y, z, origin;
} Affine;

static inline Affine affine_identity(void) { return (Affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}; }

static inline Vec3 affine_direction(const Affine *map, Vec3 a) {
    return vec_along(vec_along(vec_scale(map->x, a.x), map->y, a.y), map->z, a.z);
}

static inline Vec3 affine_point(const Affine *map, Vec3 a) { return vec_add(affine_direction(map, a), map->origin); }

/* Scales, then turns by degrees about the fixed x, y and z axes, then moves. */
Affine affine_place(Vec3 position, Vec3 degrees, Vec3 scale);
/* The map that applies `inner` first. */
Affine affine_compose(const Affine *outer, const Affine *inner);
Affine affine_inverse(const Affine *map);
Box affine_box(const Affine *map, Box box);
