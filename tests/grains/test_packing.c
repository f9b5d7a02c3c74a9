/* Packed beads against closed forms. */
#include "support/beads.h"
#include "support/scratch.h"
#include "support/suite.h"

#define SPACE "frames: 1\ngravity: [0, 0, 0]\n"
#define JAR "colliders: [{name: jar, box: {size: [0.07, 1, 0.07]}, position: [0, 0.5, 0], faces: inner}]\n"

static Throng *two_beads(double apart, double speed, const char *packing) {
    return play(SPACE "particles: [{name: a, packing: {enabled: true, %s}, emitters: ["
                      "{points: [[0, 0, 0]], velocity: [%g, 0, 0]}, {points: [[%g, 0, 0]]}]}]",
                packing, speed, apart);
}

static void beads_part_at_their_bounce(void) {
    for (int i = 0; i < 12; i++) {
        double bounce = i % 4 / 3.0, speed = 0.3 + 1.3 * i;
        Throng *throng = two_beads(0.03, speed, scratch_text("bounce: %.9g", bounce));
        ThrongPoints beads = particles_at(throng, 3);
        CU_ASSERT_DOUBLE_EQUAL(velocity_of(beads, 1).x - velocity_of(beads, 0).x, bounce * speed, 0.01 * speed);
        CU_ASSERT_DOUBLE_EQUAL(velocity_of(beads, 1).x + velocity_of(beads, 0).x, speed, 1e-4);
        throng_close(throng);
    }
}

static void unlike_beads_keep_their_momentum(void) {
    Throng *throng =
        play(SPACE "particles:\n"
                   "- {name: a, size: 0.05, density: 100, packing: {enabled: true}, "
                   "emitters: [{points: [[0, 0, 0]], velocity: [1, 0, 0]}]}\n"
                   "- {name: b, density: 2500, packing: {enabled: true}, emitters: [{points: [[0.05, 0, 0]]}]}");
    ThrongPoints beads = particles_at(throng, 2);
    for (int i = 0; i < 2; i++) CU_ASSERT_DOUBLE_EQUAL(velocity_of(beads, i).x, 5.0 / 6, 0.002);
    throng_close(throng);
}

static void systems_meet_only_if_both_agree(void) {
    const char *seconds[] = {"packing: {enabled: true}", "packing: {enabled: true, others: false}",
                             "packing: {enabled: true}, groups: [x]", "packing: {enabled: false}"};
    for (int i = 0; i < 4; i++) {
        Throng *throng =
            play(SPACE "particles:\n"
                       "- {name: a, packing: {enabled: true}, emitters: [{points: [[0, 0, 0]], velocity: [1, 0, 0]}]}\n"
                       "- {name: b, %s, emitters: [{points: [[0.02, 0, 0]]}]}\n"
                       "- {name: c, packing: {enabled: true}, groups: [default, x], emitters: [{points: [[0, 1, 0]]}]}",
                 seconds[i]);
        CU_ASSERT_DOUBLE_EQUAL(velocity_of(particles_at(throng, 2), 0).x, i ? 1 : 0.5, 0.002);
        throng_close(throng);
    }
}

static void cohesion_reaches_as_far_as_its_range(void) {
    for (int within = 0; within < 2; within++) {
        Throng *throng = two_beads(0.013, 0, within ? "cohesion: 1, cohesion_range: 1.4" : "cohesion: 1");
        CU_ASSERT_DOUBLE_EQUAL(box_size(particles_bounds(particles_at(throng, 6))).x, within ? 0.01 : 0.013, 5e-5);
        throng_close(throng);
    }
}

static double column_pitch(int count, int frames, const char *packing) {
    const char *points = "[0, 0.007, 0]";
    for (int i = 1; i < count; i++) points = scratch_text("%s, [0, %g, 0]", points, 0.007 + 0.0125 * i);
    Throng *throng =
        play("frames: 1\ncolliders: [{name: floor, plane: {}}, {name: tube, box: {size: [0.0101, 20, 0.0101]}, "
             "faces: inner, friction: 0}]\n"
             "particles: [{name: a, packing: {enabled: true, %s}, emitters: [{points: [%s]}]}]",
             packing, points);
    double pitch = box_size(particles_bounds(particles_at(throng, frames))).y / (count - 1);
    throng_close(throng);
    return pitch;
}

static void controls_set_how_a_column_stacks(void) {
    double plain = column_pitch(8, 16, "");
    CU_ASSERT_DOUBLE_EQUAL(plain, 0.01, 5e-5);
    CU_ASSERT_DOUBLE_EQUAL(column_pitch(8, 16, "radius_scale: 0.8"), 0.008, 5e-5);
    CU_ASSERT_DOUBLE_EQUAL(column_pitch(8, 16, "gap: 0.002"), 0.012, 5e-5);
    CU_ASSERT(column_pitch(8, 16, "stiffness: 0.2") < plain - 3e-5);
    CU_ASSERT(column_pitch(8, 16, "substeps: 4") < plain - 3e-5);
    CU_ASSERT(column_pitch(8, 16, "iterations: 16") > plain);
}

static void a_deep_column_gets_the_passes_it_needs(void) {
    CU_ASSERT(column_pitch(150, 96, "substeps: 14") < 0.00987);
    CU_ASSERT(column_pitch(150, 96, "") > 0.0099);
}

static void a_pile_is_firm_and_still(void) {
    Throng *throng = play("frames: 1\n" JAR "particles: [{name: a, packing: {enabled: true}, "
                          "emitters: [{pulse: 600, box: [[-0.03, 0, -0.03], [0.03, 0.3, 0.03]]}]}]");
    ThrongPoints beads = particles_at(throng, 20);
    CU_ASSERT_EQUAL(beads.count, 600);
    CU_ASSERT(particles_overlaps(beads, 0.01).mean < 0.005);
    CU_ASSERT(particles_overlaps(beads, 0.01).largest < 0.04);
    CU_ASSERT(particles_speed(beads) < 0.005);
    CU_ASSERT_DOUBLE_EQUAL(600 * 5.236e-7 / (0.07 * 0.07 * particles_bounds(beads).high.y), 0.52, 0.05);
    throng_close(throng);
}

/* Twelve neighbours each is the most that the springs and dampers must bear. */
static void a_squeezed_crystal_stays_calm(void) {
    const char *rows = "x,y,z\n";
    double step = 0.01 / sqrt(2), side = 7 * step + 0.0098;
    for (int i = 0; i < 512; i++) {
        int x = i % 8, y = i / 8 % 8, z = i / 64;
        if ((x + y + z) % 2 == 0)
            rows = scratch_text("%s%.9f,%.9f,%.9f\n", rows, (x - 3.5) * step, (y - 3.5) * step, (z - 3.5) * step);
    }
    scratch_write("crystal.csv", rows);
    Throng *throng =
        play("frames: 1\ncolliders: [{name: press, box: {size: [%g, %g, %g]}, faces: inner, friction: 1}]\n"
             "particles: [{name: a, packing: {enabled: true, friction: 1}, emitters: [{points: crystal.csv}]}]",
             side, side, side);
    CU_ASSERT_EQUAL(particles_at(throng, 6).count, 256);
    CU_ASSERT(particles_speed(throng_particles(throng)) < 0.001);
    throng_close(throng);
}

static void a_bead_without_spin_slides_as_coulomb_says(void) {
    for (int rough = 0; rough < 2; rough++) {
        Throng *throng =
            play("frames: 1\ngravity: [3, -9, 0]\ncolliders: [{name: floor, plane: {}, friction: %g}]\n"
                 "particles: [{name: a, packing: {enabled: true, spin: false}, emitters: [{points: [[0, 0.005, 0]]}]}]",
                 rough ? 0.4 : 0.2);
        CU_ASSERT_DOUBLE_EQUAL(position_of(particles_at(throng, 24), 0).x, rough ? 0 : 0.6, rough ? 1e-4 : 0.005);
        throng_close(throng);
    }
}

static void a_bead_born_in_the_floor_is_eased_out(void) {
    Throng *throng = play("frames: 1\ncolliders: [{name: floor, plane: {}}]\n"
                          "particles: [{name: a, packing: {enabled: true}, emitters: [{points: [[0, 0, 0]]}]}]");
    for (int frame = 0; frame < 8; frame++) CU_ASSERT(position_of(particles_at(throng, frame), 0).y < 0.0052);
    CU_ASSERT_DOUBLE_EQUAL(position_of(throng_particles(throng), 0).y, 0.005, 2e-5);
    throng_close(throng);
}

static void drag_gives_the_terminal_speed(void) {
    for (int packed = 0; packed < 2; packed++) {
        Throng *throng =
            play("frames: 1\nair: {wind: [2, 0, 0]}\nparticles: [{name: a, drag: 5, packing: {enabled: %s}, "
                 "emitters: [{points: [[0, 0, 0]]}]}]",
                 packed ? "true" : "false");
        Vec3 velocity = velocity_of(particles_at(throng, 6), 0);
        CU_ASSERT_DOUBLE_EQUAL(velocity.x, 2 * (1 - exp(-1.25)), 0.002);
        CU_ASSERT_DOUBLE_EQUAL(velocity.y, -9.81 / 5 * (1 - exp(-1.25)), 0.002);
        throng_close(throng);
    }
}

/* Its clearance from the wall is measured while that stands still. */
static void a_wall_that_starts_late_finds_a_calm_bead(void) {
    Throng *throng = play(SPACE "colliders: [{name: ram, plane: {}, keys: [{time: 0.2, position: [0, -0.05, 0]}, "
                                "{time: 0.4, position: [0, 0.05, 0]}]}]\n"
                                "particles: [{name: a, packing: {enabled: true}, emitters: [{points: [[0, 0, 0]]}]}]");
    ThrongPoints beads = particles_at(throng, 9);
    CU_ASSERT_DOUBLE_EQUAL(position_of(beads, 0).y, -0.05 + 0.5 * (9.0 / 24 - 0.2) + 0.005, 2e-4);
    throng_close(throng);
}

/* They start further apart than any search reaches, and meet within substeps that are longer than a step. */
static void calm_beads_do_not_miss_each_other(void) {
    Throng *throng = two_beads(0.03, 0.12, "bounce: 0");
    ThrongPoints beads = particles_at(throng, 8);
    CU_ASSERT_DOUBLE_EQUAL(position_of(beads, 1).x - position_of(beads, 0).x, 0.01, 2e-5);
    CU_ASSERT_DOUBLE_EQUAL(velocity_of(beads, 1).x, 0.06, 1e-4);
    throng_close(throng);
}

SUITE(TEST(beads_part_at_their_bounce), TEST(unlike_beads_keep_their_momentum), TEST(systems_meet_only_if_both_agree),
      TEST(cohesion_reaches_as_far_as_its_range), TEST(controls_set_how_a_column_stacks),
      TEST(a_deep_column_gets_the_passes_it_needs), TEST(a_pile_is_firm_and_still), TEST(a_squeezed_crystal_stays_calm),
      TEST(a_bead_without_spin_slides_as_coulomb_says), TEST(a_bead_born_in_the_floor_is_eased_out),
      TEST(drag_gives_the_terminal_speed), TEST(a_wall_that_starts_late_finds_a_calm_bead),
      TEST(calm_beads_do_not_miss_each_other))
