/* Hands patches from rank to rank. */
#include "core/sort.h"
#include "step/cloth/balance.h"

/* Comes before a patch's vertices, and its loads if it has any. */
typedef struct {
    int64_t id, loaded;
    double work;
    int64_t pace;
    int32_t wanted_level, steady_level;
    Burden burden;
} PatchHeader;

typedef struct {
    int64_t id, rank;
} Handover;

static void pack(const Cloth *cloth, Bytes *bytes, const OwnedPatch *patch) {
    int64_t outfit = patch->instance->outfit;
    PatchHeader header = {patch->id,    patch->loads != NULL,        patch->work,
                          patch->pace,  cloth->wanted_level[outfit], cloth->steady_level[outfit],
                          patch->burden};
    bytes_append(bytes, &header, sizeof header);
    bytes_append(bytes, patch->vertices, (size_t)patch->vertex_count * sizeof *patch->vertices);
    if (patch->loads) bytes_append(bytes, patch->loads, (size_t)patch->vertex_count * sizeof *patch->loads);
}

static const unsigned char *take(void *into, const unsigned char *from, size_t size) {
    memcpy(into, from, size);
    return from + size;
}

static void unpack(Cloth *cloth, const Bytes *bytes) {
    for (const unsigned char *at = bytes->items; at && at < bytes->items + bytes->count;) {
        PatchHeader header;
        at = take(&header, at, sizeof header);
        OwnedPatch patch = owned_create(cloth->instances, header.id);
        patch.work = header.work;
        patch.burden = header.burden;
        patch.pace = (int32_t)header.pace;
        cloth->wanted_level[patch.instance->outfit] = (uint8_t)header.wanted_level;
        cloth->steady_level[patch.instance->outfit] = (uint8_t)header.steady_level;
        cloth->owner[patch.id] = ranks_self(cloth->world->ranks);
        at = take(patch.vertices, at, (size_t)patch.vertex_count * sizeof *patch.vertices);
        if (header.loaded) {
            patch.loads = NEW(VertexLoad, patch.vertex_count);
            at = take(patch.loads, at, (size_t)patch.vertex_count * sizeof *patch.loads);
        }
        ARRAY_PUSH(cloth->owned, patch);
    }
}

static void sort_owned(Cloth *cloth) {
    Keyed *sorted = NEW(Keyed, cloth->owned.count);
    OwnedPatch *unsorted = memory_duplicate(cloth->owned.items, cloth->owned.count, sizeof *unsorted);
    for (int64_t i = 0; i < cloth->owned.count; i++) sorted[i] = (Keyed){(uint64_t)unsorted[i].id, i};
    sort_keyed(sorted, cloth->owned.count);
    for (int64_t i = 0; i < cloth->owned.count; i++) cloth->owned.items[i] = unsorted[sorted[i].value];
    free(unsorted);
    free(sorted);
}

static void note_handovers(Cloth *cloth, const Handover *own, int64_t own_count) {
    int64_t count;
    int self = ranks_self(cloth->world->ranks);
    Handover *all = ranks_gather_all(cloth->world->ranks, own, own_count, sizeof *all, &count);
    for (int64_t i = 0; i < count; i++) {
        if (cloth->owner[all[i].id] == self || all[i].rank == self) {
            GarmentInstance *instance = instance_of_patch(cloth->instances, all[i].id);
            local_partition_destroy(instance->part);
            instance->part = NULL;
        }
        cloth->owner[all[i].id] = (int32_t)all[i].rank;
    }
    free(all);
}

void cloth_migrate(Cloth *cloth, const int32_t *rank_of_owned) {
    Messages outgoing = {0};
    ARRAY(Handover) handovers = {0};
    int64_t kept = 0;
    for (int64_t i = 0; i < cloth->owned.count; i++) {
        OwnedPatch *patch = &cloth->owned.items[i];
        if (rank_of_owned[i] == ranks_self(cloth->world->ranks)) {
            cloth->owned.items[kept++] = *patch;
            continue;
        }
        if (owners_are_known_to_all(cloth, patch->instance))
            ARRAY_PUSH(handovers, (Handover){patch->id, rank_of_owned[i]});
        else
            cloth->owner[patch->id] = rank_of_owned[i];
        pack(cloth, messages_to(&outgoing, rank_of_owned[i]), patch);
        owned_free(patch);
    }
    cloth->owned.count = kept;
    Messages incoming = ranks_exchange(cloth->world->ranks, &outgoing);
    ARRAY_EACH (message, incoming) unpack(cloth, &message->bytes);
    sort_owned(cloth);
    if (cloth->any_known) note_handovers(cloth, handovers.items, handovers.count);
    messages_free(&incoming);
    messages_free(&outgoing);
    ARRAY_FREE(handovers);
}
