/* Distances, insides, contacts and blocked segments of every shape, against closed forms and brute force. */
#include "core/closest.h"
#include "support/scratch.h"
#include "support/stage.h"
#include "support/suite.h"

#define PLACED "position: [0.1, -0.2, 0.3], rotation: [20, 30, 40]"

/* Signed, and in the collider's own frame. */
typedef double Distance(Vec3 point);

static double extruded(double flat, double along) {
    return MIN(MAX(flat, along), 0) + hypot(MAX(flat, 0), MAX(along, 0));
}
static double to_plane(Vec3 p) { return p.y; }
static double to_sphere(Vec3 p) { return vec_length(p) - 0.5; }
static double to_capsule(Vec3 p) { return vec_distance(p, (Vec3){0, clamp(p.y, -0.4, 0.4), 0}) - 0.3; }
static double to_box(Vec3 p) { return extruded(extruded(fabs(p.x) - 0.5, fabs(p.y) - 0.3), fabs(p.z) - 0.4); }
static double to_ring(Vec3 p) { return extruded(fabs(hypot(p.x, p.y) - 0.6) - 0.2, fabs(p.z) - 0.4); }

/* Its faces are wound every which way, and one has points of its own. */
static void write_cube(void) {
    scratch_write("cube.obj", "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n"
                              "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\n"
                              "f 9 10 11 12\nf 8 7 6 5\nf 1 2 6 5\nf 4 3 7 8\nf 1 4 8 5\nf 2 6 7 3\n");
}

static double clearance_of(const Stage *stage, Vec3 point) {
    return walls_clearance(stage->walls, 1, point, 10) + 2 * WALL_SKIN;
}

static void check_point(const Stage *stage, Vec3 point, double distance, double tolerance) {
    CU_ASSERT_DOUBLE_EQUAL(clearance_of(stage, point), fabs(distance), tolerance);
    if (fabs(distance) < tolerance) return;
    CU_ASSERT_EQUAL(walls_is_inside(stage->walls, 0, point), distance < 0);
    WallContacts contacts = walls_contacts(stage->walls, 1, point, fabs(distance) + tolerance);
    CU_ASSERT_EQUAL(contacts.count > 0, distance > 0);
    for (int64_t i = 0; i < contacts.count; i++)
        CU_ASSERT_DOUBLE_EQUAL(contacts.items[i].distance, distance, 2 * tolerance);
}

static void check_shape(const char *shape, Distance *distance, double tolerance) {
    Stage stage = stage_open("colliders: [{name: a, %s, " PLACED "}]", shape);
    Affine place = affine_place((Vec3){0.1, -0.2, 0.3}, (Vec3){20, 30, 40}, vec_all(1));
    uint64_t state = 1;
    for (int trial = 0; trial < 1000; trial++) {
        Vec3 from = random_point(&state, 0.9), to = random_point(&state, 0.9), velocity;
        check_point(&stage, affine_point(&place, from), distance(from), tolerance);
        double least = INFINITY, most = -INFINITY;
        for (int i = 0; i <= 100; i++) {
            least = MIN(least, distance(vec_lerp(from, to, i / 100.0)));
            most = MAX(most, distance(vec_lerp(from, to, i / 100.0)));
        }
        bool blocked = walls_block(stage.walls, 1, affine_point(&place, from), affine_point(&place, to), &velocity);
        if (least < -tolerance && most > tolerance) CU_ASSERT(blocked);
        if (least > 0.02 || most < -0.02) CU_ASSERT_FALSE(blocked);
    }
    stage_close(&stage);
}

static const char *ring(void) {
    scratch_drawing("ring.svg", "<circle r='.6' fill='none' stroke='black' stroke-width='.4'/>");
    return "image: ring.svg, size: [2, 2], depth: 0.8";
}

static void shapes_match_their_closed_forms(void) {
    write_cube();
    check_shape("plane: {}", to_plane, 1e-5);
    check_shape("sphere: {radius: 0.25}, scale: 2", to_sphere, 1e-5);
    check_shape("capsule: {radius: 0.3, length: 0.8}", to_capsule, 1e-5);
    check_shape("box: {size: [1, 0.3, 0.8]}, scale: [1, 2, 1]", to_box, 1e-5);
    check_shape("mesh: cube.obj, scale: [0.5, 0.3, 0.4]", to_box, 1e-5);
    check_shape(ring(), to_ring, 4e-4);
}

static double enclosed_volume(const Points *points, const Triangles *triangles) {
    double volume = 0;
    ARRAY_EACH (face, *triangles) {
        const int32_t *corner = face->corner;
        volume += vec_dot(points->items[corner[0]], vec_cross(points->items[corner[1]], points->items[corner[2]])) / 6;
    }
    return volume;
}

static double volume_of(const char *shape) {
    Stage stage = stage_open("colliders: [{name: a, %s}]", shape);
    Points points = {0};
    Triangles triangles = {0};
    collider_surface(stage.colliders, 0, 0, &points, &triangles);
    Affine pose = collider_state(stage.colliders, 0, 0).pose;
    double volume = enclosed_volume(&points, &triangles) * vec_dot(pose.x, vec_cross(pose.y, pose.z));
    ARRAY_FREE(points);
    ARRAY_FREE(triangles);
    stage_close(&stage);
    return volume;
}

static void surfaces_enclose_the_right_volume(void) {
    write_cube();
    CU_ASSERT_DOUBLE_EQUAL(volume_of("sphere: {radius: 1}"), 4 * M_PI / 3, 0.02);
    CU_ASSERT_DOUBLE_EQUAL(volume_of("capsule: {radius: 1, length: 2}"), 10 * M_PI / 3, 0.04);
    CU_ASSERT_DOUBLE_EQUAL(volume_of("box: {size: [1, 2, 3]}"), 6, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(volume_of("mesh: cube.obj"), 8, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(volume_of(ring()), M_PI * (0.64 - 0.16) * 0.8, 0.002);
}

static void a_drawing_matches_brute_force_on_its_surface(void) {
    scratch_drawing("comb.svg",
                    "<path d='M-.9 .9V-.7L-.5 .3L-.3 -.9C0 1 .5 1 .6 -.8L.9 .9z'/><circle cy='-.7' cx='.2' r='.1'/>");
    Stage stage = stage_open("colliders: [{name: a, image: comb.svg, size: [2, 1], depth: 0.5}]");
    Points points = {0};
    Triangles triangles = {0};
    collider_surface(stage.colliders, 0, 0, &points, &triangles);
    uint64_t state = 2;
    for (int trial = 0; trial < 300; trial++) {
        Vec3 point = vec_mul(random_point(&state, 1.2), (Vec3){1, 0.5, 0.3});
        double least = INFINITY;
        ARRAY_EACH (face, triangles) {
            const Vec3 *all = points.items;
            Vec3 nearest =
                closest_on_triangle(point, all[face->corner[0]], all[face->corner[1]], all[face->corner[2]]).point;
            least = MIN(least, vec_distance(point, nearest));
        }
        CU_ASSERT_DOUBLE_EQUAL(clearance_of(&stage, point), least, 1e-5);
    }
    ARRAY_FREE(points);
    ARRAY_FREE(triangles);
    stage_close(&stage);
}

static int64_t contact_count(const char *collider, Vec3 point) {
    Stage stage = stage_open("colliders: [{name: a, %s}]", collider);
    int64_t count = walls_contacts(stage.walls, 1, point, 0.2).count;
    stage_close(&stage);
    return count;
}

static void corners_give_a_contact_for_each_wall_and_flat_parts_one(void) {
    write_cube();
    scratch_sheet("sheet.obj", 30, 1);
    CU_ASSERT_EQUAL(contact_count("box: {size: [2, 2, 2]}, faces: inner", (Vec3){0.9, 0.95, -0.9}), 3);
    CU_ASSERT_EQUAL(contact_count("mesh: cube.obj, faces: inner", (Vec3){0.9, 0.95, -0.9}), 3);
    CU_ASSERT_EQUAL(contact_count("mesh: cube.obj", (Vec3){1.05, 1.05, 0.95}), 1);
    CU_ASSERT_EQUAL(contact_count(scratch_text("%s, faces: inner", ring()), (Vec3){0.45, 0, 0.3}), 2);
    CU_ASSERT_EQUAL(contact_count("mesh: sheet.obj", (Vec3){0.01, 0.05, 0.02}), 1);
    CU_ASSERT_EQUAL(contact_count("mesh: sheet.obj", (Vec3){0.01, -0.05, 0.02}), 1);
    CU_ASSERT_EQUAL(contact_count("plane: {}, groups: [other]", (Vec3){0, 0.1, 0}), 0);
}

static void a_hollow_mesh_has_a_cavity(void) {
    const char *faces = "f -4 -3 -2\nf -4 -1 -3\nf -3 -1 -2\nf -2 -1 -4\n",
               *turned = "f -2 -3 -4\nf -3 -1 -4\nf -2 -1 -3\nf -4 -1 -2\n";
    const char *points = "v 1 1 1\nv 1 -1 -1\nv -1 1 -1\nv -1 -1 1\n",
               *large = "v 3 3 3\nv 3 -3 -3\nv -3 3 -3\nv -3 -3 3\n";
    for (int is_hollow = 0; is_hollow < 2; is_hollow++) {
        scratch_write("shells.obj", scratch_text("%s%s%s%s", large, turned, points, is_hollow ? faces : turned));
        Stage stage = stage_open("colliders: [{name: a, mesh: shells.obj}]");
        CU_ASSERT_EQUAL(walls_is_solid(stage.walls, 1, vec_all(0)), !is_hollow);
        CU_ASSERT(walls_is_solid(stage.walls, 1, vec_all(2)));
        stage_close(&stage);
    }
}

static void shapes_stand_upright_when_z_is_up(void) {
    scratch_drawing("top.svg", "<rect x='-1' y='-1' width='2' height='1'/>");
    Stage stage = stage_open("up: z\ncolliders: [{name: a, plane: {}}, {name: b, capsule: {radius: 0.1, length: 2}},"
                             "{name: c, image: top.svg, size: [2, 2], depth: 0.2}]");
    CU_ASSERT(walls_is_inside(stage.walls, 0, (Vec3){0, 1, -0.1}));
    CU_ASSERT(walls_is_inside(stage.walls, 1, (Vec3){0, 0, 1}));
    CU_ASSERT(walls_is_inside(stage.walls, 2, (Vec3){0.9, 0, 0.5}));
    CU_ASSERT_FALSE(walls_is_inside(stage.walls, 2, (Vec3){0.9, 0, -0.5}));
    stage_close(&stage);
}

SUITE(TEST(shapes_match_their_closed_forms), TEST(surfaces_enclose_the_right_volume),
      TEST(a_drawing_matches_brute_force_on_its_surface), TEST(corners_give_a_contact_for_each_wall_and_flat_parts_one),
      TEST(a_hollow_mesh_has_a_cavity), TEST(shapes_stand_upright_when_z_is_up))
