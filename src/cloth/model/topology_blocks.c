/* Gives each vertex, edge and triangle to one patch, and packs those of a patch into compact blocks. */
#include "cloth/model/topology.h"
#include "core/place_order.h"

typedef struct {
    int32_t slot[4];
} Feature;

typedef struct {
    Topology *topology;
    ARRAY(Feature) features; /* of the patch and kind in hand */
    Indices order;
    Points places;
    int32_t *last_rim; /* by slot: one more than the patch on whose rim it was last put */
} Packer;

/* Numbers of edges or triangles. Those of patch p are first[p] to first[p + 1]. */
typedef struct {
    int32_t *items, *first;
} ByPatch;

static Feature face_at(const Topology *topology, FeatureKind kind, int32_t index) {
    if (kind == FEATURE_EDGE) {
        const int32_t *slot = topology->edges.items[index].slot;
        return (Feature){{slot[0], slot[1], slot[2], slot[3] == NONE ? slot[0] : slot[3]}};
    }
    const int32_t *corner = topology->mesh->triangles.items[index].corner, *slot = topology->slot_of_vertex;
    return (Feature){{slot[corner[0]], slot[corner[1]], slot[corner[2]], slot[corner[0]]}};
}

/* That of its lowest slot. */
static int32_t patch_of_face(const Topology *topology, FeatureKind kind, int32_t index) {
    Feature face = face_at(topology, kind, index);
    return topology->patch_of_slot[MIN(face.slot[0], MIN(face.slot[1], face.slot[kind]))];
}

static ByPatch faces_by_patch(const Topology *topology, FeatureKind kind, int32_t count) {
    ByPatch faces = {NEW(int32_t, count), NEW(int32_t, topology->patches.count + 2)};
    for (int32_t i = 0; i < count; i++) faces.first[patch_of_face(topology, kind, i) + 2]++;
    for (int64_t patch = 0; patch < topology->patches.count; patch++) faces.first[patch + 2] += faces.first[patch + 1];
    for (int32_t i = 0; i < count; i++) faces.items[faces.first[patch_of_face(topology, kind, i) + 1]++] = i;
    return faces;
}

static void list_vertices(Packer *packer, const Patch *patch) {
    for (int32_t slot = patch->first_slot; slot < patch->first_slot + patch->slot_count; slot++)
        ARRAY_PUSH(packer->features, (Feature){{slot, slot, slot, slot}});
}

static void list_faces(Packer *packer, int32_t patch, FeatureKind kind, ByPatch faces) {
    for (int32_t i = faces.first[patch]; i < faces.first[patch + 1]; i++)
        ARRAY_PUSH(packer->features, face_at(packer->topology, kind, faces.items[i]));
}

static void list_rim(Packer *packer, int32_t patch) {
    const Topology *topology = packer->topology;
    const int32_t *first = topology->first_neighbour + topology->patches.items[patch].first_slot;
    for (int32_t i = first[0]; i < first[topology->patches.items[patch].slot_count]; i++) {
        int32_t other = topology->neighbours[i];
        if (topology->patch_of_slot[other] == patch || packer->last_rim[other] == patch + 1) continue;
        packer->last_rim[other] = patch + 1;
        ARRAY_PUSH(packer->features, (Feature){{other, other, other, other}});
    }
}

static Vec3 centre_of(const Topology *topology, Feature feature, FeatureKind kind) {
    Box box = box_empty();
    for (int k = 0; k < feature_corners(kind); k++) box = box_with(box, topology_point(topology, feature.slot[k]));
    return box_centre(box);
}

/* Packs the features in hand, and returns the block after them. */
static int32_t pack_blocks(Packer *packer, FeatureKind kind) {
    Topology *topology = packer->topology;
    const Feature *features = packer->features.items;
    int64_t count = packer->features.count;
    int32_t *order = ARRAY_RESIZE(packer->order, count);
    Vec3 *places = ARRAY_RESIZE(packer->places, count);
    for (int32_t i = 0; i < count; i++) {
        order[i] = i;
        places[i] = centre_of(topology, features[i], kind);
    }
    order_by_place(packer->order, places);
    for (int64_t first = 0; first < count; first += BATCH) {
        int64_t size = MIN(BATCH, count - first);
        FeatureBlock block;
        for (int lane = 0; lane < BATCH; lane++)
            for (int k = 0; k < 4; k++)
                block.corner[k][lane] = features[order[first + (lane < size ? lane : 0)]].slot[k];
        ARRAY_PUSH(topology->blocks, block);
        ARRAY_PUSH(topology->block_sizes, (uint8_t)size);
    }
    packer->features.count = 0;
    return (int32_t)topology->blocks.count;
}

void topology_make_blocks(Topology *topology) {
    enum { USUAL_RIM_AND_SPARE_BLOCKS = 6 };
    int32_t triangle_count = (int32_t)topology->mesh->triangles.count;
    ByPatch edges = faces_by_patch(topology, FEATURE_EDGE, topology->edges.count);
    ByPatch triangles = faces_by_patch(topology, FEATURE_TRIANGLE, triangle_count);
    Packer packer = {topology, .last_rim = NEW(int32_t, topology->slot_count)};
    ARRAY_RESERVE(topology->blocks, ((int64_t)topology->slot_count + topology->edges.count + triangle_count) / BATCH +
                                        USUAL_RIM_AND_SPARE_BLOCKS * topology->patches.count);
    for (int32_t patch = 0; patch < topology->patches.count; patch++) {
        int32_t *first_block = topology->patches.items[patch].first_block;
        first_block[FEATURE_VERTEX] = (int32_t)topology->blocks.count;
        list_vertices(&packer, &topology->patches.items[patch]);
        first_block[FEATURE_EDGE] = pack_blocks(&packer, FEATURE_VERTEX);
        list_faces(&packer, patch, FEATURE_EDGE, edges);
        first_block[FEATURE_TRIANGLE] = pack_blocks(&packer, FEATURE_EDGE);
        list_faces(&packer, patch, FEATURE_TRIANGLE, triangles);
        first_block[FEATURE_RIM] = pack_blocks(&packer, FEATURE_TRIANGLE);
        list_rim(&packer, patch);
        first_block[FEATURE_KINDS] = pack_blocks(&packer, FEATURE_RIM);
    }
    void *blocks[] = {edges.items,           edges.first,        triangles.items,     triangles.first,
                      packer.features.items, packer.order.items, packer.places.items, packer.last_rim};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}
