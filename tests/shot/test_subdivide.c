#include "io/export/subdivide.h"
#include "support/suite.h"

static Points subdivided(const Vec3 *points, int64_t count, const int32_t *corners, int64_t corner_count, int32_t size,
                         Polygons *polygons) {
    *polygons = (Polygons){0};
    for (int64_t i = 0; i < corner_count; i++) {
        ARRAY_PUSH(polygons->corners, corners[i]);
        ARRAY_PUSH(polygons->uvs, (Uv){(float)points[corners[i]].x, (float)points[corners[i]].y});
        if (i % size == 0) ARRAY_PUSH(polygons->sizes, size);
        if (i % size == 0) ARRAY_PUSH(polygons->regions, i > 0);
    }
    Triangles fans = fans_of(polygons);
    Subdivision subdivision = subdivide(polygons, fans, count);
    Points fine = {memory_duplicate(points, count, sizeof *points), count, count};
    stencil_apply(&subdivision.smooth, &fine);
    subdivision_free(&subdivision);
    ARRAY_FREE(fans);
    return fine;
}

static void closed_shapes_take_their_known_forms(void) {
    Vec3 cube[8];
    for (int i = 0; i < 8; i++) cube[i] = (Vec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
    const int32_t quads[] = {0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5};
    Polygons polygons;
    Points fine = subdivided(cube, 8, quads, COUNT_OF(quads), 4, &polygons);
    CU_ASSERT_FATAL(fine.count == 26 && polygons.sizes.count == 24);
    for (int i = 0; i < 26; i++)
        CU_ASSERT_DOUBLE_EQUAL(vec_length(fine.items[i]), i < 8 ? 5 * sqrt(3) / 9 : i < 20 ? 0.75 * sqrt(2) : 1, 1e-12);
    polygons_free(&polygons);
    ARRAY_FREE(fine);
    const Vec3 octahedron[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    const int32_t triangles[] = {0, 1, 2, 1, 3, 2, 3, 4, 2, 4, 0, 2, 1, 0, 5, 3, 1, 5, 4, 3, 5, 0, 4, 5};
    fine = subdivided(octahedron, 6, triangles, COUNT_OF(triangles), 3, &polygons);
    CU_ASSERT_FATAL(fine.count == 18 && polygons.sizes.count == 32);
    for (int i = 0; i < 18; i++)
        CU_ASSERT_DOUBLE_EQUAL(vec_length(fine.items[i]), i < 6 ? 0.625 : 0.375 * sqrt(2), 1e-12);
    polygons_free(&polygons);
    ARRAY_FREE(fine);
}

static void open_edges_uvs_regions_and_winding_are_kept(void) {
    const Vec3 strip[] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}, {9, 9, 9}};
    Polygons polygons;
    Points fine = subdivided(strip, 7, (int32_t[]){0, 1, 4, 3, 1, 2, 5, 4}, 8, 4, &polygons);
    CU_ASSERT(memcmp(fine.items, strip, sizeof strip) == 0);
    for (int64_t i = 0; i < polygons.corners.count; i++) {
        const int32_t *quad = polygons.corners.items + i / 4 * 4;
        Vec3 at = fine.items[quad[i % 4]];
        Vec3 area = vec_cross(vec_sub(fine.items[quad[(i + 1) % 4]], at), vec_sub(fine.items[quad[(i + 3) % 4]], at));
        CU_ASSERT(polygons.uvs.items[i].u == at.x && polygons.uvs.items[i].v == at.y && area.z == 0.25);
        CU_ASSERT_EQUAL(polygons.regions.items[i / 4], i >= 16);
    }
    polygons_free(&polygons);
    ARRAY_FREE(fine);
}

static void the_flat_centre_of_a_quad_is_on_the_diagonal_that_cuts_it(void) {
    const Vec3 bent[] = {{0, 0, 0}, {1, 0, 1}, {1, 1, 0}, {0, 1, 1}};
    for (int32_t end = 0; end < 2; end++) {
        Polygons polygons = {0};
        ARRAY_PUSH(polygons.sizes, 4);
        for (int32_t k = 0; k < 4; k++) ARRAY_PUSH(polygons.corners, k);
        Triangle halves[] = {{{end, end + 1, end + 2}}, {{end, end + 2, (end + 3) % 4}}};
        Subdivision subdivision = subdivide(&polygons, (Triangles){halves, 2, 2}, 4);
        Points fine = {memory_duplicate(bent, 4, sizeof *bent), 4, 4};
        stencil_apply(&subdivision.flat, &fine);
        CU_ASSERT(fine.count == 9 && vec_distance(fine.items[8], (Vec3){0.5, 0.5, end}) == 0);
        subdivision_free(&subdivision);
        polygons_free(&polygons);
        ARRAY_FREE(fine);
    }
}

SUITE(TEST(the_flat_centre_of_a_quad_is_on_the_diagonal_that_cuts_it), TEST(closed_shapes_take_their_known_forms),
      TEST(open_edges_uvs_regions_and_winding_are_kept))
