#include "io/export/subdivide.h"

#include "core/sort.h"

/* The fine vertices are the coarse ones, then one for each edge, then without `triangles` one for each polygon. */
typedef struct {
    const Polygons *coarse;
    int32_t vertex_count;
    bool triangles;
    int32_t *next, *polygon, *edge; /* for each corner: the one after it, its polygon, and the edge between the two */
    Indices edge_uses;
    int32_t *valence;
    bool *held;      /* it is on an open edge, or on one of more than two polygons */
    Stencil stencil; /* the one in the making */
} Splitting;

static void link_corners(Splitting *split) {
    int32_t first = 0;
    split->triangles = true;
    ARRAY_EACH (size, split->coarse->sizes) {
        split->triangles &= *size == 3;
        for (int32_t k = 0; k < *size; k++) {
            split->next[first + k] = first + (k + 1) % *size;
            split->polygon[first + k] = (int32_t)(size - split->coarse->sizes.items);
        }
        first += *size;
    }
}

static uint64_t edge_key(int32_t a, int32_t b) { return (uint64_t)MIN(a, b) << 32 | (uint64_t)MAX(a, b); }

static void find_edges(Splitting *split) {
    const int32_t *vertex = split->coarse->corners.items;
    int64_t count = split->coarse->corners.count;
    Keyed *sides = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) sides[i] = (Keyed){edge_key(vertex[i], vertex[split->next[i]]), i};
    sort_keyed(sides, count);
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || sides[i].key != sides[i - 1].key) ARRAY_PUSH(split->edge_uses, 0);
        split->edge[sides[i].value] = (int32_t)split->edge_uses.count - 1;
        split->edge_uses.items[split->edge_uses.count - 1]++;
    }
    for (int64_t i = 0; i < count; i++) {
        split->valence[vertex[i]]++;
        if (split->edge_uses.items[split->edge[i]] != 2)
            split->held[vertex[i]] = split->held[vertex[split->next[i]]] = true;
    }
    free(sides);
}

static void add_term(Splitting *split, int32_t fine, int32_t corner, double weight) {
    ARRAY_PUSH(split->stencil.terms, (StencilTerm){fine, split->coarse->corners.items[corner], weight});
}

static void add_centre(Splitting *split, int32_t fine, int32_t corner, double weight) {
    int32_t size = split->coarse->sizes.items[split->polygon[corner]];
    for (int32_t k = 0; k < size; k++, corner = split->next[corner]) add_term(split, fine, corner, weight / size);
}

static int32_t edge_vertex(const Splitting *split, int32_t corner) { return split->vertex_count + split->edge[corner]; }

static int32_t centre_vertex(const Splitting *split, int32_t corner) {
    return split->vertex_count + (int32_t)split->edge_uses.count + split->polygon[corner];
}

/* Each corner gives its share of its edge's vertex, of its own vertex and of its polygon's. */
static void weigh_corner(Splitting *split, int32_t corner) {
    int32_t next = split->next[corner], own = split->coarse->corners.items[corner], middle = edge_vertex(split, corner);
    int32_t uses = split->edge_uses.items[split->edge[corner]], valence = split->valence[own];
    double of_ends = uses != 2 ? 0.5 / uses : split->triangles ? 3.0 / 16 : 1.0 / 8;
    add_term(split, middle, corner, of_ends);
    add_term(split, middle, next, of_ends);
    if (uses == 2 && split->triangles) add_term(split, middle, split->next[next], 1.0 / 8);
    if (uses == 2 && !split->triangles) add_centre(split, middle, corner, 1.0 / 4);
    if (!split->triangles)
        add_term(split, centre_vertex(split, corner), corner, 1.0 / split->coarse->sizes.items[split->polygon[corner]]);
    if (split->held[own]) return;
    double of_neighbour = !split->triangles ? 1.0 / valence / valence : valence > 3 ? 3.0 / 8 / valence : 3.0 / 16;
    add_term(split, own, next, of_neighbour);
    if (!split->triangles) add_centre(split, own, corner, of_neighbour);
    add_term(split, own, corner, 1.0 / valence - (split->triangles ? 1 : 2) * of_neighbour);
}

static Stencil smooth_stencil(Splitting *split, int64_t fine_count) {
    split->stencil = (Stencil){.fine_count = fine_count};
    for (int32_t vertex = 0; vertex < split->vertex_count; vertex++)
        if (split->held[vertex] || !split->valence[vertex])
            ARRAY_PUSH(split->stencil.terms, (StencilTerm){vertex, vertex, 1});
    for (int32_t corner = 0; corner < split->coarse->corners.count; corner++) weigh_corner(split, corner);
    return split->stencil;
}

/* A quad is bent along one diagonal, so its centre lies on that. */
static void add_flat_centre(Splitting *split, int32_t first, const Keyed *sides, int64_t side_count) {
    const int32_t *vertex = split->coarse->corners.items + first, fine = centre_vertex(split, first);
    if (split->coarse->sizes.items[split->polygon[first]] != 4) {
        add_centre(split, fine, first, 1);
        return;
    }
    int64_t at = sort_find(sides, side_count, edge_key(vertex[0], vertex[2]));
    int32_t end = at < side_count && sides[at].key == edge_key(vertex[0], vertex[2]) ? first : first + 1;
    add_term(split, fine, end, 0.5);
    add_term(split, fine, end + 2, 0.5);
}

static void add_flat_centres(Splitting *split, Triangles triangles) {
    Keyed *sides = NEW(Keyed, 3 * triangles.count);
    for (int64_t i = 0; i < 3 * triangles.count; i++)
        sides[i].key = edge_key(triangles.items[i / 3].corner[i % 3], triangles.items[i / 3].corner[(i + 1) % 3]);
    sort_keyed(sides, 3 * triangles.count);
    int32_t first = 0;
    ARRAY_EACH (size, split->coarse->sizes) {
        add_flat_centre(split, first, sides, 3 * triangles.count);
        first += *size;
    }
    free(sides);
}

static Stencil flat_stencil(Splitting *split, Triangles triangles, int64_t fine_count) {
    split->stencil = (Stencil){.fine_count = fine_count};
    for (int32_t vertex = 0; vertex < split->vertex_count; vertex++)
        ARRAY_PUSH(split->stencil.terms, (StencilTerm){vertex, vertex, 1});
    for (int32_t corner = 0; corner < split->coarse->corners.count; corner++) {
        double weight = 0.5 / split->edge_uses.items[split->edge[corner]];
        add_term(split, edge_vertex(split, corner), corner, weight);
        add_term(split, edge_vertex(split, corner), split->next[corner], weight);
    }
    if (!split->triangles) add_flat_centres(split, triangles);
    return split->stencil;
}

static Uv mean_uv(const Splitting *split, int32_t corner, int32_t count) {
    Uv sum = {0, 0};
    for (int32_t k = 0; k < count; k++, corner = split->next[corner])
        sum = (Uv){sum.u + split->coarse->uvs.items[corner].u, sum.v + split->coarse->uvs.items[corner].v};
    return (Uv){sum.u / (float)count, sum.v / (float)count};
}

/* Its UV is the mean of so many coarse corners. */
static void add_corner(const Splitting *split, int32_t vertex, int32_t corner, int32_t count, Polygons *fine) {
    ARRAY_PUSH(fine->corners, vertex);
    if (split->coarse->uvs.count) ARRAY_PUSH(fine->uvs, mean_uv(split, corner, count));
}

static void end_polygon(const Splitting *split, int32_t corner, Polygons *fine) {
    ARRAY_PUSH(fine->sizes, split->triangles ? 3 : 4);
    if (split->coarse->regions.count) ARRAY_PUSH(fine->regions, split->coarse->regions.items[split->polygon[corner]]);
}

static void split_polygon(const Splitting *split, int32_t first, int32_t size, Polygons *fine) {
    for (int32_t k = 0; k < size; k++) {
        int32_t corner = first + k, before = first + (k + size - 1) % size;
        add_corner(split, split->coarse->corners.items[corner], corner, 1, fine);
        add_corner(split, edge_vertex(split, corner), corner, 2, fine);
        if (!split->triangles) add_corner(split, centre_vertex(split, corner), first, size, fine);
        add_corner(split, edge_vertex(split, before), before, 2, fine);
        end_polygon(split, first, fine);
    }
    if (!split->triangles) return;
    for (int32_t corner = first; corner < first + size; corner++)
        add_corner(split, edge_vertex(split, corner), corner, 2, fine);
    end_polygon(split, first, fine);
}

Subdivision subdivide(Polygons *polygons, Triangles triangles, int64_t vertex_count) {
    int64_t corners = polygons->corners.count;
    Splitting split = {polygons,
                       (int32_t)vertex_count,
                       .next = NEW(int32_t, corners),
                       .polygon = NEW(int32_t, corners),
                       .edge = NEW(int32_t, corners),
                       .valence = NEW(int32_t, vertex_count),
                       .held = NEW(bool, vertex_count)};
    link_corners(&split);
    find_edges(&split);
    int64_t fine_count = vertex_count + split.edge_uses.count + (split.triangles ? 0 : polygons->sizes.count);
    Subdivision subdivision = {.smooth = smooth_stencil(&split, fine_count)};
    subdivision.flat = flat_stencil(&split, triangles, fine_count);
    Polygons fine = {.region_names = polygons->region_names};
    int32_t first = 0;
    ARRAY_EACH (size, polygons->sizes) {
        split_polygon(&split, first, *size, &fine);
        first += *size;
    }
    polygons->region_names = (Texts){0};
    polygons_free(polygons);
    *polygons = fine;
    ARRAY_FREE(split.edge_uses);
    void *scratch[] = {split.next, split.polygon, split.edge, split.valence, split.held};
    for (int i = 0; i < COUNT_OF(scratch); i++) free(scratch[i]);
    return subdivision;
}

void subdivision_free(Subdivision *subdivision) {
    ARRAY_FREE(subdivision->smooth.terms);
    ARRAY_FREE(subdivision->flat.terms);
}

void stencil_apply(const Stencil *stencil, Points *points) {
    Vec3 *fine = NEW(Vec3, stencil->fine_count);
    ARRAY_EACH (term, stencil->terms)
        fine[term->fine] = vec_along(fine[term->fine], points->items[term->coarse], term->weight);
    free(points->items);
    *points = (Points){fine, stencil->fine_count, stencil->fine_count};
}

Triangles fans_of(const Polygons *polygons) {
    Triangles fans = {0};
    const int32_t *corner = polygons->corners.items;
    ARRAY_EACH (size, polygons->sizes) {
        for (int32_t k = 2; k < *size; k++) ARRAY_PUSH(fans, (Triangle){{corner[0], corner[k - 1], corner[k]}});
        corner += *size;
    }
    return fans;
}
