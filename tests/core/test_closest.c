#include "core/closest.h"
#include "core/crossing.h"
#include "support/stage.h"
#include "support/suite.h"

/* A point of a convex set is the closest if all the set's corners lie behind the plane through it. */
static bool is_closest(Vec3 found, Vec3 to, Vec3 corner) {
    return vec_dot(vec_sub(to, found), vec_sub(corner, found)) < 1e-12;
}

static void closest_on_any_triangle(void) {
    uint64_t state = 1;
    for (int trial = 0; trial < 3000; trial++) {
        Vec3 a = random_point(&state, 1), b = random_point(&state, 1), c = random_point(&state, 1);
        if (trial % 5 == 1) c = vec_lerp(a, b, 0.3);
        if (trial % 25 == 2) b = c = a;
        Vec3 point = random_point(&state, 1);
        TrianglePoint found = closest_on_triangle(point, a, b, c);
        CU_ASSERT(found.weights.x >= 0 && found.weights.y >= 0 && found.weights.z >= 0);
        CU_ASSERT(vec_distance(found.point, triangle_point(a, b, c, found.weights)) < 1e-14);
        CU_ASSERT(is_closest(found.point, point, a) && is_closest(found.point, point, b) &&
                  is_closest(found.point, point, c));
    }
}

static void closest_of_any_segments(void) {
    uint64_t state = 2;
    for (int trial = 0; trial < 3000; trial++) {
        Vec3 a = random_point(&state, 1), b = random_point(&state, 1), c = random_point(&state, 1);
        Vec3 d = trial % 5 ? random_point(&state, 1) : vec_along(c, vec_sub(b, a), trial % 2);
        SegmentShares shares = closest_of_segments(a, b, c, d);
        Vec3 p = vec_lerp(a, b, shares.first), q = vec_lerp(c, d, shares.second);
        CU_ASSERT(is_closest(p, q, a) && is_closest(p, q, b) && is_closest(q, p, c) && is_closest(q, p, d));
    }
}

static void nothing_slips_between_two_triangles(void) {
    uint64_t state = 3;
    Vec3 a = {0.1, 0.2, 0.3}, b = {0.7, 0.9, 0.4}, left = {0, 1, 0.3}, right = {1, 0, 0.4};
    for (int trial = 1; trial < 1000; trial++) {
        Vec3 on_edge = vec_lerp(a, b, trial / 1000.0), run = vec_add((Vec3){0, 0, 1}, random_point(&state, 0.3));
        Vec3 from = vec_sub(on_edge, run), to = vec_along(on_edge, run, 3);
        double share = 0;
        CU_ASSERT(segment_pierces_triangle(from, to, a, b, left, &share) ||
                  segment_pierces_triangle(from, to, b, a, right, &share));
        CU_ASSERT_DOUBLE_EQUAL(share, 0.25, 1e-12);
    }
}

static Vec3 at(Move3 move, double share) { return vec_lerp(move.from, move.to, share); }

/* Looks for the first change of side in many small steps. Returns 2 if there is none. */
static double stepped_crossing(Move3 point, const Move3 t[3]) {
    double before = 0;
    for (int step = 0; step <= 2000; step++) {
        double s = step / 2000.0;
        Vec3 a = at(t[0], s), b = at(t[1], s), c = at(t[2], s);
        double height = vec_dot(vec_sub(at(point, s), a), triangle_normal(a, b, c));
        Vec3 weights = closest_on_triangle(at(point, s), a, b, c).weights;
        if (height * before < 0 && weights.x > 0 && weights.y > 0 && weights.z > 0) return s;
        before = height;
    }
    return 2;
}

static void crossings_match_small_steps(void) {
    uint64_t state = 4;
    int crossed = 0, differing = 0;
    for (int trial = 0; trial < 500; trial++) {
        Move3 moves[4];
        for (int i = 0; i < 4; i++) {
            moves[i].from = random_point(&state, i ? 1 : 0.3);
            moves[i].to = random_point(&state, i ? 1 : 0.3);
        }
        TriangleCrossing crossing = {.share = 2};
        crossed += crossing_of_triangle(moves[0], moves + 1, CROSS_EITHER_WAY, 1e-9, &crossing);
        differing += fabs(crossing.share - stepped_crossing(moves[0], moves + 1)) > 1e-3;
    }
    CU_ASSERT(crossed > 50);
    CU_ASSERT(differing <= 1); /* the steps misjudge what passes very near an edge */
}

static void crossings_know_their_side(void) {
    const Move3 still[3] = {{{0, 0, 0}, {0, 0, 0}}, {{1, 0, 0}, {1, 0, 0}}, {{0, 1, 0}, {0, 1, 0}}};
    Move3 down = {{0.25, 0.5, 1}, {0.25, 0.5, -3}};
    TriangleCrossing crossing;
    CU_ASSERT_FALSE(crossing_of_triangle(down, still, CROSS_FROM_BACK, 1e-9, &crossing));
    CU_ASSERT_FATAL(crossing_of_triangle(down, still, CROSS_FROM_FRONT, 1e-9, &crossing));
    CU_ASSERT(crossing.from_front && crossing.share == 0.25 && crossing.weights.y == 0.25 && crossing.weights.z == 0.5);
}

SUITE(TEST(closest_on_any_triangle), TEST(closest_of_any_segments), TEST(nothing_slips_between_two_triangles),
      TEST(crossings_match_small_steps), TEST(crossings_know_their_side))
