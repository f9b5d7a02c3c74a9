#include "step/coupling/boulder_exchange.h"

#include "core/bvh.h"
#include "core/sort.h"

static Bvh tree_of_patches(const Cloth *cloth) {
    Box *boxes = NEW(Box, cloth_patch_count(cloth));
    for (int64_t i = 0; i < cloth_patch_count(cloth); i++) boxes[i] = cloth_patch_expected_bounds(cloth, i);
    Bvh tree = bvh_build(boxes, (int32_t)cloth_patch_count(cloth));
    free(boxes);
    return tree;
}

static Messages send_to_holders(Ranks *ranks, Box held, Boulders own, double seconds) {
    Box *boxes = ranks_gather_each(ranks, &held, sizeof held);
    Bvh holders = bvh_build(boxes, ranks_count(ranks));
    Messages outgoing = {0};
    Indices near = {0};
    ARRAY_EACH (boulder, own) {
        near.count = 0;
        bvh_overlaps(&holders, boulder_bounds(boulder, seconds), &near);
        ARRAY_EACH (rank, near) bytes_append(messages_to(&outgoing, *rank), boulder, sizeof *boulder);
    }
    Messages incoming = ranks_exchange(ranks, &outgoing);
    messages_free(&outgoing);
    ARRAY_FREE(near);
    bvh_free(&holders);
    free(boxes);
    return incoming;
}

static Boulders gather_by_id(Ranks *ranks, Boulders own) {
    int64_t count;
    Boulder *gathered = ranks_gather_all(ranks, own.items, own.count, sizeof *own.items, &count);
    Keyed *order = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) order[i] = (Keyed){(uint64_t)gathered[i].id, i};
    sort_keyed(order, count);
    Boulders all = {0};
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || order[i].key != order[i - 1].key) ARRAY_PUSH(all, gathered[order[i].value]);
    free(order);
    free(gathered);
    return all;
}

Boulders boulders_gather_near_cloth(Ranks *ranks, const Cloth *cloth, Boulders own, double seconds) {
    Bvh patches = tree_of_patches(cloth);
    Messages sent = send_to_holders(ranks, bvh_bounds(&patches), own, seconds);
    Boulders kept = {0};
    Indices near = {0};
    ARRAY_EACH (message, sent)
        MESSAGE_EACH (const Boulder, boulder, message) {
            near.count = 0;
            bvh_overlaps(&patches, boulder_bounds(boulder, seconds), &near);
            if (near.count) ARRAY_PUSH(kept, *boulder);
        }
    Boulders all = gather_by_id(ranks, kept);
    ARRAY_FREE(near);
    ARRAY_FREE(kept);
    messages_free(&sent);
    bvh_free(&patches);
    return all;
}
