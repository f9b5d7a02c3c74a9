#include "io/record/scene_catalogue.h"

/* The context of a list. */
typedef struct {
    const Cast *cast;
    int32_t *numbers; /* by delivered mesh, or by character. They count from 1, so 0 is one that has not been met */
    GarmentUse use;   /* the garment that was last asked for */
} Source;

static const GarmentUse *seek_garment(Source *source, int64_t part) {
    if (part < source->use.index) source->use = (GarmentUse){0};
    while (!source->use.mesh || source->use.index < part) scene_next_garment(source->cast->scene, &source->use);
    return &source->use;
}

static int32_t *body_mesh_number(Source *source, int64_t agent) {
    const Scene *scene = source->cast->scene;
    return &source->numbers[scene->crowds.items[agent_list_visit(&scene->agents, agent)->crowd].character];
}

static int32_t mesh_of_garment(void *source, int64_t part) {
    return ((const Source *)source)->numbers[seek_garment(source, part)->garment->delivered] - 1;
}

static int32_t mesh_of_body(void *source, int64_t agent) { return *body_mesh_number(source, agent) - 1; }

/* Worn garments rest around their agent's bind pose, where it stands in frame 0. */
static PartFacts garment_facts(void *source, int64_t part) {
    const Scene *scene = ((const Source *)source)->cast->scene;
    const GarmentUse *use = seek_garment(source, part);
    const Agent *agent = use->agent ? scene_agent(scene, use->wearer) : NULL;
    Affine place = placement_affine(use->garment->placement);
    Affine stand = agent ? agent_affine(scene, agent, 0) : affine_identity();
    return (PartFacts){garment_name(scene, agent, use->garment), affine_compose(&stand, &place), use->garment->layer,
                       agent ? agent_garment_groups(scene, agent, use->garment) : use->garment->groups};
}

static PartFacts body_facts(void *source, int64_t agent) {
    const Cast *cast = ((const Source *)source)->cast;
    return (PartFacts){agent_name(cast->scene, cast_agent(cast, agent)), affine_identity(), 0,
                       cast_crowd(cast, agent)->groups};
}

static bool lies_in_polygon(Triangle triangle, const int32_t *corners, int32_t count) {
    int found = 0;
    for (int32_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++) found |= (corners[i] == triangle.corner[k]) << k;
    return found == 7;
}

/* A mesh keeps regions by triangle. A polygon's triangles follow each other, less any that were degenerate. */
static Indices polygon_regions(const Mesh *mesh) {
    Indices regions = {0};
    if (mesh->regions.count < 2 || !mesh->triangles.count) return regions;
    const int32_t *corners = mesh->polygon_corners.items;
    int64_t next = 0, last = mesh->triangles.count - 1;
    ARRAY_EACH (size, mesh->polygon_sizes) {
        ARRAY_PUSH(regions, mesh->triangle_region.items[MIN(next, last)]);
        for (int64_t end = MIN(next + *size - 2, last + 1);
             next < end && lies_in_polygon(mesh->triangles.items[next], corners, *size);)
            next++;
        corners += *size;
    }
    return regions;
}

/* An array with no capacity is borrowed. */
#define BORROWED(rows, row_count)                                                                                      \
    { (rows), (row_count), 0 }
#define BORROW(array) BORROWED((array).items, (array).count)

static ShotMesh garment_mesh(const Mesh *mesh) {
    return (ShotMesh){BORROW(mesh->points),
                      BORROW(mesh->triangles),
                      {BORROW(mesh->polygon_sizes), BORROW(mesh->polygon_corners), BORROW(mesh->uvs),
                       polygon_regions(mesh), BORROW(mesh->regions)}};
}

static ShotMesh body_shot_mesh(const Body *body) {
    int64_t corners = 3 * (int64_t)body->triangle_count;
    ShotMesh mesh = {BORROWED(body->points, body->point_count), BORROWED(body->triangles, body->triangle_count),
                     .polygons.corners = BORROWED((int32_t *)body->triangles, corners)};
    mesh.polygons.uvs.items = body->uvs;
    mesh.polygons.uvs.count = body->uvs ? corners : 0;
    for (int32_t i = 0; i < body->triangle_count; i++) ARRAY_PUSH(mesh.polygons.sizes, 3);
    return mesh;
}

static Source *source_create(const Cast *cast, int64_t numbers) {
    return memory_duplicate(&(Source){cast, .numbers = NEW(int32_t, numbers)}, 1, sizeof(Source));
}

static void list_garments(const Cast *cast, Catalogue *catalogue) {
    Source *source = source_create(cast, cast->scene->meshes.count);
    GarmentUse use = {0};
    while (scene_next_garment(cast->scene, &use)) {
        if (source->numbers[use.garment->delivered]) continue;
        ARRAY_PUSH(catalogue->meshes, garment_mesh(use.mesh));
        source->numbers[use.garment->delivered] = (int32_t)catalogue->meshes.count;
    }
    catalogue->garments = (PartList){use.index, mesh_of_garment, garment_facts, source};
}

static void list_bodies(const Cast *cast, Catalogue *catalogue) {
    Source *source = source_create(cast, cast->scene->characters.count);
    for (int64_t agent = 0; agent < cast->scene->agents.count; agent++) {
        int32_t *number = body_mesh_number(source, agent);
        if (*number) continue;
        ARRAY_PUSH(catalogue->meshes, body_shot_mesh(cast_body(cast, agent)));
        *number = (int32_t)catalogue->meshes.count;
    }
    catalogue->bodies = (PartList){cast->scene->agents.count, mesh_of_body, body_facts, source};
}

Catalogue catalogue_of_scene(const Cast *cast) {
    Catalogue catalogue = {0};
    list_garments(cast, &catalogue);
    if (cast->scene->output.bodies) list_bodies(cast, &catalogue);
    return catalogue;
}

static void source_destroy(Source *source) {
    if (source) free(source->numbers);
    free(source);
}

void catalogue_of_scene_free(Catalogue *catalogue) {
    ARRAY_EACH (mesh, catalogue->meshes) {
        if (mesh->polygons.sizes.capacity) ARRAY_FREE(mesh->polygons.sizes);
        ARRAY_FREE(mesh->polygons.regions);
    }
    ARRAY_FREE(catalogue->meshes);
    source_destroy(catalogue->garments.context);
    source_destroy(catalogue->bodies.context);
}
