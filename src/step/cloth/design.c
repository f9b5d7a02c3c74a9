/* Makes up the garments of the scene file: the constant tables that all their wearers share. */
#include "step/cloth/design.h"

#include "core/closest.h"
#include "partition/graph.h"

/* Layers need to know which side of worn cloth is its outside, however its mesh is wound. */
static void turn_normals_outward(Fabric *fabric, const Body *body, const Binding *binding) {
    for (int32_t slot = 0; slot < fabric->pattern->slot_count; slot++) {
        const int32_t *corner =
            body->triangles[binding_triangle(binding, fabric->pattern->vertex_of_slot[slot])].corner;
        Vec3 outward = triangle_normal(body->points[corner[0]], body->points[corner[1]], body->points[corner[2]]);
        if (vec_dot(outward, row_vec(fabric->normal[slot])) < 0)
            fabric->normal[slot] = row_of(vec_scale(row_vec(fabric->normal[slot]), -1), 0);
    }
}

static bool builds_here(const Cloth *cloth, const Mesh *mesh) {
    return !mesh_is_in_common(mesh) || commons_built_here(cloth->world->ranks);
}

static void make_pattern(Cloth *cloth, const Mesh *mesh, Pattern *pattern) {
    if (builds_here(cloth, mesh)) *pattern = pattern_create(mesh, graph_cut);
    if (!mesh_is_in_common(mesh)) return;
    commons_announce(cloth->world->ranks, pattern, sizeof *pattern);
    pattern->mesh = mesh;
    ARRAY_PUSH(cloth->commons, commons_create(cloth->world->ranks, pattern_tables(pattern)));
}

static void build_fabric(const Cloth *cloth, const GarmentUse *use, const Pattern *pattern, Fabric *fabric) {
    const Scene *scene = cloth->world->scene;
    *fabric = fabric_create(use->garment, pattern, &scene->self_collision, 1 / (scene->fps * cloth->steps_per_frame));
    if (!use->agent) return;
    int64_t agent = use->agent - scene->agents.items;
    turn_normals_outward(fabric, cast_body(cloth->world->cast, agent),
                         cast_binding(cloth->world->cast, agent, use->garment));
}

static void make_fabric(Cloth *cloth, const GarmentUse *use, const Pattern *pattern, Fabric *fabric) {
    if (builds_here(cloth, use->mesh)) build_fabric(cloth, use, pattern, fabric);
    if (!mesh_is_in_common(use->mesh)) return;
    commons_announce(cloth->world->ranks, fabric, sizeof *fabric);
    fabric->garment = use->garment;
    fabric->pattern = pattern;
    ARRAY_PUSH(cloth->commons, commons_create(cloth->world->ranks, fabric_tables(fabric)));
}

/* Free garments come first, then each character's. */
static int64_t design_index(const Scene *scene, const GarmentUse *use) {
    if (!use->agent) return use->garment - scene->garments.items;
    const Character *wearer = agent_character(scene, use->agent);
    int64_t index = scene->garments.count + (use->garment - wearer->wears.items);
    for (const Character *before = scene->characters.items; before < wearer; before++) index += before->wears.count;
    return index;
}

void designs_begin(Cloth *cloth) {
    const Scene *scene = cloth->world->scene;
    int64_t designs = scene->garments.count;
    ARRAY_EACH (character, scene->characters) designs += character->wears.count;
    ARRAY_RESIZE(cloth->designs, designs);
    CLEAR(cloth->designs.items, designs);
    cloth->patterns = NEW(Pattern, scene->meshes.count);
}

Design *design_for(Cloth *cloth, const GarmentUse *use) {
    Design *design = &cloth->designs.items[design_index(cloth->world->scene, use)];
    if (design->fabric.garment) return design;
    Pattern *pattern = &cloth->patterns[use->garment->mesh];
    if (!pattern->mesh) make_pattern(cloth, use->mesh, pattern);
    make_fabric(cloth, use, pattern, &design->fabric);
    cloth->fewest_passes_per_bend = MIN(cloth->fewest_passes_per_bend, design->fabric.passes_per_bend);
    return design;
}

void designs_free(Cloth *cloth) {
    ARRAY_EACH (commons, cloth->commons) commons_release(commons);
    ARRAY_FREE(cloth->commons);
    ARRAY_EACH (design, cloth->designs) {
        piece_destroy(design->whole);
        fabric_free(&design->fabric);
    }
    ARRAY_FREE(cloth->designs);
    for (int64_t mesh = 0; mesh < cloth->world->scene->meshes.count; mesh++) pattern_free(&cloth->patterns[mesh]);
    free(cloth->patterns);
}
