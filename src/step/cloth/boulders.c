#include "step/cloth/boulders.h"

#include "cloth/constraints/schedule.h"
#include "step/cloth/balance.h"
#include "step/cloth/burden.h"
#include "step/cloth/phases.h"

Box cloth_patch_expected_bounds(const Cloth *cloth, int64_t index) {
    return owned_predict_bounds(&cloth->owned.items[index], cloth_step_seconds(cloth));
}

void cloth_expect_boulders(Cloth *cloth, Boulders boulders) {
    Box *boxes = NEW(Box, boulders.count);
    for (int64_t i = 0; i < boulders.count; i++)
        boxes[i] = boulder_bounds(&boulders.items[i], cloth_step_seconds(cloth));
    bvh_free(&cloth->boulders.tree);
    cloth->boulders.all = boulders;
    cloth->boulders.tree = bvh_build(boxes, (int32_t)boulders.count);
    free(boxes);
}

static uint64_t meeting_key(int64_t instance, int64_t boulder) { return (uint64_t)instance << 32 | (uint64_t)boulder; }

/* Appends, in any order, the key of the patch's garment with each boulder that may meet it, and with it `value`. */
static void add_meetings(const Cloth *cloth, const OwnedPatch *patch, int64_t value, Meetings *meetings) {
    const GarmentInstance *instance = patch->instance;
    Indices near = {0};
    bvh_overlaps(&cloth->boulders.tree, owned_predict_bounds(patch, cloth_step_seconds(cloth)), &near);
    ARRAY_EACH (index, near)
        if (cloth->boulders.all.items[*index].groups & instance_groups(cloth->world->scene, instance))
            ARRAY_PUSH(*meetings, (Keyed){meeting_key(instance->id, *index), value});
    ARRAY_FREE(near);
}

static void make_distinct(Meetings *meetings) {
    sort_keyed(meetings->items, meetings->count);
    int64_t kept = 0;
    ARRAY_EACH (meeting, *meetings)
        if (!kept || meeting->key != meetings->items[kept - 1].key) meetings->items[kept++] = *meeting;
    meetings->count = kept;
}

static void burden_outfits(Cloth *cloth, Meetings meetings) {
    for (int64_t first = 0, end; first < meetings.count; first = end) {
        const GarmentInstance *instance = cloth_instance(cloth, (int64_t)(meetings.items[first].key >> 32));
        end = sort_find(meetings.items, meetings.count, meeting_key(instance->id + 1, 0));
        int level = 0;
        for (int64_t i = first; i < end; i++) {
            int needed = burden_level_for(cloth, instance, &cloth->boulders.all.items[(uint32_t)meetings.items[i].key],
                                          end - first);
            level = MAX(level, needed);
        }
        burden_hold_level(cloth, instance->outfit, level);
    }
}

void boulders_find_garments(Cloth *cloth) {
    Meetings *shared = &cloth->boulders.shared, whole = {0}, split = {0};
    ARRAY_FREE(*shared);
    if (!cloth->boulders.all.count) return;
    ARRAY_EACH (patch, cloth->owned)
        if (cloth->simulated[patch->instance->id])
            add_meetings(cloth, patch, 0, outfit_stays_whole(cloth, patch->instance->outfit) ? &whole : &split);
    make_distinct(&whole);
    make_distinct(&split);
    shared->items = ranks_gather_all(cloth->world->ranks, split.items, split.count, sizeof(Keyed), &shared->count);
    make_distinct(shared);
    burden_outfits(cloth, whole);
    burden_outfits(cloth, *shared);
    ARRAY_FREE(whole);
    ARRAY_FREE(split);
}

/* NULL if the island owns none of it. */
static const IslandGarment *garment_of(const IslandLayout *layout, uint64_t key) {
    int64_t id = (int64_t)(key >> 32);
    const IslandGarment *garment =
        layout->garments.items +
        count_below(layout->garments.items, layout->garments.count, sizeof *garment, offsetof(IslandGarment, id), id);
    return garment < layout->garments.items + layout->garments.count && garment->id == id && garment->local ? garment
                                                                                                            : NULL;
}

static void add_stand_in(const Cloth *cloth, uint64_t key, BoulderScratch *scratch) {
    ARRAY_PUSH(scratch->contacts.stand_ins,
               stand_in_create(&cloth->boulders.all.items[(uint32_t)key], garment_of(&cloth->context->layout, key)));
}

/* The shared island begins with all shared meetings, so that its ranks number their sums alike. */
static void make_stand_ins(const Cloth *cloth, Meetings shared, Meetings by_patch, BoulderScratch *scratch) {
    ARRAY_EACH (meeting, shared) add_stand_in(cloth, meeting->key, scratch);
    ARRAY_EACH (meeting, by_patch) {
        int64_t index = sort_find(shared.items, shared.count, meeting->key);
        if (index == shared.count || shared.items[index].key != meeting->key) {
            if (meeting == by_patch.items || meeting[-1].key != meeting->key)
                add_stand_in(cloth, meeting->key, scratch);
            index = scratch->contacts.stand_ins.count - 1;
        }
        ARRAY_PUSH(scratch->near, (BvhPair){(int32_t)index, (int32_t)meeting->value});
    }
}

static void count_crowds(StandIns stand_ins) {
    for (int64_t first = 0, end = 0; first < stand_ins.count; first = end) {
        while (end < stand_ins.count && stand_ins.items[end].garment == stand_ins.items[first].garment) end++;
        for (int64_t i = first; i < end; i++) stand_ins.items[i].crowd = end - first;
    }
}

void boulders_load(Cloth *cloth, const Island *island, const Staging *staging) {
    const IslandLayout *layout = &cloth->context->layout;
    BoulderScratch *scratch = &cloth->context->boulders;
    scratch->contacts.stand_ins.count = scratch->near.count = scratch->shared = 0;
    if (!cloth->boulders.all.count || staging->stage != STAGE_SHOT) return;
    Meetings by_patch = {0}, shared = cloth->context->exchange.shared ? cloth->boulders.shared : (Meetings){0};
    const int32_t *index = island->owned.items;
    ARRAY_EACH (patch, layout->patches)
        if (patch->row_count)
            add_meetings(cloth, &cloth->owned.items[*index++], patch - layout->patches.items, &by_patch);
    sort_keyed(by_patch.items, by_patch.count);
    make_stand_ins(cloth, shared, by_patch, scratch);
    count_crowds(scratch->contacts.stand_ins);
    scratch->shared = shared.count;
    ARRAY_FREE(by_patch);
}

void phase_find_boulders(StepContext *context, Step step) {
    StandInContacts *contacts = &context->boulders.contacts;
    contacts->vertices.count = contacts->faces.count = 0;
    ARRAY_EACH (near, context->boulders.near)
        stand_in_find_contacts(contacts, near->a, &context->layout, &context->state,
                               &context->layout.patches.items[near->b], step.seconds);
}

static void push_faces(StepContext *context, int pass, double seconds) {
    StandInContacts *contacts = &context->boulders.contacts;
    Exchange *exchange = &context->exchange;
    RowSums pushes = context->collision.sums;
    bool shared = context->boulders.shared;
    if (shared) exchange_rows(exchange, &exchange->all_ghosts, context->state.move.items);
    stand_ins_push_faces(contacts, &context->layout, &context->state, pass, seconds, pushes);
    stand_ins_move_corners(contacts, &context->state, pushes,
                           shared ? exchange_reports(exchange, HALO_REVERSE, pushes.items) : (RowReports){0});
}

void phase_boulders(StepContext *context, Step step, int pass) {
    StandInContacts *contacts = &context->boulders.contacts;
    if (!contacts->stand_ins.count) return;
    double seconds = (double)step.seconds / MATERIAL_PASSES;
    StandInSums *sums = ARRAY_RESIZE(contacts->sums, contacts->stand_ins.count);
    CLEAR(sums, contacts->sums.count);
    ARRAY_EACH (stand_in, contacts->stand_ins) stand_in_fly(stand_in, context->world->scene->gravity, seconds);
    stand_ins_push_vertices(contacts, &context->layout, &context->state, pass, seconds);
    push_faces(context, pass, seconds);
    int64_t shared_numbers = context->boulders.shared * (int64_t)(sizeof *sums / sizeof(int64_t));
    if (shared_numbers) exchange_add_up(&context->exchange, (int64_t *)sums, shared_numbers);
    ARRAY_EACH (stand_in, contacts->stand_ins)
        if (stand_in->garment) stand_in_recoil(stand_in, &sums[stand_in - contacts->stand_ins.items], seconds);
}

void boulders_unload(Cloth *cloth, const Island *island) {
    ARRAY_EACH (owned, island->owned) cloth->owned.items[*owned].pushes.count = 0;
    ARRAY_EACH (stand_in, cloth->context->boulders.contacts.stand_ins) {
        if (!stand_in->garment) continue;
        int64_t first_patch = cloth_instance(cloth, stand_in->garment->id)->first_patch;
        OwnedPatch *patch = &cloth->owned.items[owned_find(cloth->owned, first_patch)];
        if (patch->id == first_patch) ARRAY_PUSH(patch->pushes, stand_in->push);
    }
}

/* A push, with the first patch of the garment that gave it. */
typedef struct {
    int64_t patch;
    BoulderPush push;
} GivenPush;

BoulderPushes cloth_boulder_pushes(const Cloth *cloth) {
    ARRAY(GivenPush) own = {0};
    ARRAY_EACH (patch, cloth->owned)
        ARRAY_EACH (push, patch->pushes)
            if (cloth->simulated[patch->instance->id]) ARRAY_PUSH(own, (GivenPush){patch->id, *push});
    int64_t count;
    GivenPush *given = ranks_gather_all(cloth->world->ranks, own.items, own.count, sizeof *given, &count);
    Keyed *order = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) order[i] = (Keyed){(uint64_t)given[i].patch, i};
    sort_keyed(order, count);
    Boulders all = cloth->boulders.all;
    BoulderPushes sums = {NEW(BoulderPush, all.count), all.count, all.count};
    for (int64_t i = 0; i < all.count; i++) sums.items[i].id = all.items[i].id;
    for (int64_t i = 0; i < count; i++) {
        const BoulderPush *push = &given[order[i].value].push;
        BoulderPush *sum = sums.items + count_below(sums.items, sums.count, sizeof *sum, 0, push->id);
        *sum = (BoulderPush){sum->id, vec_add(sum->shift, push->shift), vec_add(sum->velocity, push->velocity),
                             vec_add(sum->spin, push->spin)};
    }
    free(order);
    free(given);
    ARRAY_FREE(own);
    return sums;
}
