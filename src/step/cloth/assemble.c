#include "step/cloth/assemble.h"

#include "cloth/state/samples.h"
#include "cloth/state/transfer.h"
#include "step/cloth/skin_faces.h"
#include "step/cloth/stored.h"

/* The cost of a vertex that touches nothing is 1; a worn one also pays for its wearer's skin. */
static const double WORN_WORK = 1.5;

static const LocalPartition *local_partition_for(const Cloth *cloth, GarmentInstance *instance) {
    OwnedPatches owned = owned_of_instance(cloth->owned, owned_find(cloth->owned, instance->first_patch));
    if (!owned.count || owned.items->instance != instance) return NULL;
    bool whole = owned.count == instance_topology(instance)->patches.count;
    LocalPartition **local = whole ? &instance->shared->whole : &instance->part;
    if (*local) return *local;
    int32_t *patches = NEW(int32_t, owned.count);
    for (int64_t i = 0; i < owned.count; i++) patches[i] = owned.items[i].index;
    const ClothModel *model = instance_model(instance);
    Schedule schedule = schedule_for(model->lattice.stretch, model->lattice.bend, instance_scale(instance),
                                     cloth_step_seconds(cloth), instance->agent != NULL);
    *local = local_partition_create(model, patches, (int32_t)owned.count, schedule_depth(&schedule));
    free(patches);
    return *local;
}

/* Sets the rows of the last garment's slots, or clears them again. */
static void note_rows(StepContext *context, bool present) {
    const IslandLayout *layout = &context->layout;
    if (!layout->garments.count) return;
    for (int32_t row = layout->garments.items[layout->garments.count - 1].first_row; row < layout->slot.count; row++)
        if (layout->slot.items[row] != NONE)
            context->row_of_slot.items[layout->slot.items[row]] = present ? row + 1 : 0;
}

static void add_garment(Cloth *cloth, GarmentInstance *instance) {
    StepContext *context = cloth->context;
    const Scene *scene = cloth->world->scene;
    note_rows(context, false);
    int32_t slots = instance_topology(instance)->slot_count;
    if (context->row_of_slot.count < slots) {
        free(context->row_of_slot.items);
        context->row_of_slot = (Indices){NEW(int32_t, slots), slots, slots};
    }
    layout_add_garment(&context->layout,
                       (IslandGarment){instance_model(instance), local_partition_for(cloth, instance), instance->id,
                                       instance_agent(instance), instance_groups(scene, instance),
                                       .scale = (float)instance_scale(instance),
                                       .thickness = (float)instance_thickness(instance),
                                       .plays_stored = stored_is_playing(cloth, instance)});
    note_rows(context, true);
}

static void add_patch(Cloth *cloth, int64_t id, FixedPoint anchor) {
    IslandLayout *layout = &cloth->context->layout;
    GarmentInstance *instance = instance_of_patch(cloth->instances, id);
    if (!layout->garments.count || layout->garments.items[layout->garments.count - 1].id != instance->id)
        add_garment(cloth, instance);
    layout_add_patch(layout, id, (int32_t)(id - instance->first_patch), anchor, cloth->context->row_of_slot.items);
}

static void add_patches_in_order(Cloth *cloth, const Island *island, PatchBoxes ghosts) {
    for (int64_t own = 0, ghost = 0; own < island->owned.count || ghost < ghosts.count;) {
        const OwnedPatch *owned = own < island->owned.count ? &cloth->owned.items[island->owned.items[own]] : NULL;
        if (owned && (ghost == ghosts.count || owned->id < ghosts.items[ghost].id)) {
            add_patch(cloth, owned->id, owned->vertices[0].position);
            own++;
        } else {
            add_patch(cloth, ghosts.items[ghost].id, fixed_point(box_centre(ghosts.items[ghost].box)));
            ghost++;
        }
    }
    note_rows(cloth->context, false);
}

bool island_enter(Cloth *cloth, const Plan *plan, int64_t index, bool wanted) {
    StepContext *context = cloth->context;
    bool shared = index == SHARED_ISLAND;
    if (!shared && !wanted) return false;
    context_enter(context, PHASE_SEARCH);
    context->exchange.shared = false;
    context->layout.meeting = plan->request.meeting;
    layout_clear(&context->layout);
    add_patches_in_order(cloth, &plan->islands.items[index], shared ? plan->ghosts : (PatchBoxes){0});
    layout_finish(&context->layout);
    context_enter(context, PHASE_EXCHANGE);
    if (shared) wanted = island_connect(cloth, wanted);
    context_enter(context, PHASE_SEARCH);
    return wanted;
}

void island_load(Cloth *cloth, const Island *island, const Winds *winds, const Staging *staging, bool suspect) {
    StepContext *context = cloth->context;
    const Scene *scene = cloth->world->scene;
    Surroundings around = {scene->gravity, scene->fps * cloth->steps_per_frame, .wind = winds->uniform};
    const int32_t *index = island->owned.items;
    context_reset(context);
    stitches_lay_out(&context->material.stitches, &context->layout);
    ARRAY_EACH (patch, context->layout.patches) {
        if (!patch->row_count) continue;
        int64_t agent = context->layout.garments.items[patch->garment].agent;
        if (winds->velocities.count) around.winds = winds->velocities.items + winds->first_of_owned.items[*index];
        around.headwind =
            staging && agent != NONE ? staged_headwind(staging, agent, cloth_step_seconds(cloth)) : vec_all(0);
        transfer_in(&context->state, &context->layout, patch, &cloth->owned.items[*index++], &around,
                    suspect ? MARK_TANGLED : 0);
    }
    skin_pairs_load(context, cloth->owned, island->owned);
    context->exchange.marks_anywhere = true;
    exchange_rows(&context->exchange, &context->exchange.all_ghosts, context->state.start.items);
}

static bool has_failed(const StepOutcome *outcome, int32_t garment) {
    ARRAY_EACH (failed, outcome->failed)
        if (*failed == garment) return true;
    return false;
}

static void unload_vertices(const Cloth *cloth, OwnedPatch *owned, const IslandPatch *patch, Slice slice, Step last) {
    const StepContext *context = cloth->context;
    int samples = step_samples(last);
    transfer_out(owned, &context->layout, &context->state, patch, last.seconds);
    samples_take(owned, &context->state, patch, samples, first_sample_in(slice.index, slice.count, samples),
                 first_sample_in(slice.index + 1, slice.count, samples));
}

/* After a failure, the vertices are left where they began: if they are rescued, particles still meet them there. */
static void keep_faces(const Cloth *cloth, const Island *island, bool stopped) {
    StepContext *context = cloth->context;
    if (stopped) COPY(context->state.start.items, context->state.slice_start.items, context->state.start.count);
    transfer_note_backing(&context->state);
    exchange_rows(&context->exchange, &context->exchange.all_ghosts, context->state.move.items);
    const int32_t *index = island->owned.items;
    ARRAY_EACH (patch, context->layout.patches)
        if (patch->row_count) transfer_sweep(&cloth->owned.items[*index++], &context->layout, &context->state, patch);
}

void island_unload(Cloth *cloth, const Island *island, Slice slice, Step last, const StepOutcome *outcome) {
    const StepContext *context = cloth->context;
    const int32_t *index = island->owned.items;
    double level = (double)last.count / cloth->steps_per_frame, steps = (double)cloth->steps_per_frame / slice.count;
    skin_pairs_unload(context, cloth->owned, island->owned, last);
    if (cloth->keeps_faces) keep_faces(cloth, island, outcome->stopped);
    ARRAY_EACH (patch, context->layout.patches) {
        if (!patch->row_count) continue;
        const PatchBounds *bounds = &context->collision.broad.patches.items[patch - context->layout.patches.items];
        OwnedPatch *owned = &cloth->owned.items[*index++];
        if (!outcome->stopped) unload_vertices(cloth, owned, patch, slice, last);
        owned->observed = bounds->observed;
        owned->work = bounds->work / steps + level * patch->row_count * (owned->instance->agent ? WORN_WORK : 1);
        owned->stepped_with = island->signature;
        owned->stopped_in = outcome->stopped || outcome->failed.count ? last.from : INFINITY;
        owned->failed_at = has_failed(outcome, patch->garment) ? outcome->failed_at : INFINITY;
        owned->totals = (MoveTotals){outcome->totals.moved / (double)island->owned.count,
                                     outcome->totals.cut / (double)island->owned.count};
    }
}
