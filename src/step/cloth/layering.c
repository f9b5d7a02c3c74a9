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

/* NULL if the garment has no part in a tuck. */
static const Tucks *tucks_with(Cloth *cloth, const GarmentInstance *instance, const Staging *staging) {
    if (!instance->agent || !cloth->world->scene->self_collision.enabled) return NULL;
    const Tucks *tucks = tucks_of(cloth, outfit_at(cloth->instances, instance->outfit), staging);
    return tucks->shifts[slot_of(cloth, instance)] ? tucks : NULL;
}

static int32_t vertex_number(const OwnedPatch *patch, int32_t index) {
    return instance_topology(patch->instance)->vertex_of_slot[owned_first_slot(patch) + index];
}

void layering_lift_pins(Cloth *cloth, OwnedPatches patches, const Staging *staging) {
    const GarmentInstance *instance = patches.items->instance;
    const Tucks *tucks = tucks_with(cloth, instance, staging);
    if (!tucks) return;
    const Body *body = cast_body(staging->cast, instance_agent(instance));
    const Binding *binding = cast_binding(staging->cast, instance_agent(instance), instance_garment(instance));
    const double *heights = tucks->least_heights[binding_slot(binding)];
    ARRAY_EACH (patch, patches)
        for (int32_t i = 0; i < patch->vertex_count; i++)
            patch->vertices[i].skin =
                skin_lifted(patch->vertices[i].skin, body, binding, heights[vertex_number(patch, i)]);
}

void layering_tuck(Cloth *cloth, OwnedPatches patches, const Staging *staging, GarmentPairs *crossed) {
    const GarmentInstance *instance = patches.items->instance;
    if (!instance->agent || !instance->agent->simulate || plays_take(staging->cast, instance) ||
        staging_is_seen(staging))
        return;
    const Tucks *tucks = tucks_with(cloth, instance, staging);
    if (!tucks) return;
    if (crossed) list_crossed(cloth, instance, tucks, crossed);
    const Vec3 *shifts = tucks->shifts[slot_of(cloth, instance)];
    Affine root = pose_root(staging->cast, instance_agent(instance), staging_arrival(staging));
    ARRAY_EACH (patch, patches)
        for (int32_t i = 0; i < patch->vertex_count; i++) {
            Vec3 shift = affine_direction(&root, shifts[vertex_number(patch, i)]);
            patch->vertices[i].position = fixed_point(vec_add(fixed_vec(patch->vertices[i].position), shift));
        }
    layering_lift_pins(cloth, patches, staging);
}

void layering_free(Cloth *cloth) {
    ARRAY_EACH (known, cloth->tucks) tucks_free(&known->tucks);
    ARRAY_FREE(cloth->tucks);
    ARRAY_FREE(cloth->crossed_as_modelled);
}
