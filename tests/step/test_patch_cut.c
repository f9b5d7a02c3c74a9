#include "cloth/model/topology.h"
#include "core/hash.h"
#include "core/sides.h"
#include "partition/graph.h"
#include "scene/tailoring.h"
#include "step/cloth/patch_cut.h"
#include "support/suite.h"

/* Square sheets of triangles, a hair above each other. The first vertex is in no triangle. */
static Mesh stacked_sheets(int32_t side, int32_t layers) {
    Mesh mesh = {0};
    ARRAY_PUSH(mesh.points, vec_all(5));
    for (int32_t i = 0; i < side * side * layers; i++) {
        int32_t v = (int32_t)mesh.points.count, x = i % side, z = i / side % side, layer = i / (side * side);
        ARRAY_PUSH(mesh.points, (Vec3){0.01 * x, 1e-4 * layer, 0.01 * z});
        if (x + 1 == side || z + 1 == side) continue;
        ARRAY_PUSH(mesh.triangles, (Triangle){{v, v + side, v + 1}});
        ARRAY_PUSH(mesh.triangles, (Triangle){{v + 1, v + side, v + side + 1}});
        for (int k = 0; k < 2; k++) ARRAY_PUSH(mesh.polygon_sizes, 3);
        for (int k = 0; k < 6; k++)
            ARRAY_PUSH(mesh.polygon_corners, mesh.triangles.items[mesh.triangles.count - 2 + k / 3].corner[k % 3]);
    }
    return mesh;
}

static void cut_whole(void *unused, int32_t count, const int32_t *first_neighbour, const int32_t *neighbours,
                      int32_t parts, int32_t *part) {
    (void)unused;
    graph_cut(count, first_neighbour, neighbours, parts, part);
}

static void a_vast_mesh_has_compact_patches_that_keep_to_one_layer(void) {
    for (int32_t layers = 1; layers <= 2; layers++) {
        int32_t side = layers == 1 ? 130 : 92;
        Mesh mesh = stacked_sheets(side, layers);
        Topology topology = topology_create(&mesh, cut_patches, &(PatchCutter){&mesh, NULL});
        int mixed = 0;
        ARRAY_EACH (patch, topology.patches) {
            Box box = box_empty();
            for (int32_t i = 0; i < patch->slot_count; i++)
                box = box_with(box, topology_point(&topology, patch->first_slot + i));
            mixed += box_size(box).y > 0;
            CU_ASSERT(patch->slot_count < 1.1 * PATCH_VERTICES);
            CU_ASSERT(layers > 1 || vec_length(box_size(box)) < 0.2);
        }
        CU_ASSERT(mixed <= topology.patches.count / 10);
        CU_ASSERT_EQUAL(topology.patches.count, (side * side * layers + PATCH_VERTICES - 1) / PATCH_VERTICES);
        topology_free(&topology);
        mesh_free(&mesh);
    }
}

static uint64_t hash_of_slots(const Mesh *mesh, GraphCutter *cut, Derived *derived) {
    Topology topology = topology_create(mesh, cut, &(PatchCutter){mesh, derived});
    uint64_t hash = hash_bytes(0, topology.vertex_of_slot, (size_t)topology.slot_count * sizeof(int32_t));
    topology_free(&topology);
    return hash;
}

static void a_shot_keeps_the_cut_that_it_began_with(void) {
    Mesh mesh = stacked_sheets(130, 1);
    Derived format_1 = {0}, fresh = {0};
    derived_add(&format_1, TAILORING_APPLIES, &(bool){false}, 1);
    uint64_t whole = hash_of_slots(&mesh, cut_whole, NULL), halved = hash_of_slots(&mesh, cut_patches, &fresh);
    CU_ASSERT_NOT_EQUAL(halved, whole);
    CU_ASSERT_EQUAL(hash_of_slots(&mesh, cut_patches, &format_1), whole);
    derived_add(&format_1, TAILORING_APPLIES, &(bool){true}, 1); /* now a later shot that stores METIS's cut */
    CU_ASSERT_EQUAL(hash_of_slots(&mesh, cut_patches, &format_1), whole);
    ARRAY_EACH (point, mesh.points) point->x *= 4; /* the same graph in another shape must not get that cut */
    CU_ASSERT_EQUAL(hash_of_slots(&mesh, cut_patches, &fresh), hash_of_slots(&mesh, cut_patches, NULL));
    derived_free(&format_1);
    derived_free(&fresh);
    mesh_free(&mesh);
}

static void sides_come_in_the_order_of_their_vertices(void) {
    enum { TRIANGLES = 200, VERTICES = 30 };
    int32_t corners[TRIANGLES][4];
    uint64_t seed = 3;
    for (int i = 0; i < 4 * TRIANGLES; i++) corners[i / 4][i % 4] = (int32_t)hash_draw(&seed, 0, VERTICES - 0.01);
    Side *sides = sides_in_order((TriangleList){corners[0], sizeof corners[0], TRIANGLES, VERTICES});
    int64_t last = -1;
    for (const Side *side = sides; side < sides + 3L * TRIANGLES; side++) {
        const int32_t *own = corners[side->corner / 3];
        int64_t key = (side->low * VERTICES + side->high) * 3L * TRIANGLES + side->corner;
        CU_ASSERT(key > last && side->low <= side->high);
        CU_ASSERT_EQUAL(side->low + side->high + own[side_far_corner(*side) % 3], own[0] + own[1] + own[2]);
        last = key;
    }
    free(sides);
}

SUITE(TEST(a_vast_mesh_has_compact_patches_that_keep_to_one_layer), TEST(a_shot_keeps_the_cut_that_it_began_with),
      TEST(sides_come_in_the_order_of_their_vertices))
