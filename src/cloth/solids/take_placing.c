#include "cloth/solids/take_placing.h"

#include "body/cuts.h"
#include "body/take.h"
#include "cloth/solids/skin.h"

/* Steering closes this share of a vertex's way to its place each time, but no faster than these m/s at life size: cloth
 * that is caught behind another layer must not tear at it. */
static const double CLOSED_SHARE = 0.5, FASTEST_CLOSING = 2.5;

/* An agent's takes at two times. */
typedef struct {
    TakeMix mixes[2];
    Affine roots[2];
    int64_t first_slot; /* of the garment, in the takes */
} TakeMotion;

/* Of all the takes that are played, or of the chief one at the second time. */
static TakeMotion take_motion(const Staging *staging, const GarmentInstance *instance, Span times, bool blends) {
    const Cast *cast = staging->cast;
    int64_t agent = instance_agent(instance);
    TakeMotion motion = {
        .first_slot =
            cast->takes[instance->agent->take]
                .first_slots[instance_garment(instance) - agent_character(cast->scene, instance->agent)->wears.items]};
    for (int k = 0; k < 2; k++) {
        double time = k ? times.to : times.from;
        motion.mixes[k] = blends ? take_mix(cast, agent, time) : take_chief(cast, agent, times.to, time - times.to);
        motion.roots[k] = root_seen_from(cast, agent, staging->frame, time);
    }
    return motion;
}

static Vec3 point_at(const TakeMotion *motion, int end, int32_t slot) {
    return affine_point(&motion->roots[end], take_point(&motion->mixes[end], motion->first_slot + slot));
}

void place_from_takes(OwnedPatches patches, const Staging *staging, double time, double step_seconds, int sample) {
    TakeMotion motion = take_motion(staging, patches.items->instance, (Span){time - step_seconds, time}, false);
    ARRAY_EACH (patch, patches) {
        int32_t first = owned_first_slot(patch);
        VertexSample *samples = sample ? owned_samples(patch, staging->cast->scene->output.samples, sample) : NULL;
        for (int32_t i = 0; i < patch->vertex_count; i++) {
            Vec3 before = point_at(&motion, 0, first + i), now = point_at(&motion, 1, first + i);
            ClothVertex placed = {.position = fixed_point(now)};
            floats_set(placed.mean_velocity, vec_scale(vec_sub(now, before), 1 / step_seconds));
            if (samples)
                samples[i] = vertex_sample(&placed);
            else
                patch->vertices[i] = placed;
        }
    }
}

void start_from_takes(OwnedPatches patches, const Staging *staging, double time, double step_seconds) {
    const GarmentInstance *instance = patches.items->instance;
    int64_t agent = instance_agent(instance);
    const Body *body = cast_body(staging->cast, agent);
    const Binding *binding = cast_binding(staging->cast, agent, instance_garment(instance));
    place_from_takes(patches, staging, time, step_seconds, 0);
    ARRAY_EACH (patch, patches) {
        const int32_t *vertices = instance_topology(instance)->vertex_of_slot + owned_first_slot(patch);
        for (int32_t i = 0; i < patch->vertex_count; i++) {
            patch->vertices[i].skin = skin_first_memory(body, binding, vertices[i]);
            patch->vertices[i].marks = MARK_TANGLED;
        }
    }
}

void steer_to_takes(OwnedPatches patches, const Staging *staging, double from, double to) {
    TakeMotion motion = take_motion(staging, patches.items->instance, (Span){from, to}, true);
    double longest = FASTEST_CLOSING * instance_scale(patches.items->instance) * (to - from);
    ARRAY_EACH (patch, patches)
        for (int32_t i = 0, first = owned_first_slot(patch); i < patch->vertex_count; i++) {
            Vec3 now = point_at(&motion, 0, first + i), way = vec_sub(now, fixed_vec(patch->vertices[i].position));
            double share = longest / MAX(vec_length(way), longest / CLOSED_SHARE);
            Vec3 move = vec_along(vec_sub(point_at(&motion, 1, first + i), now), way, share);
            floats_set(patch->vertices[i].velocity, vec_scale(move, 1 / (to - from)));
        }
}
