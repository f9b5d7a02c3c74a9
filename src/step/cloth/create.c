/* Lists the scene's garments, and gives each rank its first patches. */
#include "step/cloth/balance.h"
#include "step/cloth/design.h"
#include "step/cloth/workshop.h"

static const double DEFAULT_STEPS_PER_SECOND = 120;

int cloth_steps_per_frame(const Scene *scene) {
    int steps = is_set(scene->substeps) ? scene->substeps : (int)ceil(DEFAULT_STEPS_PER_SECOND / scene->fps - 0.05);
    return (MAX(steps, 1) + scene->output.samples - 1) / scene->output.samples * scene->output.samples;
}

static void add_outfit(Cloth *cloth, const GarmentUse *use) {
    Design *design = design_for(cloth, use);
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
    designs_begin(cloth);
    GarmentUse use = {0};
    while (scene_next_garment(cloth->world->scene, &use)) add_outfit(cloth, &use);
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
    designs_free(cloth);
    void *blocks[] = {cloth->outfits.items, cloth->owner, cloth->held.items, cloth->tangles.items, cloth};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}
