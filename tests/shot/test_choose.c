#include "io/shot/frame.h"
#include "support/launch.h"
#include "support/scratch.h"
#include "support/suite.h"

static const char *crowd_shot(void) {
    static const char *folder;
    if (folder) return folder;
    scratch_sheet("hat.obj", 2, 0.2);
    scratch_write("dummy.obj", "v 0 -2 0\nv 1 -2 0\nv 0 -1 0\nv 0 -2 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    return folder = run_scene(1, "frames: 1\noutput: {bodies: true}\n"
                                 "characters: [{name: dummy, body: dummy.obj, wears: [{name: hat, mesh: hat.obj},\n"
                                 "                                                    {name: veil, mesh: hat.obj, "
                                 "position: [0, 1, 0]}]}]\n"
                                 "crowds: [{name: row, character: dummy, grid: {count: [11, 1], spacing: [2, 2]}}]\n");
}

static bool keeps(const char *name, bool with_wearers, int64_t garments, int64_t bodies) {
    Shot shot;
    Error error;
    bool kept = shot_open(&shot, crowd_shot(), &error) && shot_choose(&shot, &name, 1, with_wearers, &error) &&
                shot.cloth.parts.count == garments && shot.bodies.parts.count == bodies;
    shot_free(&shot);
    return kept;
}

static void a_name_picks_a_crowd_an_agent_or_a_garment(void) {
    CU_ASSERT(keeps("row", false, 22, 11));
    CU_ASSERT(keeps("row/1", false, 2, 1)); /* and not row/10 */
    CU_ASSERT(keeps("row/1/veil", false, 1, 0) && keeps("row/1/veil", true, 1, 1));
    CU_ASSERT(keeps("hat", false, 11, 0) && keeps("hat", true, 11, 11));
}

static void chosen_rows_are_read_and_renumbered(void) {
    Shot shot;
    Frame frame = {0};
    Error error;
    CU_ASSERT_FATAL(shot_open(&shot, crowd_shot(), &error) &&
                    shot_choose(&shot, (const char *[]){"row/9/veil", "row/2/hat"}, 2, true, &error) &&
                    shot_read_surfaces(&shot, &error) &&
                    frame_read(&frame, &shot, shot.moments.items, FRAME_CLOTH | FRAME_SCENERY, &error));
    CU_ASSERT(frame.cloth.count == 8 && frame.bodies.count == 8 && shot.cloth.triangles.count == 4);
    for (int64_t i = 0; i < shot.cloth.triangles.count; i++) {
        Vec3 corner = frame.cloth.items[shot.cloth.triangles.items[i].corner[0]];
        CU_ASSERT(vec_distance(corner, i < 2 ? (Vec3){-6, 0, 0} : (Vec3){8, 1, 0}) < 0.15);
    }
    frame_free(&frame);
    shot_free(&shot);
}

SUITE(TEST(a_name_picks_a_crowd_an_agent_or_a_garment), TEST(chosen_rows_are_read_and_renumbered))
