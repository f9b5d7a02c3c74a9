/* Stretch, bending, the weave, damping and pressure against closed forms, on meshes of every kind. */
#define WIDE_LANES 1
#include "cloth/constraints/schedule.h"
#include "cloth/model/matrix_wide.h"
#include "core/hash.h"
#include "core/trig.h"
#include "support/scenes.h"
#include "support/scratch.h"
#include "support/sheets.h"
#include "support/suite.h"

#include <stdio.h>

static const double WEIGHT = 0.15 * 9.81;
#define ALONE "self_collision: {enabled: false}\n"
#define SPACE ALONE "air: {density: 0}\ngravity: [0, 0, 0]\n"
#define CLAMP "pins: [{box: [[-9, -9, -9], [9, 9, 1e-5]]}]"

typedef enum { QUADS, ONE_DIAGONAL, IRREGULAR } Cut;

/* In the xz plane, from z = -edge on, row after row. Its UVs are mirrored about the middle column. */
typedef struct {
    int columns, rows;
    double edge;
    Cut cut;
} Strip;

static void write_strip(FILE *file, Strip strip, double left, int first) {
    uint64_t draw = 1;
    for (int i = 0; i < strip.columns * strip.rows; i++) {
        int column = i % strip.columns, row = i / strip.columns;
        bool shaken = strip.cut == IRREGULAR && column && column + 1 < strip.columns && row > 1 && row + 1 < strip.rows;
        double x = column + (shaken ? hash_draw(&draw, -0.3, 0.3) : 0);
        double z = row - 1 + (shaken ? hash_draw(&draw, -0.3, 0.3) : 0);
        fprintf(file, "v %.9g 0 %.9g\nvt %.9g %.9g\n", left + x * strip.edge, z * strip.edge,
                fabs(x - (strip.columns - 1) / 2.0), z);
    }
    for (int i = 0; i < strip.columns * (strip.rows - 1); i++) {
        if ((i + 1) % strip.columns == 0) continue;
        const int a = first + i + 1, ring[] = {a, a + strip.columns, a + strip.columns + 1, a + 1, a};
        const int *c = ring + (strip.cut == IRREGULAR && hash_draw(&draw, 0, 1) < 0.5);
        fprintf(file, "f %d/%d %d/%d %d/%d", c[0], c[0], c[1], c[1], c[2], c[2]);
        if (strip.cut != QUADS) fprintf(file, "\nf %d/%d %d/%d", c[0], c[0], c[2], c[2]);
        fprintf(file, " %d/%d\n", c[3], c[3]);
    }
}

static Throng *play_strip(Strip strip, const char *material, const char *garment, const char *rest) {
    FILE *file = fopen(scratch_path("strip.obj"), "w");
    write_strip(file, strip, 0, 0);
    fclose(file);
    return play("frames: 99\nmaterials: {m: {%s}}\ngarments: [{name: a, mesh: strip.obj, material: m, %s}]\n%s",
                material, garment, rest);
}

static double length_of(Strip strip) { return (strip.rows - 2) * strip.edge; }

static Vec3 settled_tip(Throng *throng, Strip strip) {
    play_to(throng, 12);
    Vec3 tip = mean_position(throng, (int64_t)strip.columns * (strip.rows - 1), strip.columns);
    throng_close(throng);
    return tip;
}

/* A fast bounce may be hardly damped, so this takes the mean over many steps. */
static double hanging_modulus(Strip strip, const char *material, double grain) {
    Throng *throng = play_strip(strip, scratch_text("damping: 1, stretch_limit: 1, %s", material),
                                scratch_text("rotation: [90, 0, 0], grain: %g, " CLAMP, grain), ALONE "fps: 120\n");
    double length = length_of(strip), tip = 0;
    for (int frame = 31; frame <= 60; frame++) {
        play_to(throng, frame);
        tip += mean_position(throng, (int64_t)strip.columns * (strip.rows - 1), strip.columns).y / 30;
    }
    throng_close(throng);
    return WEIGHT * length * length / 2 / (-tip - length);
}

static double cantilever_modulus(Strip strip, const char *bend, double grain) {
    Throng *throng = play_strip(strip, scratch_text("damping: 0.8, bend: %s", bend),
                                scratch_text("grain: %g, " CLAMP, grain), ALONE);
    return WEIGHT * pow(length_of(strip), 4) / 8 / -settled_tip(throng, strip).y;
}

static void stiffness_is_the_same_on_any_mesh(void) {
    for (Cut cut = QUADS; cut <= IRREGULAR; cut++) {
        CU_ASSERT_DOUBLE_EQUAL(hanging_modulus((Strip){5, 12, 0.03, cut}, "stretch: 20", 0), 20, 1);
        CU_ASSERT_DOUBLE_EQUAL(hanging_modulus((Strip){5, 42, 0.004, cut}, "stretch: 500", 0), 500, 40);
        CU_ASSERT_DOUBLE_EQUAL(cantilever_modulus((Strip){5, 9, 0.03, cut}, "0.02", 0), 0.02, 0.002);
        CU_ASSERT_DOUBLE_EQUAL(cantilever_modulus((Strip){5, 14, 0.004, cut}, "2e-4", 0), 2e-4, 2e-5);
    }
}

static void the_weave_follows_the_uvs_and_the_grain(void) {
    const Strip strip = {5, 12, 0.02, QUADS};
    const char *woven = "stretch: {warp: 80, weft: 20}", *stiff = "{warp: 0.04, weft: 0.01}";
    CU_ASSERT_DOUBLE_EQUAL(hanging_modulus(strip, woven, 0), 80, 2);
    CU_ASSERT_DOUBLE_EQUAL(hanging_modulus(strip, woven, 90), 20, 1);
    CU_ASSERT_DOUBLE_EQUAL(cantilever_modulus(strip, stiff, 0), 0.04, 0.002);
    CU_ASSERT_DOUBLE_EQUAL(cantilever_modulus(strip, stiff, -90), 0.01, 0.001);
}

/* The compliance on the bias is a quarter of the sum of the three. The clamp stiffens the end of the strip. */
static void the_bias_gives_by_the_shear(void) {
    const Strip strip = {3, 32, 0.005, QUADS};
    CU_ASSERT_DOUBLE_EQUAL(hanging_modulus(strip, "stretch: 100, shear: 10", 45), 4 / (0.02 + 0.1), 3);
    CU_ASSERT_DOUBLE_EQUAL(hanging_modulus(strip, "stretch: {warp: 100, weft: 100}", 45), 4 / (0.02 + 0.1), 3);
    CU_ASSERT_DOUBLE_EQUAL(hanging_modulus(strip, "stretch: 100", 45), 100, 3);
}

/* Cloth that is cut askew shears to one side as it hangs, unless its halves are mirrored. */
static void mirrored_uvs_mirror_the_grain(void) {
    const Strip strip = {5, 12, 0.02, QUADS};
    Throng *throng = play_strip(strip, "damping: 1, stretch: {warp: 80, weft: 20}",
                                "rotation: [90, 0, 0], grain: 25, " CLAMP, ALONE);
    CU_ASSERT_DOUBLE_EQUAL(settled_tip(throng, strip).x, 0.04, 2e-5);
}

/* Two tabs in one mesh. From one side to the other, a swing shrinks by exp(-pi ratio / sqrt(1 - ratio^2)). */
static void each_region_rings_down_at_its_damping_ratio(void) {
    const Strip tab = {3, 8, 0.01, QUADS};
    const double ratios[] = {0.1, 0.4};
    FILE *file = fopen(scratch_path("tabs.obj"), "w");
    for (int k = 0; k < 2; k++) {
        fprintf(file, "usemtl tab%d\n", k);
        write_strip(file, tab, 0.1 * k, 24 * k);
    }
    fclose(file);
    Throng *throng =
        play("fps: 120\nframes: 40\n" SPACE "materials: {a: {bend: 1e-4, damping: %g}, b: {like: a, damping: %g}}\n"
             "garments: [{name: a, mesh: tabs.obj, materials: {tab0: a, tab1: b}, velocity: [0, 0.1, 0], " CLAMP "}]",
             ratios[0], ratios[1]);
    double up[2] = {0}, down[2] = {0};
    for (int frame = 1; frame <= 40; frame++) {
        play_to(throng, frame);
        for (int k = 0; k < 2; k++) {
            up[k] = fmax(up[k], mean_position(throng, 24L * k, 24).y);
            down[k] = fmax(down[k], -mean_position(throng, 24L * k, 24).y);
        }
    }
    for (int k = 0; k < 2; k++) {
        double decrement = log(up[k] / down[k]);
        CU_ASSERT_DOUBLE_EQUAL(decrement / hypot(PI, decrement), ratios[k], 0.25 * ratios[k]);
    }
    throng_close(throng);
}

static double turning_about_y(Throng *throng, int64_t frame) {
    play_to(throng, frame);
    ThrongPoints cloth = throng_cloth(throng);
    Vec3 centre = mean_position(throng, 0, cloth.count);
    double momentum = 0;
    for (int64_t i = 0; i < cloth.count; i++)
        momentum += vec_cross(vec_sub(position_of(cloth, i), centre), velocity_of(cloth, i)).y;
    return momentum;
}

static void damping_leaves_spinning_alone(void) {
    Throng *throng = play_strip((Strip){5, 6, 0.02, QUADS}, "damping: 1",
                                "pins: [{box: [[-9, -9, -9], [9, 9, 9]], active: [0, 0.1], keys: "
                                "[{time: 0, rotation: [0, 0, 0]}, {time: 1, rotation: [0, 170, 0]}]}]",
                                SPACE);
    double released = turning_about_y(throng, 6);
    CU_ASSERT(released > 0.1);
    CU_ASSERT_DOUBLE_EQUAL(turning_about_y(throng, 48), released, 0.02 * released);
    throng_close(throng);
}

static void drag_scales_the_airs_force(void) {
    Throng *throng = play_strip((Strip){3, 4, 0.05, QUADS}, "drag: 4", "layer: 0", ALONE);
    play_to(throng, 12);
    CU_ASSERT_DOUBLE_EQUAL(velocity_of(throng_cloth(throng), 4).y, -sqrt(WEIGHT / (4 * 0.5 * 1.2 * 1.22)), 0.04);
    throng_close(throng);
}

/* An octahedron's faces carry a tension of the pressure times half their distance from its centre. These are wound
 * both ways, and most of them inward. */
static void pressure_swells_a_closed_mesh_however_it_is_wound(void) {
    scratch_write("ball.obj", "v .1 0 0\nv -.1 0 0\nv 0 .1 0\nv 0 -.1 0\nv 0 0 .1\nv 0 0 -.1\n"
                              "f 1 5 3\nf 1 3 6\nf 1 4 5\nf 1 4 6\nf 2 3 5\nf 2 3 6\nf 2 5 4\nf 2 4 6\n");
    Throng *throng = play("frames: 24\nmaterials: {m: {stretch: 100, bend: 0, damping: 1}}\n"
                          "garments: [{name: a, mesh: ball.obj, material: m, pressure: 50}]\n" SPACE);
    play_to(throng, 24);
    for (int i = 0; i < 6; i++)
        CU_ASSERT_DOUBLE_EQUAL(vec_length(position_of(throng_cloth(throng), i)) / 0.1 - 1, 50 * 0.1 / sqrt(3) / 2 / 100,
                               1e-3);
    throng_close(throng);
}

static void work_follows_stiffness(void) {
    Schedule soft = schedule_for((Vibrations){1e6, 0}, (Vibrations){1e4, 0}, 1, 1.0 / 120, false);
    CU_ASSERT(soft.iterations == 1 && soft.passes_per_bend == MATERIAL_PASSES / 2);
    Schedule stiff = schedule_for((Vibrations){1e9, 0}, (Vibrations){1e9, 0}, 1, 1.0 / 120, false);
    CU_ASSERT(stiff.passes_per_bend == 0 && stiff.stretch_frequency2 >= 1e9f && stiff.bend_frequency2 >= 1e9f);
    Schedule shorter = schedule_for((Vibrations){1e9, 0}, (Vibrations){1e9, 0}, 1, 1.0 / 480, false);
    CU_ASSERT(4 * (shorter.iterations - 1) <= stiff.iterations);
    Schedule absurd = schedule_for((Vibrations){1e9, 0}, (Vibrations){1e20, 0}, 1, 1.0 / 120, false);
    CU_ASSERT(absurd.iterations < 200 && absurd.stretch_frequency2 >= 1e9f);
    CU_ASSERT(absurd.softened && !stiff.softened && !soft.softened);
}

/* One vibration, as the passes move it on. `share` is of the most that the schedule has room for. */
static double swing_after_steps(const Schedule *schedule, double share, int steps) {
    Iteration iterations[16];
    schedule_iterations(schedule, iterations);
    double turn2 = share * schedule->stretch_frequency2 / (1920.0 * 1920.0), place = 1, speed = 0, mean = 0;
    for (int pass = 0; pass < steps * MATERIAL_PASSES; pass++) {
        mean = pass % MATERIAL_PASSES ? speed + schedule->memory * (mean - speed) : speed;
        double offset = 0, move = 0;
        for (int k = 0; k < schedule->iterations; k++) {
            move = iterations[k].momentum * move -
                   iterations[k].gain * turn2 * (place + STRETCH_LOOK_AHEAD * mean + offset);
            offset += move;
        }
        speed += offset / iterations[schedule->iterations - 1].reach;
        place += speed;
    }
    return hypot(place, speed);
}

static void every_fast_vibration_dies_within_a_few_steps(void) {
    int with_memory = 0;
    for (int k = 0; k < 80; k++) {
        double elastic = 4e6 * pow(1.07, k);
        Schedule schedule = schedule_for((Vibrations){elastic, 0}, (Vibrations){0, 0}, 1, 1.0 / 120, true);
        with_memory += schedule.memory > 0;
        CU_ASSERT(schedule.stretch_frequency2 >= elastic);
        for (int j = 0; pow(0.97, j) * schedule.stretch_frequency2 > 2e6; j++)
            CU_ASSERT(swing_after_steps(&schedule, pow(0.97, j), 4) < 0.01);
    }
    CU_ASSERT(with_memory > 10);
}

static void stiffness_that_does_not_count_is_named(void) {
    static const char *const cases[][2] = {
        {"density: 0.1, stretch: 1e6", "stretch: in `tin` it counts only up to 1.6e+04"},
        {"density: 0.1, stretch: 100, shear: 1e6", "shear: in `tin` it counts only up to 8000"},
        {"stretch: 100, bend: 2", "bend: in `tin` it counts only up to 1,"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        char text[200];
        snprintf(text, sizeof text, "frames: 1\nparticles: [{name: p}]\nmaterials: {tin: {%s}}\n", cases[k][0]);
        Scene *scene = scene_of(text, NULL);
        CU_ASSERT(scene_warns(scene, cases[k][1]));
        scene_free(scene);
    }
}

static Matrix matrix_of(const double entries[3][3]) {
    Matrix made;
    EACH_ENTRY(i, j) made.at[i][j] = doubles_all(entries[i][j]);
    return made;
}

static Matrix matrix_product(Matrix a, Matrix b) {
    Matrix product;
    EACH_ENTRY(i, j) product.at[i][j] = a.at[i][0] * b.at[0][j] + a.at[i][1] * b.at[1][j] + a.at[i][2] * b.at[2][j];
    return product;
}

/* Triangular matrices have their eigenvalues on the diagonal, and products with a shear and its inverse keep them. */
static void the_largest_eigenvalue_is_found_within_two_per_cent(void) {
    Matrix shear = matrix_of((const double[3][3]){{1, 0, 0}, {2, 1, 0}, {-1, 3, 1}}), back;
    CU_ASSERT(matrix_invert(&shear, &back)[0] != 0);
    for (int i = 0; i < 21 * 21; i++) {
        int second = i % 21, third = i / 21;
        Matrix upper = matrix_of((const double[3][3]){{5e4 * second, 3e5, -2e5}, {0, 1e6, 7e5}, {0, 0, 5e4 * third}});
        Matrix full = matrix_product(matrix_product(shear, upper), back);
        CU_ASSERT_DOUBLE_EQUAL(matrix_largest_eigenvalue(&full)[0], 0.99e6, 0.0101e6);
    }
}

SUITE(TEST(the_largest_eigenvalue_is_found_within_two_per_cent), TEST(stiffness_is_the_same_on_any_mesh),
      TEST(the_weave_follows_the_uvs_and_the_grain), TEST(the_bias_gives_by_the_shear),
      TEST(mirrored_uvs_mirror_the_grain), TEST(each_region_rings_down_at_its_damping_ratio),
      TEST(damping_leaves_spinning_alone), TEST(drag_scales_the_airs_force),
      TEST(pressure_swells_a_closed_mesh_however_it_is_wound), TEST(work_follows_stiffness),
      TEST(every_fast_vibration_dies_within_a_few_steps), TEST(stiffness_that_does_not_count_is_named))
