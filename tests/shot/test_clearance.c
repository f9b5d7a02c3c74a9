/* The clearance that compact frames round by, against brute force. */
#include "core/closest.h"
#include "core/hash.h"
#include "core/trig.h"
#include "io/compact/stars.h"
#include "support/suite.h"

enum { MOST_SPOKES = 12, FANS = 4000 };
static const double REACH = 0.2;

/* Triangles around vertex 0. */
typedef struct {
    Vec3 points[1 + MOST_SPOKES];
    Triangle corners[MOST_SPOKES];
    int32_t twin[1 + MOST_SPOKES];
    int spokes, triangle_count;
} Fan;

/* It goes round once or twice, is flat or crumpled, and may lack its last triangle and then overlap itself. */
static Fan random_fan(uint64_t seed) {
    Fan fan = {.spokes = 4 + (int)(seed % (MOST_SPOKES - 3))};
    bool closed = hash_draw(&seed, 0, 1) < 0.7;
    double degrees = hash_draw(&seed, 0, 1) < 0.3 ? 720 : closed ? 360 : 480, rough = hash_draw(&seed, 0, 1);
    fan.triangle_count = fan.spokes - !closed;
    for (int i = 0; i < fan.spokes; i++) {
        SinCos way = trig_degrees(degrees * (i + hash_draw(&seed, -0.6, 0.6) * rough) / fan.spokes);
        double length = hash_draw(&seed, 1 - 0.9 * rough, 1);
        fan.points[1 + i] = (Vec3){length * way.cos, length * way.sin, hash_draw(&seed, -1, 1) * rough * rough};
        fan.corners[i] = (Triangle){{0, 1 + i, 1 + (i + 1) % fan.spokes}};
        fan.twin[1 + i] = 1 + i;
    }
    return fan;
}

static double edge_to_triangle(Vec3 from, Vec3 to, const Vec3 at[3]) {
    if (segment_pierces_triangle(from, to, at[0], at[1], at[2], NULL)) return 0;
    double least = fmin(vec_distance(from, closest_on_triangle(from, at[0], at[1], at[2]).point),
                        vec_distance(to, closest_on_triangle(to, at[0], at[1], at[2]).point));
    for (int k = 0; k < 3; k++) {
        SegmentShares shares = closest_of_segments(from, to, at[k], at[(k + 1) % 3]);
        Vec3 on_side = vec_lerp(at[k], at[(k + 1) % 3], shares.second);
        least = fmin(least, vec_distance(vec_lerp(from, to, shares.first), on_side));
    }
    return least;
}

/* Vertex 0 is in every triangle, and so in every pair. */
static double clearance_of_centre(const Fan *fan) {
    double least = REACH;
    for (int i = 0; i < fan->triangle_count * fan->triangle_count; i++) {
        const int32_t *rim = fan->corners[i / fan->triangle_count].corner + 1,
                      *face = fan->corners[i % fan->triangle_count].corner;
        if (rim[0] == face[1] || rim[0] == face[2] || rim[1] == face[1]) continue;
        const Vec3 at[3] = {fan->points[0], fan->points[face[1]], fan->points[face[2]]};
        least = fmin(least, edge_to_triangle(fan->points[rim[0]], fan->points[rim[1]], at));
    }
    return least;
}

static void open_stars_hide_no_near_pair(void) {
    int open_count = 0, near_count = 0, wrong = 0;
    for (uint64_t seed = 0; seed < FANS; seed++) {
        Fan fan = random_fan(hash_with(0, seed));
        double clearance[1 + MOST_SPOKES], expected = clearance_of_centre(&fan);
        for (int i = 0; i <= MOST_SPOKES; i++) clearance[i] = REACH;
        Triangles triangles = {.items = fan.corners, .count = fan.triangle_count};
        Sheet sheet = {&triangles,
                       fan.points,
                       fan.twin,
                       1 + fan.spokes,
                       tree_at_rest(&(Points){.items = fan.points, .count = 1 + fan.spokes}, &triangles),
                       clearance};
        sheets_measure(&sheet, &sheet, REACH);
        bool *open = find_open_stars(&sheet, REACH);
        open_count += open[0];
        near_count += expected < REACH;
        wrong += fabs(clearance[0] - expected) > 1e-12;
        free(open);
        bvh_free(&sheet.tree);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(open_count > FANS / 10 && near_count > FANS / 10);
}

SUITE(TEST(open_stars_hide_no_near_pair))
