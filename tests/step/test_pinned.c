/* Pins every bit of a few small scenes that between them run every solver. A change that is meant to leave the results
 * alone must leave these hashes alone. One that is meant to alter them takes the new hash from the failure's message,
 * and its commit says why. */
#include "core/hash.h"
#include "support/everything.h"
#include "support/mannequin.h"
#include "support/play.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <inttypes.h>
#include <stdio.h>

static void expect_hash(uint64_t pinned, int frames, const char *scene) {
    Throng *throng = play("%s", scene);
    uint64_t hash = play_hash(throng);
    for (int frame = 1; frame <= frames; frame++) {
        play_to(throng, frame);
        hash = hash_with(hash, play_hash(throng));
    }
    throng_close(throng);
    if (hash != pinned) printf("\nthe hash is 0x%016" PRIx64 ", not 0x%016" PRIx64 "\n", hash, pinned);
    CU_ASSERT_EQUAL(hash, pinned);
}

static const char *sheets_on_solids(const char *self_collision, const char *upper) {
    scratch_sheet("small.obj", 13, 0.24);
    return scratch_text("frames: 6\nself_collision: %s\ncolliders:\n"
                        "- {name: ball, sphere: {radius: 0.06}, position: [0, -0.08, 0]}\n"
                        "- {name: bar, box: {size: [0.04, 0.04, 1]}, position: [0.1, -0.06, 0]}\ngarments:\n"
                        "- {name: a, mesh: small.obj, pins: [{vertices: [0]}, {vertices: [12], strength: 0.5}]}\n"
                        "- {name: b, mesh: small.obj, material: leather, %s}\n",
                        self_collision, upper);
}

static void draped_cloth(void) {
    expect_hash(0x857a2e7ab12d4df3, 6,
                sheets_on_solids("{friction: 0.3, mode: advanced, collision_substeps: 2, layer_ordering: true}",
                                 "position: [0, 0.02, 0], rotation: [0, 30, 0]"));
}

static void cloth_that_starts_crossed(void) {
    expect_hash(0x75a819995d9b028f, 3, sheets_on_solids("{}", "rotation: [25, 30, 0]"));
}

static void impact_with_the_guard(void) {
    expect_hash(0xf649c3dbcfca0ebf, 2,
                sheets_on_solids("{passes: 1, mode: basic}",
                                 "position: [0, 0.1, 0], rotation: [9, 30, 0], velocity: [0, -12, 0]"));
}

static void impact_without_the_guard(void) {
    expect_hash(0x4561f5242f2bb388, 2,
                sheets_on_solids("{passes: 1, guard: false}",
                                 "position: [0, 0.1, 0], rotation: [9, 30, 0], velocity: [0, -9, 0]"));
}

static void agents_who_brush(void) {
    expect_hash(0xe49857e43addc40e, 6,
                scratch_text("frames: 6\npreroll: 0.25\n%s\ncrowds: [{name: street, character: dressed, clip: walk, "
                             "speed: 1.1, agents: [{position: [0, 0, -0.2]}, {position: [0.42, 0, 0.2], heading: "
                             "180}]}]\n",
                             mannequin_characters()));
}

static void beads_in_a_turning_jar(void) {
    expect_hash(0x7ed8998efcac9693, 8,
                "frames: 8\ncolliders: [{name: jar, box: {size: [0.1, 0.1, 0.1]}, faces: inner, bounce: 0.3, keys: "
                "[{time: 0, rotation: [0, 0, 0]}, {time: 1, rotation: [0, 0, 90]}]}]\nparticles:\n"
                "- {name: beads, size: {between: [6 mm, 10 mm]}, packing: {enabled: true, cohesion: 0.5}, "
                "emitters: [{pulse: 400, box: [[-0.05, -0.05, -0.05], [0.05, 0.05, 0.05]], spread: 0.2}]}\n"
                "- {name: dust, emitters: [{rate: 200, sphere: {centre: [0, 0, 0], radius: 0.02}, spread: 1}]}\n");
}

static void air_cloth_and_beads_together(void) {
    expect_hash(0x9b1cc80141e186e4, 10, scratch_read(scene_of_everything()));
}

SUITE(TEST(draped_cloth), TEST(cloth_that_starts_crossed), TEST(impact_with_the_guard), TEST(impact_without_the_guard),
      TEST(agents_who_brush), TEST(beads_in_a_turning_jar), TEST(air_cloth_and_beads_together))
