#include "cloth/wearer/carry.h"

#include "body/cuts.h"

static Affine affine_mix(const Affine *a, double of_a, const Affine *b, double of_b) {
    return (Affine){vec_along(vec_scale(a->x, of_a), b->x, of_b), vec_along(vec_scale(a->y, of_a), b->y, of_b),
                    vec_along(vec_scale(a->z, of_a), b->z, of_b),
                    vec_along(vec_scale(a->origin, of_a), b->origin, of_b)};
}

/* From a point to its mean velocity, if it moves with the root for some seconds from `time`, or until then if they are
 * negative. */
static Affine root_velocity(const Cast *cast, int64_t agent, int64_t frame, double time, double seconds) {
    Affine now = root_seen_from(cast, agent, frame, time), then = root_seen_from(cast, agent, frame, time + seconds);
    Affine change = affine_mix(&then, 1 / seconds, &now, -1 / seconds), to_own = affine_inverse(&now);
    return affine_compose(&change, &to_own);
}

static Affine root_velocities(const Cast *cast, int64_t agent, int64_t frame, double time, double step_seconds,
                              double of_before, double of_after) {
    Affine before = root_velocity(cast, agent, frame, time, -step_seconds),
           after = root_velocity(cast, agent, frame, time, step_seconds);
    return affine_mix(&before, of_before, &after, of_after);
}

static void carry_vertex(ClothVertex *vertex, const Affine *jump, const Affine *kick) {
    Vec3 position = affine_point(jump, fixed_vec(vertex->position)), change = affine_point(kick, position);
    vertex->position = fixed_point(position);
    floats_set(vertex->velocity, vec_add(affine_direction(jump, floats_vec(vertex->velocity)), change));
    floats_set(vertex->mean_velocity, vec_add(affine_direction(jump, floats_vec(vertex->mean_velocity)), change));
}

static void carry_patches(OwnedPatches patches, const Affine *jump, const Affine *kick) {
    ARRAY_EACH (patch, patches)
        for (int32_t i = 0; i < patch->vertex_count; i++) carry_vertex(&patch->vertices[i], jump, kick);
}

/* Here and on arrival, the step that follows adds the share that carry_inertia always does. */
void carry_over_cut(OwnedPatches patches, const Cast *cast, int64_t frame, double step_seconds) {
    int64_t agent = instance_agent(patches.items->instance);
    if (!frame_has_cut(cast, agent, frame)) return;
    double time = (double)(frame - 1) / cast->scene->fps, felt = cast_agent(cast, agent)->inertia;
    Affine jump = cut_jump(cast, agent, frame),
           kick = root_velocities(cast, agent, frame, time, step_seconds, -felt, felt);
    carry_patches(patches, &jump, &kick);
}

void carry_on_arrival(OwnedPatches patches, const Cast *cast, int64_t frame, double step_seconds) {
    int64_t agent = instance_agent(patches.items->instance);
    double felt = frame_has_cut(cast, agent, frame + 1) ? 0 : cast_agent(cast, agent)->inertia;
    Affine stay = affine_identity(),
           kick = root_velocities(cast, agent, frame, (double)frame / cast->scene->fps, step_seconds, 1 - felt, felt);
    carry_patches(patches, &stay, &kick);
}

/* A vertex that felt nothing would keep its velocity as seen from the root. */
void carry_inertia(IslandState *state, const IslandLayout *layout, const IslandGarment *garment, const Staging *staging,
                   double time, double step_seconds) {
    double hidden = 1 - cast_agent(staging->cast, garment->agent)->inertia;
    if (hidden == 0 || staging->stage != STAGE_SHOT) return;
    const Cast *cast = staging->cast;
    Affine before = root_velocity(cast, garment->agent, staging->frame, time, -step_seconds),
           after = root_velocity(cast, garment->agent, staging->frame, time, step_seconds);
    Affine last = root_seen_from(cast, garment->agent, staging->frame, time - step_seconds),
           back = affine_inverse(&last),
           next = root_seen_from(cast, garment->agent, staging->frame, time + step_seconds),
           turn = affine_compose(&next, &back);
    for (int32_t i = garment->first_patch; i < layout->patches.count && layout_patch_garment(layout, i) == garment;
         i++) {
        const IslandPatch *patch = &layout->patches.items[i];
        for (int32_t row = patch->first_row; row < patch->first_row + patch->row_count; row++) {
            Lanes3 *lanes = &state_batch(state, garment, row)->velocity;
            Vec3 at = fixed_vec(fixed_unwrap(state->start.items[row], patch->anchor)),
                 felt = lanes_get(lanes, row % BATCH);
            Vec3 unfelt =
                vec_add(affine_point(&after, at), affine_direction(&turn, vec_sub(felt, affine_point(&before, at))));
            lanes_set(lanes, row % BATCH, vec_lerp(felt, unfelt, hidden));
        }
    }
}
