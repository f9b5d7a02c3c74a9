#include "cloth/model/topology.h"

#include "cloth/model/leaves.h"
#include "core/buckets.h"
#include "core/place_order.h"
#include "core/sides.h"
#include "core/sort.h"

typedef ARRAY(Edge) Edges;

static void number_used_vertices(Topology *topology) {
    const Mesh *mesh = topology->mesh;
    topology->slot_of_vertex = NEW(int32_t, mesh->points.count);
    topology->vertex_of_slot = NEW(int32_t, mesh->points.count);
    ARRAY_EACH (triangle, mesh->triangles)
        for (int k = 0; k < 3; k++) topology->slot_of_vertex[triangle->corner[k]] = 1;
    for (int32_t vertex = 0; vertex < mesh->points.count; vertex++) {
        bool used = topology->slot_of_vertex[vertex];
        topology->slot_of_vertex[vertex] = used ? topology->slot_count : NONE;
        if (used) topology->vertex_of_slot[topology->slot_count++] = vertex;
    }
}

static int32_t corner_slot(const Topology *topology, int64_t triangle, int64_t corner) {
    return topology->slot_of_vertex[topology->mesh->triangles.items[triangle].corner[corner % 3]];
}

/* Of three or more triangles on one edge, the first two count. */
static Edges find_edges(const Topology *topology) {
    const Triangles *triangles = &topology->mesh->triangles;
    Triangle *slots = memory_resize(NULL, triangles->count + 1, sizeof *slots);
    for (int64_t t = 0; t < triangles->count; t++)
        for (int k = 0; k < 3; k++) slots[t].corner[k] = corner_slot(topology, t, k);
    Side *sides = sides_in_order((TriangleList){slots->corner, sizeof *slots, triangles->count, topology->slot_count});
    Edges edges = {0};
    ARRAY_RESERVE(edges, 2 * triangles->count + 1); /* with the other diagonals of a grid of quads */
    for (int64_t i = 0; i < 3 * triangles->count; i++) {
        int32_t triangle = sides[i].corner / 3, far = slots[triangle].corner[side_far_corner(sides[i]) % 3];
        if (i == 0 || sides[i].low != sides[i - 1].low || sides[i].high != sides[i - 1].high)
            ARRAY_PUSH(edges, (Edge){{sides[i].low, sides[i].high, far, NONE}, {triangle, NONE}});
        Edge *edge = &edges.items[edges.count - 1];
        if (edge->slot[3] != NONE || edge->slot[2] == far) continue;
        edge->slot[3] = far;
        edge->triangle[1] = triangle;
    }
    free(sides);
    free(slots);
    return edges;
}

static void find_neighbours(Topology *topology, Edges edges) {
    free(topology->first_neighbour);
    free(topology->neighbours);
    Buckets by_slot = buckets_create(topology->slot_count);
    ARRAY_EACH (edge, edges)
        for (int k = 0; k < 2; k++) buckets_count(by_slot, edge->slot[k]);
    topology->neighbours = NEW(int32_t, buckets_open(by_slot) + SPARE_NEIGHBOURS);
    ARRAY_EACH (edge, edges)
        for (int k = 0; k < 2; k++) topology->neighbours[buckets_take(by_slot, edge->slot[k])] = edge->slot[1 - k];
    topology->first_neighbour = by_slot.first;
}

/* Renumbers the slots part by part, and by place within each part. */
static void make_patches(Topology *topology, const int32_t *part) {
    int32_t count = topology->slot_count;
    Keyed *sorted = NEW(Keyed, count);
    for (int32_t slot = 0; slot < count; slot++)
        sorted[slot] = (Keyed){(uint64_t)part[slot], topology->vertex_of_slot[slot]};
    sort_keyed(sorted, count);
    topology->patch_of_slot = NEW(int32_t, count);
    for (int32_t slot = 0; slot < count; slot++) {
        if (slot == 0 || sorted[slot].key != sorted[slot - 1].key)
            ARRAY_PUSH(topology->patches, (Patch){.first_slot = slot});
        topology->patches.items[topology->patches.count - 1].slot_count++;
        topology->patch_of_slot[slot] = (int32_t)topology->patches.count - 1;
        topology->vertex_of_slot[slot] = (int32_t)sorted[slot].value;
    }
    ARRAY_EACH (patch, topology->patches)
        order_by_place((Indices){.items = topology->vertex_of_slot + patch->first_slot, .count = patch->slot_count},
                       topology->mesh->points.items);
    for (int32_t slot = 0; slot < count; slot++) topology->slot_of_vertex[topology->vertex_of_slot[slot]] = slot;
    free(sorted);
}

static void cut_into_patches(Topology *topology, GraphCutter *cut, void *context) {
    Edges edges = find_edges(topology);
    find_neighbours(topology, edges);
    int32_t *part = NEW(int32_t, topology->slot_count);
    int32_t parts = (topology->slot_count + PATCH_VERTICES - 1) / PATCH_VERTICES;
    if (parts > 1) cut(context, topology->slot_count, topology->first_neighbour, topology->neighbours, parts, part);
    make_patches(topology, part);
    free(part);
    ARRAY_FREE(edges);
}

enum { COLOURS = 64 };

/* The lowest colour that none of the vertices has yet; very crowded vertices share the last. */
static uint64_t take_colour(uint64_t *taken, const int32_t *slots, int count) {
    uint64_t used = 0;
    for (int k = 0; k < count; k++) used |= taken[slots[k]];
    int colour = __builtin_ctzll(~used | UINT64_C(1) << (COLOURS - 1));
    for (int k = 0; k < count; k++) taken[slots[k]] |= UINT64_C(1) << colour;
    return (uint64_t)colour;
}

/* 0 on a patch boundary, else one more than the patch that holds all the vertices. */
static uint64_t stage_of(const Topology *topology, const int32_t *slots, int count) {
    int32_t patch = topology->patch_of_slot[slots[0]];
    for (int k = 1; k < count; k++)
        if (topology->patch_of_slot[slots[k]] != patch) return 0;
    return (uint64_t)patch + 1;
}

/* Colours keep chains of constraints that wait for each other short: batches fill, and halos stay thin. */
static EdgeOrder order_constraints(const Topology *topology, Edges edges) {
    uint64_t *taken = NEW(uint64_t, topology->slot_count);
    int64_t patches = topology->patches.count;
    int32_t *keys = NEW(int32_t, edges.count);
    Buckets by_key = buckets_create((patches + 1) * COLOURS);
    for (int64_t i = 0; i < edges.count; i++) {
        const int32_t *slots = edges.items[i].slot;
        keys[i] = (int32_t)(stage_of(topology, slots, 2) * COLOURS + take_colour(taken, slots, 2));
        buckets_count(by_key, keys[i]);
    }
    EdgeOrder order = {memory_resize(NULL, edges.count, sizeof(Edge)), NEW(int32_t, patches + 1), buckets_open(by_key)};
    for (int64_t i = 0; i < edges.count; i++) order.items[buckets_take(by_key, keys[i])] = edges.items[i];
    for (int64_t patch = 0; patch <= patches; patch++) order.first[patch] = by_key.first[(patch + 1) * COLOURS];
    free(by_key.first);
    free(keys);
    free(taken);
    return order;
}

/* The slot itself or the neighbour that lies farthest in a direction. */
static int32_t farthest_toward(const Topology *topology, int32_t slot, Vec3 direction) {
    int32_t best = slot;
    for (int32_t i = topology->first_neighbour[slot]; i < topology->first_neighbour[slot + 1]; i++) {
        int32_t other = topology->neighbours[i];
        if (vec_dot(vec_sub(topology_point(topology, other), topology_point(topology, best)), direction) > 0)
            best = other;
    }
    return best;
}

static void find_stencils(Topology *topology) {
    topology->stencil = memory_zeroed(topology->slot_count, sizeof *topology->stencil);
    bool *done = NEW(bool, topology->slot_count);
    for (int64_t side = 0; side < 3 * topology->mesh->triangles.count; side++) {
        int32_t slot = corner_slot(topology, side / 3, side);
        if (done[slot]) continue;
        Vec3 here = topology_point(topology, slot);
        Vec3 east = vec_sub(topology_point(topology, corner_slot(topology, side / 3, side + 1)), here);
        Vec3 aside = vec_sub(topology_point(topology, corner_slot(topology, side / 3, side + 2)), here);
        Vec3 north = vec_cross(vec_cross(east, aside), east);
        for (int k = 0; k < 4; k++)
            topology->stencil[slot][k] =
                farthest_toward(topology, slot, vec_scale(k < 2 ? east : north, k % 2 ? -1 : 1));
        done[slot] = vec_dot(north, north) > 0;
    }
    free(done);
}

int32_t *polygons_of_triangles(const Mesh *mesh) {
    int32_t *polygons = NEW(int32_t, mesh->triangles.count), *last_seen_in = NEW(int32_t, mesh->points.count);
    const int32_t *corner = mesh->polygon_corners.items;
    int64_t triangle = 0;
    for (int32_t polygon = 0; polygon < mesh->polygon_sizes.count; polygon++) {
        int32_t size = mesh->polygon_sizes.items[polygon];
        for (int32_t k = 0; k < size; k++) last_seen_in[*corner++] = polygon + 1;
        for (int64_t end = MIN(triangle + size - 2, mesh->triangles.count); triangle < end; triangle++) {
            const int32_t *own = mesh->triangles.items[triangle].corner;
            if (MIN(last_seen_in[own[0]], MIN(last_seen_in[own[1]], last_seen_in[own[2]])) <= polygon) break;
            polygons[triangle] = polygon;
        }
    }
    free(last_seen_in);
    return polygons;
}

bool quad_of_triangles(const Triangle halves[2], int32_t quad[4]) {
    const int32_t *first = halves[0].corner, *second = halves[1].corner;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            if (first[i] != second[j] || first[(i + 2) % 3] != second[(j + 1) % 3]) continue;
            const int32_t found[4] = {first[i], first[(i + 1) % 3], first[(i + 2) % 3], second[(j + 2) % 3]};
            COPY(quad, found, 4);
            return quad[1] != quad[3];
        }
    return false;
}

/* With only one diagonal held, a quad would shear further one way than the other. */
static void add_other_diagonals(const Topology *topology, Edges *edges) {
    const Mesh *mesh = topology->mesh;
    int32_t *polygons = polygons_of_triangles(mesh), quad[4];
    for (int32_t i = 0; i + 1 < mesh->triangles.count; i++) {
        if (polygons[i] != polygons[i + 1] || mesh->polygon_sizes.items[polygons[i]] != 4) continue;
        if (!quad_of_triangles(mesh->triangles.items + i, quad)) continue;
        const int32_t *slot = topology->slot_of_vertex;
        ARRAY_PUSH(*edges, (Edge){{slot[quad[1]], slot[quad[3]], slot[quad[0]], slot[quad[2]]}, {i, i + 1}});
    }
    free(polygons);
}

Topology topology_create(const Mesh *mesh, GraphCutter *cut, void *context) {
    Topology topology = {.mesh = mesh};
    number_used_vertices(&topology);
    cut_into_patches(&topology, cut, context);
    Edges edges = find_edges(&topology);
    find_neighbours(&topology, edges);
    topology.edges = order_constraints(&topology, edges);
    add_other_diagonals(&topology, &edges);
    topology.ropes = order_constraints(&topology, edges);
    ARRAY_FREE(edges);
    find_stencils(&topology);
    Leaves leaves = leaves_create(&topology);
    topology_make_blocks(&topology, &leaves);
    topology_find_touching_leaves(&topology, &leaves);
    leaves_free(&leaves);
    return topology;
}

Tables topology_tables(Topology *topology) {
    int64_t slots = topology->slot_count, patches = topology->patches.count;
    return (Tables){
        {TABLE(topology->vertex_of_slot, slots), TABLE(topology->patch_of_slot, slots),
         TABLE(topology->slot_of_vertex, topology->mesh->points.count), TABLE(topology->first_neighbour, slots + 1),
         TABLE(topology->neighbours, 2L * topology->edges.count + SPARE_NEIGHBOURS), TABLE(topology->stencil, slots),
         TABLE(topology->edges.items, topology->edges.count), TABLE(topology->edges.first, patches + 1),
         TABLE(topology->ropes.items, topology->ropes.count), TABLE(topology->ropes.first, patches + 1),
         TABLE(topology->patches.items, patches), TABLE(topology->blocks.items, topology->blocks.count),
         TABLE(topology->block_sizes.items, topology->block_sizes.count),
         TABLE(topology->leaf_blocks_at.items, topology->leaf_blocks_at.count),
         TABLE(topology->leaf_traits.items, topology->leaf_traits.count),
         TABLE(topology->touching_lanes.items, topology->touching_lanes.count)}};
}

void topology_free(Topology *topology) {
    if (topology->mesh) tables_free(topology_tables(topology));
    *topology = (Topology){0};
}

bool topology_adjacent(const Topology *topology, int32_t slot, int32_t other) {
    for (int32_t i = topology->first_neighbour[slot]; i < topology->first_neighbour[slot + 1]; i++)
        if (topology->neighbours[i] == other) return true;
    return false;
}
