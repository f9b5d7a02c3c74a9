/* METIS cuts a mesh of ordinary size. It would take many seconds over a vast one, whose vertices are instead halved
 * again and again across their longest extent. Where that puts pieces of different layers into one patch, METIS cuts
 * only the region around it. */
#include "step/cloth/patch_cut.h"

#include "cloth/model/topology.h"
#include "core/hash.h"
#include "core/sets.h"
#include "partition/graph.h"
#include "scene/tailoring.h"

/* The most patches of a mesh that METIS cuts whole, and of a region. */
enum { WHOLE_PATCHES = 128, REGION_PATCHES = 32 };
/* How many of a patch's vertices may lie apart from the rest. */
enum { MOST_STRAYS = PATCH_VERTICES / 16 };

typedef struct {
    float at[3];
    int32_t vertex; /* of the graph */
} Point;

typedef struct {
    const int32_t *first_neighbour, *neighbours;
    Point *points;  /* patch by patch, once they are halved */
    int32_t *place; /* of each vertex in `points`, for the regions that are halved; else NONE */
    int32_t *part;
} Cutting;

static Point *used_points(const Mesh *mesh, int32_t count) {
    bool *used = NEW(bool, mesh->points.count);
    ARRAY_EACH (triangle, mesh->triangles)
        for (int k = 0; k < 3; k++) used[triangle->corner[k]] = true;
    Point *points = NEW(Point, count);
    for (int32_t v = 0, next = 0; v < mesh->points.count; v++) {
        if (!used[v]) continue;
        floats_set(points[next].at,
                   vec_sub(mesh->points.items[v], mesh->points.items[mesh->triangles.items->corner[0]]));
        points[next].vertex = next;
        next++;
    }
    free(used);
    return points;
}

static bool comes_before(const Point *a, const Point *b, int axis) {
    return a->at[axis] < b->at[axis] || (a->at[axis] == b->at[axis] && a->vertex < b->vertex);
}

/* Brings the `wanted` lowest along an axis to the front, by Hoare's selection. */
static void select_lowest(Point *points, int32_t count, int32_t wanted, int axis) {
    for (int32_t low = 0, high = count - 1, draws = 0; low < high;) {
        Point pivot =
            points[low + (int32_t)(hash_with((uint64_t)count, (uint64_t)draws++) % (uint32_t)(high - low + 1))];
        int32_t up = low, down = high;
        while (up <= down) {
            while (comes_before(&points[up], &pivot, axis)) up++;
            while (comes_before(&pivot, &points[down], axis)) down--;
            if (up > down) break;
            Point swapped = points[up];
            points[up++] = points[down];
            points[down--] = swapped;
        }
        if (down < wanted) low = up;
        if (wanted < up) high = down;
    }
}

static int32_t patches_for(int32_t count) { return (count + PATCH_VERTICES - 1) / PATCH_VERTICES; }

/* Returns how many are in the lower half, which is a whole number of patches. */
static int32_t halve(Point *points, int32_t count) {
    Box box = box_empty();
    for (int32_t i = 0; i < count; i++) box = box_with(box, floats_vec(points[i].at));
    int32_t lower = patches_for(count) / 2 * PATCH_VERTICES;
    select_lowest(points, count, lower, box_longest_axis(box));
    return lower;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count
static void halve_into_patches(Point *points, int32_t count) {
    if (count <= PATCH_VERTICES) return;
    int32_t lower = halve(points, count);
    halve_into_patches(points, lower);
    halve_into_patches(points + lower, count - lower);
}

static bool is_one_piece(const Cutting *cutting, int32_t first, int32_t count) {
    int32_t root[PATCH_VERTICES], size[PATCH_VERTICES] = {0}, largest = 0;
    for (int32_t i = 0; i < count; i++) root[i] = i;
    for (int32_t i = 0; i < count; i++) {
        int32_t vertex = cutting->points[first + i].vertex;
        for (int32_t e = cutting->first_neighbour[vertex]; e < cutting->first_neighbour[vertex + 1]; e++) {
            int32_t other = cutting->place[cutting->neighbours[e]] - first;
            if (other >= 0 && other < i) root[set_root(root, i)] = set_root(root, other);
        }
    }
    for (int32_t i = 0; i < count; i++) size[set_root(root, i)]++;
    for (int32_t i = 0; i < count; i++) largest = MAX(largest, size[i]);
    return count - largest <= MOST_STRAYS;
}

static void cut_along_mesh(const Cutting *cutting, int32_t first, int32_t count) {
    int32_t *first_neighbour = NEW(int32_t, count + 1), *part = NEW(int32_t, count);
    Indices neighbours = {0};
    for (int32_t i = 0; i < count; i++) {
        int32_t vertex = cutting->points[first + i].vertex;
        for (int32_t e = cutting->first_neighbour[vertex]; e < cutting->first_neighbour[vertex + 1]; e++) {
            int32_t other = cutting->place[cutting->neighbours[e]] - first;
            if (other >= 0 && other < count) ARRAY_PUSH(neighbours, other);
        }
        first_neighbour[i + 1] = (int32_t)neighbours.count;
    }
    graph_cut(count, first_neighbour, neighbours.items, patches_for(count), part);
    for (int32_t i = 0; i < count; i++)
        cutting->part[cutting->points[first + i].vertex] = first / PATCH_VERTICES + part[i];
    ARRAY_FREE(neighbours);
    free(part);
    free(first_neighbour);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count
static void cut_regions(const Cutting *cutting, int32_t first, int32_t count) {
    if (patches_for(count) > REGION_PATCHES) {
        int32_t lower = halve(cutting->points + first, count);
        cut_regions(cutting, first, lower);
        cut_regions(cutting, first + lower, count - lower);
        return;
    }
    halve_into_patches(cutting->points + first, count);
    for (int32_t i = first; i < first + count; i++) {
        cutting->place[cutting->points[i].vertex] = i;
        cutting->part[cutting->points[i].vertex] = i / PATCH_VERTICES;
    }
    bool whole = true;
    for (int32_t at = 0; whole && at < count; at += PATCH_VERTICES)
        whole = is_one_piece(cutting, first + at, MIN(PATCH_VERTICES, count - at));
    if (!whole) cut_along_mesh(cutting, first, count);
}

static void cut_by_place(const Mesh *mesh, int32_t count, Cutting cutting) {
    cutting.points = used_points(mesh, count);
    cutting.place = NEW(int32_t, count);
    for (int32_t v = 0; v < count; v++) cutting.place[v] = NONE;
    cut_regions(&cutting, 0, count);
    free(cutting.place);
    free(cutting.points);
}

/* Such a shot stores no cuts, and had METIS cut each mesh whole. */
static bool began_in_format_1(const Derived *derived) {
    const Bytes *tailors = derived_find(derived, TAILORING_APPLIES);
    return tailors && tailors->count && !tailors->items[0];
}

static bool recall(const Derived *derived, uint64_t key, int32_t *part, size_t size) {
    const Bytes *known = derived_find(derived, key);
    if (!known || (size_t)known->count != size) return false;
    memcpy(part, known->items, size);
    return true;
}

void cut_patches(void *cutter, int32_t count, const int32_t *first_neighbour, const int32_t *neighbours, int32_t parts,
                 int32_t *part) {
    const Mesh *mesh = ((const PatchCutter *)cutter)->mesh;
    Derived *derived = ((const PatchCutter *)cutter)->derived;
    size_t size = (size_t)count * sizeof *part;
    uint64_t key = hash_with(hash_text(0, "patches"), (uint64_t)parts);
    key = hash_bytes(key, first_neighbour, ((size_t)count + 1) * sizeof *first_neighbour);
    key = hash_bytes(key, neighbours, (size_t)first_neighbour[count] * sizeof *neighbours);
    if (recall(derived, key, part, size)) return;
    if (parts <= WHOLE_PATCHES || began_in_format_1(derived)) {
        graph_cut(count, first_neighbour, neighbours, parts, part);
    } else {
        key = hash_bytes(key, mesh->points.items, (size_t)mesh->points.count * sizeof *mesh->points.items);
        if (recall(derived, key, part, size)) return;
        cut_by_place(mesh, count, (Cutting){first_neighbour, neighbours, .part = part});
    }
    derived_add(derived, key, part, size);
}
