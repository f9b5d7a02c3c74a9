/* Clothes that were modelled through each other reach frame 0 in the order of their layers. They are tubes on a post.
 */
#include "core/trig.h"
#include "core/vec.h"
#include "support/launch.h"
#include "support/mannequin.h"
#include "support/play.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <glib.h>

enum { AROUND = 24, RINGS = 11, TUBE = AROUND * RINGS };

static const double POST = 0.12;

typedef struct {
    double height, radius;
} Ring;

static void write_tube(const char *name, Ring top, Ring bottom, double turn, bool capped) {
    g_autoptr(GString) obj = g_string_new("");
    for (int i = 0; i < TUBE; i++) {
        int ring = i / AROUND;
        double share = ring / (RINGS - 1.0), radius = top.radius + share * (bottom.radius - top.radius);
        SinCos at = trig_degrees(turn + 360.0 * (i % AROUND) / AROUND);
        g_string_append_printf(obj, "v %.6f %.6f %.6f\n", radius * at.cos,
                               top.height + share * (bottom.height - top.height), radius * at.sin);
    }
    for (int i = 0; i < TUBE - AROUND; i++) {
        int next = i - i % AROUND + (i + 1) % AROUND;
        g_string_append_printf(obj, "f %d %d %d %d\n", i + 1, next + 1, next + AROUND + 1, i + AROUND + 1);
    }
    for (int i = 2; capped && i < AROUND; i++)
        g_string_append_printf(obj, "f 1 %d %d\nf %d %d %d\n", i + 1, i, TUBE - AROUND + 1, TUBE - AROUND + i,
                               TUBE - AROUND + i + 1);
    scratch_write(name, obj->str);
}

/* The skirt hangs from a tight belt at 1 m. The rest of the scene starts with further keys of the inner garment. */
static const char *dressed_post(Ring top, Ring bottom, const char *rest) {
    write_tube("post.obj", (Ring){1.4, POST}, (Ring){0.5, POST}, 0, true);
    write_tube("skirt.obj", (Ring){1, POST + 0.008}, (Ring){0.7, POST + 0.06}, 5, false);
    write_tube("inner.obj", top, bottom, 0, false);
    return scratch_text(
        "frames: 4\npreroll: 0.25\ncrowds: [{name: row, character: post, agents: [{heading: 40, scale: 0.9}]}]\n"
        "characters: [{name: post, body: post.obj, wears: ["
        "{name: skirt, mesh: skirt.obj, layer: 1, pins: [{box: [[-1, 0.96, -1], [1, 2, 1]]}]},"
        "{name: inner, mesh: inner.obj, layer: 0, pins: [{box: [[-1, %g, -1], [1, 2, 1]]}]%s}]}]\n",
        top.height - 0.04, rest);
}

static const Ring SHOULDERS = {1.2, POST + 0.01}, FLARED_HEM = {0.82, POST + 0.032};

static bool is_sound(const char *folder) {
    return ended_with(THRONG(1, "check", folder, "--fail-on", "crossings>0,stretch>0.3"), 0) &&
           strstr(scratch_read(scratch_text("%s/run.json", folder)), "\"rescued\": []");
}

/* The mean of a ring of one of the two garments, over the post's. */
static double mean_radius(const char *folder, int garment, int ring) {
    int64_t count;
    double *numbers = read_numbers(folder, "frame_000004.h5", "cloth/position", &count), sum = 0;
    const Vec3 *points = (const Vec3 *)numbers + garment * TUBE + ring * AROUND;
    for (int i = 0; i < AROUND; i++) sum += hypot(points[i].x, points[i].z);
    free(numbers);
    return sum / AROUND / 0.9 - POST;
}

static void a_shirt_that_hangs_through_a_skirt_is_tucked_in_and_named(void) {
    const char *scene = dressed_post(SHOULDERS, FLARED_HEM, ""), *folder = scratch_path("tucked");
    Outcome outcome = THRONG(1, "run", scratch_write("tucked.yaml", scene), "-o", folder);
    CU_ASSERT(ended_with(outcome, 0) && is_sound(folder));
    CU_ASSERT_PTR_NOT_NULL(strstr(outcome.output, "\"row/0/skirt\" starts crossed with \"row/0/inner\""));
    CU_ASSERT(mean_radius(folder, 1, 6) > 0.002 && mean_radius(folder, 1, 6) < mean_radius(folder, 0, 1));
    CU_ASSERT(same_frames(folder, run_scene(3, scene)));
    const char *halves = scratch_path("halves");
    CU_ASSERT(ended_with(THRONG(1, "run", scratch_path("tucked.yaml"), "-o", halves, "--set", "frames=2"), 0) &&
              ended_with(THRONG(2, "run", scratch_path("tucked.yaml"), "-o", halves, "--resume"), 0) &&
              same_frames(folder, halves));
}

static void a_late_shirt_is_tucked_in_too(void) {
    CU_ASSERT(ended_with(THRONG(1, "check", run_scene(1, dressed_post(SHOULDERS, FLARED_HEM, ", active: [0.07, 9]")),
                                "--fail-on", "crossings>0"),
                         0));
}

static void a_belt_is_lifted_over_another_that_was_modelled_outside_it(void) {
    const char *folder = run_scene(1, dressed_post((Ring){0.99, POST + 0.02}, (Ring){0.6, POST + 0.02}, ""));
    CU_ASSERT(is_sound(folder));
    CU_ASSERT_DOUBLE_EQUAL(mean_radius(folder, 1, 0), 0.02, 1e-4);
    CU_ASSERT(mean_radius(folder, 0, 0) > 0.025 && mean_radius(folder, 0, 0) < 0.035);
}

static void a_shirt_that_is_clear_of_the_skirt_stays_outside_it(void) {
    const char *folder = run_scene(1, dressed_post((Ring){1.2, POST + 0.04}, (Ring){0.9, POST + 0.05}, ""));
    CU_ASSERT(is_sound(folder));
    CU_ASSERT(mean_radius(folder, 1, RINGS - 1) > 0.04 && mean_radius(folder, 0, 0) < 0.009);
}

/* Of a part of the first ring, in the second of two garments that have the same mesh. */
static double waist_size(ThrongPoints cloth) {
    Box box = box_empty();
    for (int64_t i = 0; i < 12; i++) box = box_with(box, position_of(cloth, cloth.count / 2 + i));
    return vec_length(box_size(box));
}

static void a_belt_stays_lifted_while_takes_are_blended(void) {
    Throng *throng =
        play("frames: 99\n%s  - {name: layered, body: mannequin.glb, wears: ["
             "{name: under, mesh: skirt.obj, rotation: [0, 3, 0], thickness: 10 mm},"
             "{name: over, mesh: skirt.obj, pins: [{box: [[-1, 1.05, -1], [1, 2, 1]]}]}]}\n"
             "crowds: [{name: c, character: layered, takes: 1, agents: [{play: [{clip: walk}, {clip: walk, at: 0.1, "
             "phase: 0.2}]}]}]\n",
             mannequin_characters());
    double before = waist_size(throng_cloth(throng));
    for (int frame = 1; frame < 8; frame++) {
        play_to(throng, frame);
        CU_ASSERT_DOUBLE_EQUAL(waist_size(throng_cloth(throng)), before, 0.002);
    }
    throng_close(throng);
}

SUITE(TEST(a_belt_stays_lifted_while_takes_are_blended),
      TEST(a_shirt_that_hangs_through_a_skirt_is_tucked_in_and_named), TEST(a_late_shirt_is_tucked_in_too),
      TEST(a_belt_is_lifted_over_another_that_was_modelled_outside_it),
      TEST(a_shirt_that_is_clear_of_the_skirt_stays_outside_it))
