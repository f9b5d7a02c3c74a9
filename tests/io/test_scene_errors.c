/* Each mistake in a scene is refused in words that lead to it. */
#include "support/scenes.h"
#include "support/scratch.h"
#include "support/suite.h"

typedef struct {
    const char *text, *words;
} Mistake;

/* `form` has a %s where each mistake goes. */
static void assert_refused(const char *form, const Mistake *mistakes, int64_t count) {
    scratch_sheet("sheet.obj", 3, 1);
    for (int64_t m = 0; m < count; m++)
        CU_ASSERT(scene_refused(scratch_text(form, mistakes[m].text), NULL, mistakes[m].words));
}

static void wrong_yaml(void) {
    static const Mistake mistakes[] = {
        {"", "scene.yaml:1: the scene needs `frames`"},
        {"- 1", "must be a map"},
        {"frames: 1\nair:\n\tdensity: 0", "scene.yaml:3: YAML cannot be indented with tabs"},
        {"frames: 1\nFrames: 2", "scene.yaml:2: `Frames` is given twice, here and on line 1"},
        {"frames: [1\nfps: 2", "not valid YAML"},
        {"frames: 1\n---\nframes: 2", "second YAML document"},
        {"frames: &a [*a]", "no finished anchor"},
        {"frames: 1\n# caf\xe9 au lait\n", "scene.yaml:2: "},
        {"{frames:1}", "put a space after the colon"},
        {"frames: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested more than 32"},
    };
    assert_refused("%s", mistakes, COUNT_OF(mistakes));
}

static void alias_bomb(void) {
    const char *text = "a0: &a0 [1, 1]\n";
    for (int i = 1; i < 60; i++) text = scratch_text("%sa%d: &a%d [*a%d, *a%d]\n", text, i, i, i - 1, i - 1);
    CU_ASSERT(scene_refused(text, NULL, "counting what aliases repeat"));
}

static void wrong_values(void) {
    static const Mistake mistakes[] = {
        {"self_collision: {thicknes: 1}", ":2: unknown key `thicknes` in `self_collision`; did you mean `thickness`?"},
        {"self_collision: {passes: 99}", ":2: passes: 99 is out of range; the range is 1 to 50"},
        {"self_collision: {passes: 1.5}", "a whole number"},
        {"self_collision: {thickness: 2 m}", "up to 1 m"},
        {"self_collision: {thickness: 2 km}", "m, cm, mm, in or ft"},
        {"self_collision: {mode: fast}", "one of basic, optimized, advanced"},
        {"self_collision: {guard: maybe}", "true or false"},
        {"fps: 23,976", "decimal point"},
        {"fps: nan", "needs a number"},
        {"fps:", "needs a number"},
        {"gravity: -9.81", "three numbers"},
        {"garments: {name: a}", "needs a list"},
        {"materials: {a: {like: b}, b: {like: a}}", "loop"},
        {"materials: {a: {}, a: {}}", "twice"},
        {"artworks: [{name: a, parent: b}, {name: b, parent: a}]", "loop"},
        {"air: {jets: []}", "only applies together with `grid`"},
        {"air: {grid: {box: [[0, 0, 0], [9, 9, 9]], cell: 1e-4}}", "make it larger"},
        {"air: {grid: {box: [[0, 1, 0], [1, 0, 1]], cell: 1}}", "the low one"},
    };
    assert_refused("frames: 1\n%s", mistakes, COUNT_OF(mistakes));
}

static void wrong_garments(void) {
    static const Mistake mistakes[] = {
        {"mesh: absent.obj", "absent.obj: No such file"},
        {"mesh: .", "a folder"},
        {"mesh: sheet.obj, material: coton", "no material `coton`; did you mean `cotton`?"},
        {"mesh: sheet.obj, materials: {hem: silk}", "no region in the mesh named `hem`"},
        {"mesh: sheet.obj, scale: 100", "check `units` and `scale`"},
        {"mesh: sheet.obj, scale: [1, 0, 1]", "scale: must be at least"},
        {"mesh: sheet.obj, position: [2e7, 0, 0]", "out of range"},
        {"mesh: sheet.obj, pins: [{box: [[2, 2, 2], [3, 3, 3]]}]", "spans [[-0.5, 0, -0.5], [0.5, 0, 0.5]]"},
        {"mesh: sheet.obj, pins: [{vertices: [9]}]", "the mesh has 0 to 8"},
        {"mesh: sheet.obj, pins: [{weights: red}]", "export it with vertex colours"},
        {"mesh: sheet.obj, pins: [{strength: 1}]", "needs one of `box`"},
        {"mesh: sheet.obj}, {name: a, mesh: sheet.obj", "`a` is in this list twice"},
    };
    assert_refused("frames: 1\ngarments: [{name: a, %s}]", mistakes, COUNT_OF(mistakes));
}

static void wrong_colliders_and_emitters(void) {
    static const Mistake mistakes[] = {
        {"colliders: [{name: c, plane: {}, sphere: {radius: 1}}]", "takes only one of"},
        {"colliders: [{name: c, sphere: {}}]", "`sphere` needs `radius`"},
        {"colliders: [{name: c, plane: {}, depth: 1}]", "with `image` or `artwork`"},
        {"colliders: [{name: c, plane: {}, active: [2, 1]}]", "ends before it starts"},
        {"colliders: [{name: c, plane: {}, keys: [{time: 1}, {time: 1}]}]", "same time"},
        {"artworks: [{name: a}]\ncolliders: [{name: c, artwork: a}]", "only a pivot"},
        {"particles: [{name: p, emitters: [{pulse: 5}]}]", "needs one of `box`, `sphere`, `surface`"},
        {"particles: [{name: p, emitters: [{rate: 5, at: 1, sphere: {radius: 1}}]}]", "at: only applies"},
        {"particles: [{name: p, kill: [{inside: pit}]}]", "no collider `pit`; there are none"},
        {"colliders: [{name: c, plane: {}}]\nparticles: [{name: p, emitters: [{pulse: 1, surface: c}]}]", "no end"},
    };
    assert_refused("frames: 1\n%s", mistakes, COUNT_OF(mistakes));
}

static void wrong_crowds(void) {
    static const Mistake mistakes[] = {
        {"grid: {count: [1000000, 1000000], spacing: [1, 1]}", "count: a scene can have 2000000 agents"},
        {"agents: [{wears: [hat]}]", "no garment `hat`; known is `cape`"},
        {"agents: [{clip: walk}]", "no clip `walk`"},
        {"agents: [{clip: {between: [0, 1]}}]", "a draw is {one_of"},
        {"agents: [{scale: {between: [0, 1]}}]", "out of range"},
        {"agents: [{speed: 1, keys: [{time: 0, position: [0, 0, 0]}]}]", "either `speed` or `keys`"},
        {"heading: 0", "needs one of `agents`, `grid`"},
    };
    assert_refused("frames: 1\ncharacters: [{name: a, body: sheet.obj, wears: [{name: cape, mesh: sheet.obj}]}]\n"
                   "crowds: [{name: c, character: a, %s}]",
                   mistakes, COUNT_OF(mistakes));
}

SUITE(TEST(wrong_yaml), TEST(alias_bomb), TEST(wrong_values), TEST(wrong_garments), TEST(wrong_colliders_and_emitters),
      TEST(wrong_crowds))
