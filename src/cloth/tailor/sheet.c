#include "cloth/tailor/sheet.h"

#include "core/buckets.h"
#include "core/hash.h"
#include "core/sets.h"

Sheet sheet_of_mesh(const Mesh *mesh, Vec3 scale) {
    Sheet sheet = {0};
    ARRAY_RESIZE(sheet.points, mesh->points.count);
    ARRAY_RESIZE(sheet.triangles, mesh->triangles.count);
    ARRAY_RESIZE(sheet.origin, mesh->triangles.count);
    for (int64_t v = 0; v < mesh->points.count; v++) sheet.points.items[v] = vec_mul(mesh->points.items[v], scale);
    COPY(sheet.triangles.items, mesh->triangles.items, mesh->triangles.count);
    for (int32_t t = 0; t < mesh->triangles.count; t++) sheet.origin.items[t] = t;
    return sheet;
}

Sheet sheet_copy(const Sheet *sheet) {
    Sheet copy = sheet_of_mesh(&(Mesh){.points = sheet->points, .triangles = sheet->triangles}, vec_all(1));
    COPY(copy.origin.items, sheet->origin.items, sheet->origin.count);
    return copy;
}

void sheet_free(Sheet *sheet) {
    ARRAY_FREE(sheet->points);
    ARRAY_FREE(sheet->triangles);
    ARRAY_FREE(sheet->origin);
}

void sheet_drop(Sheet *sheet, const bool *dropped) {
    int64_t kept = 0;
    for (int64_t t = 0; t < sheet->triangles.count; t++) {
        if (dropped[t]) continue;
        sheet->triangles.items[kept] = sheet->triangles.items[t];
        sheet->origin.items[kept++] = sheet->origin.items[t];
    }
    sheet->triangles.count = sheet->origin.count = kept;
}

void sheet_merge(Sheet *sheet, int32_t *sets) {
    bool *collapsed = NEW(bool, sheet->triangles.count);
    for (int64_t t = 0; t < sheet->triangles.count; t++) {
        int32_t *corner = sheet->triangles.items[t].corner;
        for (int k = 0; k < 3; k++) corner[k] = set_root(sets, corner[k]);
        collapsed[t] = corner[0] == corner[1] || corner[1] == corner[2] || corner[2] == corner[0];
    }
    sheet_drop(sheet, collapsed);
    free(collapsed);
}

Vec3 sheet_centre(const Sheet *sheet, int32_t triangle) {
    const int32_t *corner = sheet->triangles.items[triangle].corner;
    const Vec3 *points = sheet->points.items;
    return triangle_point(points[corner[0]], points[corner[1]], points[corner[2]], vec_all(1.0 / 3));
}

double sheet_mean_edge(const Sheet *sheet) {
    double sum = 0;
    ARRAY_EACH (triangle, sheet->triangles)
        for (int k = 0; k < 3; k++)
            sum += vec_distance(sheet->points.items[triangle->corner[k]],
                                sheet->points.items[triangle->corner[(k + 1) % 3]]);
    return sum / (double)MAX(3 * sheet->triangles.count, 1);
}

Bvh sheet_tree(const Sheet *sheet) {
    Box *boxes = NEW(Box, sheet->triangles.count);
    for (int64_t t = 0; t < sheet->triangles.count; t++)
        boxes[t] = triangle_box(sheet->points.items, sheet->triangles.items[t]);
    Bvh tree = bvh_build(boxes, (int32_t)sheet->triangles.count);
    free(boxes);
    return tree;
}

double sheet_distance(const void *sheet, int32_t triangle, Vec3 point) {
    const Sheet *own = sheet;
    return vec_distance(point, closest_on(own->points.items, own->triangles.items[triangle], point).point);
}

int32_t sheet_nearest_corner(const Sheet *sheet, int32_t triangle, Vec3 point) {
    int32_t nearest = sheet_corner(sheet, triangle, 0);
    for (int k = 1; k < 3; k++) {
        int32_t corner = sheet_corner(sheet, triangle, k);
        if (vec_distance(point, sheet->points.items[corner]) < vec_distance(point, sheet->points.items[nearest]))
            nearest = corner;
    }
    return nearest;
}

Fans fans_create(Triangles triangles, int64_t vertex_count) {
    Buckets by_vertex = buckets_create(vertex_count);
    ARRAY_EACH (triangle, triangles)
        for (int k = 0; k < 3; k++) buckets_count(by_vertex, triangle->corner[k]);
    Fans fans = {by_vertex.first, NEW(int32_t, buckets_open(by_vertex))};
    for (int32_t t = 0; t < triangles.count; t++)
        for (int k = 0; k < 3; k++) fans.triangles[buckets_take(by_vertex, triangles.items[t].corner[k])] = t;
    return fans;
}

void fans_free(Fans *fans) {
    free(fans->first);
    free(fans->triangles);
    *fans = (Fans){0};
}

int32_t sheet_across(const Sheet *sheet, const Fans *fans, int32_t triangle, int corner) {
    int32_t a = sheet_corner(sheet, triangle, corner), b = sheet_corner(sheet, triangle, corner + 1), found = OPEN_EDGE;
    bool from_a = fan_size(fans, a) <= fan_size(fans, b);
    EACH_IN_FAN(other, fans, from_a ? a : b) {
        if (*other == triangle || !triangle_has(sheet->triangles.items[*other], from_a ? b : a)) continue;
        if (found != OPEN_EDGE) return BRANCHING_EDGE;
        found = *other;
    }
    return found;
}

/* By vertex, in a new block: zero where every side comes an even number of times, so that none is open. The lowest
 * bit marks the corners of triangles that name a vertex twice, whose sides pair up with each other. */
static uint64_t *hash_unpaired_sides(const Sheet *sheet) {
    uint64_t *unpaired = NEW(uint64_t, sheet->points.count);
    ARRAY_EACH (triangle, sheet->triangles) {
        const int32_t *corner = triangle->corner;
        uint64_t hashes[3];
        for (int k = 0; k < 3; k++) hashes[k] = hash_with(1, (uint64_t)corner[k]) << 1;
        uint64_t all = hashes[0] ^ hashes[1] ^ hashes[2];
        bool collapsed = corner[0] == corner[1] || corner[1] == corner[2] || corner[2] == corner[0];
        for (int k = 0; k < 3; k++) unpaired[corner[k]] = (unpaired[corner[k]] ^ all ^ hashes[k]) | collapsed;
    }
    return unpaired;
}

Ids sheet_open_sides(const Sheet *sheet) {
    uint64_t *unpaired = hash_unpaired_sides(sheet);
    Sheet rim = {.points = sheet->points};
    for (int32_t t = 0; t < sheet->triangles.count; t++) {
        const int32_t *corner = sheet->triangles.items[t].corner;
        if (!unpaired[corner[0]] && !unpaired[corner[1]] && !unpaired[corner[2]]) continue;
        ARRAY_PUSH(rim.triangles, sheet->triangles.items[t]);
        ARRAY_PUSH(rim.origin, t);
    }
    Fans fans = fans_create(rim.triangles, sheet->points.count);
    Ids open = {0};
    for (int32_t t = 0; t < rim.triangles.count; t++)
        for (int k = 0; k < 3; k++)
            if (unpaired[sheet_corner(&rim, t, k)] && sheet_across(&rim, &fans, t, k) == OPEN_EDGE)
                ARRAY_PUSH(open, 3L * rim.origin.items[t] + k);
    fans_free(&fans);
    ARRAY_FREE(rim.triangles);
    ARRAY_FREE(rim.origin);
    free(unpaired);
    return open;
}

int32_t *sheet_parts(const Sheet *sheet, int32_t *count) {
    int32_t *sets = sets_create(sheet->points.count), *part = NEW(int32_t, sheet->points.count);
    ARRAY_EACH (triangle, sheet->triangles)
        for (int k = 0; k < 3; k++) {
            sets_join(sets, triangle->corner[0], triangle->corner[k]);
            part[triangle->corner[k]] = true;
        }
    *count = 0;
    for (int32_t v = 0; v < sheet->points.count; v++)
        part[v] = !part[v] ? NONE : set_root(sets, v) == v ? (*count)++ : part[set_root(sets, v)];
    free(sets);
    return part;
}

static bool runs_from_to(Triangle triangle, int32_t from, int32_t to) {
    for (int k = 0; k < 3; k++)
        if (triangle.corner[k] == from && triangle.corner[(k + 1) % 3] == to) return true;
    return false;
}

/* Floods from the one triangle in `reached`. Returns the area that keeps its facing, less that which does not. */
static double flood_facing(const Sheet *sheet, const Fans *fans, Indices *reached, bool *seen, bool *reversed) {
    double balance = 0;
    for (int64_t next = 0; next < reached->count; next++) {
        int32_t t = reached->items[next];
        balance += reversed[t] ? -sheet_area(sheet, t) : sheet_area(sheet, t);
        for (int k = 0; k < 3; k++) {
            int32_t other = sheet_across(sheet, fans, t, k);
            if (other < 0 || seen[other]) continue;
            seen[other] = true;
            reversed[other] = reversed[t] != runs_from_to(sheet->triangles.items[other], sheet_corner(sheet, t, k),
                                                          sheet_corner(sheet, t, k + 1));
            ARRAY_PUSH(*reached, other);
        }
    }
    return balance;
}

bool *sheet_find_reversed(const Sheet *sheet) {
    Fans fans = fans_create(sheet->triangles, sheet->points.count);
    bool *reversed = NEW(bool, sheet->triangles.count), *seen = NEW(bool, sheet->triangles.count);
    Indices reached = {0};
    for (int32_t t = 0; t < sheet->triangles.count; t++, reached.count = 0) {
        if (seen[t]) continue;
        seen[t] = true;
        ARRAY_PUSH(reached, t);
        if (flood_facing(sheet, &fans, &reached, seen, reversed) >= 0) continue;
        ARRAY_EACH (member, reached) reversed[*member] = !reversed[*member];
    }
    ARRAY_FREE(reached);
    free(seen);
    fans_free(&fans);
    return reversed;
}

void sheet_reverse(Sheet *sheet, const bool *reversed) {
    for (int64_t t = 0; t < sheet->triangles.count; t++) {
        const int32_t *corner = sheet->triangles.items[t].corner;
        if (reversed[t]) sheet->triangles.items[t] = (Triangle){{corner[0], corner[2], corner[1]}};
    }
}

void sheet_orient(Sheet *sheet) {
    bool *reversed = sheet_find_reversed(sheet);
    sheet_reverse(sheet, reversed);
    free(reversed);
}
