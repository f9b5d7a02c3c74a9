/* Makes up the scene's garments, and gives each rank its first patches. */
#include "core/closest.h"
#include "partition/graph.h"
#include "step/cloth/balance.h"
#include "step/cloth/workshop.h"

static const double DEFAULT_STEPS_PER_SECOND = 120;

int cloth_steps_per_frame(const Scene *scene) {
    int steps = is_set(scene->substeps) ? scene->substeps : (int)ceil(DEFAULT_STEPS_PER_SECOND / scene->fps - 0.05);
    return (MAX(steps, 1) + scene->output.samples - 1) / scene->output.samples * scene->output.samples;
}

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

static void make_design(Cloth *cloth, Design *design, const GarmentUse *use) {
    const Scene *scene = cloth->world->scene;
    Pattern *pattern = &cloth->patterns[use->garment->mesh];
    if (!pattern->mesh) *pattern = pattern_create(use->mesh, graph_cut);
    design->fabric =
        fabric_create(use->garment, pattern, &scene->self_collision, 1 / (scene->fps * cloth->steps_per_frame));
    cloth->fewest_passes_per_bend = MIN(cloth->fewest_passes_per_bend, design->fabric.passes_per_bend);
    if (!use->agent) return;
    int64_t agent = use->agent - scene->agents.items;
    turn_normals_outward(&design->fabric, cast_body(cloth->world->cast, agent),
                         cast_binding(cloth->world->cast, agent, use->garment));
}

/* Free garments come first, then each character's. */
static int64_t design_index(const Scene *scene, const GarmentUse *use) {
    if (!use->agent) return use->garment - scene->garments.items;
    const Character *wearer = agent_character(scene, use->agent);
    int64_t index = scene->garments.count + (use->garment - wearer->wears.items);
    for (const Character *before = scene->characters.items; before < wearer; before++) index += before->wears.count;
    return index;
}

static void add_outfit(Cloth *cloth, const GarmentUse *use) {
    Design *design = &cloth->designs.items[design_index(cloth->world->scene, use)];
    if (!design->fabric.garment) make_design(cloth, design, use);
    const Outfit *last = use->index ? &cloth->outfits.items[use->index - 1] : NULL;
    Outfit outfit = {design,
                     use->agent,
                     use->agent && last && last->agent == use->agent ? last->unit : use->index,
                     use->first_vertex,
                     cloth->slot_count,
                     cloth->patch_count,
                     NULL};
    ARRAY_PUSH(cloth->outfits, outfit);
    cloth->slot_count += design->fabric.pattern->slot_count;
    cloth->patch_count += design->fabric.pattern->patches.count;
}

static void make_outfits(Cloth *cloth) {
    const Scene *scene = cloth->world->scene;
    int64_t designs = scene->garments.count;
    ARRAY_EACH (character, scene->characters) designs += character->wears.count;
    ARRAY_RESIZE(cloth->designs, designs);
    CLEAR(cloth->designs.items, designs);
    cloth->patterns = NEW(Pattern, scene->meshes.count);
    GarmentUse use = {0};
    while (scene_next_garment(scene, &use)) add_outfit(cloth, &use);
    cloth->vertex_count = use.first_vertex;
}

Cloth *cloth_create(const World *world, Slice first, Error *error) {
    (void)error;
    Cloth *cloth = NEW(Cloth, 1);
    *cloth = (Cloth){world,
                     cloth_steps_per_frame(world->scene),
                     MATERIAL_PASSES,
                     first,
                     .time = slice_start(first, world->scene->fps),
                     .tempo = tempo_create(),
                     .failed_outfit = NONE};
    make_outfits(cloth);
    cloth_share_out(cloth);
    for (int64_t at = 0, end; at < cloth->held.count; at = end) {
        end = cloth_outfit_end(cloth, at);
        cloth_place(cloth, at, end, cloth->time);
    }
    cloth->workshop = workshop_create(world);
    return cloth;
}

void cloth_destroy(Cloth *cloth) {
    if (!cloth) return;
    workshop_destroy(cloth->workshop);
    ARRAY_EACH (patch, cloth->held) held_free(patch);
    ARRAY_EACH (outfit, cloth->outfits) piece_destroy(outfit->part);
    ARRAY_EACH (design, cloth->designs) {
        piece_destroy(design->whole);
        fabric_free(&design->fabric);
    }
    for (int64_t mesh = 0; mesh < cloth->world->scene->meshes.count; mesh++) pattern_free(&cloth->patterns[mesh]);
    void *blocks[] = {cloth->patterns,
                      cloth->designs.items,
                      cloth->outfits.items,
                      cloth->owner,
                      cloth->held.items,
                      cloth->tangles.items,
                      cloth};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}
