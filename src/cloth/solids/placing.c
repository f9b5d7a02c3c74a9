#include "cloth/solids/placing.h"

#include "cloth/solids/skin.h"
#include "cloth/solids/take_placing.h"
#include "core/closest.h"

static const Binding *binding_of(const Cast *cast, const GarmentInstance *instance) {
    return cast_binding(cast, instance_agent(instance), instance_garment(instance));
}

Vec3 placed_point(const Cast *cast, const GarmentInstance *instance, const Pose *pose, int32_t vertex) {
    if (instance->agent) return binding_point(binding_of(cast, instance), pose, vertex);
    const ClothModel *model = instance_model(instance);
    int32_t slot = model->topology->slot_of_vertex[vertex];
    if (slot != NONE) return model->rest[slot];
    Affine place = placement_affine(model->garment->placement);
    return affine_point(&place, model->topology->mesh->points.items[vertex]);
}

static ClothVertex placed_vertex(const Cast *cast, const GarmentInstance *instance, const Pose *poses, double seconds,
                                 int32_t vertex) {
    Vec3 now = placed_point(cast, instance, &poses[0], vertex), velocity = instance_garment(instance)->velocity;
    ClothVertex placed = {.position = fixed_point(now), .marks = MARK_TANGLED};
    if (instance->agent) {
        velocity = vec_along(velocity, vec_sub(placed_point(cast, instance, &poses[1], vertex), now), 1 / seconds);
        placed.skin = skin_first_memory(cast_body(cast, instance_agent(instance)), binding_of(cast, instance), vertex);
    }
    floats_set(placed.velocity, velocity);
    floats_set(placed.mean_velocity, velocity);
    return placed;
}

static void pose_twice(Pose *poses, const Staging *staging, const GarmentInstance *instance, double time,
                       double step_seconds) {
    for (int k = 0; k < 2 && instance->agent; k++)
        staged_pose(&poses[k], staging, instance_agent(instance), time + k * step_seconds);
}

static const int32_t *vertices_of(const OwnedPatch *patch) {
    return instance_topology(patch->instance)->vertex_of_slot + owned_first_slot(patch);
}

void place_patches(OwnedPatches patches, const Staging *staging, double time, double step_seconds) {
    if (plays_take(staging->cast, patches.items->instance)) {
        place_from_takes(patches, staging, time, step_seconds, 0);
        return;
    }
    Pose poses[2] = {0};
    pose_twice(poses, staging, patches.items->instance, time, step_seconds);
    ARRAY_EACH (patch, patches)
        for (int32_t i = 0; i < patch->vertex_count; i++)
            patch->vertices[i] =
                placed_vertex(staging->cast, patch->instance, poses, step_seconds, vertices_of(patch)[i]);
    for (int k = 0; k < 2; k++) pose_free(&poses[k]);
}

void place_samples(OwnedPatches patches, const Staging *staging, double step_seconds) {
    const Scene *scene = staging->cast->scene;
    const GarmentInstance *instance = patches.items->instance;
    bool follows = instance->agent && !instance->agent->simulate;
    Pose poses[2] = {0};
    for (int sample = 1; sample < scene->output.samples; sample++) {
        double time = ((double)(staging->frame - 1) + (double)sample / scene->output.samples) / scene->fps;
        if (plays_take(staging->cast, instance)) {
            place_from_takes(patches, staging, time, step_seconds, sample);
            continue;
        }
        if (follows) pose_twice(poses, staging, instance, time, step_seconds);
        ARRAY_EACH (patch, patches)
            for (int32_t i = 0; i < patch->vertex_count; i++) {
                ClothVertex at =
                    follows ? placed_vertex(staging->cast, instance, poses, step_seconds, vertices_of(patch)[i])
                            : patch->vertices[i];
                owned_samples(patch, scene->output.samples, sample)[i] = vertex_sample(&at);
            }
    }
    for (int k = 0; k < 2; k++) pose_free(&poses[k]);
}

/* NULL if there is none. */
static const Pin *first_exact_pin(const ClothModel *model, double time) {
    ARRAY_EACH (pinned, model->pinned) {
        const Pin *pin = &model->garment->pins.items[pinned->pin];
        if (pinned_exactly(pinned) && span_holds(pin->active, fmax(time, 0))) return pin;
    }
    return NULL;
}

static Affine pin_motion(const Pin *pin, const Garment *garment, Span time) {
    Affine first = pin_affine(pin, garment, time.from), back = affine_inverse(&first),
           last = pin_affine(pin, garment, time.to);
    return affine_compose(&last, &back);
}

void place_with_pins(OwnedPatch *patch, Span time, bool as_modelled) {
    const ClothModel *model = instance_model(patch->instance);
    const Pin *pin = first_exact_pin(model, time.to);
    const Vec3 *rest = pin && as_modelled ? model->rest : NULL;
    Affine map = affine_identity();
    if (pin) map = rest ? pin_affine(pin, model->garment, time.to) : pin_motion(pin, model->garment, time);
    ARRAY_EACH (swept, patch->swept) {
        Vec3 point = rest ? rest[swept->slot] : fixed_vec(fixed_unwrap(swept->to, patch->vertices[0].position));
        *swept = (SweptVertex){swept->to, fixed_row(fixed_point(affine_point(&map, point)), 0), .slot = swept->slot};
    }
    for (int32_t i = 0; i < patch->vertex_count; i++) {
        ClothVertex *vertex = &patch->vertices[i];
        Vec3 point = rest ? rest[owned_first_slot(patch) + i] : fixed_vec(vertex->position);
        if (rest) *vertex = (ClothVertex){0};
        vertex->position = fixed_point(affine_point(&map, point));
        CLEAR(vertex->velocity, 3);
    }
}

void model_turn_normals_outward(ClothModel *model, const Body *body, const Binding *binding) {
    for (int32_t slot = 0; slot < model->topology->slot_count; slot++) {
        const int32_t *corner =
            body->triangles[binding_triangle(binding, model->topology->vertex_of_slot[slot])].corner;
        Vec3 outward = triangle_normal(body->points[corner[0]], body->points[corner[1]], body->points[corner[2]]);
        if (vec_dot(outward, row_vec(model->normal[slot])) < 0)
            model->normal[slot] = row_of(vec_scale(row_vec(model->normal[slot]), -1), 0);
    }
}
