#include "step/cloth/rescue.h"

#include "step/cloth/levels.h"
#include "step/cloth/overlaps.h"

/* Metres at life size between two bodies, within which their clothes may have caught each other. */
static const double CATCHING_GAP = BULK_RANGE;

static double first_failure_time(const Cloth *cloth) {
    double time = INFINITY;
    ARRAY_EACH (patch, cloth->owned) time = fmin(time, patch->failed_at);
    ranks_reduce_doubles(cloth->world->ranks, REDUCE_MIN, &time, 1);
    return time;
}

/* Appends the outfit with each neighbour that it does not overlap yet, or else with itself. */
static void choose_remedy(Cloth *cloth, const SliceJob *job, int64_t outfit, GarmentPairs *remedies) {
    const GarmentInstance *instance = cloth_instance(cloth, outfit);
    GarmentPairs near = {0};
    if (instance->agent && job->staging.stage == STAGE_SHOT)
        overlaps_find_near(cloth, outfit, job->slice.frame, -CATCHING_GAP, &near);
    int64_t before = remedies->count;
    ARRAY_EACH (pair, near)
        if (!overlaps_find(cloth->overlaps, instance_agent(instance),
                           instance_agent(cloth_instance(cloth, pair->other))))
            ARRAY_PUSH(*remedies, *pair);
    if (remedies->count == before) ARRAY_PUSH(*remedies, (GarmentPair){outfit, outfit});
    ARRAY_FREE(near);
}

static void take_out(Cloth *cloth, const SliceJob *job, int64_t outfit) {
    for (int64_t i = outfit, end = outfit + outfit_at(cloth->instances, outfit).count; i < end; i++) {
        if (job->simulated[i] && staging_is_of_scene(&job->staging))
            ARRAY_PUSH(cloth->rescues, (Rescue){i, job->staging.frame});
        job->simulated[i] = false;
    }
}

void rescue_impossible(Cloth *cloth, const SliceJob *job) {
    const uint8_t *levels = job->wanted_level, *end = levels + cloth->instances.count;
    for (const uint8_t *at = levels; (at = memchr(at, LEVEL_IMPOSSIBLE, (size_t)(end - at))); at++)
        take_out(cloth, job, at - levels);
}

/* Both have met each other's bodies, in whichever islands they were stepped. */
static void let_through(Cloth *cloth, GarmentPair outfits, int64_t frame) {
    overlaps_hold(cloth, (GarmentPairs){&outfits, 1, 1}, frame);
    ARRAY_EACH (patch, cloth->owned)
        if (patch->instance->outfit == outfits.garment || patch->instance->outfit == outfits.other)
            owned_forget_outcome(patch);
}

void rescue_first_failures(Cloth *cloth, const SliceJob *job) {
    double time = first_failure_time(cloth);
    GarmentPairs remedies = {0};
    int64_t last = NONE;
    ARRAY_EACH (patch, cloth->owned)
        if (patch->failed_at == time && patch->instance->outfit != last)
            choose_remedy(cloth, job, last = patch->instance->outfit, &remedies);
    gather_garment_pairs(cloth->world->ranks, &remedies);
    ARRAY_EACH (pair, remedies) {
        if (pair->garment == pair->other)
            take_out(cloth, job, pair->garment);
        else
            let_through(cloth, *pair, job->slice.frame);
    }
    ARRAY_EACH (patch, cloth->owned) {
        bool out = !job->simulated[patch->instance->id];
        if (out) patch->predicted = box_empty();
        if (out || patch->stopped_in < time) owned_forget_outcome(patch);
    }
    ARRAY_FREE(remedies);
}

Rescues rescues_of_frame(const Cloth *cloth, int64_t frame) {
    int64_t end = cloth->rescues.count, first;
    frame = MAX(frame, 0);
    while (end > 0 && cloth->rescues.items[end - 1].frame > frame) end--;
    for (first = end; first > 0 && cloth->rescues.items[first - 1].frame == frame;) first--;
    return (Rescues){end > first ? cloth->rescues.items + first : NULL, end - first, 0};
}

bool was_rescued(const Cloth *cloth, int64_t instance, int64_t frame) {
    Rescues rescues = rescues_of_frame(cloth, frame);
    ARRAY_EACH (rescue, rescues)
        if (rescue->instance == instance) return true;
    return false;
}
