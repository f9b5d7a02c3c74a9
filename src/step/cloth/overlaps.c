#include "step/cloth/overlaps.h"

#include "body/cast.h"
#include "step/bystanders.h"
#include "step/cloth/context.h"
#include "step/cloth/probe.h"

/* Metres at life size. Up to this depth, sleeves are pressed into their arms and slide past each other. */
static const double DEEPEST_BRUSH = 0.06;

/* NONE for an agent that has no simulated clothes on in this frame. */
static int64_t simulated_outfit(const Cloth *cloth, int64_t agent) {
    Rows worn = instances_of_agent(cloth->instances, agent);
    for (int64_t i = worn.first; i < worn.first + worn.count; i++)
        if (cloth->simulated[i]) return worn.first;
    return NONE;
}

static Span time_ahead(const Scene *scene, int64_t frame) {
    double from = (double)(frame - 1) / scene->fps;
    return (Span){from, from + (double)bulk_frames_ahead(scene) / scene->fps};
}

void overlaps_find_near(Cloth *cloth, int64_t outfit, int64_t frame, double depth, GarmentPairs *pairs) {
    const Scene *scene = cloth->world->scene;
    const GarmentInstance *instance = cloth_instance(cloth, outfit);
    int64_t agent = instance_agent(instance);
    Span ahead = time_ahead(scene, frame);
    Groups groups = 0;
    Outfit garments = outfit_at(cloth->instances, outfit);
    ARRAY_EACH (each, garments) groups |= instance_groups(scene, each);
    Indices near = {0};
    nearby_find(
        cloth->nearby_ahead,
        box_grown(cast_bounds(cloth->world->cast, agent, ahead.from, ahead.to), -depth * instance_scale(instance)),
        groups, &near);
    ARRAY_EACH (other, near) {
        int64_t other_outfit = *other == agent ? NONE : simulated_outfit(cloth, *other);
        if (other_outfit != NONE && bulk_overlap(cloth->bulk, agent, *other, frame) > depth)
            ARRAY_PUSH(*pairs, (GarmentPair){outfit, other_outfit});
    }
    ARRAY_FREE(near);
}

static int64_t agent_of(const Cloth *cloth, int64_t instance) {
    OutfitWalk outfit;
    return instance_agent(instance_glance(cloth->instances, instance, &outfit));
}

void overlaps_hold(Cloth *cloth, GarmentPairs outfits, int64_t frame) {
    ARRAY_EACH (pair, outfits) {
        Overlap *overlap =
            overlaps_add(&cloth->overlaps, agent_of(cloth, pair->garment), agent_of(cloth, pair->other), frame);
        overlap->last_frame = frame;
        overlap->held_until = frame + bulk_frames_ahead(cloth->world->scene) - 1;
    }
}

static void find_deep_overlaps(Cloth *cloth, int64_t frame) {
    GarmentPairs deep = {0};
    ARRAY_EACH (patch, cloth->owned) {
        int64_t outfit = patch->instance->outfit;
        if (patch->instance->agent && patch->instance->id == outfit && patch->index == 0 &&
            simulated_outfit(cloth, patch->instance->agent->number) != NONE)
            overlaps_find_near(cloth, outfit, frame, DEEPEST_BRUSH, &deep);
    }
    gather_garment_pairs(cloth->world->ranks, &deep);
    overlaps_hold(cloth, deep, frame);
    ARRAY_FREE(deep);
}

/* Prolongs by this frame the overlaps that are no longer held, but whose clothes are still crossed. */
static void find_crossed_overlaps(Cloth *cloth, int64_t frame) {
    Overlaps due = {0};
    ARRAY_EACH (overlap, cloth->overlaps)
        if (overlap->held_until < frame) ARRAY_PUSH(due, *overlap);
    if (!due.count) return;
    plan_predict_bounds(cloth, cloth->simulated, 0);
    GarmentPairs crossed = probe_garments(
        cloth, (PlanRequest){{MEET_OVERLAPS_ONLY, .overlaps = due}, .level = ANY_LEVEL}, PROBE_CROSSED, NULL);
    gather_garment_pairs(cloth->world->ranks, &crossed);
    ARRAY_EACH (pair, crossed)
        overlaps_find(cloth->overlaps, agent_of(cloth, pair->garment), agent_of(cloth, pair->other))->held_until =
            frame;
    ARRAY_FREE(crossed);
    ARRAY_FREE(due);
}

void overlaps_follow_frame(Cloth *cloth, int64_t frame) {
    Span ahead = time_ahead(cloth->world->scene, frame);
    bystanders_prepare(cloth->world, ahead);
    nearby_prepare(cloth->nearby_ahead, ahead.from, ahead.to);
    if (cloth->world->scene->agents.count < 2) return;
    find_deep_overlaps(cloth, frame);
    find_crossed_overlaps(cloth, frame);
    int64_t kept = 0;
    ARRAY_EACH (overlap, cloth->overlaps) {
        if (overlap->held_until >= frame) {
            overlap->last_frame = frame;
            cloth->overlaps.items[kept++] = *overlap;
        } else if (ranks_self(cloth->world->ranks) == 0) {
            ARRAY_PUSH(cloth->past_overlaps, *overlap);
        }
    }
    cloth->overlaps.count = kept;
}
