#include "step/cloth/touches.h"

#include "step/cloth/context.h"

static int64_t outfit_of(const Cloth *cloth, int64_t instance) { return cloth_instance(cloth, instance)->outfit; }

/* Only among agents, and under particles, do levels often differ. */
bool touches_may_matter(const Cloth *cloth) {
    const Scene *scene = cloth->world->scene;
    const IslandLayout *layout = &cloth->context->layout;
    return scene->self_collision.enabled && (cloth->keeps_faces || (scene->agents.count && !is_set(scene->substeps))) &&
           layout->garments.count &&
           outfit_of(cloth, layout->garments.items[0].id) !=
               outfit_of(cloth, layout->garments.items[layout->garments.count - 1].id);
}

void touches_find(const Cloth *cloth, GarmentPairs *pairs) {
    contacts_list_garments(pairs, &cloth->context->collision.contacts, &cloth->context->layout);
    garment_pairs_make_distinct(pairs);
}

/* NULL if this rank has none of it. */
static OwnedPatch *first_patch_of(const Cloth *cloth, int64_t id) {
    const GarmentInstance *instance = cloth_instance(cloth, id);
    int64_t at = owned_find(cloth->owned, instance->first_patch);
    return at < cloth->owned.count && cloth->owned.items[at].instance == instance ? &cloth->owned.items[at] : NULL;
}

void touches_keep(Cloth *cloth, const Island *island, GarmentPairs *pairs) {
    ARRAY_EACH (owned, island->owned) cloth->owned.items[*owned].touched.count = 0;
    ARRAY_EACH (pair, *pairs) {
        if (outfit_of(cloth, pair->garment) == outfit_of(cloth, pair->other)) continue;
        OwnedPatch *first = first_patch_of(cloth, pair->garment),
                   *own = first ? first : first_patch_of(cloth, pair->other);
        ARRAY_PUSH(own->touched, outfit_of(cloth, first ? pair->other : pair->garment));
    }
    ARRAY_FREE(*pairs);
}

void touches_link(const Cloth *cloth, NodeLinks *links) {
    ARRAY_EACH (patch, cloth->owned)
        ARRAY_EACH (other, patch->touched) ARRAY_PUSH(*links, (NodeLink){patch->instance->outfit, *other});
}
