#include "step/cloth/models.h"

#include "cloth/solids/placing.h"
#include "step/cloth/patch_cut.h"
#include "step/cloth/report.h"

static bool builds_here(const Cloth *cloth, const Mesh *mesh) {
    return !mesh_is_in_common(mesh) || node_shared_built_here(cloth->world->ranks);
}

/* All build at once, so that none waits. One whose cut turns out to differ from rank 0's builds again. */
static void make_topology(Cloth *cloth, const Mesh *mesh, Topology *topology) {
    const World *world = cloth->world;
    PatchCutter cutter = {mesh, world->derived};
    if (builds_here(cloth, mesh)) *topology = topology_create(mesh, cut_patches, &cutter);
    if (world_share_derived(world) && builds_here(cloth, mesh)) {
        topology_free(topology);
        *topology = topology_create(mesh, cut_patches, &cutter);
    }
    if (!mesh_is_in_common(mesh)) return;
    node_broadcast(cloth->world->ranks, topology, sizeof *topology);
    topology->mesh = mesh;
    ARRAY_PUSH(cloth->tables.node_shared, node_shared_create(cloth->world->ranks, topology_tables(topology)));
}

static void build_model(const Cloth *cloth, const GarmentUse *use, const Topology *topology, ClothModel *model) {
    const Scene *scene = cloth->world->scene;
    *model =
        model_create(use->garment, topology, &scene->self_collision, vec_length(scene->gravity), cloth->world->simd);
    if (!use->agent) return;
    int64_t agent = use->wearer;
    model_turn_normals_outward(model, cast_body(cloth->world->cast, agent),
                               cast_binding(cloth->world->cast, agent, use->garment));
}

static void make_model(Cloth *cloth, const GarmentUse *use, const Topology *topology, ClothModel *model) {
    if (builds_here(cloth, topology->mesh)) build_model(cloth, use, topology, model);
    if (!mesh_is_in_common(topology->mesh)) return;
    node_broadcast(cloth->world->ranks, model, sizeof *model);
    model->garment = use->garment;
    model->topology = topology;
    ARRAY_PUSH(cloth->tables.node_shared, node_shared_create(cloth->world->ranks, model_tables(model)));
}

/* Free garments come first, then each character's. */
static int64_t model_index(const Scene *scene, const GarmentUse *use) {
    if (!use->agent) return use->garment - scene->garments.items;
    const Character *wearer = agent_character(scene, use->agent);
    int64_t index = scene->garments.count + (use->garment - wearer->wears.items);
    for (const Character *before = scene->characters.items; before < wearer; before++) index += before->wears.count;
    return index;
}

ModelTables model_tables_create(const Scene *scene) {
    int64_t count = scene->garments.count;
    ARRAY_EACH (character, scene->characters) count += character->wears.count;
    return (ModelTables){NEW(Topology, scene->meshes.count), .models = {NEW(SharedModel, count), count, count}};
}

SharedModel *shared_model_for(Cloth *cloth, const GarmentUse *use) {
    SharedModel *shared = &cloth->tables.models.items[model_index(cloth->world->scene, use)];
    if (shared->model.garment) return shared;
    Topology *topology = &cloth->tables.topologies[use->garment->mesh];
    if (!topology->mesh) make_topology(cloth, simulated_mesh(cloth->world->scene, use->garment), topology);
    make_model(cloth, use, topology, &shared->model);
    cloth_report_softening(cloth, &shared->model);
    return shared;
}

void model_tables_free(ModelTables *tables, const Scene *scene) {
    ARRAY_EACH (node_shared, tables->node_shared) node_shared_release(node_shared);
    ARRAY_FREE(tables->node_shared);
    ARRAY_EACH (shared, tables->models) {
        local_partition_destroy(shared->whole);
        if (shared->wrap) wrap_patches_destroy(shared->wrap, shared->model.topology->patches.count);
        model_free(&shared->model);
    }
    ARRAY_FREE(tables->models);
    for (int64_t mesh = 0; mesh < scene->meshes.count; mesh++) topology_free(&tables->topologies[mesh]);
    free(tables->topologies);
}
