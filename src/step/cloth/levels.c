#include "step/cloth/levels.h"

#include "cloth/constraints/pin_speed.h"
#include "cloth/constraints/schedule.h"
#include "cloth/constraints/strength.h"
#include "cloth/wearer/limb_speed.h"
#include "step/cloth/balance.h"
#include "step/cloth/stitched.h"
#include "step/cloth/touches.h"

static const int LEVEL_MULTIPLES[LEVEL_IMPOSSIBLE] = {1, 2, 3, 4, 6, 8};
/* Metres at life size that a limb may move in one step. */
static const double LONGEST_LIMB_MOVE = 0.027;
/* In m/s at life size: three times what a sprinter's feet reach. */
static const double IMPOSSIBLE_SPEED = 36;
/* In m/s, gained within a frame. Such a pin has been keyed to a new place, as at a cut. */
static const double IMPOSSIBLE_JUMP = 100;
static const double LEVEL_SECONDS = 0.5;

int level_multiple(int level) { return level == LEVEL_IMPOSSIBLE ? 1 : LEVEL_MULTIPLES[level]; }

int level_steps(const Cloth *cloth, int level) { return LEVEL_MULTIPLES[level] * cloth->steps_per_frame; }

uint8_t level_to_follow(const Cloth *cloth, double speed) {
    uint8_t level = 0;
    while (level + 1 < COUNT_OF(LEVEL_MULTIPLES) &&
           speed > LONGEST_LIMB_MOVE * cloth->world->scene->fps * level_steps(cloth, level))
        level++;
    return level;
}

uint8_t level_to_bear(const Cloth *cloth, const GarmentInstance *instance, double tension) {
    uint8_t level = 0;
    while (level + 1 < COUNT_OF(LEVEL_MULTIPLES) &&
           tension > bearable_tension(instance_model(instance), instance_scale(instance),
                                      cloth_step_seconds(cloth) / (LEVEL_MULTIPLES[level] * MATERIAL_PASSES)))
        level++;
    return level;
}

static uint8_t level_of_wearer(const Cloth *cloth, const Staging *staging, int64_t agent, int64_t first, int64_t last) {
    double speed = peak_limb_speed(staging, agent, first, last);
    return speed < IMPOSSIBLE_SPEED ? level_to_follow(cloth, speed) : LEVEL_IMPOSSIBLE;
}

static uint8_t level_of_garment(const Cloth *cloth, const GarmentInstance *instance, int64_t first, int64_t last) {
    const Scene *scene = cloth->world->scene;
    const ClothModel *model = instance_model(instance);
    double from_air = 0, jolt = 0;
    for (int64_t frame = first; !instance->agent && frame <= last; frame++) {
        Span time = {(double)(frame - 1) / scene->fps, (double)frame / scene->fps};
        /* In the first frame, the garment may have been given the pin's speed. */
        if (frame > 1 && pins_jump(model, time) > IMPOSSIBLE_JUMP) return LEVEL_IMPOSSIBLE;
        from_air = fmax(from_air, tension_from_air(model, &scene->air, time));
        jolt = fmax(jolt, pins_jolt(model, time));
    }
    double from_pressure = model->garment->pressure * tension_per_pressure(model, instance_scale(instance));
    uint8_t bearing = level_to_bear(cloth, instance, from_air + from_pressure),
            following = level_to_follow(cloth, jolt);
    return MAX(bearing, following);
}

static uint8_t level_of_outfit(const Cloth *cloth, const Staging *staging, int64_t outfit, int64_t first,
                               int64_t last) {
    Outfit garments = outfit_at(cloth->instances, outfit);
    int64_t agent = instance_agent(garments.items);
    uint8_t level = agent == NONE ? 0 : level_of_wearer(cloth, staging, agent, first, last);
    ARRAY_EACH (instance, garments) {
        uint8_t own = level_of_garment(cloth, instance, first, last);
        level = MAX(level, own);
    }
    return level;
}

static bool is_chosen(const Cloth *cloth, int64_t outfit, const bool *only, double from, double to) {
    const Agent *agent = cloth_instance(cloth, outfit)->agent;
    if (only) return memchr(only + outfit, true, (size_t)outfit_at(cloth->instances, outfit).count);
    return !agent || (agent->simulate && agent->active.from <= fmax(to, 0) && agent->active.to >= from);
}

static void tell_of_impossible(const Cloth *cloth, Ids own, uint8_t *wanted) {
    int64_t count, *impossible = ranks_gather_all(cloth->world->ranks, own.items, own.count, sizeof *own.items, &count);
    for (int64_t i = 0; i < count; i++) wanted[impossible[i]] = LEVEL_IMPOSSIBLE;
    free(impossible);
}

void levels_choose(const Cloth *cloth, const Staging *staging, int64_t first, int64_t last, const bool *only,
                   uint8_t *wanted) {
    const Scene *scene = cloth->world->scene;
    CLEAR(wanted, cloth->instances.count);
    if (is_set(scene->substeps)) return;
    Ids own = {0};
    ARRAY_EACH (patch, cloth->owned) {
        int64_t outfit = patch->instance->outfit;
        if ((patch != cloth->owned.items && patch[-1].instance->outfit == outfit) ||
            !is_chosen(cloth, outfit, only, (double)(first - 1) / scene->fps, (double)last / scene->fps))
            continue;
        wanted[outfit] = level_of_outfit(cloth, staging, outfit, first, last);
        if (wanted[outfit] == LEVEL_IMPOSSIBLE) ARRAY_PUSH(own, outfit);
    }
    tell_of_impossible(cloth, own, wanted);
    ARRAY_FREE(own);
}

static void choose_for_frame(Cloth *cloth, const Staging *staging, int64_t frame) {
    int64_t count = cloth->instances.count;
    bool *wild = NEW(bool, count);
    for (int64_t i = 0; i < count; i++) wild[i] = cloth->steady_level[i] == LEVEL_IMPOSSIBLE;
    levels_choose(cloth, staging, frame, frame, wild, cloth->wanted_level);
    for (int64_t i = 0; i < count; i++)
        if (!wild[i]) cloth->wanted_level[i] = cloth->steady_level[i];
    free(wild);
}

static int wanted_pace(const Cloth *cloth, const OwnedPatch *patch) {
    return level_multiple(cloth->wanted_level[patch->instance->outfit]);
}

static void set_pace(OwnedPatch *patch, int pace) {
    patch->work *= (double)pace / patch->pace;
    patch->pace = pace;
}

/* A patch that a touch has raised is expected to keep that pace. */
void levels_follow_frame(Cloth *cloth, const Staging *staging, int64_t frame) {
    ARRAY_EACH (patch, cloth->owned)
        if (patch->pace == wanted_pace(cloth, patch)) set_pace(patch, 1);
    double length = ceil(LEVEL_SECONDS * cloth->world->scene->fps);
    int64_t last = (int64_t)(ceil((double)frame / length) * length),
            first = MAX(last + 1 - (int64_t)length, cloth->first_slice.frame);
    if (last != cloth->steady_until) levels_choose(cloth, staging, first, last, NULL, cloth->steady_level);
    cloth->steady_until = last;
    if (memchr(cloth->steady_level, LEVEL_IMPOSSIBLE, (size_t)cloth->instances.count))
        choose_for_frame(cloth, staging, frame);
    else
        COPY(cloth->wanted_level, cloth->steady_level, cloth->instances.count);
    ARRAY_EACH (patch, cloth->owned) set_pace(patch, MAX(patch->pace, wanted_pace(cloth, patch)));
}

unsigned levels_in_use(const Cloth *cloth, const bool *simulated, const uint8_t *levels) {
    const Scene *scene = cloth->world->scene;
    if (is_set(scene->substeps) && !scene->garments.count && !cloth->keeps_faces) return 1;
    int64_t used[LEVEL_ASLEEP + 1] = {0};
    ARRAY_EACH (patch, cloth->owned)
        if (simulated[patch->instance->id]) used[levels[patch->instance->outfit]] = true;
    ranks_reduce_integers(cloth->world->ranks, REDUCE_MAX, used, COUNT_OF(used));
    unsigned bits = 0;
    for (int level = 0; level < COUNT_OF(used); level++) bits |= (unsigned)used[level] << level;
    return bits;
}

/* The garments of one wearer are one outfit already. Both garments of a stitch list it. */
static void link_stitched(const Cloth *cloth, const bool *simulated, Node *outfit, NodeLinks *links) {
    const GarmentInstance *instance = cloth_instance(cloth, outfit->id);
    if (instance->agent || !simulated[outfit->id]) return;
    int32_t number = NONE;
    ARRAY_EACH (stitch, instance_garment(instance)->stitches) {
        if (stitch->other == number) continue;
        const GarmentInstance *other = stitched_instance(cloth, instance, number = stitch->other);
        if (other && simulated[other->outfit]) ARRAY_PUSH(*links, (NodeLink){outfit->id, other->outfit});
    }
}

bool levels_join(Cloth *cloth, const SliceJob *job, uint8_t *levels, Probe when) {
    Ids border = {0};
    PlanRequest request = {cloth_meeting(cloth, &job->staging), levels, .level = ANY_LEVEL};
    GarmentPairs touching = probe_garments(cloth, request, when, &border);
    NodeLinks links = {0};
    ARRAY_EACH (pair, touching)
        ARRAY_PUSH(links, (NodeLink){cloth_instance(cloth, pair->garment)->outfit,
                                     cloth_instance(cloth, pair->other)->outfit});
    touches_link(cloth, &links);
    Nodes outfits = owned_outfits(cloth);
    int64_t next = 0;
    ARRAY_EACH (outfit, outfits) {
        bool met = next < border.count && border.items[next] == outfit->id;
        next += met;
        outfit->on_border |= met;
        outfit->peak = levels[outfit->id] == LEVEL_ASLEEP ? 0 : levels[outfit->id] + 1;
        link_stitched(cloth, job->simulated, outfit, &links);
    }
    Components joined = components_find(cloth->world->ranks, outfits, links);
    bool raised = false;
    for (int64_t i = 0; i < outfits.count; i++) {
        int32_t peak = joined.all.items[joined.of_node[i]].peak;
        if (peak > 0) levels[outfits.items[i].id] = (uint8_t)(peak - 1);
        raised |= peak > outfits.items[i].peak;
    }
    components_free(&joined);
    void *blocks[] = {outfits.items, links.items, touching.items, border.items};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
    return raised;
}
