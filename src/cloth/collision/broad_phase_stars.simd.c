/* Finds the room in the stars of a patch.
 *
 * A vertex's star is the leaves that have it as a corner. Seen along some direction, let each be convex, with every
 * corner at least h from the lines through two others, and let them go round the vertex once without overlapping. Then
 * any two of their features that share no vertex are at least h apart in that view, and so in space. For the nearest
 * points of two segments in a plane include a vertex; within a leaf h parts that from all else; and to leave the leaves
 * that have it, one must cross a spoke that is h away.
 *
 * The view is taken half way through the step, and h has room for the motion before and after. */
#include "cloth/collision/broad_phase.h"

#include "cloth/collision/rules.h"
#include "cloth/state/batch_wide.h"

/* Metres, for rounding. */
static const float SPARE = 1e-4f;

/* A vertex of the link, seen from the centre. */
typedef struct {
    Wide3 middle, move;
} Arm;

typedef struct {
    Wide x, y;
} Flat;

typedef struct {
    WideInt centre;
    const int32_t *link; /* a batch for each of its vertices */
    int sectors;         /* the most in any lane */
    Arm arms[2 * MOST_SECTORS];
} Star;

WIDE_INLINE WideInt link_row(const Star *star, int index) {
    return wide_int_load(star->link + (index == 2 * star->sectors ? 0 : index) * BATCH);
}

WIDE_INLINE void gather_arms(Star *star, const FixedRow *start, const FixedRow *end, const int32_t *centres) {
    WideRows centre = wide_gather_both(start, end, centres, sizeof(Row));
    for (int i = 0; i < 2 * star->sectors; i++) {
        WideRows at = wide_gather_both(start, end, star->link + i * BATCH, sizeof(Row));
        Wide3 first = wide_fixed_difference(at.first, centre.first);
        Wide3 move = wide3_sub(wide_fixed_difference(at.second, centre.second), first);
        star->arms[i] = (Arm){wide3_along(first, move, wide_all(0.5f)), move};
    }
}

WIDE_INLINE WideMask is_gap(const Star *star, int sector) {
    return wide_int_equal(link_row(star, 2 * sector + 1), star->centre);
}

WIDE_INLINE Wide3 normal_of(const Star *star) {
    Wide3 sum = wide3_zero();
    for (int i = 0; i < star->sectors; i++) {
        Wide3 area = wide3_cross(star->arms[2 * i].middle, star->arms[i + 1 < star->sectors ? 2 * i + 2 : 0].middle);
        sum = wide3_select(is_gap(star, i), sum, wide3_add(sum, area));
    }
    return sum;
}

/* A little short of one, and not a number if there is no direction. */
WIDE_INLINE Wide3 unit(Wide3 a) { return wide3_scale(a, 0.9999f / wide3_length(a)); }

WIDE_INLINE Flat flat_sub(Flat a, Flat b) { return (Flat){a.x - b.x, a.y - b.y}; }
WIDE_INLINE Wide flat_dot(Flat a, Flat b) { return wide_fma(a.x, b.x, a.y * b.y); }
WIDE_INLINE Wide flat_square(Flat a) { return flat_dot(a, a); }
WIDE_INLINE Wide flat_cross(Flat a, Flat b) { return wide_fma(a.x, b.y, -(a.y * b.x)); }

/* Fills in the link as seen along the normal, with the first spoke along x and again at the end. Returns the furthest
 * that any two points move against each other in half the step. */
WIDE_INLINE Wide project(const Star *star, Flat *link) {
    Wide3 normal = unit(normal_of(star)), y = unit(wide3_cross(normal, star->arms[0].middle)),
          x = unit(wide3_cross(y, normal));
    Wide furthest = wide_zero();
    for (int i = 0; i < 2 * star->sectors; i++) {
        const Arm *arm = &star->arms[i];
        link[i] = (Flat){wide3_dot(arm->middle, x), wide3_dot(arm->middle, y)};
        furthest = wide_max(furthest, flat_square((Flat){wide3_dot(arm->move, x), wide3_dot(arm->move, y)}));
    }
    link[0].y = wide_zero();
    link[2 * star->sectors] = link[0];
    return wide_sqrt(furthest);
}

/* The square of h for the sector from spoke `a` over `b` to spoke `c`, or less; negative if it is turned over. */
WIDE_INLINE Wide height_of(const Star *star, int sector, Flat a, Flat b, Flat c) {
    Wide at_centre = flat_cross(a, c), at_a = flat_cross(a, b), at_c = flat_cross(b, c);
    WideMask is_triangle = wide_int_equal(link_row(star, 2 * sector + 1), link_row(star, 2 * sector + 2));
    WideMask gap = is_gap(star, sector);
    Wide area = wide_select(mask_or(is_triangle, gap), at_centre,
                            wide_min(wide_min(at_centre, at_a + at_c - at_centre), wide_min(at_a, at_c)));
    Wide longest = wide_max(
        wide_max(wide_max(flat_square(a), flat_square(b)), wide_max(flat_square(c), flat_square(flat_sub(a, c)))),
        wide_max(flat_square(flat_sub(a, b)), flat_square(flat_sub(b, c))));
    Wide height = area * wide_select(gap, area, wide_abs(area)) / (longest + TINY);
    return wide_select(mask_and(gap, wide_less(flat_dot(a, c), wide_zero())), longest, height);
}

/* In metres. Each sector turns by less than half a circle, so to go round twice, one must pass the first spoke. */
WIDE_INLINE Wide room_in(const Star *star, float range) {
    Flat link[2 * MOST_SECTORS + 1];
    Wide moved = project(star, link), least = wide_all(1);
    WideInt first = link_row(star, 0);
    WideMask once = wide_less(wide_zero(), link[0].x);
    for (int i = 0; i < star->sectors; i++) {
        const Flat *at = link + 2 * i;
        WideMask passes = mask_and(wide_less(at[0].y, wide_zero()), wide_at_most(wide_zero(), at[2].y));
        once = mask_and(once, mask_not(wide_int_unequal_in(passes, link_row(star, 2 * i + 2), first)));
        Wide lower = wide_min(least, height_of(star, i, at[0], at[1], at[2]));
        least = i ? wide_select(wide_int_equal(link_row(star, 2 * i), first), least, lower) : lower;
    }
    return wide_or_zero(once, wide_max(wide_sqrt(wide_max(least, wide_zero())) - moved - (range + SPARE), wide_zero()));
}

WIDE_INLINE int count_sectors(const int32_t *link, int most) {
    while (most > 1 && !mask_any(wide_int_unequal_in(mask_from_bits(~0U), wide_int_load(link),
                                                     wide_int_load(link + 2 * (most - 1) * BATCH))))
        most--;
    return most;
}

void WIDE_NAME(broad_phase_open_stars)(BroadPhase *broad, const IslandLayout *layout, const IslandState *state,
                                       int32_t patch) {
    const IslandGarment *garment = layout_patch_garment(layout, patch);
    const int32_t *first = layout->patches.items[patch].first_block;
    float range = 2 * search_radius(layout->settings, garment);
    if (range > 0.7 * garment->model->coarsest * garment->scale) return;
    int32_t count = first[FEATURE_VERTEX + 1] - first[FEATURE_VERTEX];
    int32_t link_blocks = (first[FEATURE_STAR + 1] - first[FEATURE_STAR]) / count;
    const FeatureBlock *links = layout->blocks.items + first[FEATURE_STAR];
    size_t link_bytes = (size_t)link_blocks * sizeof *links;
    wide_fetch((const char *)links, link_bytes);
    for (int32_t block = 0; block < count; block++, links += link_blocks)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            const int32_t *centres = broad->points.items[broad->patches.items[patch].first_points + block].row + at;
            Star star;
            star.centre = wide_int_load(centres);
            star.link = (const int32_t *)links + at;
            if (!at) wide_fetch((const char *)(links + link_blocks), link_bytes);
            star.sectors = count_sectors(star.link, 2 * link_blocks);
            gather_arms(&star, state->start.items, broad->end.items, centres);
            int32_t room[WIDE_LANES];
            wide_int_store(room, wide_round(room_in(&star, range) * (FIXED_PER_METRE / (1 << STAR_SHIFT))));
            StarRow *of_row = broad->stars.items;
#pragma GCC unroll 16
            for (int lane = 0; lane < WIDE_LANES; lane++) of_row[centres[lane]].room = (uint16_t)room[lane];
        }
}
