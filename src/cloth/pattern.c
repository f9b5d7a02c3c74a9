#include "cloth/pattern.h"

#include "core/sort.h"

typedef ARRAY(Edge) Edges;

static void number_used_vertices(Pattern *pattern) {
    const Mesh *mesh = pattern->mesh;
    pattern->slot_of_vertex = NEW(int32_t, mesh->points.count);
    pattern->vertex_of_slot = NEW(int32_t, mesh->points.count);
    ARRAY_EACH (triangle, mesh->triangles)
        for (int k = 0; k < 3; k++) pattern->slot_of_vertex[triangle->corner[k]] = 1;
    for (int32_t vertex = 0; vertex < mesh->points.count; vertex++) {
        bool used = pattern->slot_of_vertex[vertex];
        pattern->slot_of_vertex[vertex] = used ? pattern->slot_count : NONE;
        if (used) pattern->vertex_of_slot[pattern->slot_count++] = vertex;
    }
}

static int32_t corner_slot(const Pattern *pattern, int64_t triangle, int64_t corner) {
    return pattern->slot_of_vertex[pattern->mesh->triangles.items[triangle].corner[corner % 3]];
}

/* Of three or more triangles on one edge, the first two count. */
static Edges find_edges(const Pattern *pattern) {
    int64_t side_count = 3 * pattern->mesh->triangles.count;
    Keyed *sides = NEW(Keyed, side_count);
    for (int64_t side = 0; side < side_count; side++) {
        int32_t a = corner_slot(pattern, side / 3, side), b = corner_slot(pattern, side / 3, side + 1);
        sides[side] = (Keyed){(uint64_t)MIN(a, b) << 32 | (uint64_t)MAX(a, b), side};
    }
    sort_keyed(sides, side_count);
    Edges edges = {0};
    for (int64_t i = 0; i < side_count; i++) {
        int32_t triangle = (int32_t)(sides[i].value / 3), far = corner_slot(pattern, triangle, sides[i].value + 2);
        int32_t low = (int32_t)(sides[i].key >> 32), high = (int32_t)(sides[i].key & INT32_MAX);
        if (i == 0 || sides[i].key != sides[i - 1].key)
            ARRAY_PUSH(edges, (Edge){{low, high, far, NONE}, {triangle, NONE}});
        Edge *edge = &edges.items[edges.count - 1];
        if (edge->slot[3] != NONE || edge->slot[2] == far) continue;
        edge->slot[3] = far;
        edge->triangle[1] = triangle;
    }
    free(sides);
    return edges;
}

static void find_neighbours(Pattern *pattern, Edges edges) {
    free(pattern->first_neighbour);
    free(pattern->neighbours);
    int32_t *next = NEW(int32_t, pattern->slot_count + 2);
    ARRAY_EACH (edge, edges)
        for (int k = 0; k < 2; k++) next[edge->slot[k] + 2]++;
    for (int32_t slot = 0; slot < pattern->slot_count; slot++) next[slot + 2] += next[slot + 1];
    pattern->neighbours = NEW(int32_t, 2 * edges.count);
    ARRAY_EACH (edge, edges)
        for (int k = 0; k < 2; k++) pattern->neighbours[next[edge->slot[k] + 1]++] = edge->slot[1 - k];
    pattern->first_neighbour = next;
}

/* Renumbers the slots part by part, and by place within each part. */
static void make_patches(Pattern *pattern, const int32_t *part) {
    int32_t count = pattern->slot_count;
    Keyed *sorted = NEW(Keyed, count);
    for (int32_t slot = 0; slot < count; slot++)
        sorted[slot] = (Keyed){(uint64_t)part[slot], pattern->vertex_of_slot[slot]};
    sort_keyed(sorted, count);
    pattern->patch_of_slot = NEW(int32_t, count);
    for (int32_t slot = 0; slot < count; slot++) {
        if (slot == 0 || sorted[slot].key != sorted[slot - 1].key)
            ARRAY_PUSH(pattern->patches, (Patch){.first_slot = slot});
        pattern->patches.items[pattern->patches.count - 1].slot_count++;
        pattern->patch_of_slot[slot] = (int32_t)pattern->patches.count - 1;
        pattern->vertex_of_slot[slot] = (int32_t)sorted[slot].value;
    }
    ARRAY_EACH (patch, pattern->patches)
        order_by_place((Indices){.items = pattern->vertex_of_slot + patch->first_slot, .count = patch->slot_count},
                       pattern->mesh->points.items);
    for (int32_t slot = 0; slot < count; slot++) pattern->slot_of_vertex[pattern->vertex_of_slot[slot]] = slot;
    free(sorted);
}

static void cut_into_patches(Pattern *pattern, GraphCutter *cut) {
    Edges edges = find_edges(pattern);
    find_neighbours(pattern, edges);
    int32_t *part = NEW(int32_t, pattern->slot_count);
    int32_t parts = (pattern->slot_count + PATCH_VERTICES - 1) / PATCH_VERTICES;
    if (parts > 1) cut(pattern->slot_count, pattern->first_neighbour, pattern->neighbours, parts, part);
    make_patches(pattern, part);
    free(part);
    ARRAY_FREE(edges);
}

/* The lowest colour that none of the vertices has yet; very crowded vertices share the last. */
static uint64_t take_colour(uint64_t *taken, const int32_t *slots, int count) {
    uint64_t used = 0;
    for (int k = 0; k < count; k++) used |= taken[slots[k]];
    int colour = __builtin_ctzll(~used | UINT64_C(1) << 63);
    for (int k = 0; k < count; k++) taken[slots[k]] |= UINT64_C(1) << colour;
    return (uint64_t)colour;
}

/* 0 for a seam, else one more than the patch that holds all the vertices. */
static uint64_t stage_of(const Pattern *pattern, const int32_t *slots, int count) {
    int32_t patch = pattern->patch_of_slot[slots[0]];
    for (int k = 1; k < count; k++)
        if (pattern->patch_of_slot[slots[k]] != patch) return 0;
    return (uint64_t)patch + 1;
}

/* Colours keep chains of constraints that wait for each other short: batches fill, and halos stay thin. */
static EdgeOrder order_constraints(const Pattern *pattern, Edges edges, int vertices) {
    uint64_t *taken = NEW(uint64_t, pattern->slot_count);
    Keyed *sorted = NEW(Keyed, edges.count);
    int32_t count = 0;
    ARRAY_EACH (edge, edges) {
        if (edge->slot[vertices - 1] == NONE) continue;
        uint64_t key = stage_of(pattern, edge->slot, vertices) << 6 | take_colour(taken, edge->slot, vertices);
        sorted[count++] = (Keyed){key, edge - edges.items};
    }
    sort_keyed(sorted, count);
    EdgeOrder order = {NEW(Edge, count), NEW(int32_t, pattern->patches.count + 1), count};
    for (int32_t i = 0; i < count; i++) order.items[i] = edges.items[sorted[i].value];
    for (int64_t patch = 0; patch <= pattern->patches.count; patch++)
        order.first[patch] = (int32_t)sort_find(sorted, count, (uint64_t)(patch + 1) << 6);
    free(sorted);
    free(taken);
    return order;
}

/* The slot itself or the neighbour that lies farthest in a direction. */
static int32_t farthest_toward(const Pattern *pattern, int32_t slot, Vec3 direction) {
    int32_t best = slot;
    for (int32_t i = pattern->first_neighbour[slot]; i < pattern->first_neighbour[slot + 1]; i++) {
        int32_t other = pattern->neighbours[i];
        if (vec_dot(vec_sub(pattern_point(pattern, other), pattern_point(pattern, best)), direction) > 0) best = other;
    }
    return best;
}

static void find_compasses(Pattern *pattern) {
    pattern->compass = memory_zeroed(pattern->slot_count, sizeof *pattern->compass);
    bool *done = NEW(bool, pattern->slot_count);
    for (int64_t side = 0; side < 3 * pattern->mesh->triangles.count; side++) {
        int32_t slot = corner_slot(pattern, side / 3, side);
        if (done[slot]) continue;
        Vec3 here = pattern_point(pattern, slot);
        Vec3 east = vec_sub(pattern_point(pattern, corner_slot(pattern, side / 3, side + 1)), here);
        Vec3 aside = vec_sub(pattern_point(pattern, corner_slot(pattern, side / 3, side + 2)), here);
        Vec3 north = vec_cross(vec_cross(east, aside), east);
        for (int k = 0; k < 4; k++)
            pattern->compass[slot][k] = farthest_toward(pattern, slot, vec_scale(k < 2 ? east : north, k % 2 ? -1 : 1));
        done[slot] = vec_dot(north, north) > 0;
    }
    free(done);
}

Pattern pattern_create(const Mesh *mesh, GraphCutter *cut) {
    Pattern pattern = {.mesh = mesh};
    number_used_vertices(&pattern);
    cut_into_patches(&pattern, cut);
    Edges edges = find_edges(&pattern);
    find_neighbours(&pattern, edges);
    pattern.edges = order_constraints(&pattern, edges, 2);
    pattern.hinges = order_constraints(&pattern, edges, 4);
    ARRAY_FREE(edges);
    find_compasses(&pattern);
    pattern_make_blocks(&pattern);
    return pattern;
}

Tables pattern_tables(Pattern *pattern) {
    int64_t slots = pattern->slot_count, patches = pattern->patches.count;
    return (Tables){{TABLE(pattern->vertex_of_slot, slots), TABLE(pattern->patch_of_slot, slots),
                     TABLE(pattern->slot_of_vertex, pattern->mesh->points.count),
                     TABLE(pattern->first_neighbour, slots + 1), TABLE(pattern->neighbours, 2L * pattern->edges.count),
                     TABLE(pattern->compass, slots), TABLE(pattern->edges.items, pattern->edges.count),
                     TABLE(pattern->edges.first, patches + 1), TABLE(pattern->hinges.items, pattern->hinges.count),
                     TABLE(pattern->hinges.first, patches + 1), TABLE(pattern->patches.items, patches),
                     TABLE(pattern->blocks.items, pattern->blocks.count),
                     TABLE(pattern->block_sizes.items, pattern->block_sizes.count)}};
}

void pattern_free(Pattern *pattern) {
    if (pattern->mesh) tables_free(pattern_tables(pattern));
    *pattern = (Pattern){0};
}

bool pattern_adjacent(const Pattern *pattern, int32_t slot, int32_t other) {
    for (int32_t i = pattern->first_neighbour[slot]; i < pattern->first_neighbour[slot + 1]; i++)
        if (pattern->neighbours[i] == other) return true;
    return false;
}
