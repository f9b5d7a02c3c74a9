#include "cloth/solids/colliders.h"
#include "cloth/solids/planes.h"
#include "support/scratch.h"
#include "support/stage.h"
#include "support/suite.h"

enum { COUNT = 61, ROOM = 64 };

static const float THICKNESS = 0.004f;

typedef struct {
    Row from[ROOM], move[ROOM], planes[2][ROOM], surfaces[2][ROOM];
} Cloud;

/* Vertices within `spread` of a point, all with the same move. */
static Cloud patch_at(Vec3 centre, double spread, Vec3 move) {
    Cloud patch = {0};
    uint64_t state = 1;
    for (int i = 0; i < ROOM; i++) {
        patch.from[i] = row_of(vec_add(centre, random_point(&state, spread)), THICKNESS);
        patch.move[i] = row_of(move, 0);
    }
    return patch;
}

/* The colliders stand around (8000, 0, 0), and so does the patch. */
static Cloud touched(const char *colliders, Cloud patch, Simd simd) {
    Stage stage = stage_open("colliders: [{name: a, position: [8000, 0, 0], %s}]", colliders);
    VertexBatch batches[ROOM / BATCH] = {0};
    SIMD_PICK(simd, planes_clear)(batches, COUNT_OF(batches));
    SolidQuery query = {{batches, .move = patch.move, .end = COUNT}, {8000, 0, 0}, patch.from, box_empty(),
                        (float)vec_length(row_vec(patch.move[0])),   THICKNESS};
    for (int i = 0; i < COUNT; i++) {
        Vec3 from = vec_add(query.origin, row_vec(patch.from[i]));
        query.bounds = box_with(box_with(query.bounds, from), vec_add(from, row_vec(patch.move[i])));
    }
    query.bounds = box_grown(query.bounds, THICKNESS);
    walls_set(stage.walls, 0, 0.01);
    colliders_offer_planes(stage.walls, simd, 1, &query);
    for (int i = 0; i < 2 * ROOM; i++) {
        patch.planes[i % 2][i / 2] = offered_plane(&query.rows, i / 2, i % 2).plane;
        patch.surfaces[i % 2][i / 2] = offered_plane(&query.rows, i / 2, i % 2).surface;
    }
    stage_close(&stage);
    return patch;
}

static void every_shape_stops_cloth_on_the_side_it_came_from(void) {
    scratch_sheet("sheet.obj", 5, 1);
    scratch_drawing("line.svg", "<rect x='-1' y='-.002' width='2' height='.004'/>");
    const char *const tops[] = {"plane: {}", "mesh: sheet.obj", "mesh: sheet.obj, rotation: [180, 0, 0]",
                                "box: {size: [1, 0.0001, 1]}", "image: line.svg, size: [1, 0.01], depth: 1"};
    const double speeds[] = {0.001, 0.1, 10};
    for (int i = 0; i < COUNT_OF(tops) * COUNT_OF(speeds); i++) {
        Cloud start = patch_at((Vec3){0, 0.008, 0}, 0.007, (Vec3){0, -speeds[i % 3], 0});
        Cloud patch = touched(scratch_text("%s, offset: 0.002, friction: 0.7", tops[i / 3]), start, simd_best());
        for (int v = 0; v < COUNT; v++) {
            CU_ASSERT(patch.planes[0][v].y > 0.9999 && patch.surfaces[0][v].w == 0.7f &&
                      patch.planes[1][v].w == NO_PLANE);
            CU_ASSERT_DOUBLE_EQUAL(patch.planes[0][v].w, patch.from[v].y - THICKNESS - 0.002, 1e-4);
        }
    }
}

static void a_small_ball_stops_what_would_hit_it_and_nothing_else(void) {
    Cloud patch = touched("sphere: {radius: 0.01}", patch_at((Vec3){0, 1, 0}, 0.02, (Vec3){0, -2, 0}), simd_best());
    for (int v = 0; v < COUNT; v++) {
        bool would_hit = hypotf(patch.from[v].x, patch.from[v].z) < 0.01 + THICKNESS;
        CU_ASSERT_EQUAL(plane_room((SolidPlane){patch.planes[0][v], patch.surfaces[0][v]}, patch.move[v]) < 0,
                        would_hit);
        CU_ASSERT(patch.planes[0][v].w > 0);
    }
}

static void a_turning_ball_gives_its_surface_motion(void) {
    const char *const balls[] = {"sphere: {radius: 1}", "capsule: {radius: 1, length: 1e-9}"};
    for (int i = 0; i < COUNT_OF(balls); i++) {
        const char *ball =
            scratch_text("%s, keys: [{time: 0, rotation: [0, 0, 0]}, {time: 1, rotation: [0, 0, 90]}]", balls[i]);
        Cloud patch = touched(ball, patch_at((Vec3){0, 1.004, 0}, 0.001, vec_all(0)), simd_best());
        CU_ASSERT(vec_distance(row_vec(patch.surfaces[0][0]), (Vec3){-0.01 * M_PI / 2, 0, 0}) < 2e-4);
        CU_ASSERT_DOUBLE_EQUAL(plane_room((SolidPlane){patch.planes[0][0], patch.surfaces[0][0]}, patch.move[0]),
                               patch.from[0].y - 1.004, 1e-5);
    }
}

static void a_corner_gives_two_planes_and_depth_a_way_out(void) {
    Cloud corner = touched("box: {size: [2, 2, 2]}, faces: inner",
                           patch_at((Vec3){0.995, -0.992, 0}, 0.001, vec_all(0)), simd_best());
    CU_ASSERT(corner.planes[0][0].x == -1 && corner.planes[1][0].y == 1);
    Cloud deep = touched("box: {size: [2, 2, 2]}", patch_at((Vec3){0, 0, 0.8}, 0, vec_all(0)), simd_best());
    CU_ASSERT(deep.planes[0][0].z == 1 && fabs(deep.planes[0][0].w + 0.2 + THICKNESS) < 1e-6);
}

static void every_instruction_set_gives_the_same_bits(void) {
    const char *both =
        "sphere: {radius: 0.02}}, {name: b, plane: {}, rotation: [0, 0, 0.0001], position: [0, -0.02, 0]";
    Cloud start = patch_at(vec_all(0), 0.04, (Vec3){0.01, -0.005, 0}), narrow = touched(both, start, SIMD_SCALAR);
    int with_two = 0;
    for (int v = 0; v < COUNT; v++) with_two += narrow.planes[1][v].w < NO_PLANE;
    CU_ASSERT(with_two > 2 && with_two < COUNT);
    for (Simd simd = SIMD_AVX2; simd <= simd_best(); simd++) {
        Cloud wide = touched(both, start, simd);
        CU_ASSERT(memcmp(&wide, &narrow, sizeof wide) == 0);
    }
}

SUITE(TEST(every_shape_stops_cloth_on_the_side_it_came_from),
      TEST(a_small_ball_stops_what_would_hit_it_and_nothing_else), TEST(a_turning_ball_gives_its_surface_motion),
      TEST(a_corner_gives_two_planes_and_depth_a_way_out), TEST(every_instruction_set_gives_the_same_bits))
