/* Gives each vertex, edge and triangle to one patch, and packs those of a patch into compact blocks. */
#include "cloth/model/topology.h"
#include "core/place_order.h"

typedef struct {
    int32_t slot[4];
} Feature;

typedef ARRAY(Feature) Features;

static Vec3 centre_of(const Topology *topology, Feature feature, FeatureKind kind) {
    Box box = box_empty();
    for (int k = 0; k < feature_corners(kind); k++) box = box_with(box, topology_point(topology, feature.slot[k]));
    return box_centre(box);
}

static void pack_blocks(Topology *topology, Features features, FeatureKind kind) {
    Indices order = {.items = NEW(int32_t, features.count), .count = features.count};
    Vec3 *places = NEW(Vec3, features.count);
    for (int32_t i = 0; i < features.count; i++) {
        order.items[i] = i;
        places[i] = centre_of(topology, features.items[i], kind);
    }
    order_by_place(order, places);
    for (int64_t first = 0; first < features.count; first += BATCH) {
        int64_t size = MIN(BATCH, features.count - first);
        FeatureBlock block;
        for (int lane = 0; lane < BATCH; lane++)
            for (int k = 0; k < 4; k++)
                block.corner[k][lane] = features.items[order.items[first + (lane < size ? lane : 0)]].slot[k];
        ARRAY_PUSH(topology->blocks, block);
        ARRAY_PUSH(topology->block_sizes, (uint8_t)size);
    }
    free(places);
    ARRAY_FREE(order);
}

typedef struct {
    Features of_kind[FEATURE_KINDS];
} PatchFeatures;

static void share_vertices(const Topology *topology, PatchFeatures *patches) {
    int32_t *last_rim = NEW(int32_t, topology->slot_count);
    for (int32_t slot = 0; slot < topology->slot_count; slot++) {
        int32_t patch = topology->patch_of_slot[slot];
        ARRAY_PUSH(patches[patch].of_kind[FEATURE_VERTEX], (Feature){{slot, slot, slot, slot}});
        for (int32_t i = topology->first_neighbour[slot]; i < topology->first_neighbour[slot + 1]; i++) {
            int32_t other = topology->neighbours[i];
            if (topology->patch_of_slot[other] == patch || last_rim[other] == patch + 1) continue;
            last_rim[other] = patch + 1;
            ARRAY_PUSH(patches[patch].of_kind[FEATURE_RIM], (Feature){{other, other, other, other}});
        }
    }
    free(last_rim);
}

static void share_edges(const Topology *topology, PatchFeatures *patches) {
    for (int32_t i = 0; i < topology->edges.count; i++) {
        const int32_t *slot = topology->edges.items[i].slot;
        Feature edge = {{slot[0], slot[1], slot[2], slot[3] == NONE ? slot[0] : slot[3]}};
        ARRAY_PUSH(patches[topology->patch_of_slot[slot[0]]].of_kind[FEATURE_EDGE], edge);
    }
}

static void share_triangles(const Topology *topology, PatchFeatures *patches) {
    ARRAY_EACH (triangle, topology->mesh->triangles) {
        Feature face;
        for (int k = 0; k < 4; k++) face.slot[k] = topology->slot_of_vertex[triangle->corner[k % 3]];
        int32_t lowest = MIN(face.slot[0], MIN(face.slot[1], face.slot[2]));
        ARRAY_PUSH(patches[topology->patch_of_slot[lowest]].of_kind[FEATURE_TRIANGLE], face);
    }
}

void topology_make_blocks(Topology *topology) {
    PatchFeatures *features = NEW(PatchFeatures, topology->patches.count);
    share_vertices(topology, features);
    share_edges(topology, features);
    share_triangles(topology, features);
    for (int64_t patch = 0; patch < topology->patches.count; patch++) {
        int32_t *first_block = topology->patches.items[patch].first_block;
        for (FeatureKind kind = 0; kind < FEATURE_KINDS; kind++) {
            first_block[kind] = (int32_t)topology->blocks.count;
            pack_blocks(topology, features[patch].of_kind[kind], kind);
            ARRAY_FREE(features[patch].of_kind[kind]);
        }
        first_block[FEATURE_KINDS] = (int32_t)topology->blocks.count;
    }
    free(features);
}
