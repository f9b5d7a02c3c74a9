/* One scene with every kind of particle state, which ranks, instruction sets and restarts must not change. */
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

static const char *scene(int frames) {
    return scratch_text(
        "frames: %d\nfps: 48\noutput: {precision: double}\nair: {wind: [0.5, 0, 0], turbulence: 0.2}\n"
        "colliders:\n"
        "- {name: tray, box: {size: [0.4, 0.035, 0.05]}, faces: inner, open: {side: right, at: 0.25}, groups: [tray]}\n"
        "- {name: floor, plane: {}, position: [0, -0.05, 0], bounce: 0.3}\n"
        "- {name: ball, sphere: {radius: 0.02}, keys: [{time: 0, position: [0.9, -0.04, 0]}, {time: 0.4, position: "
        "[1.1, -0.04, 0]}]}\n"
        "particles:\n"
        "- {name: bed, groups: [tray], packing: {enabled: true, sleep: true, settle_frames: 2, substeps: 3},\n"
        "   emitters: [{pulse: 600, box: [[-0.2, -0.02, -0.03], [0.2, 0, 0.03]]},\n"
        "              {points: [[-0.15, 0.012, 0]], at: 0.2, velocity: [1, -2, 0]}]}\n"
        "- {name: wet, size: {between: [0.006, 0.01]}, life: 0.2, packing: {enabled: true, cohesion: 2, substeps: 3},\n"
        "   emitters: [{rate: 2000, box: [[0.95, 0, -0.03], [1.05, 0.02, 0.03]], velocity: [0, -1, 0]}]}\n"
        "- {name: rocks, size: 0.04, packing: {enabled: true, bounce: 0.5, substeps: 3}, moves: [{at: 0.15, by: [0.01, "
        "0, 0]}],\n"
        "   emitters: [{pulse: 4, sphere: {centre: [1, 0.1, 0], radius: 0.04}}]}\n"
        "- {name: spray, drag: 3, emitters: [{rate: 1000, surface: ball, spread: 2}]}\n",
        frames);
}

static const char *alone(void) {
    static const char *folder;
    if (!folder) folder = run_scene(1, scene(16));
    return folder;
}

static void on_three_ranks(void) { CU_ASSERT(same_frames(alone(), run_scene(3, scene(16)))); }

/* Two clouds that start on ranks which know nothing of each other drift together, and then a shot passes through. */
static void when_strangers_meet(void) {
    const char *clouds = "frames: 12\ngravity: [0, 0, 0]\noutput: {precision: double}\nparticles:\n"
                         "- {name: beads, size: 0.01, packing: {enabled: true, substeps: 2}, emitters: [\n"
                         "   {pulse: 2500, box: [[-1.2, 0, 0], [-0.5, 0.1, 0.1]], velocity: [2, 0, 0]},\n"
                         "   {pulse: 2500, box: [[0.5, 0, 0], [1.2, 0.1, 0.1]], velocity: [-2, 0, 0]},\n"
                         "   {points: [[-3, 0.05, 0.05]], at: 0.35, velocity: [40, 0, 0]}]}\n";
    CU_ASSERT(same_frames(run_scene(1, clouds), run_scene(6, clouds)));
}

/* One rank takes the passes of its regions as a wavefront, and two take them one by one. Bounce adds a stage to each.
 */
static void in_wavefronts(void) {
    for (int bounce = 0; bounce < 2; bounce++) {
        const char *bed =
            scratch_text("frames: 2\noutput: {precision: double}\ncolliders: [{name: floor, plane: {}}]\n"
                         "particles: [{name: beads, packing: {enabled: true, substeps: 3, bounce: %g},\n"
                         "  emitters: [{pulse: 7000, box: [[0, 0, 0], [0.25, 0.06, 0.9]], spread: 0.5}]}]\n",
                         0.5 * bounce);
        CU_ASSERT(same_frames(run_scene(1, bed), run_scene(2, bed)));
    }
}

/* It is lost early in the frame, and the ranks meet again only at the end. */
static void a_runaway_on_one_rank_stops_all(void) {
    const char *path = scratch_write(
        "runaway.yaml", "frames: 3\nparticles: [{name: sparks, size: 0.001, packing: {enabled: true, substeps: 1},\n"
                        "  emitters: [{points: [[99999.99, 0, 0]], velocity: [2, 0, 0]},\n"
                        "             {pulse: 300, box: [[0, 0, 0], [0.1, 0.01, 0.01]]}]}]\n");
    Outcome outcome = THRONG(3, "run", path, "-o", scratch_path("runaway"));
    CU_ASSERT(ended_with(outcome, 1) && strstr(outcome.output, "'sparks' is no longer finite in frame 1"));
}

static void with_no_vectors(void) {
    const char *wide = alone();
    setenv("THRONG_SIMD", "scalar", 1);
    CU_ASSERT(same_frames(wide, run_scene(1, scene(16))));
    unsetenv("THRONG_SIMD");
}

static void across_restarts(void) {
    const char *folder = scratch_path("resumed");
    const int frames[] = {3, 9, 16};
    for (int i = 0; i < 3; i++) {
        const char *path = scratch_write("resumed.yaml", scene(frames[i]));
        CU_ASSERT(ended_with(THRONG(i == 1 ? 2 : 1, "run", path, "-o", folder, "--resume"), 0));
    }
    CU_ASSERT(same_frames(alone(), folder));
}

SUITE(TEST(on_three_ranks), TEST(when_strangers_meet), TEST(in_wavefronts), TEST(a_runaway_on_one_rank_stops_all),
      TEST(with_no_vectors), TEST(across_restarts))
