#include "core/hash.h"
#include "core/vec.h"
#include "support/suite.h"

static const Vec3 X = {1, 0, 0}, Y = {0, 1, 0}, Z = {0, 0, 1};

static Vec3 drawn(uint64_t *seed, double low, double high) {
    double x = hash_draw(seed, low, high), y = hash_draw(seed, low, high);
    return (Vec3){x, y, hash_draw(seed, low, high)};
}

static Affine drawn_map(uint64_t *seed) {
    Vec3 position = drawn(seed, -5, 5), degrees = drawn(seed, -360, 360);
    return affine_place(position, degrees, drawn(seed, 0.5, 2));
}

static void vectors_are_right_handed_and_zero_has_no_direction(void) {
    CU_ASSERT(vec_distance(vec_cross(X, Y), Z) == 0 && vec_distance(vec_cross(Y, Z), X) == 0);
    CU_ASSERT(vec_length((Vec3){2, 3, 6}) == 7);
    CU_ASSERT(vec_length(vec_unit(vec_all(0))) == 0);
    CU_ASSERT(vec_finite(X) && !vec_finite((Vec3){0, 0, NAN}) && !vec_finite((Vec3){0, INFINITY, 0}));
}

static void placing_scales_then_turns_about_x_y_z_then_moves(void) {
    Affine map = affine_place((Vec3){10, 20, 30}, (Vec3){90, 90, 0}, (Vec3){1, 2, 3});
    CU_ASSERT(vec_distance(affine_point(&map, Y), (Vec3){12, 20, 30}) == 0);
    map = affine_place(vec_all(0), (Vec3){0, 90, 90}, vec_all(1));
    CU_ASSERT(vec_distance(affine_point(&map, Z), Y) == 0);
}

static void maps_compose_and_invert(void) {
    uint64_t seed = 3;
    for (int i = 0; i < 200; i++) {
        Affine outer = drawn_map(&seed), inner = drawn_map(&seed), both = affine_compose(&outer, &inner);
        Affine back = affine_inverse(&both);
        Vec3 point = drawn(&seed, -1, 1), mapped = affine_point(&both, point);
        CU_ASSERT(vec_distance(mapped, affine_point(&outer, affine_point(&inner, point))) < 1e-13);
        CU_ASSERT(vec_distance(affine_point(&back, mapped), point) < 1e-12);
    }
}

static void a_mapped_box_holds_its_mapped_points(void) {
    uint64_t seed = 4;
    for (int i = 0; i < 200; i++) {
        Affine map = drawn_map(&seed);
        Box mapped = affine_box(&map, (Box){vec_all(-1), vec_all(2)});
        CU_ASSERT(box_contains(mapped, affine_point(&map, drawn(&seed, -1, 2))));
    }
}

static void boxes_that_touch_overlap_and_an_empty_one_meets_nothing(void) {
    Box unit = {vec_all(0), vec_all(1)};
    CU_ASSERT(box_overlaps(unit, (Box){X, vec_all(2)}) && !box_overlaps(unit, (Box){{0, 0, 1.5}, vec_all(2)}));
    CU_ASSERT(!box_overlaps(box_empty(), unit));
    CU_ASSERT(vec_distance(box_size(box_union(box_empty(), box_grown(unit, 1))), vec_all(3)) == 0);
    CU_ASSERT_EQUAL(box_longest_axis(box_with(unit, (Vec3){0, -1, 0})), 1);
}

SUITE(TEST(vectors_are_right_handed_and_zero_has_no_direction), TEST(placing_scales_then_turns_about_x_y_z_then_moves),
      TEST(maps_compose_and_invert), TEST(a_mapped_box_holds_its_mapped_points),
      TEST(boxes_that_touch_overlap_and_an_empty_one_meets_nothing))
