/* Agents that play takes. */
#include "body/take.h"
#include "support/launch.h"
#include "support/mannequin.h"
#include "support/play.h"
#include "support/scenes.h"
#include "support/scratch.h"
#include "support/suite.h"

static const char *scene_with(const char *crowd) {
    return scratch_text("%s\ncrowds: [{name: c, character: dressed, wears: [skirt], clip: jog, %s}]",
                        mannequin_characters(), crowd);
}

static void takes_go_by_clip_outfit_and_speed(void) {
    Scene *scene = scene_of(
        scratch_text("frames: 1\n%s",
                     scene_with("takes: 2, agents: [{speed: 3}, {speed: 1}, {speed: 4}, {speed: 2}, {wears: [shirt]}, "
                                "{play: [{clip: walk}, {clip: idle, at: 1}]}, {simulate: false}]")),
        NULL);
    const Agent *agents = scene_agent(scene, 0);
    CU_ASSERT_EQUAL(scene->performers.count, 5);
    CU_ASSERT(agents[0].take == agents[2].take && agents[1].take == agents[3].take && agents[6].take == NONE);
    CU_ASSERT_EQUAL(scene->performers.items[agents[0].take].agent.speed, 3.5);
    CU_ASSERT_EQUAL(scene->performers.items[agents[1].take].agent.speed, 1.5);
    EACH_AGENT (agent, scene->agents) CU_ASSERT(!agent->simulate);
    scene_free(scene);
}

/* The jog takes 0.72 s, which is 18 frames. The second agent is 6 frames ahead, turned, and twice the size. */
static void a_take_loops_with_no_jump_wherever_its_agent_is(void) {
    enum { CYCLE = 18, AHEAD = 6, FRAMES = 2 * CYCLE };
    const char *text = scene_with("takes: 1, agents: [{}, {position: [5, 0, 0], heading: 90, phase: 0.24, scale: 2}]");
    Throng *throng = play("frames: 99\nfps: 25\n%s", text);
    Vec3 hem[2][FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        play_to(throng, frame);
        ThrongPoints cloth = throng_cloth(throng);
        hem[0][frame] = position_of(cloth, cloth.count / 2 - 1), hem[1][frame] = position_of(cloth, cloth.count - 1);
    }
    Affine second = affine_place((Vec3){5, 0, 0}, (Vec3){0, 90, 0}, vec_all(2));
    double swing = 0;
    for (int frame = 0; frame < CYCLE; frame++) {
        CU_ASSERT(vec_distance(hem[0][frame], hem[0][frame + CYCLE]) < 1e-4);
        CU_ASSERT(vec_distance(affine_point(&second, hem[0][frame + AHEAD]), hem[1][frame]) < 1e-4);
        CU_ASSERT(vec_distance(hem[0][frame], hem[0][frame + 1]) < 0.15);
        swing = fmax(swing, vec_distance(hem[0][frame], hem[0][0]));
    }
    CU_ASSERT(swing > 0.03);
    throng_close(throng);
}

/* The first blend is under way at frame 0, and the second is too quick to follow. Both ranks have a part of the agent.
 */
static void blends_are_uncrossed_and_the_same_on_any_ranks_and_after_a_restart(void) {
    const char *scene = scratch_write(
        "blend.yaml",
        scratch_text("frames: 10\nsubsteps: 3\noutput: {samples: 2}\n%s\ncrowds: [{name: c, character: dressed, "
                     "wears: [skirt, shirt], takes: 1, agents: [{play: [{clip: jog, at: -1}, {clip: jog, at: -0.05, "
                     "phase: 0.6}, "
                     "{clip: jog, at: 0.35, blend: 0.001, phase: 0.6}]}]}]",
                     mannequin_characters()));
    const char *whole = scratch_path("whole"), *resumed = scratch_path("resumed");
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "-o", whole), 0));
    CU_ASSERT(ended_with(THRONG(1, "check", whole, "--fail-on", "crossings>0"), 0));
    CU_ASSERT(ended_with(THRONG(2, "run", scene, "-o", resumed, "--set", "frames=2"), 0));
    CU_ASSERT(ended_with(THRONG(1, "run", scene, "-o", resumed, "--resume"), 0));
    CU_ASSERT(same_frames(whole, resumed));
}

static void a_take_of_any_length_keeps_every_step(void) { CU_ASSERT_EQUAL(take_samples_at(60, 360), 60 * 360); }

SUITE(TEST(takes_go_by_clip_outfit_and_speed), TEST(a_take_loops_with_no_jump_wherever_its_agent_is),
      TEST(blends_are_uncrossed_and_the_same_on_any_ranks_and_after_a_restart),
      TEST(a_take_of_any_length_keeps_every_step))
