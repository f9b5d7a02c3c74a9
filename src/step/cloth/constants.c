/* The cloth in scene.h5. Each rank writes an even share of the garments. */
#include "step/cloth/state.h"

typedef enum {
    FIRST,
    COUNT,
    LAYER,
    GROUPS,
    FIRST_TRIANGLE,
    TRIANGLE_COUNT,
    FIRST_POLYGON,
    POLYGON_COUNT,
    FIRST_CORNER,
    HAS_UV,
    FACTS
} Fact;

static const char *const FACT_NAMES[FACTS] = {
    "garments/first",          "garments/count",          "garments/layer",         "garments/groups",
    "garments/first_triangle", "garments/triangle_count", "garments/first_polygon", "garments/polygon_count",
    "garments/first_corner",   "garments/has_uv"};

typedef struct {
    const Cloth *cloth;
    Store *store;
    const Outfit *first, *end;
} Share;

static const Mesh *mesh_of(const Outfit *outfit) { return outfit_pattern(outfit)->mesh; }

static void write_table(const Share *share) {
    const Cloth *cloth = share->cloth;
    int64_t count = share->end - share->first, triangles = 0, polygons = 0, corners = 0,
            *facts = NEW(int64_t, FACTS * count);
    char **names = NEW(char *, count);
    for (const Outfit *outfit = cloth->outfits.items; outfit < share->end; outfit++) {
        const Mesh *mesh = mesh_of(outfit);
        const int64_t row[FACTS] = {outfit->first_vertex,
                                    mesh->points.count,
                                    outfit_garment(outfit)->layer,
                                    (int64_t)outfit_groups(cloth, outfit),
                                    triangles,
                                    mesh->triangles.count,
                                    polygons,
                                    mesh->polygon_sizes.count,
                                    corners,
                                    mesh->uvs.count > 0};
        triangles += mesh->triangles.count;
        polygons += mesh->polygon_sizes.count;
        corners += mesh->polygon_corners.count;
        if (outfit < share->first) continue;
        for (int fact = 0; fact < FACTS; fact++) facts[fact * count + (outfit - share->first)] = row[fact];
        names[outfit - share->first] = garment_name(cloth->world->scene, outfit->agent, outfit_garment(outfit));
    }
    const StoreOrder *order = store_order_by_rank(share->store, count);
    store_write_texts(share->store, order, "garments/name", (const char *const *)names);
    for (int fact = 0; fact < FACTS; fact++)
        store_write(share->store, order, FACT_NAMES[fact], STORE_INT64, 1, facts + fact * count);
    for (int64_t i = 0; i < count; i++) free(names[i]);
    free(names);
    free(facts);
}

/* Worn garments rest around their agent's bind pose, where it stands in frame 0. */
static void write_rest(const Share *share) {
    Points rest = {0};
    for (const Outfit *outfit = share->first; outfit < share->end; outfit++) {
        Affine place = placement_affine(outfit_garment(outfit)->placement);
        Affine stand = outfit->agent ? agent_affine(share->cloth->world->scene, outfit->agent, 0) : affine_identity();
        place = affine_compose(&stand, &place);
        ARRAY_EACH (point, mesh_of(outfit)->points) ARRAY_PUSH(rest, affine_point(&place, *point));
    }
    store_write(share->store, store_order_by_rank(share->store, rest.count), "cloth/rest", STORE_LENGTH, 3, rest.items);
    ARRAY_FREE(rest);
}

static void write_triangles(const Share *share) {
    Ids corners = {0};
    for (const Outfit *outfit = share->first; outfit < share->end; outfit++)
        ARRAY_EACH (triangle, mesh_of(outfit)->triangles)
            for (int k = 0; k < 3; k++) ARRAY_PUSH(corners, outfit->first_vertex + triangle->corner[k]);
    store_write(share->store, store_order_by_rank(share->store, corners.count / 3), "cloth/triangles", STORE_INT64, 3,
                corners.items);
    ARRAY_FREE(corners);
}

static void write_polygons(const Share *share) {
    Indices sizes = {0};
    Ids corners = {0};
    ARRAY(Uv) uvs = {0};
    for (const Outfit *outfit = share->first; outfit < share->end; outfit++) {
        const Mesh *mesh = mesh_of(outfit);
        ARRAY_EACH (size, mesh->polygon_sizes) ARRAY_PUSH(sizes, *size);
        for (int64_t i = 0; i < mesh->polygon_corners.count; i++) {
            ARRAY_PUSH(corners, outfit->first_vertex + mesh->polygon_corners.items[i]);
            ARRAY_PUSH(uvs, mesh->uvs.count ? mesh->uvs.items[i] : (Uv){0});
        }
    }
    store_write(share->store, store_order_by_rank(share->store, sizes.count), "cloth/polygon_sizes", STORE_INT32, 1,
                sizes.items);
    const StoreOrder *order = store_order_by_rank(share->store, corners.count);
    store_write(share->store, order, "cloth/polygon_corners", STORE_INT64, 1, corners.items);
    store_write(share->store, order, "cloth/uv", STORE_FLOAT, 2, uvs.items);
    ARRAY_FREE(sizes);
    ARRAY_FREE(corners);
    ARRAY_FREE(uvs);
}

void cloth_write_constants(const Cloth *cloth, Store *store) {
    if (!cloth->outfits.count) return;
    int64_t self = ranks_self(cloth->world->ranks), ranks = ranks_count(cloth->world->ranks),
            count = cloth->outfits.count;
    Share share = {cloth, store, cloth->outfits.items + count * self / ranks,
                   cloth->outfits.items + count * (self + 1) / ranks};
    write_table(&share);
    write_rest(&share);
    write_triangles(&share);
    write_polygons(&share);
}
