/* The simulated mesh that tailoring derives, and the map back to the delivered one. */
#include "cloth/model/wrap.h"
#include "cloth/tailor/sheet.h"
#include "cloth/tailor/tailor.h"
#include "core/hash.h"
#include "core/trig.h"
#include "io/check/crossings.h"
#include "support/garments.h"
#include "support/scenes.h"
#include "support/suite.h"

#define X(length) ((Vec3){length, 0, 0})
#define Y(length) ((Vec3){0, length, 0})
#define Z(length) ((Vec3){0, 0, length})

typedef struct {
    Mesh delivered, simulated;
    Tailoring *tailoring;
} Trial;

static void run(Trial *trial, TailorRequest request) {
    request.mesh = &trial->delivered;
    request.scale = vec_all(1);
    Error error;
    trial->tailoring = tailor(&request, &trial->simulated, &error);
    if (!trial->tailoring) abort();
}

static void trial_free(Trial *trial) {
    mesh_free(&trial->delivered);
    mesh_free(&trial->simulated);
    tailoring_destroy(trial->tailoring);
    *trial = (Trial){0};
}

static double open_length(const Mesh *mesh) {
    Sheet sheet = {.points = mesh->points, .triangles = mesh->triangles};
    Fans fans = fans_create(mesh->triangles, mesh->points.count);
    double length = 0;
    for (int32_t t = 0; t < mesh->triangles.count; t++)
        for (int k = 0; k < 3; k++)
            if (sheet_across(&sheet, &fans, t, k) == OPEN_EDGE)
                length += vec_distance(mesh->points.items[sheet_corner(&sheet, t, k)],
                                       mesh->points.items[sheet_corner(&sheet, t, k + 1)]);
    fans_free(&fans);
    return length;
}

static void cut_in_one(void *context, int32_t count, const int32_t *first, const int32_t *neighbours, int32_t parts,
                       int32_t *part) {
    (void)context, (void)first, (void)neighbours;
    for (int32_t v = 0; v < count; v++) part[v] = v % parts;
}

/* The delivered vertices for these simulated ones, as a frame would have them, in a new block. */
static Vec3 *deliver(const Trial *trial, const Vec3 *simulated) {
    Topology topology = topology_create(&trial->simulated, cut_in_one, NULL);
    WrapPatch *patches = wrap_patches_create(trial->tailoring, &topology);
    Vec3 *delivered = NEW(Vec3, trial->delivered.points.count);
    for (const WrapPatch *patch = patches; patch < patches + topology.patches.count; patch++) {
        ARRAY_EACH (copy, patch->copies) delivered[copy->vertex] = simulated[topology.vertex_of_slot[copy->slot]];
        Vec3 *rows = NEW(Vec3, patch->slots.count), *placed = NEW(Vec3, 2 * patch->riders.count);
        for (int64_t i = 0; i < patch->slots.count; i++)
            rows[i] = simulated[topology.vertex_of_slot[patch->slots.items[i]]];
        wrap_place(patch, simd_best(), rows, rows, 1, placed, placed + patch->riders.count);
        for (int64_t i = 0; i < patch->riders.count; i++) delivered[patch->riders.items[i]] = placed[i];
        free(rows);
        free(placed);
    }
    wrap_patches_destroy(patches, topology.patches.count);
    topology_free(&topology);
    return delivered;
}

/* How far the delivered mesh is, at worst, from following when the simulated one is moved by this. */
static double error_under(const Trial *trial, Vec3 (*move)(Vec3)) {
    Vec3 *moved = NEW(Vec3, trial->simulated.points.count);
    for (int64_t v = 0; v < trial->simulated.points.count; v++) moved[v] = move(trial->simulated.points.items[v]);
    Vec3 *delivered = deliver(trial, moved);
    double worst = 0;
    for (int64_t v = 0; v < trial->delivered.points.count; v++)
        worst = fmax(worst, vec_distance(delivered[v], move(trial->delivered.points.items[v])));
    free(moved);
    free(delivered);
    return worst;
}

static Vec3 turned_far_away(Vec3 point) {
    Affine map = affine_place((Vec3){5000, -3, 70}, (Vec3){20, 130, -75}, vec_all(1));
    return affine_point(&map, point);
}

/* Around a cylinder of 20 cm along z, which keeps lengths in the plane y = 0. */
static Vec3 rolled(Vec3 point) {
    SinCos turn = trig_degrees(point.x / 0.2 * 180 / PI);
    return (Vec3){(0.2 + point.y) * turn.sin, (0.2 + point.y) * turn.cos, point.z};
}

static void a_clean_sheet_is_left_alone(void) {
    Trial trial = {0};
    add_panel(&trial.delivered, X(0), X(1e-4), 5, Z(1e-4), 5);                  /* finer than the weld */
    add_panel(&trial.delivered, (Vec3){5e-4, 0, 5e-4}, X(1e-4), 5, Z(1e-4), 5); /* and touching it at a corner */
    run(&trial, (TailorRequest){.weld = 1e-3, .attach = 0.015, .thickest_shell = 0.01});
    CU_ASSERT(trial.tailoring->wrap.count == 0 && trial.tailoring->pieces.count == 2);
    trial_free(&trial);
}

static void seams_close_however_their_sides_are_divided_or_turned(void) {
    for (int rows = 3; rows <= 8; rows++) {
        Trial trial = {0};
        add_panel(&trial.delivered, X(0), X(0.1), 3, Z(0.1), 4);
        add_panel(&trial.delivered, X(0.60005), X(-0.1), 3, Z(0.4 / rows), rows);
        run(&trial, (TailorRequest){.weld = 1e-4});
        CU_ASSERT_DOUBLE_EQUAL(open_length(&trial.simulated), 2, 1e-3);
        ARRAY_EACH (triangle, trial.simulated.triangles)
            CU_ASSERT(normal_of(trial.simulated.points.items, *triangle).y *
                          normal_of(trial.simulated.points.items, trial.simulated.triangles.items[0]).y >
                      0);
        CU_ASSERT(trial.tailoring->pieces.count == 1 && error_under(&trial, turned_far_away) < 6e-5);
        trial_free(&trial);
    }
}

static void loose_and_double_sided_faces_become_one_sheet(void) {
    Trial trial = {0};
    for (int cell = 0; cell < 9; cell++) {
        int row = cell / 3;
        Vec3 corner = {0.125 * (cell % 3), 0, 0.125 * row};
        add_panel(&trial.delivered, corner, X(0.125), 1, Z(0.125), 1);
        add_panel(&trial.delivered, corner, Z(0.125), 1, X(0.125), 1);
    }
    run(&trial, (TailorRequest){.weld = 1e-4});
    CU_ASSERT(trial.simulated.points.count == 16 && trial.simulated.triangles.count == 18);
    trial_free(&trial);
}

static void small_near_pieces_ride_and_buttons_stay_rigid(void) {
    Trial trial = {0};
    add_panel(&trial.delivered, X(0), X(0.02), 20, Z(0.02), 20);
    add_panel(&trial.delivered, (Vec3){0.2, 0.01, 0.2}, X(0.01), 6, Z(0.01), 6);
    int32_t button =
        add_block(&trial.delivered, (Vec3){0.24, 0.021, 0.22}, (Vec3){0.01, 0.002, 0.01}); /* on that pocket */
    add_block(&trial.delivered, (Vec3){0.1, 0.05, 0.1}, vec_all(0.01));
    int32_t badge = add_block(&trial.delivered, (Vec3){0.1, 0.004, 0.3}, (Vec3){0.06, 0.001, 0.04});
    run(&trial, (TailorRequest){.attach = 0.015});
    CU_ASSERT_EQUAL(trial.simulated.points.count, 21 * 21 + 8);
    CU_ASSERT(error_under(&trial, turned_far_away) < 1e-6);
    ARRAY_EACH (point, trial.simulated.points) *point = rolled(vec_scale(*point, 1.3));
    Vec3 *bent = deliver(&trial, trial.simulated.points.items);
    CU_ASSERT_DOUBLE_EQUAL(vec_distance(bent[button], bent[button + 7]), sqrt(204e-6), 1e-6);
    CU_ASSERT_DOUBLE_EQUAL(vec_distance(bent[badge], bent[badge + 7]), sqrt(5201e-6), 1e-6);
    free(bent);
    trial_free(&trial);
}

static void the_strips_of_a_fringe_all_stay_cloth(void) {
    Trial trial = {0};
    for (int strip = 0; strip < 30; strip++)
        add_panel(&trial.delivered, X(0.02 * strip), X(0.01), 1, Y(0.05 + 1e-4 * strip), 4);
    run(&trial, (TailorRequest){.attach = 0.015});
    CU_ASSERT(trial.tailoring->wrap.count == 0 && trial.tailoring->pieces.count == 30);
    trial_free(&trial);
}

static void a_proxy_is_even_and_keeps_outline_seams_and_thickness(void) {
    Trial trial = {0};
    add_panel(&trial.delivered, X(0), X(0.008), 50, Z(0.008), 40);
    thicken(&trial.delivered, Y(0.002));
    for (int64_t t = 0; t < trial.delivered.triangles.count; t++)
        trial.delivered.triangle_region.items[t] =
            triangle_box(trial.delivered.points.items, trial.delivered.triangles.items[t]).high.x > 0.201;
    ARRAY_PUSH(trial.delivered.regions, memory_format("right"));
    run(&trial, (TailorRequest){.resolution = 0.04, .thickest_shell = 0.04});
    const Mesh *proxy = &trial.simulated;
    CU_ASSERT_DOUBLE_EQUAL(trial.tailoring->shell_thickness, 0.002, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(open_length(proxy), 2 * (0.4 + 0.32), 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(sheet_mean_edge(&(Sheet){.points = proxy->points, .triangles = proxy->triangles}), 0.04,
                           0.008);
    double areas[2] = {0};
    for (int64_t t = 0; t < proxy->triangles.count; t++) {
        double area = vec_length(normal_of(proxy->points.items, proxy->triangles.items[t])) / 2;
        CU_ASSERT(area > 0.1 * 0.04 * 0.04 && area < 0.04 * 0.04 * 1.2);
        areas[proxy->triangle_region.items[t]] += area;
    }
    CU_ASSERT_DOUBLE_EQUAL(areas[1], 0.2 * 0.32, 1e-9);
    CU_ASSERT(error_under(&trial, turned_far_away) < 1e-6 && error_under(&trial, rolled) < 0.003);
    trial_free(&trial);
}

/* A sheet that lies along y = 0, and is folded back over itself `gap` higher. Its waves are higher than that. */
static void add_lapel(Mesh *mesh, int steps, double gap, double waves) {
    add_panel(mesh, X(-0.2), X(0.2 / steps), 2 * steps, Z(0.2 / steps), steps);
    ARRAY_EACH (point, mesh->points) {
        double along = fabs(point->x);
        *point = (Vec3){
            along, (point->x > 1e-9) * gap + waves * trig_degrees(4000 * along).sin * trig_degrees(3000 * point->z).sin,
            point->z};
    }
}

static void close_layers_of_a_proxy_do_not_cross(void) {
    Trial trial = {0};
    add_lapel(&trial.delivered, 30, 0.002, 0.004);
    run(&trial, (TailorRequest){.resolution = 0.04});
    const Mesh *proxy = &trial.simulated;
    CU_ASSERT(proxy->points.count < trial.delivered.points.count / 8);
    CU_ASSERT_EQUAL(crossings_count(proxy->points.items, proxy->triangles.items, proxy->triangles.count), 0);
    trial_free(&trial);
}

static void a_lapel_rides_on_the_lapel_even_where_the_chest_is_nearer(void) {
    Trial trial = {0};
    Mesh proxy = {0};
    add_lapel(&trial.delivered, 20, 0.004, 0.003);
    add_lapel(&proxy, 5, 0.004, 0);
    run(&trial, (TailorRequest){.proxy = &proxy});
    for (int32_t v = 0; v < trial.delivered.points.count; v++) {
        int column = v % 41, host = trial.tailoring->wrap.items[v].corner[0] % 11;
        if (abs(column - 20) > 10) CU_ASSERT_EQUAL(column > 20, host > 5);
    }
    ARRAY_EACH (point, proxy.points) point->y += 0.1;
    Error error;
    CU_ASSERT(!tailor(&(TailorRequest){&trial.delivered, &proxy, .scale = vec_all(1)}, &(Mesh){0}, &error) &&
              error_says(&error, "far from the mesh"));
    mesh_free(&proxy);
    trial_free(&trial);
}

/* Whatever comes in, every delivered vertex has a place, and all is finite. */
static void random_scraps_are_survived(void) {
    for (uint64_t seed = 0; seed < 150; seed++) {
        uint64_t draw = seed;
        Trial trial = {0};
        add_block(&trial.delivered, X(0), (Vec3){0.05, hash_draw(&draw, 0, 0.01), 0.05});
        for (int v = 0; v < 20; v++)
            ARRAY_PUSH(trial.delivered.points,
                       (Vec3){0.01 * floor(hash_draw(&draw, 0, 3)), 0.01 * floor(hash_draw(&draw, 0, 2)),
                              0.01 * floor(hash_draw(&draw, 0, 3))});
        for (int t = 0; t < (int)seed % 30; t++) {
            int32_t corners[3];
            for (int k = 0; k < 3; k++) corners[k] = (int32_t)hash_draw(&draw, seed % 2 ? 0 : 8, 28);
            mesh_add_polygon(&trial.delivered, corners, 3, 0);
        }
        VertexPair sewn[] = {{(int32_t)hash_draw(&draw, 0, 28), (int32_t)hash_draw(&draw, 0, 28)},
                             {0, (int32_t)hash_draw(&draw, 0, 28)}};
        run(&trial, (TailorRequest){.weld = 0.004,
                                    .attach = 0.015,
                                    .resolution = 0.03 * (double)(seed % 3),
                                    .thickest_shell = 0.02,
                                    .sewn = {sewn, seed % 5 ? 0 : 2, 0}});
        if (trial.tailoring->wrap.count) CU_ASSERT(error_under(&trial, turned_far_away) < 0.2);
        trial_free(&trial);
    }
}

/* Random triangles, among them doubled ones and ones that name a vertex twice. */
static void open_sides_are_those_with_no_other_triangle(void) {
    uint64_t seed = 8;
    for (int trial = 0; trial < 300; trial++) {
        Sheet sheet = {.points.count = 7};
        for (int t = 0; t <= trial % 12; t++) {
            Triangle triangle;
            for (int k = 0; k < 3; k++) triangle.corner[k] = (int32_t)hash_draw(&seed, 0, 6.99);
            for (int copy = 0; copy <= (trial + t) % 2; copy++) ARRAY_PUSH(sheet.triangles, triangle);
        }
        Fans fans = fans_create(sheet.triangles, sheet.points.count);
        Ids open = sheet_open_sides(&sheet);
        int64_t next = 0;
        for (int32_t side = 0; side < 3 * sheet.triangles.count; side++)
            if (sheet_across(&sheet, &fans, side / 3, side % 3) == OPEN_EDGE)
                CU_ASSERT(next < open.count && open.items[next++] == side);
        CU_ASSERT_EQUAL(next, open.count);
        ARRAY_FREE(open);
        fans_free(&fans);
        sheet_free(&sheet);
    }
}

SUITE(TEST(open_sides_are_those_with_no_other_triangle), TEST(a_clean_sheet_is_left_alone),
      TEST(seams_close_however_their_sides_are_divided_or_turned), TEST(loose_and_double_sided_faces_become_one_sheet),
      TEST(small_near_pieces_ride_and_buttons_stay_rigid), TEST(the_strips_of_a_fringe_all_stay_cloth),
      TEST(a_proxy_is_even_and_keeps_outline_seams_and_thickness), TEST(close_layers_of_a_proxy_do_not_cross),
      TEST(a_lapel_rides_on_the_lapel_even_where_the_chest_is_nearer), TEST(random_scraps_are_survived))
