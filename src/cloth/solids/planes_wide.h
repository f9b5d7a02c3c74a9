/* Planes and bounds a vector at a time, for *.simd.c files only. */
#pragma once

#include "cloth/solids/query.h"
#include "cloth/state/batch_wide.h"

typedef struct {
    Wide3 normal, motion;
    Wide gap, friction;
} WidePlanes;

WIDE_INLINE WidePlanes planes_load(const PlaneLanes *planes, int at) {
    return (WidePlanes){lanes_load(&planes->normal, at), lanes_load(&planes->motion, at), wide_load(planes->gap + at),
                        wide_load(planes->friction + at)};
}

WIDE_INLINE void planes_store(PlaneLanes *planes, int at, WidePlanes wide) {
    lanes_store(&planes->normal, at, wide.normal);
    lanes_store(&planes->motion, at, wide.motion);
    wide_store(planes->gap + at, wide.gap);
    wide_store(planes->friction + at, wide.friction);
}

WIDE_INLINE WidePlanes no_planes(void) {
    return (WidePlanes){wide3_zero(), wide3_zero(), wide_all(NO_PLANE), wide_zero()};
}

WIDE_INLINE WidePlanes planes_select(WideMask mask, WidePlanes yes, WidePlanes no) {
    return (WidePlanes){wide3_select(mask, yes.normal, no.normal), wide3_select(mask, yes.motion, no.motion),
                        wide_select(mask, yes.gap, no.gap), wide_select(mask, yes.friction, no.friction)};
}

/* The room that they leave once these moves are made. */
WIDE_INLINE Wide room_left(WidePlanes planes, Wide3 move) {
    return planes.gap + wide3_dot(planes.normal, wide3_sub(move, planes.motion));
}

/* Which of the vertices from `vertex` on are among the rows. */
WIDE_INLINE WideMask rows_hold(const PlaneRows *rows, int32_t vertex) {
    return mask_and(mask_first(MAX(rows->end - vertex, 0)), mask_not(mask_first(MAX(rows->first - vertex, 0))));
}

/* Indices that have just been stored from a vector. The compiler would rather pick them out of that one by one, and
 * keep them on the stack for later gathers, which is far slower than to read them back. */
WIDE_INLINE const int32_t *read_back(const int32_t *indices) {
    __asm__ volatile("" : "+r"(indices));
    return indices;
}

WIDE_INLINE WideRow fixed_row_all(FixedRow row) {
    return (WideRow){wide_of_bits(wide_int_all((int32_t)row.x)), wide_of_bits(wide_int_all((int32_t)row.y)),
                     wide_of_bits(wide_int_all((int32_t)row.z)), wide_zero()};
}

WIDE_INLINE Wide thickness_at(const VertexStarts *starts, int32_t vertex) {
    return starts->thickness * (starts->shares ? wide_load(starts->shares + vertex) : wide_all(1));
}

/* Turns a float's bits into an integer that orders as it does, and back. */
#define ORDERED_BITS(bits) ((bits) ^ (0U - ((bits) >> 31)) >> 1)

/* The least of all lanes, for each of the four numbers. */
WIDE_INLINE Row least_of_lanes(WideRow numbers) {
    WideRow packed = wide_transposed(numbers);
    const WideInt parts[4] = {ORDERED_BITS(wide_bits(packed.x)), ORDERED_BITS(wide_bits(packed.y)),
                              ORDERED_BITS(wide_bits(packed.z)), ORDERED_BITS(wide_bits(packed.w))};
    Quad least = wide_least_row(parts);
    least = ORDERED_BITS(least);
    Row row;
    memcpy(&row, &least, sizeof row);
    return row;
}

WIDE_INLINE Row greatest_of_lanes(WideRow numbers) {
    Row least = least_of_lanes((WideRow){-numbers.x, -numbers.y, -numbers.z, -numbers.w});
    return (Row){-least.x, -least.y, -least.z, -least.w};
}

/* In the world, around all lanes of both, which count from `origin`. */
WIDE_INLINE Box box_of_lanes(Vec3 origin, Wide3 low, Wide3 high) {
    return (Box){vec_add(origin, row_vec(least_of_lanes(wide3_row(low, wide_zero())))),
                 vec_add(origin, row_vec(greatest_of_lanes(wide3_row(high, wide_zero()))))};
}
