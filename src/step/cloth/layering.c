#include "step/cloth/layering.h"

#include "body/cuts.h"
#include "cloth/solids/skin.h"
#include "cloth/solids/take_placing.h"

static int64_t slot_of(const Cloth *cloth, const GarmentInstance *instance) {
    return instance_garment(instance) - agent_character(cloth->world->scene, instance->agent)->wears.items;
}

/* A garment may be dressed for the frame after the arrival. */
static bool is_worn_on_arrival(const Cloth *cloth, const GarmentInstance *instance, const Staging *staging) {
    Span active = instance_garment(instance)->active;
    return active.to > staging_arrival(staging) &&
           active.from <= staging_arrival(staging) + 1 / cloth->world->scene->fps;
}

static const Tucks *tucks_of(Cloth *cloth, Outfit outfit, const Staging *staging) {
    const ClothModel *models[MOST_WORN];
    const Agent *agent = outfit.items->agent;
    OutfitTucks wanted = {.crowd = agent->crowd, .character = agent->character};
    int count = 0;
    ARRAY_EACH (instance, outfit) {
        if (!is_worn_on_arrival(cloth, instance, staging)) continue;
        wanted.worn |= UINT64_C(1) << slot_of(cloth, instance);
        models[count++] = instance_model(instance);
    }
    ARRAY_EACH (known, cloth->tucks)
        if (known->crowd == wanted.crowd && known->character == wanted.character && known->worn == wanted.worn)
            return &known->tucks;
    wanted.tucks = tucks_create(cloth->world->cast, agent->number, models, count);
    ARRAY_PUSH(cloth->tucks, wanted);
    return &cloth->tucks.items[cloth->tucks.count - 1].tucks;
}

static void list_crossed(const Cloth *cloth, const GarmentInstance *instance, const Tucks *tucks,
                         GarmentPairs *crossed) {
    Outfit outfit = outfit_at(cloth->instances, instance->outfit);
    ARRAY_EACH (pair, tucks->crossed)
        ARRAY_EACH (other, outfit)
            if (pair->a == slot_of(cloth, instance) && pair->b == slot_of(cloth, other))
                ARRAY_PUSH(*crossed, (GarmentPair){MIN(instance->id, other->id), MAX(instance->id, other->id)});
}

static void tuck_patch(const Cloth *cloth, OwnedPatch *patch, const Tucks *tucks, const Affine *root) {
    const GarmentInstance *instance = patch->instance;
    const Body *body = cast_body(cloth->world->cast, instance_agent(instance));
    const Binding *binding = cast_binding(cloth->world->cast, instance_agent(instance), instance_garment(instance));
    const int32_t *numbers = instance_topology(instance)->vertex_of_slot + owned_first_slot(patch),
                  slot = binding_slot(binding);
    for (int32_t i = 0; i < patch->vertex_count; i++) {
        ClothVertex *vertex = &patch->vertices[i];
        Vec3 shift = affine_direction(root, tucks->shifts[slot][numbers[i]]);
        vertex->position = fixed_point(vec_add(fixed_vec(vertex->position), shift));
        vertex->skin = skin_lifted(vertex->skin, body, binding, tucks->least_heights[slot][numbers[i]]);
    }
}

void layering_tuck(Cloth *cloth, OwnedPatches patches, const Staging *staging, GarmentPairs *crossed) {
    const GarmentInstance *instance = patches.items->instance;
    const Cast *cast = cloth->world->cast;
    if (!instance->agent || !instance->agent->simulate || plays_take(cast, instance) || staging_is_seen(staging) ||
        !cast->scene->self_collision.enabled)
        return;
    const Tucks *tucks = tucks_of(cloth, outfit_at(cloth->instances, instance->outfit), staging);
    if (!tucks->shifts[slot_of(cloth, instance)]) return;
    if (crossed) list_crossed(cloth, instance, tucks, crossed);
    Affine root = pose_root(cast, instance_agent(instance), staging_arrival(staging));
    ARRAY_EACH (patch, patches) tuck_patch(cloth, patch, tucks, &root);
}

void layering_free(Cloth *cloth) {
    ARRAY_EACH (known, cloth->tucks) tucks_free(&known->tucks);
    ARRAY_FREE(cloth->tucks);
    ARRAY_FREE(cloth->crossed_as_modelled);
}
