#include "core/bvh.h"
#include "core/closest.h"
#include "support/stage.h"
#include "support/suite.h"

enum { COUNT = 300 };

static void scatter(Box *boxes, uint64_t seed) {
    for (int i = 0; i < COUNT; i++) {
        Vec3 corner = random_point(&seed, 1);
        boxes[i] =
            i % 50 == 7 ? box_empty() : box_with((Box){corner, corner}, vec_add(corner, random_point(&seed, 0.2)));
    }
}

/* Built on one scattering and refitted to another, which is left in `boxes`. */
static Bvh refitted_tree(Box *boxes) {
    scatter(boxes, 1);
    Bvh built = bvh_build(boxes, COUNT), tree = bvh_copy(&built);
    bvh_free(&built);
    scatter(boxes, 2);
    bvh_refit(&tree, boxes);
    return tree;
}

static int times_found(const Indices *found, int32_t item) {
    int times = 0;
    ARRAY_EACH (each, *found) times += *each == item;
    return times;
}

static void overlaps_match_brute_force(void) {
    Box boxes[COUNT];
    Bvh tree = refitted_tree(boxes);
    Indices found = {0};
    for (uint64_t seed = 0; seed < 50; seed++) {
        uint64_t state = seed;
        Vec3 centre = random_point(&state, 1);
        Box box = box_grown((Box){centre, centre}, 0.3);
        found.count = 0;
        bvh_overlaps(&tree, box, &found);
        for (int32_t i = 0; i < COUNT; i++) CU_ASSERT_EQUAL(times_found(&found, i), box_overlaps(box, boxes[i]));
    }
    ARRAY_FREE(found);
    bvh_free(&tree);
}

static double gap_to_segment(Box box, Vec3 from, Vec3 to) {
    double least = INFINITY;
    for (int i = 0; i <= 200; i++) {
        Vec3 point = vec_lerp(from, to, i / 200.0);
        least = MIN(least, vec_distance(point, closest_in_box(box, point)));
    }
    return least;
}

static void a_segment_finds_what_it_touches(void) {
    Box boxes[COUNT];
    Bvh tree = refitted_tree(boxes);
    Indices found = {0};
    uint64_t state = 3;
    for (int trial = 0; trial < 20; trial++) {
        Vec3 from = random_point(&state, 1), to = random_point(&state, 1);
        found.count = 0;
        bvh_along(&tree, from, to, 0.01, &found);
        for (int32_t i = 0; i < COUNT; i++) {
            double gap = gap_to_segment(boxes[i], from, to);
            if (gap < 0.01 || gap > 0.03) CU_ASSERT_EQUAL(times_found(&found, i), gap < 0.01);
        }
    }
    ARRAY_FREE(found);
    bvh_free(&tree);
}

static void pairs_match_brute_force(void) {
    Box boxes[COUNT];
    Bvh tree = refitted_tree(boxes), other = bvh_build(boxes, COUNT);
    BvhPairs within = {0}, between = {0};
    bvh_pairs(&tree, &tree, 0.05, &within);
    bvh_pairs(&tree, &other, 0.05, &between);
    int64_t distinct = 0, all = 0;
    for (int a = 0; a < COUNT; a++) {
        for (int b = 0; b < COUNT; b++) {
            all += box_overlaps(box_grown(boxes[a], 0.05), boxes[b]);
            distinct += a < b && box_overlaps(box_grown(boxes[a], 0.05), boxes[b]);
        }
    }
    CU_ASSERT(distinct > 100 && within.count == distinct && between.count == all);
    ARRAY_EACH (pair, within)
        CU_ASSERT(pair->a < pair->b && box_overlaps(box_grown(boxes[pair->a], 0.05), boxes[pair->b]));
    ARRAY_FREE(within);
    ARRAY_FREE(between);
    bvh_free(&tree);
    bvh_free(&other);
}

static double to_centre(const void *boxes, int32_t item, Vec3 point) {
    return vec_distance(box_centre(((const Box *)boxes)[item]), point);
}

static void nearest_matches_brute_force(void) {
    Box boxes[COUNT];
    Bvh tree = refitted_tree(boxes);
    uint64_t state = 4;
    for (int trial = 0; trial < 200; trial++) {
        Vec3 point = random_point(&state, 1.5);
        double distance = 0.4, least = 0.4;
        int32_t nearest = -1;
        for (int32_t i = 0; i < COUNT; i++)
            if (to_centre(boxes, i, point) < least) least = to_centre(boxes, nearest = i, point);
        CU_ASSERT_EQUAL(bvh_nearest(&tree, point, to_centre, boxes, &distance), nearest);
        CU_ASSERT_EQUAL(distance, least);
    }
    bvh_free(&tree);
}

/* Each is half as far out as the last, which would make a tree as deep as it has items. */
static void crowded_items_do_not_overflow_the_stack(void) {
    Box boxes[COUNT];
    for (int i = 0; i < COUNT; i++) boxes[i] = (Box){vec_all(ldexp(1, -i)), vec_all(ldexp(1, -i))};
    Bvh tree = bvh_build(boxes, COUNT);
    Indices found = {0};
    bvh_overlaps(&tree, (Box){vec_all(0), vec_all(1)}, &found);
    CU_ASSERT_EQUAL(found.count, COUNT);
    ARRAY_FREE(found);
    bvh_free(&tree);
}

SUITE(TEST(overlaps_match_brute_force), TEST(a_segment_finds_what_it_touches), TEST(pairs_match_brute_force),
      TEST(nearest_matches_brute_force), TEST(crowded_items_do_not_overflow_the_stack))
