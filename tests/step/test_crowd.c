#include "body/binding.h"
#include "support/launch.h"
#include "support/mannequin.h"
#include "support/play.h"
#include "support/scratch.h"
#include "support/suite.h"

static void clothes_go_along_and_pins_stay_on_the_skin(void) {
    const char *crowd = "crowds: [{name: c, character: dressed, clip: walk, speed: 1.1, wears: [skirt, shirt], "
                        "agents: [{}, {position: [3, 0, 0], heading: 90, simulate: false}]}]\npreroll: 0.25";
    Throng *throng = play("frames: 6\n%s%s", mannequin_characters(), crowd);
    Cast *cast = mannequin_cast("%s", crowd);
    play_to(throng, 6);
    ThrongPoints cloth = throng_cloth(throng);
    Pose pose = {0};
    double pinned = 0, shirt = 0;
    int64_t row = 0;
    for (GarmentUse use = {0}; scene_next_garment(cast->scene, &use);) {
        int64_t agent = use.wearer;
        pose_set(&pose, cast, agent, 0.25);
        for (int32_t v = 0; v < use.mesh->points.count; v++) {
            Vec3 on_skin = binding_point(cast_binding(cast, agent, use.garment), &pose, v);
            bool held = !use.agent->simulate || (use.garment->pins.count && use.mesh->points.items[v].y > 1.05);
            double away = vec_distance(position_of(cloth, row++), on_skin);
            if (held) pinned = fmax(pinned, away);
            if (!use.garment->pins.count) shirt = fmax(shirt, away);
        }
    }
    CU_ASSERT(pinned < 1e-4);
    CU_ASSERT(shirt > 0.01 && shirt < 0.15);
    pose_free(&pose);
    cast_close(cast);
    throng_close(throng);
}

static void stored_bodies_are_the_posed_ones_on_any_ranks(void) {
    const char *crowd = "output: {bodies: true, precision: double}\n"
                        "crowds: [{name: c, character: bare, clip: jog, phase: {between: [0, 1]}, "
                        "grid: {count: [2, 1], spacing: [2, 2]}}]";
    const char *yaml = scratch_text("frames: 1\n%s%s", mannequin_characters(), crowd), *shot = run_scene(3, yaml);
    CU_ASSERT(same_frames(run_scene(1, yaml), shot));
    Cast *cast = mannequin_cast("%s", crowd);
    const Body *body = cast_body(cast, 1);
    int64_t values, corners;
    double *stored = read_numbers(shot, "frame_000001.h5", "bodies/position", &values);
    double *triangles = read_numbers(shot, "scene.h5", "bodies/triangles", &corners);
    CU_ASSERT_FATAL(values == 6 * (int64_t)body->point_count && corners == 6 * (int64_t)body->triangle_count);
    Vec3 *posed = NEW(Vec3, body->point_count);
    Pose pose = {0};
    pose_set(&pose, cast, 1, 1.0 / 24);
    pose_points(&pose, posed);
    CU_ASSERT(memcmp(stored + values / 2, posed, (size_t)body->point_count * sizeof *posed) == 0);
    CU_ASSERT_EQUAL(triangles[corners / 2], body->point_count + body->triangles[0].corner[0]);
    free(stored);
    free(triangles);
    free(posed);
    pose_free(&pose);
    cast_close(cast);
}

SUITE(TEST(clothes_go_along_and_pins_stay_on_the_skin), TEST(stored_bodies_are_the_posed_ones_on_any_ranks))
