/* Crowds from `paths` and `motion` files, `face`, and an agent's `material`. */
#include "body/baked.h"
#include "body/playback.h"
#include "io/scene.h"
#include "support/mannequin.h"
#include "support/scenes.h"
#include "support/scratch.h"
#include "support/skins.h"
#include "support/suite.h"

#include <hdf5.h>

static const char *crowd_with(const char *fields) {
    return scratch_text("frames: 24\n%s\ncrowds: [{name: street, character: bare, %s}]", mannequin_characters(),
                        fields);
}

static bool stands(const Cast *cast, int64_t agent, double time, Vec3 position, Vec3 facing) {
    Affine root = pose_root(cast, agent, time);
    return vec_distance(root.origin, position) < 1e-9 && vec_distance(root.z, vec_unit(facing)) < 1e-6;
}

static void paths_come_in_any_order_and_turn_the_shorter_way(void) {
    scratch_write("paths.csv",
                  "Exported paths\n\nAgent;Time;X (cm);Y;Z;Heading\n10;2;0;0;-1;-170\n9;1;500;0;1,5;0\n10;1;0;0;0;\n"
                  "10;0;0;0;1;170\n9;0;500;0;0;0\n9;0;500;0;0;0\n");
    Cast *cast = cast_of_scene(crowd_with("paths: paths.csv, position: [0, 2, 0]"));
    CU_ASSERT_EQUAL_FATAL(cast->scene->agents.count, 2);
    CU_ASSERT(stands(cast, 0, 0.5, (Vec3){5, 2, 0.75}, (Vec3){0, 0, 1}));
    CU_ASSERT(stands(cast, 1, 1, (Vec3){0, 2, 0}, (Vec3){0, 0, -1}));
    cast_close(cast);
    scratch_write("paths.csv", "agent,time,x,y,z\nann,0,0,0,0\nann,0,1,0,0\n");
    CU_ASSERT(scene_refused(crowd_with("paths: paths.csv"), NULL, "paths.csv:3: agent `ann` is somewhere else"));
    CU_ASSERT(scene_refused(crowd_with("paths: paths.csv, speed: 1"), NULL, "takes that from its file"));
    scratch_write("paths.csv", "agent,x,y,z\nann,0,0,0\n");
    CU_ASSERT(scene_refused(crowd_with("paths: paths.csv"), NULL, "needs `time`"));
}

/* It waits, goes along x, turns a corner, stops, jumps aside, and comes back the way that it faced. */
static void agents_face_along_their_paths_and_turn_smoothly(void) {
    scratch_write("paths.csv", "agent,time,x,y,z\na,0,0,0,0\na,2,0,0,0\na,4,2,0,0\na,6,2,1,2\na,8,2,1,2\na,8.04,9,1,"
                               "2\na,10,9,1,2\na,13,9,1,-1\n");
    Cast *cast = cast_of_scene(crowd_with("paths: paths.csv"));
    CU_ASSERT(stands(cast, 0, 1, vec_all(0), (Vec3){1, 0, 0}));
    CU_ASSERT(stands(cast, 0, 3.5, (Vec3){1.5, 0, 0}, (Vec3){1, 0, 0}));
    CU_ASSERT(stands(cast, 0, 4, (Vec3){2, 0, 0}, (Vec3){1, 0, 1}));
    CU_ASSERT(stands(cast, 0, 8.04, (Vec3){9, 1, 2}, (Vec3){0, 0, 1}));
    CU_ASSERT(stands(cast, 0, 11, (Vec3){9, 1, 1}, (Vec3){0, 0, -1}));
    for (int step = 0; step < 1400; step++)
        CU_ASSERT(vec_distance(pose_root(cast, 0, 0.01 * step).z, pose_root(cast, 0, 0.01 * (step + 1)).z) < 0.1);
    cast_close(cast);
    cast = cast_of_scene(
        scratch_text("up: z\n%s", crowd_with("keys: [{time: 0, position: [0, 0, 0]}, {time: 1, position: [-1, 0, 0]}], "
                                             "agents: [{face: path}, {}]")));
    CU_ASSERT(vec_distance(pose_root(cast, 0, 0.5).y, (Vec3){1, 0, 0}) < 1e-9);
    CU_ASSERT(vec_distance(pose_root(cast, 1, 0.5).y, (Vec3){0, 1, 0}) < 1e-9);
    cast_close(cast);
}

static void agents_with_the_same_materials_share_a_variant(void) {
    Cast *cast = mannequin_cast("crowds: [{name: c, character: dressed, material: {cape: {one_of: [wool]}}, "
                                "agents: [{}, {material: {shirt: denim}}, {material: {shirt: denim}}]}]");
    const Agent *agents = cast_agent(cast, 0);
    CU_ASSERT(agents[0].character != agents[1].character && agents[1].character == agents[2].character);
    Pose pose = {0};
    pose_set_eased(&pose, cast, 1, 0, 1);
    CU_ASSERT_PTR_EQUAL(pose.body->character, agent_character(cast->scene, &agents[1]));
    pose_free(&pose);
    for (int a = 0; a < 2; a++)
        ARRAY_EACH (garment, agent_character(cast->scene, &agents[a])->wears) {
            const char *wanted = !strcmp(garment->name, "cape")         ? "wool"
                                 : a && !strcmp(garment->name, "shirt") ? "denim"
                                                                        : NULL;
            if (wanted) CU_ASSERT_EQUAL(garment->materials.items[0].density, built_in_material(wanted)->density);
            CU_ASSERT_PTR_NOT_NULL(cast_binding(cast, a, garment));
        }
    cast_close(cast);
    CU_ASSERT(scene_refused(crowd_with("material: {hat: wool}, agents: [{}]"), NULL, "no garment `hat`"));
}

typedef enum { SOUND, HAS_NAN, HAS_UNKNOWN_JOINT, HAS_THREE_PART_ROTATIONS } Fault;

static void write_table(hid_t file, const char *name, hid_t type, int rank, const hsize_t *shape, const void *data) {
    hid_t space = H5Screate_simple(rank, shape, NULL),
          table = H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(table, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
    H5Dclose(table);
    H5Sclose(space);
}

static void write_number(hid_t file, const char *name, double number) {
    hid_t space = H5Screate(H5S_SCALAR),
          attribute = H5Acreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, H5T_NATIVE_DOUBLE, &number);
    H5Aclose(attribute);
    H5Sclose(space);
}

static const char *const TWO_WALKERS =
    "clip: walk, speed: 1, agents: [{}, {position: [900, 4, 0], heading: 140, phase: 0.3}]";

/* Bakes those two at 20 samples a second from -0.5 s. */
static void bake(const Cast *cast, int64_t samples, Fault fault) {
    const Rig *rig = cast_body(cast, 0)->rig;
    int64_t joints = rig->joints.count;
    Vec3 *moves = NEW(Vec3, 2 * samples * joints);
    Quaternion *turns = NEW(Quaternion, 2 * samples * joints);
    const char **names = NEW(const char *, joints);
    Pose pose = {0};
    for (int64_t row = 0; row < 2 * samples; row++) {
        pose_set_eased(&pose, cast, row / samples, (double)(row % samples) / 20 - 0.5, 1);
        Affine top = affine_compose(&pose.place, pose.joints.items);
        pose.locals.items[0] = local_of_affine(&top);
        for (int64_t j = 0; j < joints; j++)
            moves[row * joints + j] = pose.locals.items[j].position,
                                 turns[row * joints + j] = pose.locals.items[j].rotation;
    }
    for (int64_t j = 0; j < joints; j++) names[j] = scratch_text("crowd:%s", rig->joints.items[j].name);
    if (fault == HAS_NAN) turns[(samples + 7) * joints].x = NAN;
    if (fault == HAS_UNKNOWN_JOINT) names[0] = "pelvus";
    hid_t file = H5Fcreate(scratch_path("motion.h5"), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT),
          text = H5Tcopy(H5T_C_S1);
    write_number(file, "fps", 20);
    write_number(file, "start", -0.5);
    H5Tset_size(text, 3);
    H5Tset_strpad(text, H5T_STR_NULLPAD);
    write_table(file, "name", text, 1, (hsize_t[]){2}, "annbob");
    H5Tset_size(text, H5T_VARIABLE);
    write_table(file, "joints", text, 1, (hsize_t[]){(hsize_t)joints}, names);
    write_table(file, "translation", H5T_NATIVE_DOUBLE, 4, (hsize_t[]){2, (hsize_t)samples, (hsize_t)joints, 3}, moves);
    write_table(file, "rotation", H5T_NATIVE_DOUBLE, 4,
                (hsize_t[]){2, (hsize_t)samples, (hsize_t)joints, fault == HAS_THREE_PART_ROTATIONS ? 3 : 4}, turns);
    H5Tclose(text);
    H5Fclose(file);
    pose_free(&pose);
    free(moves);
    free(turns);
    free(names);
}

static void baked_agents_play_their_own_joints_from_a_window_of_time(void) {
    Cast *source = cast_of_scene(crowd_with(TWO_WALKERS));
    bake(source, 400, SOUND);
    Cast *cast = mannequin_cast(
        "crowds: [{name: r, character: bare, %s}, {name: c, character: bare, motion: motion.h5}]", TWO_WALKERS);
    const BakedMotion *motion = cast->scene->crowds.items[1].motion;
    CU_ASSERT_EQUAL(baked_window_bytes(motion), 0);
    int64_t early_bytes = 0;
    for (int step = 0; step < 38; step++) {
        CU_ASSERT(skins_differ(cast, 3, 0.5 * step, affine_identity(), 1, 0.5 * step) < 1e-4);
        CU_ASSERT(skins_differ(cast, 3, 0.5 * step + 0.02, affine_identity(), 1, 0.5 * step + 0.02) < 0.02);
        CU_ASSERT(vec_distance(pose_root(cast, 3, 0.5 * step).origin, pose_root(cast, 1, 0.5 * step).origin) < 0.15);
        if (step == 3) early_bytes = baked_window_bytes(motion);
    }
    CU_ASSERT(early_bytes > 0 && baked_window_bytes(motion) == early_bytes);
    CU_ASSERT(bounds_hold_skins(cast, 18));
    uint64_t before = cast->scene->fingerprint;
    cast_close(cast);
    bake(source, 399, SOUND);
    cast = mannequin_cast("crowds: [{name: r, character: bare, %s}, {name: c, character: bare, motion: motion.h5}]",
                          TWO_WALKERS);
    CU_ASSERT_NOT_EQUAL(cast->scene->fingerprint, before);
    cast_close(cast);
    cast_close(source);
}

static void a_bad_motion_file_is_refused_with_the_agents_name(void) {
    Cast *source = cast_of_scene(crowd_with(TWO_WALKERS));
    const char *scene = crowd_with("motion: motion.h5");
    bake(source, 31, HAS_NAN);
    CU_ASSERT(
        scene_refused(scene, NULL, "agent street/1 (`bob`): the rotation of `pelvis` at sample 7 (-0.15 s) is NaN"));
    bake(source, 31, HAS_UNKNOWN_JOINT);
    CU_ASSERT(scene_refused(scene, NULL, "no joint `pelvus`; did you mean `pelvis`"));
    bake(source, 31, HAS_THREE_PART_ROTATIONS);
    CU_ASSERT(scene_refused(scene, NULL, "/rotation has the shape [2, 31,"));
    bake(source, 30, SOUND);
    CU_ASSERT(scene_refused(scene, NULL, "agent street/0 (`ann`): it is too short"));
    scratch_write("motion.h5", "agent,time\n");
    CU_ASSERT(scene_refused(scene, NULL, "not an HDF5 file"));
    cast_close(source);
}

SUITE(TEST(paths_come_in_any_order_and_turn_the_shorter_way), TEST(agents_face_along_their_paths_and_turn_smoothly),
      TEST(agents_with_the_same_materials_share_a_variant),
      TEST(baked_agents_play_their_own_joints_from_a_window_of_time),
      TEST(a_bad_motion_file_is_refused_with_the_agents_name))
