#include "core/hash.h"
#include "io/check/crossings.h"
#include "io/check/solid.h"
#include "support/suite.h"

static Vec3 drawn(uint64_t *seed, double low, double high) {
    double x = hash_draw(seed, low, high), y = hash_draw(seed, low, high);
    return (Vec3){x, y, hash_draw(seed, low, high)};
}

/* Solves for the meeting point outright, which the counter never does. */
static bool meets(Vec3 from, Vec3 to, const Vec3 *corner) {
    Affine frame = {vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0]), vec_sub(from, to), corner[0]};
    Affine inverse = affine_inverse(&frame);
    Vec3 at = affine_point(&inverse, from);
    return at.x > 0 && at.y > 0 && at.x + at.y < 1 && at.z > 0 && at.z < 1;
}

static void crossings_in_a_soup_match_brute_force(void) {
    enum { COUNT = 300 };
    Vec3 points[3 * COUNT];
    Triangle triangles[COUNT];
    uint64_t seed = 1;
    for (int32_t i = 0; i < COUNT; i++) {
        Vec3 centre = i ? drawn(&seed, 1e4, 1e4 + 1) : vec_all(-1e9);
        for (int k = 0; k < 3; k++) points[3 * i + k] = vec_add(centre, drawn(&seed, -0.15, 0.15));
        triangles[i] = (Triangle){{3 * i, 3 * i + 1, 3 * i + 2}};
    }
    int64_t wanted = 0;
    for (int64_t a = 0; a < 3 * COUNT; a++)
        for (int64_t i = 0; i < COUNT; i++)
            wanted += a / 3 != i && meets(points[a], points[a / 3 * 3 + (a + 1) % 3], points + 3 * i);
    CU_ASSERT(wanted > 100);
    CU_ASSERT_EQUAL(crossings_count(points, triangles, COUNT), wanted);
}

static int64_t crossings_with_floor(Vec3 a, Vec3 b, Vec3 c) {
    const Vec3 points[] = {{-4, 0, -4}, {0, 0, 8}, {4, 0, -4}, a, b, c};
    return crossings_count(points, (Triangle[]){{{0, 1, 2}}, {{3, 4, 5}}}, 2);
}

static void touching_and_lying_flat_are_not_crossing(void) {
    CU_ASSERT_EQUAL(crossings_with_floor((Vec3){0, -1e-6, 0}, (Vec3){1, 1, 0}, (Vec3){-1, 1, 0}), 2);
    CU_ASSERT_EQUAL(crossings_with_floor((Vec3){0, 0, 0}, (Vec3){1, 1, 0}, (Vec3){-1, 1, 0}), 0);
    CU_ASSERT_EQUAL(crossings_with_floor((Vec3){0, 0, 0}, (Vec3){9, 0, 0}, (Vec3){0, 0, 9}), 0);
    CU_ASSERT_EQUAL(crossings_count(NULL, NULL, 0), 0);
}

static void an_edge_that_two_triangles_share_counts_once(void) {
    const Vec3 points[] = {{-4, 0, -4}, {0, 0, 8}, {4, 0, -4}, {0, -1, 0}, {0, 1, 0}, {20, 1, 20}, {-20, 1, 20}};
    MeshEdges edges = edges_of_triangles((Triangle[]){{{3, 4, 5}}, {{4, 3, 6}}}, 2);
    CU_ASSERT_EQUAL(edges.count, 5);
    CU_ASSERT_EQUAL(crossings_find(points, &(Triangle){{0, 1, 2}}, 1, &edges, NULL, NULL), 1);
    ARRAY_FREE(edges);
}

static const Vec3 CUBE_POINTS[] = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1},
                                   {-1, -1, 1},  {1, -1, 1},  {-1, 1, 1},  {1, 1, 1}};
static const Triangle CUBE[] = {{{0, 2, 3}}, {{0, 3, 1}}, {{4, 5, 7}}, {{4, 7, 6}}, {{0, 1, 5}}, {{0, 5, 4}},
                                {{2, 6, 7}}, {{2, 7, 3}}, {{0, 4, 6}}, {{0, 6, 2}}, {{1, 3, 7}}, {{1, 7, 5}}};

static void a_cube_has_its_closed_form_inside_and_distance(void) {
    Solid cube = solid_create(CUBE_POINTS, CUBE, COUNT_OF(CUBE));
    uint64_t seed = 2;
    int wrong = 0;
    for (int i = 0; i < 2000; i++) {
        Vec3 point = vec_scale(drawn(&seed, -2, 2), i % 10 ? 1 : 100);
        Vec3 beyond = vec_sub(vec_max(point, vec_scale(point, -1)), vec_all(1));
        double deepest = fmax(beyond.x, fmax(beyond.y, beyond.z));
        double distance = deepest < 0 ? -deepest : vec_length(vec_max(beyond, vec_all(0)));
        wrong += solid_contains(&cube, point) != (deepest < 0) || fabs(solid_distance(&cube, point) - distance) > 1e-12;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    solid_free(&cube);
}

static void lines_through_edges_and_a_missing_face_do_not_mislead(void) {
    for (int64_t faces = 10; faces <= 12; faces += 2) {
        Solid cube = solid_create(CUBE_POINTS, CUBE, faces);
        CU_ASSERT(solid_contains(&cube, vec_all(0)) && solid_contains(&cube, vec_all(0.5)));
        solid_free(&cube);
    }
    const Vec3 tips[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    const Triangle faces[] = {{{0, 1, 2}}, {{1, 3, 2}}, {{3, 4, 2}}, {{4, 0, 2}},
                              {{1, 0, 5}}, {{3, 1, 5}}, {{4, 3, 5}}, {{0, 4, 5}}};
    Solid octahedron = solid_create(tips, faces, COUNT_OF(faces));
    CU_ASSERT(solid_contains(&octahedron, vec_all(0)) && !solid_contains(&octahedron, (Vec3){0.75, 0.75, 0}));
    solid_free(&octahedron);
}

SUITE(TEST(crossings_in_a_soup_match_brute_force), TEST(touching_and_lying_flat_are_not_crossing),
      TEST(an_edge_that_two_triangles_share_counts_once), TEST(a_cube_has_its_closed_form_inside_and_distance),
      TEST(lines_through_edges_and_a_missing_face_do_not_mislead))
