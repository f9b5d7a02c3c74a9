#include "step/cloth/report.h"

#include "cloth/constraints/schedule.h"
#include "step/cloth/probe.h"

enum { MOST_TANGLES_NAMED = 12, MOST_RESCUES_NAMED = 40 };

static char *instance_name(const Cloth *cloth, int64_t index) {
    const GarmentInstance *instance = cloth_instance(cloth, index);
    return garment_name(cloth->world->scene, instance->agent, instance_garment(instance));
}

static void warn_of(const Cloth *cloth, GarmentPair tangle) {
    char *name = instance_name(cloth, tangle.garment), *other = instance_name(cloth, tangle.other);
    if (tangle.garment == tangle.other)
        world_warn(cloth->world, "garment \"%s\" starts crossed with itself, and will be untangled", name);
    else
        world_warn(cloth->world, "garment \"%s\" starts crossed with \"%s\", and will be untangled", name, other);
    free(name);
    free(other);
}

void cloth_report_tangles(const Cloth *cloth, GarmentPairs *tangles) {
    gather_garment_pairs(cloth->world->ranks, tangles);
    int64_t count = ranks_self(cloth->world->ranks) == 0 ? tangles->count : 0;
    for (int64_t i = 0; i < MIN(count, MOST_TANGLES_NAMED); i++) warn_of(cloth, tangles->items[i]);
    if (count > MOST_TANGLES_NAMED)
        world_warn(cloth->world, "%lld more pairs of garments start crossed", (long long)(count - MOST_TANGLES_NAMED));
}

void cloth_report_softening(const Cloth *cloth, const ClothModel *model) {
    if (ranks_self(cloth->world->ranks) != 0) return;
    if (schedule_for(model->lattice.stretch, model->lattice.bend, 1, cloth_step_seconds(cloth), false).softened)
        world_warn(cloth->world,
                   "garment \"%s\" is too stiff for a mesh so fine, and is softened; give it a coarser `resolution`",
                   model->garment->name);
}

static void warn_of_rescue(const Cloth *cloth, Rescue rescue) {
    char *name = instance_name(cloth, rescue.instance);
    world_warn(cloth->world, "garment \"%s\" could not do what frame %lld asks of it, and was %s", name,
               (long long)rescue.frame,
               cloth_instance(cloth, rescue.instance)->agent
                   ? "put back on its wearer; check that agent's motion, the wind and the colliders"
                   : "stopped for that frame; check its speed, its pins, the wind and the colliders");
    free(name);
}

void cloth_report_rescues(Cloth *cloth, int64_t frame) {
    if (ranks_self(cloth->world->ranks) != 0) return;
    for (int64_t i = 0; i < MIN(cloth->rescues.count, MOST_RESCUES_NAMED + 1); i++) {
        if (cloth->rescues.items[i].frame != frame) continue;
        if (i < MOST_RESCUES_NAMED)
            warn_of_rescue(cloth, cloth->rescues.items[i]);
        else
            world_warn(cloth->world, "more garments are rescued from frame %lld on; run.json lists them all",
                       (long long)frame);
    }
}

static void add_overlaps(const Scene *scene, Overlaps overlaps, ClothIncidents *incidents) {
    ARRAY_EACH (overlap, overlaps)
        ARRAY_PUSH(incidents->overlaps, (NamedOverlap){{agent_name(scene, scene_agent(scene, overlap->agent)),
                                                        agent_name(scene, scene_agent(scene, overlap->other))},
                                                       overlap->first_frame,
                                                       overlap->last_frame});
}

ClothIncidents cloth_incidents(const Cloth *cloth) {
    ClothIncidents incidents = {0};
    ARRAY_EACH (rescue, cloth->rescues)
        ARRAY_PUSH(incidents.rescued, (NamedRescue){instance_name(cloth, rescue->instance), rescue->frame});
    add_overlaps(cloth->world->scene, cloth->past_overlaps, &incidents);
    add_overlaps(cloth->world->scene, cloth->overlaps, &incidents);
    return incidents;
}

ClothCounts cloth_counts(const Cloth *cloth) {
    double totals[] = {cloth->totals.moved, cloth->totals.cut};
    ranks_reduce_doubles(cloth->world->ranks, REDUCE_SUM, totals, 2);
    ClothCounts counts = {0, totals[0], totals[1]};
    ARRAY_EACH (patch, cloth->owned) counts.owned_vertices += patch->vertex_count + owned_unused_count(patch);
    return counts;
}
