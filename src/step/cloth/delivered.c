#include "step/cloth/delivered.h"

static const WrapPatch *wrap_of(const OwnedPatch *patch) {
    SharedModel *shared = patch->instance->shared;
    if (!shared->wrap) shared->wrap = wrap_patches_create(shared->model.garment->tailoring, shared->model.topology);
    return &shared->wrap[patch->index];
}

static int64_t patch_of(const GarmentInstance *instance, int32_t slot) {
    return instance->first_patch + instance_topology(instance)->patch_of_slot[slot];
}

static VertexSample owned_slot(const Cloth *cloth, const GarmentInstance *instance, int32_t slot, int sample) {
    OwnedPatch *patch = &cloth->owned.items[owned_find(cloth->owned, patch_of(instance, slot))];
    return owned_vertex_in(cloth, patch, slot - owned_first_slot(patch), sample);
}

static bool any_is_wrapped(const Cloth *cloth) {
    ARRAY_EACH (shared, cloth->tables.models)
        if (shared->model.garment && instance_is_wrapped(&(GarmentInstance){.shared = shared})) return true;
    return false;
}

/* From each other rank, the vertices of its own that this rank's patches need, in the order in which they do. */
static Messages fetch_ghosts(const Cloth *cloth, int sample) {
    Ranks *ranks = cloth->world->ranks;
    Messages requests = {0}, replies = {0};
    if (ranks_count(ranks) == 1 || !any_is_wrapped(cloth)) return replies;
    ARRAY_EACH (patch, cloth->owned) {
        if (!instance_is_wrapped(patch->instance)) continue;
        ARRAY_EACH (slot, wrap_of(patch)->slots) {
            int64_t id = patch->instance->first_slot + *slot;
            int owner = cloth->owner[patch_of(patch->instance, *slot)];
            if (owner != ranks_self(ranks)) bytes_append(messages_to(&requests, owner), &id, sizeof id);
        }
    }
    Messages asked = ranks_exchange(ranks, &requests);
    ARRAY_EACH (message, asked)
        MESSAGE_EACH (const int64_t, id, message) {
            const GarmentInstance *instance = instance_of_slot(cloth->instances, *id);
            VertexSample at = owned_slot(cloth, instance, (int32_t)(*id - instance->first_slot), sample);
            bytes_append(messages_to(&replies, message->rank), &at, sizeof at);
        }
    Messages ghosts = ranks_exchange(ranks, &replies);
    messages_free(&requests);
    messages_free(&asked);
    messages_free(&replies);
    return ghosts;
}

typedef struct {
    Messages ghosts;
    int64_t *taken;               /* by rank: how many of those have been used */
    Points positions, velocities; /* of one patch's rows */
} Sources;

static void gather_rows(const Cloth *cloth, const OwnedPatch *patch, int sample, Sources *sources) {
    sources->positions.count = sources->velocities.count = 0;
    ARRAY_EACH (slot, wrap_of(patch)->slots) {
        int owner = cloth->owner[patch_of(patch->instance, *slot)];
        VertexSample at =
            owner == ranks_self(cloth->world->ranks)
                ? owned_slot(cloth, patch->instance, *slot, sample)
                : ((const VertexSample *)messages_find(&sources->ghosts, owner)->items)[sources->taken[owner]++];
        ARRAY_PUSH(sources->positions, at.position);
        ARRAY_PUSH(sources->velocities, at.velocity);
    }
}

static void add_riders(const Cloth *cloth, const OwnedPatch *patch, const Sources *sources, FrameRows *rows) {
    const WrapPatch *wrap = wrap_of(patch);
    int64_t first = rows->ids.count;
    ARRAY_EACH (vertex, wrap->riders) ARRAY_PUSH(rows->ids, patch->instance->first_vertex + *vertex);
    ARRAY_RESIZE(rows->positions, rows->ids.count);
    ARRAY_RESIZE(rows->velocities, rows->ids.count);
    wrap_place(wrap, cloth->world->simd, sources->positions.items, sources->velocities.items,
               instance_scale(patch->instance), rows->positions.items + first, rows->velocities.items + first);
}

void add_delivered_rows(const Cloth *cloth, int sample, FrameRows *rows) {
    Sources sources = {fetch_ghosts(cloth, sample), .taken = NEW(int64_t, ranks_count(cloth->world->ranks))};
    ARRAY_EACH (patch, cloth->owned) {
        if (!instance_is_wrapped(patch->instance)) continue;
        ARRAY_EACH (copy, wrap_of(patch)->copies)
            frame_rows_add(rows, patch->instance->first_vertex + copy->vertex,
                           owned_vertex_in(cloth, patch, copy->slot - owned_first_slot(patch), sample));
        if (!wrap_of(patch)->riders.count) continue;
        gather_rows(cloth, patch, sample, &sources);
        add_riders(cloth, patch, &sources, rows);
    }
    messages_free(&sources.ghosts);
    free(sources.taken);
    ARRAY_FREE(sources.positions);
    ARRAY_FREE(sources.velocities);
}
