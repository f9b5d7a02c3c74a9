/* Points flown and swept among walls, against closed forms. */
#include "support/mannequin.h"
#include "support/scratch.h"
#include "support/stage.h"
#include "support/suite.h"

#define SPACE "gravity: [0, 0, 0]\n"

static const double G = 9.81;

static Flyer fly_in(const char *scene, Flyer flyer, double seconds, int steps) {
    Stage stage = stage_open("%s", scene);
    flyer = stage_fly(&stage, flyer, 0, seconds, steps);
    stage_close(&stage);
    return flyer;
}

static void a_bounce_keeps_its_share_of_speed_at_any_step(void) {
    const char *floor = "colliders: [{name: a, plane: {}, bounce: 0.5, offset: 0.1, bounce_threshold: 1}]";
    for (int steps = 1; steps < 1000; steps *= 7) {
        Flyer top = fly_in(floor, (Flyer){.position = {0, 1.1, 0}}, 1.5 * sqrt(2 / G), steps + 1);
        CU_ASSERT_DOUBLE_EQUAL(top.position.y, 0.35, 1e-4);
        CU_ASSERT_DOUBLE_EQUAL(top.velocity.y, 0, 1e-3);
    }
    CU_ASSERT_DOUBLE_EQUAL(fly_in(floor, (Flyer){.position = {0, 0.14, 0}}, 0.12, 12).position.y, 0.1, 1e-5);
}

static void a_resting_point_keeps_its_bits(void) {
    const char *const beds[] = {"plane: {}, rotation: [5, 0, 10], bounce: 0.8", "sphere: {radius: 0.5}, faces: inner",
                                "box: {size: [1, 1, 1]}, faces: inner, rotation: [30, 0, 40], friction: 0",
                                "plane: {}, bounce: 0.5, bounce_threshold: 0"};
    for (int i = 0; i < COUNT_OF(beds); i++) {
        Stage stage = stage_open("colliders: [{name: a, %s}]", beds[i]);
        Flyer rested = stage_fly(&stage, (Flyer){.position = {0.1, 0.2, 0}}, 0, 6, 600);
        Flyer later = stage_fly(&stage, stage_fly(&stage, rested, 6, 7, 5000), 7, 8, 24);
        CU_ASSERT(memcmp(&rested.position, &later.position, sizeof(Vec3)) == 0 && vec_length(later.velocity) == 0);
        stage_close(&stage);
    }
}

static void friction_follows_coulomb(void) {
    Flyer start = {{0, WALL_SKIN, 0}, {0, 0, 0}};
    const char *hill = "gravity: [3, -4, 0]\ncolliders: [{name: a, plane: {}, friction: %g}]";
    CU_ASSERT_DOUBLE_EQUAL(fly_in(scratch_text(hill, 0.5), start, 1, 24).position.x, 0.5, 1e-6);
    CU_ASSERT_EQUAL(fly_in(scratch_text(hill, 0.76), start, 1, 24).position.x, 0);
    Flyer grazed = fly_in(SPACE "colliders: [{name: a, plane: {}, friction: 0.5, bounce: 1}]",
                          (Flyer){{0, 0.1, 0}, {4, -1, 0}}, 0.5, 12);
    CU_ASSERT(vec_distance(grazed.velocity, (Vec3){3, 1, 0}) < 1e-9);
}

static void a_moving_wall_carries_and_strikes(void) {
    const char *table = "colliders: [{name: a, box: {size: [4, 2, 4]}, friction: 0.8, bounce: %g, keys: "
                        "[{time: 0, position: [0, -1, 0]}, {time: 1, position: [%g, %g, 0]}]}]";
    Flyer carried = fly_in(scratch_text(table, 0.0, 0.5, -1.0), (Flyer){.position = {0, WALL_SKIN, 0}}, 1, 240);
    CU_ASSERT_DOUBLE_EQUAL(carried.position.x, 0.5 - 0.25 / (1.6 * G), 1e-3);
    Flyer struck =
        fly_in(scratch_text(SPACE "%s", scratch_text(table, 0.5, 0.0, 99.0)), (Flyer){.position = {0, 3, 0}}, 0.5, 3);
    CU_ASSERT_DOUBLE_EQUAL(struck.velocity.y, 150, 1e-4);
}

static void no_impact_adds_energy(void) {
    const char *const jars[] = {"sphere: {radius: 0.5}, scale: [1, 2, 0.5]",
                                "capsule: {radius: 0.2, length: 0.5}, offset: 0.05",
                                "box: {size: [1, 1, 0.2]}, rotation: [10, 20, 30]"};
    uint64_t state = 1;
    for (int i = 0; i < COUNT_OF(jars); i++) {
        Stage stage = stage_open("colliders: [{name: a, %s, faces: inner, bounce: 1, friction: 0, bounce_threshold: 0},"
                                 "{name: b, plane: {}, position: [0, -0.2, 0], rotation: [0, 0, 60], friction: 0.1}]",
                                 jars[i]);
        for (int trial = 0; trial < 30; trial++) {
            Flyer flyer = {.velocity = random_point(&state, trial % 3 ? 3 : 300)};
            double energy = vec_dot(flyer.velocity, flyer.velocity) / 2;
            for (int step = 0; step < 100; step++) {
                flyer = stage_fly(&stage, flyer, step / 100.0, (step + 1) / 100.0, 1);
                double now = vec_dot(flyer.velocity, flyer.velocity) / 2 + G * flyer.position.y;
                CU_ASSERT(now <= energy + 2e-4 && walls_is_inside(stage.walls, 0, flyer.position));
                energy = now;
            }
        }
        stage_close(&stage);
    }
}

static void thin_things_stop_bullets_from_both_sides(void) {
    scratch_sheet("sheet.obj", 3, 2);
    scratch_drawing("line.svg", "<rect x='-1' y='-.002' width='2' height='.004'/>");
    const char *const walls[] = {"mesh: sheet.obj", "box: {size: [2, 1e-5, 2]}",
                                 "image: line.svg, size: [2, 2], depth: 2",
                                 "sphere: {radius: 1}, scale: [1, 0.001, 1]"};
    for (int i = 0; i < COUNT_OF(walls); i++) {
        Stage stage = stage_open(SPACE "colliders: [{name: a, %s, friction: 1}]", walls[i]);
        for (int side = -1; side < 2; side += 2) {
            Flyer stopped = stage_fly(&stage, (Flyer){{0, side, 0}, {0, -side * 1e7, 0}}, 0, 1, 24);
            CU_ASSERT(side * stopped.position.y > 0 && vec_length(stopped.position) < 0.003);
        }
        stage_close(&stage);
    }
}

static void a_wedge_of_any_angle_holds_at_its_offset(void) {
    for (int i = 0; i < 4; i++) {
        double slope = pow(10, -i);
        scratch_write("groove.obj", scratch_text("v 0 0 -1\nv 0 0 1\nv %g 1 1\nv %g 1 -1\nv -%g 1 1\nv -%g 1 -1\n"
                                                 "f 1 2 3 4\nf 1 2 5 6\n",
                                                 slope, slope, slope, slope));
        Flyer held = fly_in("colliders: [{name: a, mesh: groove.obj, offset: 0.0001, friction: 0}]",
                            (Flyer){{slope / 3, 0.9, 0}, {0, -50, 0}}, 1, 48);
        CU_ASSERT_DOUBLE_EQUAL(held.position.y, (0.0001 + WALL_SKIN) * hypot(1, slope) / slope, 1e-6);
        CU_ASSERT(vec_length(held.velocity) < 1e-6);
    }
}

/* A blade that turns once in a step ends where it began. */
static void a_turning_wall_sweeps_its_arc(void) {
    Stage stage = stage_open("colliders: [{name: a, box: {size: [4, 0.001, 1]}, keys: "
                             "[{time: 0, rotation: [0, 0, 0]}, {time: 0.04, rotation: [0, 0, 360]}]}]");
    walls_set(stage.walls, 0, 0.04);
    Vec3 position = {0, 1, 0}, velocity = vec_all(0);
    CU_ASSERT_EQUAL(walls_clearance(stage.walls, 1, position, 1), 0);
    CU_ASSERT(walls_speed_near(stage.walls, 1, (Box){position, position}) > 0.99 * 2 * M_PI / 0.04);
    CU_ASSERT(walls_sweep(stage.walls, 1, &position, position, &velocity));
    CU_ASSERT(position.x > 0.8 && position.y > 0 && position.y < 0.001);
    stage_close(&stage);
}

static void a_move_by_hand_slides_along_walls(void) {
    Stage stage = stage_open("colliders: [{name: a, plane: {}}]");
    Vec3 position = {0, 1, 0}, velocity = {1, 1, 0};
    CU_ASSERT_FALSE(walls_sweep(stage.walls, 1, &position, (Vec3){0.1, 0.3, 0}, &velocity));
    CU_ASSERT(position.x == 0.1 && position.y == 0.3);
    CU_ASSERT(walls_sweep(stage.walls, 1, &position, (Vec3){2, -5, 0}, &velocity));
    CU_ASSERT(vec_distance(position, (Vec3){2, WALL_SKIN, 0}) < 1e-9 && velocity.y == 1);
    stage_close(&stage);
}

static void with_no_room_the_moving_obstacle_passes_over(void) {
    const char *press =
        "colliders: [{name: press, box: {size: [1, 1, 1]}, offset: 0.01, keys: [{time: 0, position: [0, 1, 0]},"
        "{time: 0.5, position: [0, 0.3, 0]}, {time: 1, position: [0, 1, 0]}]}, {name: floor, plane: {}}]";
    for (int half = 1; half <= 2; half++) {
        Flyer left = fly_in(press, (Flyer){.position = {0.1, 0.1, 0}}, 0.5 * half, 48);
        CU_ASSERT(vec_distance(left.position, (Vec3){0.1, 0, 0}) < 1e-4 && left.position.y > 0);
        CU_ASSERT(vec_length(left.velocity) < 1e-6);
    }
}

static void doors_open_every_shape_of_container(void) {
    scratch_drawing("disc.svg", "<circle r='1'/>");
    const char *const jars[] = {"sphere: {radius: 0.5}", "capsule: {radius: 0.3, length: 0.4}",
                                "box: {size: [1, 1, 1]}", "image: disc.svg, size: [1, 1], depth: 1"};
    const char *jar = "colliders: [{name: a, %s, faces: inner, open: {%s, at: 1}}]";
    for (int i = 0; i < COUNT_OF(jars); i++) {
        Flyer start = {.position = {0.02, 0, 0}};
        CU_ASSERT(fly_in(scratch_text(jar, jars[i], "side: bottom"), start, 1, 24).position.y > -0.5);
        CU_ASSERT(fly_in(scratch_text(jar, jars[i], "side: bottom"), start, 2, 7).position.y < -5);
        CU_ASSERT(fly_in(scratch_text(jar, jars[i], "side: top, width: 180"), start, 2, 48).position.y > -0.5);
        CU_ASSERT(fly_in(scratch_text(jar, jars[i], "side: left, width: 240"), start, 2, 48).position.y < -5);
    }
}

static void a_door_widens_over_its_time_and_has_a_sill(void) {
    Stage stage =
        stage_open("colliders: [{name: a, sphere: {radius: 1}, faces: inner, open: {side: right, at: 1, over: 2}}]");
    Vec3 beyond = {2 * cos(M_PI / 6), 1, 0}, velocity;
    walls_set(stage.walls, 2.3, 2.3);
    CU_ASSERT(walls_block(stage.walls, 1, vec_all(0), beyond, &velocity));
    walls_set(stage.walls, 2.4, 2.4);
    CU_ASSERT_FALSE(walls_block(stage.walls, 1, vec_all(0), beyond, &velocity));
    walls_set(stage.walls, 3, 3);
    WallContacts sill = walls_contacts(stage.walls, 1, (Vec3){sqrt(0.5), 0.6, 0}, 0.2);
    CU_ASSERT(sill.count == 1 && vec_distance(sill.items[0].normal, (Vec3){0, -1, 0}) < 1e-5);
    stage_close(&stage);
}

/* A paddle that turns one way inside a jar that turns the other, tumbling and growing. */
static void a_mixer_of_any_shape_keeps_points_between_its_parts(void) {
    scratch_drawing("star.svg", "<path d='M0 -1L.4 -.4L1 0L.4 .4L0 1L-.4 .4L-1 0L-.4 -.4z'/>");
    const char *const shapes[] = {"sphere: {radius: 1}", "capsule: {radius: 0.5, length: 1}", "box: {size: [2, 1, 1]}",
                                  "image: star.svg, size: [2, 2], depth: 1"};
    uint64_t state = 5;
    for (int pair = 0; pair < 16; pair++) {
        Stage stage = stage_open(
            "colliders: [{name: jar, %s, faces: inner, bounce: %g, keys: [{time: 0, rotation: [0, 0, 0], scale: 1},"
            "{time: 1, rotation: [300, 0, 2000], scale: [1, 2, 1]}]}, {name: paddle, %s, offset: 0.01, "
            "scale: [0.4, 0.4, 0.02], keys: [{time: 0, rotation: [0, 0, 0]}, {time: 1, rotation: [0, -3000, 90]}]}]",
            shapes[pair / 4], pair % 3 * 0.4, shapes[pair % 4]);
        for (int trial = 0; trial < 20; trial++) {
            Flyer flyer = {vec_add((Vec3){0, 0, 0.2}, random_point(&state, 0.1)),
                           random_point(&state, trial % 2 ? 1 : 200)};
            for (int step = 1; step <= 12; step++) {
                flyer = stage_fly(&stage, flyer, (step - 1) / 24.0, step / 24.0, 1);
                walls_set(stage.walls, step / 24.0, step / 24.0);
                CU_ASSERT(walls_is_inside(stage.walls, 0, flyer.position));
                CU_ASSERT_FALSE(walls_is_inside(stage.walls, 1, flyer.position));
            }
        }
        stage_close(&stage);
    }
}

static void a_walking_body_keeps_points_out(void) {
    Stage stage =
        stage_open(SPACE "%s\ncrowds: [{name: street, character: bare, clip: walk, speed: 1.1, agents: [{}]}]",
                   mannequin_characters());
    enum { COUNT = 200 };
    Flyer flyers[COUNT] = {0};
    uint64_t state = 2;
    for (int i = 0; i < COUNT; i++)
        flyers[i].position = vec_add((Vec3){0, 1.25, 0.5}, vec_mul(random_point(&state, 1), (Vec3){0.1, 0.15, 0.1}));
    int inside = 0, pushed = 0;
    for (int frame = 0; frame < 18; frame++) {
        for (int i = 0; i < COUNT; i++) flyers[i] = stage_fly(&stage, flyers[i], frame / 24.0, (frame + 1) / 24.0, 1);
        walls_set(stage.walls, (frame + 1) / 24.0, (frame + 2) / 24.0);
        for (int i = 0; i < COUNT; i++) inside += walls_is_solid(stage.walls, 1, flyers[i].position);
    }
    for (int i = 0; i < COUNT; i++) pushed += vec_length(flyers[i].velocity) > 0.1;
    CU_ASSERT(inside == 0 && pushed == COUNT);
    Vec3 chest = {0, 1.25, 1.1 * 0.75}, ahead = vec_add(chest, (Vec3){0, 0, 0.3});
    CU_ASSERT(walls_is_solid(stage.walls, 1, chest));
    CU_ASSERT_DOUBLE_EQUAL(walls_speed_near(stage.walls, 1, (Box){chest, ahead}), 1.1, 0.3);
    double clearance = walls_clearance(stage.walls, 1, ahead, 1);
    walls_set(stage.walls, 19 / 24.0, 19 / 24.0);
    CU_ASSERT(walls_contacts(stage.walls, 1, ahead, clearance).count == 0);
    CU_ASSERT(walls_contacts(stage.walls, 1, ahead, clearance + 0.03).count > 0);
    stage_close(&stage);
}

SUITE(TEST(a_bounce_keeps_its_share_of_speed_at_any_step), TEST(a_resting_point_keeps_its_bits),
      TEST(friction_follows_coulomb), TEST(a_moving_wall_carries_and_strikes), TEST(no_impact_adds_energy),
      TEST(thin_things_stop_bullets_from_both_sides), TEST(a_wedge_of_any_angle_holds_at_its_offset),
      TEST(a_turning_wall_sweeps_its_arc), TEST(a_move_by_hand_slides_along_walls),
      TEST(with_no_room_the_moving_obstacle_passes_over), TEST(doors_open_every_shape_of_container),
      TEST(a_door_widens_over_its_time_and_has_a_sill), TEST(a_mixer_of_any_shape_keeps_points_between_its_parts),
      TEST(a_walking_body_keeps_points_out))
