#include "cloth/model/facets.h"

#include "cloth/model/rest_shape.h"
#include "core/closest.h"
#include "core/sides.h"
#include "core/trig.h"

static const double LEAST_AREA = 1e-12;
/* A triangle whose height is under this share of its longest side is degenerate. */
static const double LEAST_HEIGHT = 1e-4;
/* A quad is not cut along a diagonal that is this many times as long as the other. */
static const double LONGEST_DIAGONAL = 1.25;

typedef struct {
    const Garment *garment;
    const Topology *topology;
    Affine place;
    SinCos grain;
    int32_t *polygon_of_triangle;
    int32_t *corner_of_vertex; /* in the mesh's polygon corners, for the polygon in hand */
    int8_t *colour;            /* by vertex: 1 or -1 */
} Cutter;

/* Makes `root` and `flipped` say, for each member, which set it is in and whether it differs from that set's root. */
static int32_t find_root(int32_t *root, bool *flipped, int32_t member, bool *differs) {
    *differs = false;
    while (root[member] != member) {
        flipped[member] ^= flipped[root[member]];
        root[member] = root[root[member]];
        *differs ^= flipped[member];
        member = root[member];
    }
    return member;
}

/* Sets of things that each have one of two states, and know only whether they differ from each other. */
typedef struct {
    int32_t *root;
    bool *flipped;
} Parities;

static Parities parities_create(int64_t count) {
    Parities parities = {NEW(int32_t, count), NEW(bool, count)};
    for (int32_t i = 0; i < count; i++) parities.root[i] = i;
    return parities;
}

/* Does nothing where the two are joined already. */
static void parities_join(Parities parities, int32_t a, int32_t b, bool differ) {
    bool a_differs, b_differs;
    a = find_root(parities.root, parities.flipped, a, &a_differs);
    b = find_root(parities.root, parities.flipped, b, &b_differs);
    if (a == b) return;
    parities.root[MAX(a, b)] = MIN(a, b);
    parities.flipped[MAX(a, b)] = (a_differs != b_differs) != differ;
}

static void parities_free(Parities parities) {
    free(parities.root);
    free(parities.flipped);
}

/* The two ends of a quad's side get different colours wherever the mesh allows it. */
static int8_t *colour_vertices(const Mesh *mesh) {
    Parities parities = parities_create(mesh->points.count);
    const int32_t *corner = mesh->polygon_corners.items;
    ARRAY_EACH (size, mesh->polygon_sizes) {
        for (int k = 0; *size == 4 && k < 3; k++) parities_join(parities, corner[k], corner[k + 1], true);
        corner += *size;
    }
    int8_t *colour = NEW(int8_t, mesh->points.count);
    for (int32_t vertex = 0; vertex < mesh->points.count; vertex++) {
        bool differs;
        find_root(parities.root, parities.flipped, vertex, &differs);
        colour[vertex] = differs ? -1 : 1;
    }
    parities_free(parities);
    return colour;
}

/* Cuts a quad along its other diagonal if that joins two vertices of the first colour, and is as good a cut. */
static void recut_quad(const Cutter *cutter, Triangle halves[2]) {
    const Vec3 *points = cutter->topology->mesh->points.items;
    int32_t quad[4];
    if (!quad_of_triangles(halves, quad)) return;
    Vec3 a = points[quad[0]], b = points[quad[1]], c = points[quad[2]], d = points[quad[3]];
    Vec3 normal = vec_cross(vec_sub(c, a), vec_sub(d, b));
    double least = vec_dot(normal, normal) / 4, now = vec_distance(a, c), other = vec_distance(b, d);
    bool convex =
        vec_dot(triangle_normal(b, c, d), normal) > least && vec_dot(triangle_normal(d, a, b), normal) > least;
    bool wanted = now > LONGEST_DIAGONAL * other || (cutter->colour[quad[1]] > 0 && other < LONGEST_DIAGONAL * now);
    if (!convex || !wanted) return;
    halves[0] = (Triangle){{quad[1], quad[2], quad[3]}};
    halves[1] = (Triangle){{quad[3], quad[0], quad[1]}};
}

static Vec3 without(Vec3 a, Vec3 unit) { return vec_along(a, unit, -vec_dot(a, unit)); }

/* The ways in which u and v grow, in the mesh. Returns false if the triangle covers none of the texture. */
static bool texture_axes(const Cutter *cutter, Triangle triangle, const Vec3 sides[2], Vec3 *u, Vec3 *v) {
    const Mesh *mesh = cutter->topology->mesh;
    if (!mesh->uvs.count) return false;
    Uv at[3];
    for (int k = 0; k < 3; k++) at[k] = mesh->uvs.items[cutter->corner_of_vertex[triangle.corner[k]]];
    double du[2] = {at[1].u - at[0].u, at[2].u - at[0].u}, dv[2] = {at[1].v - at[0].v, at[2].v - at[0].v};
    double winding = du[0] * dv[1] - du[1] * dv[0];
    if (!(fabs(winding) > 0) || !isfinite(winding)) return false;
    *u = vec_scale(vec_along(vec_scale(sides[0], dv[1]), sides[1], -dv[0]), 1 / winding);
    *v = vec_scale(vec_along(vec_scale(sides[1], du[0]), sides[0], -du[1]), 1 / winding);
    return true;
}

/* With no UVs the warp runs up the mesh, as a tailor lays it, or along z where the cloth is nearly level. */
static void upright_axes(const Vec3 sides[2], Vec3 *u, Vec3 *v) {
    Vec3 normal = vec_unit(vec_cross(sides[0], sides[1]));
    *v = without(fabs(normal.y) < 0.95 ? (Vec3){0, 1, 0} : (Vec3){0, 0, 1}, normal);
    *u = vec_cross(*v, normal);
}

/* The grain turns anticlockwise in the texture, so mirrored halves of a garment are mirrored in their weave too. */
static Vec3 warp_of(const Cutter *cutter, int64_t index, Triangle triangle) {
    Vec3 corners[3], sides[2], u, v;
    Affine in_mesh = affine_identity();
    unshrunk_corners(cutter->garment, cutter->topology->mesh, index, triangle, &in_mesh, corners);
    for (int k = 0; k < 2; k++) sides[k] = vec_sub(corners[k + 1], corners[0]);
    if (!texture_axes(cutter, triangle, sides, &u, &v)) upright_axes(sides, &u, &v);
    v = vec_unit(affine_direction(&cutter->place, v));
    u = vec_unit(without(affine_direction(&cutter->place, u), v));
    return vec_along(vec_scale(v, cutter->grain.cos), u, -cutter->grain.sin);
}

static double area_of(const Vec3 corners[3]) {
    return fmax(vec_length(triangle_normal(corners[0], corners[1], corners[2])) / 2, LEAST_AREA);
}

static double squared_side(const Facet *facet, int facing) {
    Vec3 side = facet_side(facet, (facing + 1) % 3, (facing + 2) % 3);
    return vec_dot(side, side);
}

static void set_rest_shape(Facet *facet, const Vec3 rest[3], Vec3 warp) {
    Vec3 normal = vec_unit(triangle_normal(rest[0], rest[1], rest[2])), weft = vec_cross(normal, warp);
    double longest2 = 0;
    for (int k = 0; k < 3; k++) {
        Vec3 side = vec_sub(rest[(k + 1) % 3], rest[k]);
        longest2 = MAX(longest2, vec_dot(side, side));
    }
    floats_set(facet->warp, warp);
    floats_set(facet->normal, normal);
    for (int k = 0; k < 2; k++) {
        facet->flat[k][0] = (float)vec_dot(vec_sub(rest[k + 1], rest[0]), warp);
        facet->flat[k][1] = (float)vec_dot(vec_sub(rest[k + 1], rest[0]), weft);
    }
    double area = area_of(rest);
    facet->area = (float)area;
    facet->degenerate = area <= MAX(LEAST_HEIGHT * longest2 / 2, LEAST_AREA);
}

/* This is the one place where the material reads the rest shape. */
static Facet make_facet(const Cutter *cutter, int64_t index, Triangle triangle) {
    const Mesh *mesh = cutter->topology->mesh;
    Facet facet = {.across = {NONE, NONE, NONE},
                   .region = mesh->triangle_region.items[index],
                   .polygon = cutter->polygon_of_triangle[index],
                   .sewn = triangle_is_sewn(cutter->garment, mesh, index)};
    for (int k = 0; k < 3; k++) {
        facet.slot[k] = cutter->topology->slot_of_vertex[triangle.corner[k]];
        facet.keep_shape += (float)garment_keep_shape(cutter->garment, triangle.corner[k]) / 3;
    }
    Vec3 rest[3];
    unshrunk_corners(cutter->garment, mesh, index, triangle, &cutter->place, rest);
    double unshrunk = area_of(rest);
    shrink_corners(cutter->garment, triangle, rest);
    set_rest_shape(&facet, rest, warp_of(cutter, index, triangle));
    facet.compaction = (float)unshrunk / facet.area;
    return facet;
}

static void cut_polygons(const Cutter *cutter, Facets *facets) {
    const Mesh *mesh = cutter->topology->mesh;
    int32_t corner = 0;
    for (int32_t polygon = 0; polygon < mesh->polygon_sizes.count; polygon++) {
        int32_t size = mesh->polygon_sizes.items[polygon];
        for (int32_t end = corner + size; corner < end; corner++)
            cutter->corner_of_vertex[mesh->polygon_corners.items[corner]] = corner;
        int64_t first = facets->count, end = first;
        while (end < mesh->triangles.count && cutter->polygon_of_triangle[end] == polygon) end++;
        const Triangle *triangles = mesh->triangles.items + first;
        Triangle halves[2];
        if (size == 4 && end - first == 2) {
            COPY(halves, triangles, 2);
            recut_quad(cutter, halves);
            triangles = halves;
        }
        for (int64_t i = first; i < end; i++) ARRAY_PUSH(*facets, make_facet(cutter, i, triangles[i - first]));
    }
}

/* Of three or more facets on one side, the first two count. */
static void join_sides(Facets facets, int32_t slot_count) {
    Side *sides = sides_in_order((TriangleList){facets.items->slot, sizeof(Facet), facets.count, slot_count});
    for (int64_t first = 0, next = 1; next < 3 * facets.count; next++) {
        if (sides[next].low != sides[first].low || sides[next].high != sides[first].high) first = next;
        int32_t a = side_far_corner(sides[first]), b = side_far_corner(sides[next]);
        Facet *one = &facets.items[a / 3], *other = &facets.items[b / 3];
        if (one->across[a % 3] != NONE || one->slot[a % 3] == other->slot[b % 3]) {
            other->branches |= next != first;
            continue;
        }
        one->across[a % 3] = b;
        other->across[b % 3] = a;
    }
    free(sides);
}

static void turn_over(Facet *facet) {
    Facet was = *facet;
    for (int k = 0; k < 2; k++) {
        facet->slot[1 + k] = was.slot[2 - k];
        facet->flat[k][0] = was.flat[1 - k][0];
        facet->flat[k][1] = -was.flat[1 - k][1];
    }
    for (int k = 0; k < 3; k++) facet->normal[k] = -was.normal[k];
}

static Vec3 placed_point(const Cutter *cutter, int32_t slot) {
    return affine_point(&cutter->place, topology_point(cutter->topology, slot));
}

/* Six times that of the cone from a point of the same piece. */
static double volume_under(const Cutter *cutter, const Facet *facet, int32_t apex) {
    Vec3 corners[3];
    for (int k = 0; k < 3; k++) corners[k] = placed_point(cutter, facet->slot[k]);
    return vec_dot(vec_sub(corners[0], placed_point(cutter, apex)),
                   triangle_normal(corners[0], corners[1], corners[2]));
}

/* Winds each connected piece one way, and so that the volume inside it is positive. */
static void wind_outward(const Cutter *cutter, Facets facets) {
    Parities windings = parities_create(facets.count);
    for (int32_t side = 0; side < 3 * facets.count; side++) {
        const Facet *facet = &facets.items[side / 3];
        int32_t far = facet->across[side % 3];
        if (far != NONE)
            parities_join(windings, side / 3, far / 3, !facet_is_wound_like(facet, side % 3, &facets.items[far / 3]));
    }
    double *volume = NEW(double, facets.count);
    bool differs;
    for (int32_t i = 0; i < facets.count; i++) {
        int32_t root = find_root(windings.root, windings.flipped, i, &differs);
        volume[root] += (differs ? -1 : 1) * volume_under(cutter, &facets.items[i], facets.items[root].slot[0]);
    }
    for (int32_t i = 0; i < facets.count; i++) {
        bool inward = volume[find_root(windings.root, windings.flipped, i, &differs)] < -LEAST_AREA;
        if (inward != differs) turn_over(&facets.items[i]);
        for (int k = 0; k < 3; k++) facets.items[i].across[k] = NONE;
    }
    join_sides(facets, cutter->topology->slot_count);
    free(volume);
    parities_free(windings);
}

Facets facets_create(const Garment *garment, const Topology *topology) {
    const Mesh *mesh = topology->mesh;
    Cutter cutter = {garment,
                     topology,
                     placement_affine(garment->placement),
                     trig_degrees(garment->grain),
                     polygons_of_triangles(mesh),
                     NEW(int32_t, mesh->points.count),
                     colour_vertices(mesh)};
    Facets facets = {0};
    ARRAY_RESERVE(facets, mesh->triangles.count + 1);
    cut_polygons(&cutter, &facets);
    join_sides(facets, topology->slot_count);
    if (garment->pressure > 0) wind_outward(&cutter, facets);
    free(cutter.polygon_of_triangle);
    free(cutter.corner_of_vertex);
    free(cutter.colour);
    return facets;
}

Vec3 facet_direction(const Facet *facet, Vec3 flat) {
    Vec3 warp = floats_vec(facet->warp);
    return vec_along(vec_scale(warp, flat.x), vec_cross(floats_vec(facet->normal), warp), flat.y);
}

/* Voronoi areas, or a half and two quarters in an obtuse triangle (Meyer et al. 2003). A grid then has the same mass at
 * every vertex, however it is cut. */
void facet_corner_areas(const Facet *facet, double areas[3]) {
    double sides[3], cosines[3];
    for (int k = 0; k < 3; k++) sides[k] = squared_side(facet, k);
    for (int k = 0; k < 3; k++) cosines[k] = sides[(k + 1) % 3] + sides[(k + 2) % 3] - sides[k];
    bool obtuse = cosines[0] < 0 || cosines[1] < 0 || cosines[2] < 0;
    for (int k = 0; k < 3; k++) {
        int i = (k + 1) % 3, j = (k + 2) % 3;
        areas[k] = facet->degenerate ? facet->area / 3
                   : obtuse          ? facet->area / (cosines[k] < 0 ? 2 : 4)
                                     : (sides[i] * cosines[i] + sides[j] * cosines[j]) / (32 * facet->area);
    }
}
