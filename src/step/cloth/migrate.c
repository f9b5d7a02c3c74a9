/* Hands patches from rank to rank. */
#include "core/sort.h"
#include "step/cloth/balance.h"

/* Comes before a patch's vertices, and its loads if it has any. */
typedef struct {
    int64_t id, loaded;
    double work;
} Label;

typedef struct {
    int64_t id, rank;
} Handover;

static void pack(Bytes *bytes, const HeldPatch *patch) {
    bytes_append(bytes, &(Label){patch->id, patch->loads != NULL, patch->work}, sizeof(Label));
    bytes_append(bytes, patch->vertices, (size_t)patch->vertex_count * sizeof *patch->vertices);
    if (patch->loads) bytes_append(bytes, patch->loads, (size_t)patch->vertex_count * sizeof *patch->loads);
}

static const unsigned char *take(void *into, const unsigned char *from, size_t size) {
    memcpy(into, from, size);
    return from + size;
}

static void unpack(Cloth *cloth, const Bytes *bytes) {
    for (const unsigned char *at = bytes->items; at && at < bytes->items + bytes->count;) {
        Label label;
        at = take(&label, at, sizeof label);
        HeldPatch patch = held_create(cloth, label.id);
        patch.work = label.work;
        at = take(patch.vertices, at, (size_t)patch.vertex_count * sizeof *patch.vertices);
        if (label.loaded) {
            patch.loads = NEW(VertexLoad, patch.vertex_count);
            at = take(patch.loads, at, (size_t)patch.vertex_count * sizeof *patch.loads);
        }
        ARRAY_PUSH(cloth->held, patch);
    }
}

static void sort_held(Cloth *cloth) {
    Keyed *sorted = NEW(Keyed, cloth->held.count);
    HeldPatch *unsorted = memory_duplicate(cloth->held.items, cloth->held.count, sizeof *unsorted);
    for (int64_t i = 0; i < cloth->held.count; i++) sorted[i] = (Keyed){(uint64_t)unsorted[i].id, i};
    sort_keyed(sorted, cloth->held.count);
    for (int64_t i = 0; i < cloth->held.count; i++) cloth->held.items[i] = unsorted[sorted[i].value];
    free(unsorted);
    free(sorted);
}

static void note_handovers(Cloth *cloth, const Handover *own, int64_t own_count) {
    int64_t count;
    int self = ranks_self(cloth->world->ranks);
    Handover *all = ranks_gather_all(cloth->world->ranks, own, own_count, sizeof *all, &count);
    for (int64_t i = 0; i < count; i++) {
        if (cloth->owner[all[i].id] == self || all[i].rank == self) {
            Outfit *outfit = &cloth->outfits.items[cloth_find_outfit(cloth, offsetof(Outfit, first_patch), all[i].id)];
            piece_destroy(outfit->part);
            outfit->part = NULL;
        }
        cloth->owner[all[i].id] = (int32_t)all[i].rank;
    }
    free(all);
}

void cloth_migrate(Cloth *cloth, const int32_t *rank_of_held) {
    Mail outgoing = {0};
    ARRAY(Handover) handovers = {0};
    int64_t kept = 0;
    for (int64_t i = 0; i < cloth->held.count; i++) {
        HeldPatch *patch = &cloth->held.items[i];
        if (rank_of_held[i] == ranks_self(cloth->world->ranks)) {
            cloth->held.items[kept++] = *patch;
            continue;
        }
        ARRAY_PUSH(handovers, (Handover){patch->id, rank_of_held[i]});
        pack(mail_to(&outgoing, rank_of_held[i]), patch);
        held_free(patch);
    }
    cloth->held.count = kept;
    Mail incoming = ranks_deliver(cloth->world->ranks, &outgoing);
    ARRAY_EACH (parcel, incoming) unpack(cloth, &parcel->bytes);
    sort_held(cloth);
    note_handovers(cloth, handovers.items, handovers.count);
    mail_free(&incoming);
    mail_free(&outgoing);
    ARRAY_FREE(handovers);
}
