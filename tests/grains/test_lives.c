/* Births, moves by hand, sleep and deaths. */
#include "support/beads.h"
#include "support/suite.h"

#include <string.h>

#define SPACE "frames: 1\ngravity: [0, 0, 0]\n"
#define CUBE "box: [[0, 0, 0], [0.1, 0.1, 0.1]]"

static void a_rate_and_a_life_add_up(void) {
    Throng *throng =
        play("frames: 1\nparticles: [{name: a, life: 0.25, emitters: [{rate: 480, active: [0.5, 1], " CUBE "}]}]");
    const int frames[] = {12, 15, 20, 27, 30}, alive[] = {0, 60, 120, 60, 0};
    for (int i = 0; i < 5; i++) CU_ASSERT_EQUAL(particles_at(throng, frames[i]).count, alive[i]);
    throng_close(throng);
}

static void a_stream_is_evenly_spaced(void) {
    Throng *throng = play(SPACE "particles: [{name: a, emitters: [{rate: 1000, velocity: [2, 0, 0], "
                                "sphere: {centre: [0, 0, 0], radius: 1e-7}}]}]");
    ThrongPoints points = particles_at(throng, 2);
    CU_ASSERT_EQUAL(points.count, 83);
    for (int i = 1; i < points.count; i++)
        CU_ASSERT_DOUBLE_EQUAL(position_of(points, i - 1).x - position_of(points, i).x, 0.002, 1e-6);
    throng_close(throng);
}

static void a_pulse_with_room_is_placed_at_once(void) {
    const char *places[] = {CUBE, "sphere: {centre: [5, 5, 5], radius: 0.07}"};
    for (int i = 0; i < 2; i++) {
        Throng *throng =
            play(SPACE "particles: [{name: a, packing: {enabled: true}, emitters: [{pulse: 550, %s}]}]", places[i]);
        ThrongPoints beads = particles_at(throng, 0);
        CU_ASSERT_EQUAL(beads.count, 550);
        CU_ASSERT(particles_overlaps(beads, 0.01).largest < 2e-5);
        CU_ASSERT(box_size(particles_bounds(beads)).y < 0.14);
        throng_close(throng);
    }
}

static void the_lower_id_wins_and_the_other_waits(void) {
    Throng *throng = play(SPACE "particles: [{name: a, packing: {enabled: true}, emitters: ["
                                "{points: [[0, 0, 0], [0.005, 0, 0], [0.011, 0, 0]], velocity: [0, 1, 0]}]}]");
    ThrongPoints beads = particles_at(throng, 0);
    CU_ASSERT(beads.count == 2 && beads.ids[0] == 0 && beads.ids[1] == 2);
    CU_ASSERT_EQUAL(particles_at(throng, 1).count, 3);
    throng_close(throng);
}

static void a_full_mould_goes_on_when_it_opens(void) {
    Throng *throng = play("frames: 1\ncolliders: [{name: mould, box: {size: [0.04, 0.04, 0.04]}, faces: inner, "
                          "open: {side: bottom, at: 1}}]\nparticles: [{name: a, packing: {enabled: true}, "
                          "emitters: [{pulse: 120, box: [[-0.03, -0.03, -0.03], [0.03, 0.03, 0.03]]}]}]");
    ThrongPoints beads = particles_at(throng, 23);
    CU_ASSERT(beads.count > 35 && beads.count < 75);
    CU_ASSERT(box_size(particles_bounds(beads)).y < 0.031);
    CU_ASSERT_EQUAL(particles_at(throng, 48).count, 120);
    throng_close(throng);
}

static void packing_values_are_inert_while_it_is_off(void) {
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        Throng *throng = play("frames: 1\ncolliders: [{name: floor, plane: {}, bounce: 0.5}]\n"
                              "particles: [{name: a, %s emitters: [{pulse: 50, spread: 1, " CUBE "}]}]",
                              i ? "size: 0.2, packing: {gap: 0.1, substeps: 2, cohesion: 3, sleep: true}," : "");
        play_to(throng, 24);
        hashes[i] = play_hash(throng);
        throng_close(throng);
    }
    CU_ASSERT_EQUAL(hashes[0], hashes[1]);
}

static void moves_stop_at_walls_and_regions_kill(void) {
    Throng *throng = play(SPACE "colliders: [{name: slab, box: {size: [1, 0.01, 1]}}, "
                                "{name: pit, sphere: {radius: 0.5}, position: [9, -1, 0], groups: []}]\n"
                                "particles: [{name: a, moves: [{at: 0.1, by: [0, -2, 0]}], kill: [{inside: pit}], "
                                "emitters: [{points: [[0, 1, 0], [5, 1, 0], [9, 1, 0]]}]}]");
    CU_ASSERT_EQUAL(particles_bounds(particles_at(throng, 2)).low.y, 1);
    ThrongPoints points = particles_at(throng, 3);
    CU_ASSERT_EQUAL_FATAL(points.count, 2);
    CU_ASSERT_DOUBLE_EQUAL(position_of(points, 0).y, 0.005, 1e-4);
    CU_ASSERT_EQUAL(position_of(points, 1).y, -1);
    throng_close(throng);
}

/* A bed of beads that is asleep by frame 44, with more of the scene to wake it at two seconds. */
static Throng *bed(const char *jar, const char *emitter, const char *rest) {
    Throng *throng =
        play("frames: 1\ncolliders: [{name: jar, box: {size: [0.05, 1, 0.05]}, position: [0, 0.5, 0], "
             "faces: inner, %s}]\nparticles: [{name: a, drag: 1, packing: {enabled: true, sleep: true, "
             "settle_frames: 4}, emitters: [{pulse: 120, box: [[-0.02, 0, -0.02], [0.02, 0.15, 0.02]]}, %s]}]\n%s",
             jar, emitter, rest);
    CU_ASSERT_EQUAL(particles_speed(particles_at(throng, 44)), 0);
    uint64_t asleep = play_hash(throng);
    play_to(throng, 47);
    CU_ASSERT_EQUAL(play_hash(throng), asleep);
    return throng;
}

static void sleepers_fall_together_when_their_floor_goes(void) {
    const char *losses[] = {
        "active: [0, 2]", "open: {side: bottom, at: 2}, friction: 0",
        "keys: [{time: 2, position: [0, 0.5, 0]}, {time: 2.2, position: [0, 0.1, 0]}], friction: 0"};
    for (int i = 0; i < 3; i++) {
        Throng *throng = bed(losses[i], "", "");
        double top = particles_bounds(throng_particles(throng)).high.y;
        CU_ASSERT(particles_bounds(particles_at(throng, 51)).high.y < top - 0.06);
        throng_close(throng);
    }
}

static void sleepers_wake_to_a_blow_and_to_wind(void) {
    Throng *throng = bed("", "{points: [[0, 0.3, 0]], at: 2, velocity: [0, -8, 0]}", "");
    ThrongPoints beads = particles_at(throng, 49);
    int moving = 0;
    for (int i = 0; i < beads.count; i++) moving += vec_length(velocity_of(beads, i)) > 0;
    CU_ASSERT(moving > 10);
    CU_ASSERT_EQUAL(particles_speed(particles_at(throng, 96)), 0);
    throng_close(throng);
    throng = bed("", "", "air: {wind: {keys: [{time: 2, wind: [0, 0, 0]}, {time: 2.05, wind: [0, 40, 0]}]}}");
    CU_ASSERT(particles_bounds(particles_at(throng, 54)).high.y > 0.2);
    throng_close(throng);
}

static void a_runaway_names_the_system_and_frame(void) {
    Throng *throng = play(SPACE "particles: [{name: sparks, size: 0.001, packing: {enabled: true}, "
                                "emitters: [{points: [[99999, 0, 0]], velocity: [16, 0, 0]}]}]");
    play_to(throng, 1);
    ThrongError error;
    CU_ASSERT_FALSE_FATAL(throng_step(throng, &error));
    CU_ASSERT(error.status == THRONG_FAILED && strstr(error.message, "sparks") && strstr(error.message, "frame 2"));
    throng_close(throng);
}

SUITE(TEST(a_rate_and_a_life_add_up), TEST(a_stream_is_evenly_spaced), TEST(a_pulse_with_room_is_placed_at_once),
      TEST(the_lower_id_wins_and_the_other_waits), TEST(a_full_mould_goes_on_when_it_opens),
      TEST(packing_values_are_inert_while_it_is_off), TEST(moves_stop_at_walls_and_regions_kill),
      TEST(sleepers_fall_together_when_their_floor_goes), TEST(sleepers_wake_to_a_blow_and_to_wind),
      TEST(a_runaway_names_the_system_and_frame))
