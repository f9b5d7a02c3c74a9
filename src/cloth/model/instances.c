#include "cloth/model/instances.h"

#include "core/sort.h"

#include <stddef.h>

/* The instances that one agent wears, with the agent that they point to. */
struct WornOutfit {
    WornOutfit *next; /* of its page */
    InstanceIds first, end;
    Agent agent;
    GarmentInstance garments[];
};

bool instance_active(const GarmentInstance *instance, double time) {
    time = fmax(time, 0);
    return span_holds(instance_garment(instance)->active, time) &&
           (!instance->agent || span_holds(instance->agent->active, time));
}

static int64_t id_at(const void *record, size_t offset) { return *(const int64_t *)((const char *)record + offset); }

static GarmentInstance number_instance(const Scene *scene, SharedModel *shared, const Agent *agent, int64_t outfit,
                                       InstanceIds *next) {
    GarmentInstance instance = {next->id, next->vertex, next->slot, next->patch, shared, agent, .outfit = outfit};
    next->id++;
    next->vertex += scene->meshes.items[shared->model.garment->delivered].points.count;
    next->slot += shared->model.topology->slot_count;
    next->patch += shared->model.topology->patches.count;
    return instance;
}

static void dress(const GarmentInstances *all, const Agent *agent, OutfitWalk *walk) {
    int64_t outfit = walk->next.id;
    walk->first = walk->next;
    walk->count = 0;
    for (uint64_t left = agent->wears; left; left &= left - 1) {
        SharedModel *shared = all->wardrobes[agent->character] + __builtin_ctzll(left);
        walk->items[walk->count++] = number_instance(all->scene, shared, agent, outfit, &walk->next);
    }
}

GarmentInstances instances_create(const Scene *scene, SharedModel *models) {
    GarmentInstances all = {scene, .wardrobes = NEW(SharedModel *, scene->characters.count)};
    OutfitWalk walk = {0};
    for (int64_t i = 0; i < scene->garments.count; i++)
        ARRAY_PUSH(all.free, number_instance(scene, models++, NULL, i, &walk.next));
    for (int64_t i = 0; i < scene->characters.count; models += scene->characters.items[i++].wears.count)
        all.wardrobes[i] = models;
    ARRAY_RESERVE(all.pages, scene->agents.pages.count);
    EACH_AGENT (agent, scene->agents) {
        if (agent->number % AGENTS_A_PAGE == 0) ARRAY_PUSH(all.pages, (InstancePage){.first = walk.next});
        dress(&all, agent, &walk);
    }
    all.count = walk.next.id;
    all.slot_count = walk.next.slot;
    all.patch_count = walk.next.patch;
    return all;
}

static Outfit garments_of(WornOutfit *worn) { return (Outfit){worn->garments, worn->end.id - worn->first.id}; }

void instances_free(GarmentInstances *all) {
    ARRAY_EACH (instance, all->free) local_partition_destroy(instance->part);
    ARRAY_EACH (page, all->pages)
        for (WornOutfit *worn; (worn = page->made); free(worn)) {
            Outfit outfit = garments_of(worn);
            ARRAY_EACH (instance, outfit) local_partition_destroy(instance->part);
            page->made = worn->next;
        }
    ARRAY_FREE(all->free);
    ARRAY_FREE(all->pages);
    free((void *)all->wardrobes);
}

bool instances_walk(GarmentInstances all, OutfitWalk *walk) {
    if (walk->visited < all.free.count) {
        walk->items[0] = all.free.items[walk->visited++];
        walk->count = 1;
        return true;
    }
    if (walk->visited == all.free.count && all.pages.count) walk->next = all.pages.items->first;
    for (const Agent *agent; (agent = agent_list_visit(&all.scene->agents, walk->visited - all.free.count));) {
        walk->visited++;
        dress(&all, agent, walk);
        if (walk->count) return true;
    }
    return false;
}

/* In these, `kind` is the offset of one kind of id, in InstanceIds and in GarmentInstance alike. */

static bool is_free(GarmentInstances all, size_t kind, int64_t id) {
    return !all.pages.count || id < id_at(&all.pages.items->first, kind);
}

static int64_t page_of(GarmentInstances all, size_t kind, int64_t id) {
    return count_below(all.pages.items, all.pages.count, sizeof(InstancePage), kind, id + 1) - 1;
}

static void walk_to(GarmentInstances all, int64_t page, size_t kind, int64_t id, OutfitWalk *walk) {
    walk->next = all.pages.items[page].first;
    int64_t agent = page * AGENTS_A_PAGE;
    do dress(&all, scene_agent(all.scene, agent++), walk);
    while (id_at(&walk->next, kind) <= id);
}

static WornOutfit *make_outfit(InstancePage *page, const OutfitWalk *walk) {
    WornOutfit *worn = memory_zeroed(1, sizeof *worn + (size_t)walk->count * sizeof(GarmentInstance));
    *worn = (WornOutfit){page->made, walk->first, walk->next, *walk->items->agent};
    for (int64_t i = 0; i < walk->count; i++) {
        worn->garments[i] = walk->items[i];
        worn->garments[i].agent = &worn->agent;
    }
    return page->made = worn;
}

static Outfit worn_outfit(GarmentInstances all, size_t kind, int64_t id) {
    int64_t page = page_of(all, kind, id);
    for (WornOutfit *worn = all.pages.items[page].made; worn; worn = worn->next)
        if (id_at(&worn->first, kind) <= id && id < id_at(&worn->end, kind)) return garments_of(worn);
    OutfitWalk walk;
    walk_to(all, page, kind, id, &walk);
    return garments_of(make_outfit(&all.pages.items[page], &walk));
}

static GarmentInstance *find(GarmentInstances all, size_t kind, int64_t id) {
    Outfit among = is_free(all, kind, id) ? (Outfit){all.free.items, all.free.count} : worn_outfit(all, kind, id);
    return &among.items[count_below(among.items, among.count, sizeof *among.items, kind, id + 1) - 1];
}

GarmentInstance *instance_at(GarmentInstances all, int64_t id) { return find(all, offsetof(InstanceIds, id), id); }

GarmentInstance *instance_of_vertex(GarmentInstances all, int64_t id) {
    return find(all, offsetof(InstanceIds, vertex), id);
}

GarmentInstance *instance_of_slot(GarmentInstances all, int64_t id) {
    return find(all, offsetof(InstanceIds, slot), id);
}

GarmentInstance *instance_of_patch(GarmentInstances all, int64_t id) {
    return find(all, offsetof(InstanceIds, patch), id);
}

Outfit outfit_at(GarmentInstances all, int64_t id) {
    return id < all.free.count ? (Outfit){&all.free.items[id], 1} : worn_outfit(all, offsetof(InstanceIds, id), id);
}

const GarmentInstance *instance_glance(GarmentInstances all, int64_t id, OutfitWalk *walk) {
    if (id < all.free.count) {
        walk->items[0] = all.free.items[id];
        walk->count = 1;
    } else {
        walk_to(all, page_of(all, offsetof(InstanceIds, id), id), offsetof(InstanceIds, id), id, walk);
    }
    return &walk->items[id - walk->items->id];
}

Rows instances_of_agent(GarmentInstances all, int64_t agent) {
    int64_t first = all.pages.items[agent / AGENTS_A_PAGE].first.id;
    for (int64_t before = agent - agent % AGENTS_A_PAGE; before < agent; before++)
        first += __builtin_popcountll(scene_agent(all.scene, before)->wears);
    return (Rows){first, __builtin_popcountll(scene_agent(all.scene, agent)->wears)};
}
