#include "io/record/catalogue.h"

#include <glib.h>
#include <stdio.h>

typedef enum { VERTICES, TRIANGLES, POLYGONS, CORNERS, REGIONS, ELEMENT_KINDS } Element;

static int64_t count_of(const ShotMesh *mesh, Element element) {
    return (int64_t[]){mesh->points.count, mesh->triangles.count, mesh->polygons.sizes.count,
                       mesh->polygons.corners.count, mesh->polygons.region_names.count}[element];
}

/* One group of scene.h5 being written. For /meshes, each mesh is a part with no facts. */
typedef struct {
    const Catalogue *catalogue;
    const PartList *parts;
    const ShotTarget *target;
    Store *store;
} Listing;

/* A part, and the rows of each kind that come before it. */
typedef struct {
    const ShotMesh *mesh;
    int64_t first[ELEMENT_KINDS];
    Affine place;
} Cursor;

static void step_to(const Listing *listing, int64_t part, Cursor *cursor) {
    for (Element element = 0; cursor->mesh && element < ELEMENT_KINDS; element++)
        cursor->first[element] += count_of(cursor->mesh, element);
    cursor->mesh = listed_mesh(listing->catalogue, listing->parts, part);
}

static Rows own_share(const Listing *listing, int64_t total) {
    return rows_share(total, ranks_self(listing->target->ranks), ranks_count(listing->target->ranks));
}

typedef void RowMaker(const Cursor *part, int64_t row, void *into);

/* This rank's share of the rows that all parts have for each of their elements. It sets the store's order. */
static void *make_rows(const Listing *listing, Element element, size_t size, RowMaker *make, int64_t *count) {
    int64_t total = 0;
    for (int64_t part = 0; part < listing->parts->count; part++)
        total += count_of(listed_mesh(listing->catalogue, listing->parts, part), element);
    Rows share = own_share(listing, total);
    char *rows = memory_resize(NULL, share.count, size);
    Cursor cursor = {0};
    for (int64_t part = 0; part < listing->parts->count; part++) {
        step_to(listing, part, &cursor);
        Rows own = rows_in_both(share, (Rows){cursor.first[element], count_of(cursor.mesh, element)});
        if (own.count > 0 && element == VERTICES && listing->parts->facts) {
            PartFacts facts = listing->parts->facts(listing->parts->context, part);
            cursor.place = facts.place;
            free(facts.name);
        }
        for (int64_t row = own.first; row < own.first + own.count; row++)
            make(&cursor, row - cursor.first[element], rows + (size_t)(row - share.first) * size);
    }
    store_order(listing->store, rows_by_rank(share.count));
    *count = share.count;
    return rows;
}

static void write_rows(const Listing *listing, const char *name, Element element, RowShape shape, RowMaker *make) {
    int64_t count;
    void *rows = make_rows(listing, element, row_size(shape), make, &count);
    store_write(listing->store, name, shape.type, shape.columns, rows);
    free(rows);
}

static void own_point(const Cursor *part, int64_t row, void *into) { *(Vec3 *)into = part->mesh->points.items[row]; }

static void placed_point(const Cursor *part, int64_t row, void *into) {
    *(Vec3 *)into = affine_point(&part->place, part->mesh->points.items[row]);
}

static void own_triangle(const Cursor *part, int64_t row, void *into) {
    *(Triangle *)into = part->mesh->triangles.items[row];
}

static void frame_triangle(const Cursor *part, int64_t row, void *into) {
    for (int k = 0; k < 3; k++)
        ((int64_t *)into)[k] = part->first[VERTICES] + part->mesh->triangles.items[row].corner[k];
}

static void polygon_size(const Cursor *part, int64_t row, void *into) {
    *(int32_t *)into = part->mesh->polygons.sizes.items[row];
}

static void polygon_region(const Cursor *part, int64_t row, void *into) {
    const Indices *regions = &part->mesh->polygons.regions;
    *(int32_t *)into = regions->count ? regions->items[row] : 0;
}

static void own_corner(const Cursor *part, int64_t row, void *into) {
    *(int32_t *)into = part->mesh->polygons.corners.items[row];
}

static void frame_corner(const Cursor *part, int64_t row, void *into) {
    *(int64_t *)into = part->first[VERTICES] + part->mesh->polygons.corners.items[row];
}

static void corner_uv(const Cursor *part, int64_t row, void *into) {
    *(Uv *)into = part->mesh->polygons.uvs.count ? part->mesh->polygons.uvs.items[row] : (Uv){0};
}

static void region_name(const Cursor *part, int64_t row, void *into) {
    *(const char **)into = part->mesh->polygons.region_names.items[row];
}

enum { LAYER = 2 * ELEMENT_KINDS, GROUPS, MESH, HAS_UV, COLUMNS };

/* For each kind of element, its first row and its count; then the others. */
static const char *const COLUMN_NAMES[COLUMNS] = {"first",         "count",         "first_triangle", "triangle_count",
                                                  "first_polygon", "polygon_count", "first_corner",   "corner_count",
                                                  "first_region",  "region_count",  "layer",          "groups",
                                                  "mesh",          "has_uv"};

/* Sets of those columns. */
enum {
    OF_VERTICES = 3 << 2 * VERTICES,
    OF_TRIANGLES = 3 << 2 * TRIANGLES,
    OF_POLYGONS = 3 << 2 * POLYGONS | 3 << 2 * CORNERS | 1 << HAS_UV,
    OF_REGIONS = 3 << 2 * REGIONS,
    OF_BODY = OF_VERTICES | 1 << GROUPS | 1 << MESH,
    OF_GARMENT = OF_BODY | 1 << LAYER
};

/* A row for each part. */
static void write_table(const Listing *listing, const char *group, unsigned columns) {
    const PartList *parts = listing->parts;
    Rows share = own_share(listing, parts->count);
    int64_t *values = NEW(int64_t, COLUMNS * share.count);
    Affine *places = NEW(Affine, share.count);
    Texts names = {0};
    Cursor cursor = {0};
    for (int64_t part = 0; part < share.first + share.count; part++) {
        step_to(listing, part, &cursor);
        if (part < share.first) continue;
        PartFacts facts = parts->facts ? parts->facts(parts->context, part) : (PartFacts){0};
        int64_t row[COLUMNS] = {[LAYER] = facts.layer,
                                [GROUPS] = (int64_t)facts.groups,
                                [MESH] = cursor.mesh - listing->catalogue->meshes.items,
                                [HAS_UV] = cursor.mesh->polygons.uvs.count > 0};
        for (Element element = 0; element < ELEMENT_KINDS; element++) {
            row[2 * element] = cursor.first[element];
            row[2 * element + 1] = count_of(cursor.mesh, element);
        }
        for (int column = 0; column < COLUMNS; column++) values[column * share.count + names.count] = row[column];
        facts.place.origin = vec_scale(facts.place.origin, 1 / listing->target->unit);
        places[names.count] = facts.place;
        ARRAY_PUSH(names, facts.name);
    }
    store_order(listing->store, rows_by_rank(share.count));
    char name[64];
    for (int column = 0; column < COLUMNS; column++) {
        snprintf(name, sizeof name, "%s/%s", group, COLUMN_NAMES[column]);
        if (columns >> column & 1) store_write(listing->store, name, STORE_INT64, 1, values + column * share.count);
    }
    snprintf(name, sizeof name, "%s/name", group);
    if (parts->facts) store_write_texts(listing->store, name, (const char *const *)names.items);
    if (parts == &listing->catalogue->garments) store_write(listing->store, "garments/place", STORE_DOUBLE, 12, places);
    texts_free(&names);
    free(places);
    free(values);
}

static int32_t itself(void *context, int64_t mesh) {
    (void)context;
    return (int32_t)mesh;
}

static void write_meshes(Listing listing) {
    PartList meshes = {listing.catalogue->meshes.count, .mesh = itself};
    listing.parts = &meshes;
    write_table(&listing, "meshes", OF_VERTICES | OF_TRIANGLES | OF_POLYGONS | OF_REGIONS);
    int64_t count;
    double *points = make_rows(&listing, VERTICES, sizeof(Vec3), own_point, &count);
    store_write_reals(listing.store, "meshes/points", (RowShape){STORE_DOUBLE, 3}, points, listing.target->unit);
    free(points);
    write_rows(&listing, "meshes/triangles", TRIANGLES, (RowShape){STORE_INT32, 3}, own_triangle);
    write_rows(&listing, "meshes/polygon_sizes", POLYGONS, (RowShape){STORE_INT32, 1}, polygon_size);
    write_rows(&listing, "meshes/polygon_regions", POLYGONS, (RowShape){STORE_INT32, 1}, polygon_region);
    write_rows(&listing, "meshes/polygon_corners", CORNERS, (RowShape){STORE_INT32, 1}, own_corner);
    write_rows(&listing, "meshes/uv", CORNERS, (RowShape){STORE_FLOAT, 2}, corner_uv);
    const char **names = (const char **)make_rows(&listing, REGIONS, sizeof *names, region_name, &count);
    store_write_texts(listing.store, "meshes/region_names", names);
    free((void *)names);
}

/* Each garment's own copy of its mesh, numbered as the frames are. */
static void write_all_cloth(const Listing *listing) {
    int64_t count;
    Vec3 *rest = make_rows(listing, VERTICES, sizeof *rest, placed_point, &count);
    write_positions(listing->target, listing->store, "cloth/rest", rest, count);
    free(rest);
    write_rows(listing, "cloth/triangles", TRIANGLES, (RowShape){STORE_INT64, 3}, frame_triangle);
    write_rows(listing, "cloth/polygon_sizes", POLYGONS, (RowShape){STORE_INT32, 1}, polygon_size);
    write_rows(listing, "cloth/polygon_corners", CORNERS, (RowShape){STORE_INT64, 1}, frame_corner);
    write_rows(listing, "cloth/uv", CORNERS, (RowShape){STORE_FLOAT, 2}, corner_uv);
}

void catalogue_write(const Catalogue *catalogue, const ShotTarget *target, Store *store) {
    Listing garments = {catalogue, &catalogue->garments, target, store};
    Listing bodies = {catalogue, &catalogue->bodies, target, store};
    if (catalogue->meshes.count) write_meshes(garments);
    bool plain = target->output.format == FORMAT_PLAIN;
    if (catalogue->garments.count) {
        write_table(&garments, "garments", OF_GARMENT | (plain ? OF_TRIANGLES | OF_POLYGONS : 0));
        if (plain) write_all_cloth(&garments);
    }
    if (catalogue->bodies.count) {
        write_table(&bodies, "bodies", OF_BODY | (plain ? OF_TRIANGLES : 0));
        if (plain) write_rows(&bodies, "bodies/triangles", TRIANGLES, (RowShape){STORE_INT64, 3}, frame_triangle);
    }
}

bool catalogue_writes(const char *name) {
    if (g_str_has_prefix(name, "meshes/") || g_str_has_prefix(name, "cloth/")) return true;
    if (!g_str_has_prefix(name, "garments/") && !g_str_has_prefix(name, "bodies/")) return false;
    const char *column = strchr(name, '/') + 1;
    bool known = g_strv_contains((const char *[]){"name", "place", "triangles", NULL}, column);
    for (int i = 0; i < COLUMNS; i++) known |= strcmp(column, COLUMN_NAMES[i]) == 0;
    return known;
}
