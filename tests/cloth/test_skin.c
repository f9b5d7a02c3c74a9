#include "cloth/solids/planes.h"
#include "cloth/solids/skin.h"
#include "core/closest.h"
#include "core/hash.h"
#include "support/mannequin.h"
#include "support/scratch.h"
#include "support/suite.h"

enum { MOST = 1024, ROWS = MOST + BATCH };
#define STEP (1.0 / 216)
#define THICKNESS 0.002f
#define GAP (0.003 + THICKNESS)

/* Vertices with no cloth between them, which only the planes move. */
typedef struct {
    int32_t count;
    Row from[ROWS], move[ROWS];
    VertexBatch batches[ROWS / BATCH];
    BaseLanes bases[ROWS / BATCH];
    SkinTracks tracks[ROWS / BATCH];
    const Binding *binding;
} Dust;

static SolidPlane plane_of(const Dust *dust, int32_t v, int which) {
    return plane_in_lane(&dust->batches[v / BATCH].planes[which], v % BATCH);
}

/* Clears the planes of all vertices. */
static PlaneRows cleared_rows(Dust *dust) {
    planes_clear_scalar(dust->batches, COUNT_OF(dust->batches));
    return (PlaneRows){dust->batches, dust->bases, dust->move, 0, dust->count};
}

static void ask_wearer(Skin *skin, Dust *dust, int32_t patch_size) {
    FixedRow start[ROWS] = {0};
    for (int32_t v = 0; v < dust->count; v++) start[v] = fixed_row(fixed_point(row_vec(dust->from[v])), 0);
    WornQuery query = {cleared_rows(dust), {start, THICKNESS, NULL}, .tracks = dust->tracks};
    for (int32_t first = 0; first < dust->count; first += patch_size)
        ARRAY_PUSH(query.patch_sizes, MIN(patch_size, dust->count - first));
    skin_offer_to_worn(skin, dust->binding, &query);
    ARRAY_FREE(query.patch_sizes);
}

static void ask_other(Skin *skin, Dust *dust, int32_t patch_size, bool worn) {
    if (!worn) cleared_rows(dust);
    for (int32_t first = 0; first < dust->count; first += patch_size) {
        int32_t batch = first / BATCH, skipped = batch * BATCH;
        PlaneRows rows = {dust->batches + batch, dust->bases + batch, dust->move + skipped, first - skipped,
                          MIN(first + patch_size, dust->count) - skipped};
        skin_offer_to_other(skin, &(SolidQuery){rows, .from = dust->from + skipped}, worn);
    }
}

static void obey_planes(Dust *dust) {
    for (int32_t v = 0; v < dust->count; v++) {
        Row move = dust->move[v];
        for (int side = 1; side >= 0; side--) {
            double room = plane_room(plane_of(dust, v, side), move);
            if (room < 0) move = row_of(vec_along(row_vec(move), row_vec(plane_of(dust, v, side).plane), -room), 0);
        }
        dust->from[v] = row_of(vec_add(row_vec(dust->from[v]), row_vec(move)), THICKNESS);
    }
}

/* One of the mannequin's garments as it follows the skin through a step. */
static void follow_skin(Dust *dust, const Cast *cast, int slot, double time) {
    const Garment *garment = &cast_body(cast, 0)->character->wears.items[slot];
    const Binding *binding = cast_binding(cast, 0, garment);
    dust->binding = binding;
    Pose start = {0}, end = {0};
    pose_set(&start, cast, 0, time);
    pose_set(&end, cast, 0, time + STEP);
    dust->count = (int32_t)cast->scene->meshes.items[garment->mesh].points.count;
    for (int32_t v = 0; v < dust->count; v++) {
        dust->from[v] = row_of(binding_point(binding, &start, v), THICKNESS);
        dust->move[v] = row_of(vec_sub(binding_point(binding, &end, v), row_vec(dust->from[v])), 0);
        if (time == 0)
            tracks_set(&dust->tracks[v / BATCH], v % BATCH, skin_first_memory(cast_body(cast, 0), binding, v));
    }
    pose_free(&start);
    pose_free(&end);
}

static Vec3 *skin_points(const Skin *skin) {
    Vec3 *points = NEW(Vec3, skin_pose(skin)->body->point_count);
    pose_points(skin_pose(skin), points);
    return points;
}

/* By brute force; negative inside. */
static double height_over(const Body *body, const Vec3 *points, Vec3 point) {
    double least = INFINITY;
    for (const Triangle *t = body->triangles; t < body->triangles + body->triangle_count; t++) {
        Vec3 a = points[t->corner[0]], b = points[t->corner[1]], c = points[t->corner[2]];
        if (vec_distance(a, point) > fabs(least) + 0.05) continue;
        Vec3 away = vec_sub(point, closest_on_triangle(point, a, b, c).point);
        if (vec_length(away) < fabs(least)) least = copysign(vec_length(away), vec_dot(away, triangle_normal(a, b, c)));
    }
    return least;
}

static void planes_foretell_the_distance_to_a_moving_body(void) {
    Cast *cast = mannequin_cast("crowds: [{name: c, character: dressed, agents: [{clip: jog, speed: 2.6}]}]");
    Skin *skin = skin_create(cast);
    Dust *dust = NEW_ALIGNED(Dust, 1);
    for (int step = 0; step < 50; step++) {
        follow_skin(dust, cast, 1, step * STEP);
        skin_move(skin, 0, step * STEP, (step + 1) * STEP, step);
        ask_wearer(skin, dust, MOST);
    }
    Vec3 *points = skin_points(skin);
    int near = 0, wrong = 0;
    for (int32_t v = 0; v < dust->count; v++) {
        double room =
            height_over(cast_body(cast, 0), points, vec_add(row_vec(dust->from[v]), row_vec(dust->move[v]))) - GAP;
        if (room < -GAP || room > 0.013) continue;
        near++;
        wrong += fabs(plane_room(plane_of(dust, v, 0), dust->move[v]) - room) > 0.001;
        CU_ASSERT_DOUBLE_EQUAL(plane_of(dust, v, 0).surface.w, 0.3, 1e-6);
    }
    CU_ASSERT(near > 50 && wrong <= near / 50);
    free(points);
    free(dust);
    skin_destroy(skin);
    cast_close(cast);
}

/* Of every plane and memory while another agent jogs through the first one's skirt. */
static uint64_t hash_of_meeting(Cast *cast, Simd simd, int32_t run_length) {
    cast->simd = simd;
    Skin *wearer = skin_create(cast), *other = skin_create(cast);
    Dust *dust = NEW_ALIGNED(Dust, 1);
    uint64_t hash = 0;
    for (int step = 0; step < 20; step++) {
        follow_skin(dust, cast, 0, step * STEP);
        if (run_length % 2) skin_move(wearer, 1, 0, STEP, 0); /* what a skin did before must not matter */
        skin_move(wearer, 0, step * STEP, (step + 1) * STEP, step);
        skin_move(other, 1, step * STEP, (step + 1) * STEP, step);
        ask_wearer(wearer, dust, run_length);
        ask_other(other, dust, run_length, true);
        hash = hash_bytes(hash, dust->tracks, sizeof dust->tracks);
        for (int32_t v = 0; v < dust->count; v++)
            hash = hash_bytes(hash, (SolidPlane[]){plane_of(dust, v, 0), plane_of(dust, v, 1)}, 2 * sizeof(SolidPlane));
    }
    free(dust);
    skin_destroy(wearer);
    skin_destroy(other);
    return hash;
}

static void planes_do_not_depend_on_runs_or_instruction_sets(void) {
    Cast *cast =
        mannequin_cast("crowds: [{name: c, character: dressed, clip: jog, agents: [{}, {position: [0.35, 0, 0]}]}]");
    uint64_t whole = hash_of_meeting(cast, simd_best(), MOST);
    for (Simd simd = SIMD_SCALAR; simd <= simd_best(); simd++) {
        CU_ASSERT_EQUAL(hash_of_meeting(cast, simd, 37), whole);
        CU_ASSERT_EQUAL(hash_of_meeting(cast, simd, 1), whole);
    }
    cast_close(cast);
}

static void a_fast_body_sweeps_loose_vertices_aside(void) {
    Cast *cast = mannequin_cast("crowds: [{name: c, character: bare, agents: [{clip: jog, speed: 6}]}]");
    for (int worn = 0; worn < 2; worn++) {
        Skin *skin = skin_create(cast);
        Dust *dust = NEW_ALIGNED(Dust, 1);
        uint64_t seed = 5;
        for (dust->count = 0; dust->count < 300; dust->count++)
            dust->from[dust->count] =
                row_of((Vec3){hash_draw(&seed, -0.2, 0.2), hash_draw(&seed, 0.1, 1.7), 0.75}, THICKNESS);
        for (int step = 0; step < 32; step++) {
            skin_move(skin, 0, step * STEP, (step + 1) * STEP, step);
            worn ? ask_wearer(skin, dust, MOST) : ask_other(skin, dust, MOST, false);
            obey_planes(dust);
        }
        Vec3 *points = skin_points(skin);
        int inside = 0, pushed = 0;
        for (int32_t v = 0; v < dust->count; v++) {
            inside += height_over(cast_body(cast, 0), points, row_vec(dust->from[v])) < 0;
            pushed += dust->from[v].z > 0.8;
        }
        CU_ASSERT_EQUAL(inside, 0);
        CU_ASSERT(pushed > 50);
        free(points);
        free(dust);
        skin_destroy(skin);
    }
    cast_close(cast);
}

/* From a base that is wrong, as crumpled skin leaves it, a walk may lead anywhere. */
static void a_walk_never_ends_deep_under_the_skin(void) {
    Cast *cast = mannequin_cast("crowds: [{name: c, character: bare, agents: [{}]}]");
    const Body *body = cast_body(cast, 0);
    Skin *skin = skin_create(cast);
    skin_move(skin, 0, 0, STEP, 1);
    Dust *dust = NEW_ALIGNED(Dust, 1);
    uint64_t seed = 9;
    while (dust->count < MOST) {
        int32_t triangle = (int32_t)hash_draw(&seed, 0, body->triangle_count - 0.01);
        const int32_t *corner = body->triangles[triangle].corner;
        Vec3 at = body->points[corner[0]];
        Vec3 normal = vec_unit(triangle_normal(at, body->points[corner[1]], body->points[corner[2]]));
        Vec3 aside = {hash_draw(&seed, -0.1, 0.1), hash_draw(&seed, -0.1, 0.1), hash_draw(&seed, -0.1, 0.1)};
        dust->from[dust->count] =
            row_of(vec_along(vec_add(at, aside), normal, 0.01 - vec_dot(aside, normal)), THICKNESS);
        dust->tracks[dust->count / BATCH].base[dust->count % BATCH] = (uint32_t)triangle + 1;
        dust->count++;
    }
    ask_wearer(skin, dust, MOST);
    int deep = 0;
    for (int32_t v = 0; v < dust->count; v++) deep += dust->bases[v / BATCH].planes.gap[v % BATCH] < -0.04;
    CU_ASSERT_EQUAL(deep, 0);
    free(dust);
    skin_destroy(skin);
    cast_close(cast);
}

static void cloth_that_starts_inside_is_told_the_way_out(void) {
    Cast *cast = mannequin_cast("crowds: [{name: c, character: bare, agents: [{}]}]");
    Skin *skin = skin_create(cast);
    Dust *dust = NEW_ALIGNED(Dust, 1);
    dust->count = 1;
    dust->from[0] = (Row){0.05f, 1.3f, 0.08f, THICKNESS};
    skin_move(skin, 0, 0, STEP, 0);
    ask_wearer(skin, dust, MOST);
    Vec3 *points = skin_points(skin);
    double height = height_over(cast_body(cast, 0), points, row_vec(dust->from[0]));
    CU_ASSERT(height < -0.01 && plane_of(dust, 0, 0).plane.z > 0.9);
    CU_ASSERT_DOUBLE_EQUAL(plane_of(dust, 0, 0).plane.w, height - GAP, 0.001);
    free(points);
    free(dust);
    skin_destroy(skin);
    cast_close(cast);
}

/* The walker starts behind the one who stands, and walks right through him. */
static void a_stranger_presses_clothes_but_never_carries_them_off(void) {
    Cast *cast =
        mannequin_cast("crowds: [{name: c, character: dressed, agents: [{}, {position: [0.03, 0, -0.6], speed: 3}]}]");
    Skin *wearer = skin_create(cast), *other = skin_create(cast);
    Dust *dust = NEW_ALIGNED(Dust, 1), *start = NEW_ALIGNED(Dust, 1);
    follow_skin(dust, cast, 1, 0);
    *start = *dust;
    for (int step = 0; step < 90; step++) {
        skin_move(wearer, 0, step * STEP, (step + 1) * STEP, step);
        skin_move(other, 1, step * STEP, (step + 1) * STEP, step);
        ask_wearer(wearer, dust, MOST);
        ask_other(other, dust, MOST, true);
        obey_planes(dust);
    }
    Vec3 *points = skin_points(wearer);
    int pressed = 0;
    for (int32_t v = 0; v < dust->count; v++) {
        double moved = vec_distance(row_vec(dust->from[v]), row_vec(start->from[v]));
        pressed += moved > 0.005;
        CU_ASSERT(moved < 0.1);
        CU_ASSERT(height_over(cast_body(cast, 0), points, row_vec(dust->from[v])) > 0);
    }
    CU_ASSERT(pressed > 30);
    free(points);
    free(dust);
    free(start);
    skin_destroy(wearer);
    skin_destroy(other);
    cast_close(cast);
}

/* The vertex comes from near the hip, but now lies on the near or the far side of the hand. */
static void a_hand_pushes_a_cape_outward_but_not_a_skirt(void) {
    Cast *cast = mannequin_cast("crowds: [{name: c, character: dressed, agents: [{}]}]");
    const Body *body = cast_body(cast, 0);
    Skin *skin = skin_create(cast);
    Dust *dust = NEW_ALIGNED(Dust, 1);
    for (int slot = 0; slot < 3; slot += 2)
        for (int outside = 0; outside < 2; outside++) {
            const Garment *garment = &body->character->wears.items[slot];
            const Points *points = &cast->scene->meshes.items[garment->mesh].points;
            const Vec3 hip = {0.2, 0.9, slot ? -0.1 : 0};
            int32_t nearest = 0;
            for (int32_t v = 0; v < points->count; v++)
                if (vec_distance(points->items[v], hip) < vec_distance(points->items[nearest], hip)) nearest = v;
            *dust = (Dust){.count = 1, .from = {{outside ? 0.645f : 0.575f, 0.97f, 0, THICKNESS}}};
            dust->binding = cast_binding(cast, 0, garment);
            tracks_set(dust->tracks, 0, skin_first_memory(body, dust->binding, nearest));
            for (int step = 0; step < 20; step++) {
                skin_move(skin, 0, step * STEP, (step + 1) * STEP, step);
                ask_wearer(skin, dust, MOST);
            }
            CU_ASSERT_EQUAL(plane_of(dust, 0, 0).plane.w < 0.01, slot || !outside);
        }
    free(dust);
    skin_destroy(skin);
    cast_close(cast);
}

static void an_open_body_ends_at_its_rim(void) {
    scratch_write("tile.obj", "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf 1 2 3 4\n");
    Cast *cast = cast_of_scene(
        "frames: 1\ncharacters: [{name: a, body: tile.obj}]\ncrowds: [{name: c, character: a, agents: [{}]}]");
    Skin *skin = skin_create(cast);
    Dust *dust = NEW_ALIGNED(Dust, 1);
    dust->count = 2;
    for (int v = 0; v < 2; v++) {
        dust->from[v] = (Row){v ? 1.03f : 0.97f, 0.05f, 0.4f, THICKNESS};
        dust->move[v] = (Row){0, -0.004f, 0, 0};
    }
    for (int step = 0; step < 25; step++) {
        skin_move(skin, 0, step * STEP, (step + 1) * STEP, step);
        ask_wearer(skin, dust, MOST);
        obey_planes(dust);
    }
    CU_ASSERT_DOUBLE_EQUAL(dust->from[0].y, GAP, 1e-5);
    CU_ASSERT_DOUBLE_EQUAL(dust->from[1].y, -0.05, 1e-5);
    free(dust);
    skin_destroy(skin);
    cast_close(cast);
}

SUITE(TEST(a_walk_never_ends_deep_under_the_skin), TEST(planes_foretell_the_distance_to_a_moving_body),
      TEST(planes_do_not_depend_on_runs_or_instruction_sets), TEST(a_fast_body_sweeps_loose_vertices_aside),
      TEST(cloth_that_starts_inside_is_told_the_way_out), TEST(a_stranger_presses_clothes_but_never_carries_them_off),
      TEST(a_hand_pushes_a_cape_outward_but_not_a_skirt), TEST(an_open_body_ends_at_its_rim))
