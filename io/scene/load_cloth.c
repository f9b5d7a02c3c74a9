/* Materials, garments and pins. */
#include "io/mesh.h"
#include "io/scene/loader.h"

#include <inttypes.h>

enum { LONGEST_LIKE_CHAIN = 100 };

/* The scene's own materials come first among the names, and then the built-in ones that they do not replace. */
static bool load_material(Loader *loader, int32_t index, int depth, Material *material) {
    const Node *definitions = node_get(loader->root, "materials");
    const Material *namesake = built_in_material(loader->material_names.list.items[index]);
    *material = namesake ? *namesake : built_in_materials[0].material;
    if (!definitions || index >= definitions->count / 2) return true;
    const Node *node = &definitions->items[2 * index + 1], *like = node_get(node, "like");
    int32_t parent = NONE;
    if (!load_reference(loader, like, "like", "material", &loader->material_names, &parent)) return false;
    if (depth > LONGEST_LIKE_CHAIN)
        return node_fail(node, loader->error, "like: materials are like each other in a loop, or more than %d deep",
                         LONGEST_LIKE_CHAIN);
    bool has_parent = like && !(parent == index && namesake);
    if (has_parent && !load_material(loader, parent, depth + 1, material)) return false;
    section_fill(&material_section, node, loader->scene->unit, 0, material);
    return true;
}

bool load_materials(Loader *loader) {
    const Node *definitions = node_get(loader->root, "materials");
    for (int64_t k = 0; definitions && k < definitions->count; k += 2)
        names_add(&loader->material_names, definitions->items[k].text);
    for (int m = 0; m < BUILT_IN_MATERIAL_COUNT; m++)
        if (names_find_exact(&loader->material_names, built_in_materials[m].name) == NONE)
            names_add(&loader->material_names, built_in_materials[m].name);
    for (int32_t m = 0; m < loader->material_names.list.count; m++)
        if (!load_material(loader, m, 0, APPEND(loader->materials, (Material){0}))) return false;
    return true;
}

static bool find_material(Loader *loader, const Node *name, const char *key, Material *material) {
    int32_t index = names_find_exact(&loader->material_names, built_in_materials[0].name);
    if (name && !load_reference(loader, name, key, "material", &loader->material_names, &index)) return false;
    *material = loader->materials.items[index];
    return true;
}

static bool load_regions(Loader *loader, const Node *node, const Mesh *mesh, Garment *garment) {
    Material whole;
    if (!find_material(loader, node_get(node, "material"), "material", &whole)) return false;
    Names regions = {0};
    ARRAY_EACH (name, mesh->regions) {
        names_add(&regions, *name);
        ARRAY_PUSH(garment->materials, whole);
    }
    const Node *map = node_get(node, "materials");
    bool fine = true;
    for (int64_t k = 0; fine && map && k < map->count; k += 2) {
        int32_t region = NONE;
        fine = load_reference(loader, &map->items[k], "materials", "region in the mesh named", &regions, &region) &&
               find_material(loader, &map->items[k + 1], "materials", &garment->materials.items[region]);
    }
    names_free(&regions);
    return fine;
}

static Value pin_value(const Loader *loader, const char *key, const Node *node) {
    return value_get(section_find(&pin_section, key), node, loader->scene->unit, 0);
}

static bool weigh_by_box(Loader *loader, const Node *node, const Mesh *mesh, double *weights) {
    Value corners = pin_value(loader, "box", node);
    const double *n = corners.numbers;
    /* A vertex exactly on the box stays inside whatever the conversion of units rounds. */
    Box box = box_grown((Box){{n[0], n[1], n[2]}, {n[3], n[4], n[5]}}, 1e-12), around = mesh_box(mesh);
    bool any = false;
    for (int64_t v = 0; v < mesh->points.count; v++) any |= (weights[v] = box_contains(box, mesh->points.items[v])) > 0;
    Vec3 low = vec_scale(around.low, 1 / loader->scene->unit), high = vec_scale(around.high, 1 / loader->scene->unit);
    return any || node_fail(node, loader->error,
                            "box: it holds no vertex; before it is placed, the mesh spans [[%g, %g, %g], [%g, %g, %g]]",
                            low.x, low.y, low.z, high.x, high.y, high.z);
}

static bool weigh_by_list(Loader *loader, const Node *node, const Mesh *mesh, double *weights) {
    NodeList list = value_list(node);
    for (int64_t i = 0; i < list.count; i++) {
        int64_t vertex = (int64_t)pin_value(loader, "vertices", &list.items[i]).numbers[0];
        if (vertex >= mesh->points.count)
            return node_fail(&list.items[i], loader->error,
                             "vertices: there is no vertex %" PRId64 "; the mesh has 0 to %" PRId64, vertex,
                             mesh->points.count - 1);
        weights[vertex] = 1;
    }
    return list.count || node_fail(node, loader->error, "vertices: the list is empty");
}

static bool weigh_by_colour(Loader *loader, const Node *node, const Mesh *mesh, double *weights) {
    int channel = (int)pin_value(loader, "weights", node).numbers[0];
    bool any = false;
    for (int64_t v = 0; v < mesh->colours.count; v++)
        any |= (weights[v] = vec_axis(mesh->colours.items[v], channel)) > 0;
    return any || node_fail(node, loader->error, "weights: no vertex of the mesh is painted %s%s", node->text,
                            mesh->colours.count ? "" : "; export it with vertex colours");
}

static bool select_points(Loader *loader, const Node *node, const Mesh *mesh, Pin *pin) {
    const Node *box = node_get(node, "box"), *vertices = node_get(node, "vertices");
    double *weights = NEW(double, mesh->points.count);
    bool fine = box        ? weigh_by_box(loader, box, mesh, weights)
                : vertices ? weigh_by_list(loader, vertices, mesh, weights)
                           : weigh_by_colour(loader, node_get(node, "weights"), mesh, weights);
    for (int32_t v = 0; v < mesh->points.count; v++)
        if (weights[v] > 0) ARRAY_PUSH(pin->points, (PinnedPoint){v, weights[v]});
    free(weights);
    return fine;
}

static bool load_pin(Loader *loader, const Node *node, const Mesh *mesh, bool worn, Pin *pin) {
    const Node *keys = node_get(node, "keys");
    if (worn && node_length(keys))
        return node_fail(keys, loader->error, "keys: a worn garment's pins follow the skin and take no keys");
    pin->motion.own = placement_identity();
    load_plain(loader, &pin_section, node, pin);
    return select_points(loader, node, mesh, pin) && load_keys(loader, keys, &pin->motion);
}

/* Catches meshes in the wrong units before they cost hours. */
static bool check_placed(Loader *loader, const Node *node, const Mesh *mesh, Placement placement) {
    if (MIN(fabs(placement.scale.x), MIN(fabs(placement.scale.y), fabs(placement.scale.z))) < 1e-6)
        return node_fail(node_get(node, "scale"), loader->error, "scale: must be at least 1e-06 in size");
    Affine map = placement_affine(placement);
    Box placed = affine_box(&map, mesh_box(mesh)), world = {vec_all(-FARTHEST), vec_all(FARTHEST)};
    if (!box_contains(world, placed.low) || !box_contains(world, placed.high))
        return node_fail(node, loader->error, "this garment reaches more than %g m from the origin", FARTHEST);
    const Node *file = node_get(node, "mesh");
    ARRAY_EACH (triangle, mesh->triangles)
        for (int c = 0; c < 3; c++) {
            Vec3 edge =
                vec_sub(mesh->points.items[triangle->corner[c]], mesh->points.items[triangle->corner[(c + 1) % 3]]);
            double length = vec_length(vec_mul(edge, placement.scale));
            if (length > LONGEST_CLOTH_EDGE)
                return node_fail(file, loader->error,
                                 "mesh: %s has an edge %.3g m long, and cloth may have %g m; check `units` and `scale`",
                                 file->text, length, LONGEST_CLOTH_EDGE);
        }
    return true;
}

static bool load_garment(Loader *loader, const Node *node, bool worn, Garment *garment) {
    garment->friction = UNSET;
    garment->thickness = loader->scene->self_collision.thickness;
    garment->has_own_layer = node_get(node, "layer");
    garment->has_own_thickness = node_get(node, "thickness");
    garment->has_own_groups = node_get(node, "groups");
    load_plain(loader, &garment_section, node, garment);
    if (!load_groups(loader, node, &garment->groups) || !load_mesh(loader, node, "mesh", &garment->mesh)) return false;
    const Mesh *mesh = &loader->scene->meshes.items[garment->mesh];
    if (!check_placed(loader, node, mesh, garment->placement) || !load_regions(loader, node, mesh, garment))
        return false;
    EACH_ITEM (pin, node_get(node, "pins"))
        if (!load_pin(loader, pin, mesh, worn, APPEND(garment->pins, (Pin){0}))) return false;
    return true;
}

bool load_garments(Loader *loader, const Node *list, bool worn, Garments *garments) {
    Names taken = {0};
    bool fine = true;
    for (int32_t g = 0; fine && g < node_length(list); g++) {
        Garment *garment = APPEND(*garments, (Garment){.layer = g});
        fine = load_name(loader, &list->items[g], &taken, &garment->name) &&
               load_garment(loader, &list->items[g], worn, garment);
    }
    names_free(&taken);
    return fine;
}

bool load_free_garments(Loader *loader) {
    return load_garments(loader, node_get(loader->root, "garments"), false, &loader->scene->garments);
}
