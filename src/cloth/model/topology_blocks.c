/* Gives each vertex, triangle and leaf to one patch, and packs those of a patch into compact blocks. */
#include "cloth/model/leaves.h"
#include "core/place_order.h"

#include "core/buckets.h"

typedef struct {
    int32_t slot[4];
} Feature;

typedef struct {
    Topology *topology;
    Leaves *leaves;
    ARRAY(Feature) features; /* of the patch and kind in hand */
    Indices order;
    Points places;
    int32_t *last_rim; /* by slot: one more than the patch on whose rim it was last put */
} Packer;

/* Numbers of triangles or leaves. Those of patch p are first[p] to first[p + 1]. */
typedef struct {
    int32_t *items, *first;
} ByPatch;

static Feature face_at(const Packer *packer, FeatureKind kind, int32_t index) {
    const Topology *topology = packer->topology;
    if (kind == FEATURE_LEAF) {
        const int32_t *slot = packer->leaves->all.items[index].corner;
        return (Feature){{slot[0], slot[1], slot[2], slot[3]}};
    }
    const int32_t *corner = topology->mesh->triangles.items[index].corner, *slot = topology->slot_of_vertex;
    return (Feature){{slot[corner[0]], slot[corner[1]], slot[corner[2]], slot[corner[0]]}};
}

/* That of its lowest slot. */
static int32_t patch_of_face(const Packer *packer, FeatureKind kind, int32_t index) {
    Feature face = face_at(packer, kind, index);
    return packer->topology
        ->patch_of_slot[MIN(MIN(face.slot[0], face.slot[1]), MIN(face.slot[kind - 1], face.slot[kind]))];
}

static ByPatch faces_by_patch(const Packer *packer, FeatureKind kind, int64_t count) {
    Buckets by_patch = buckets_create(packer->topology->patches.count);
    for (int32_t i = 0; i < count; i++) buckets_count(by_patch, patch_of_face(packer, kind, i));
    ByPatch faces = {NEW(int32_t, buckets_open(by_patch)), by_patch.first};
    for (int32_t i = 0; i < count; i++) faces.items[buckets_take(by_patch, patch_of_face(packer, kind, i))] = i;
    return faces;
}

static void list_vertices(Packer *packer, const Patch *patch) {
    for (int32_t slot = patch->first_slot; slot < patch->first_slot + patch->slot_count; slot++)
        ARRAY_PUSH(packer->features, (Feature){{slot, slot, slot, slot}});
}

static void list_faces(Packer *packer, int32_t patch, FeatureKind kind, ByPatch faces) {
    for (int32_t i = faces.first[patch]; i < faces.first[patch + 1]; i++)
        ARRAY_PUSH(packer->features, face_at(packer, kind, faces.items[i]));
}

static void list_rim(Packer *packer, int32_t patch) {
    const Topology *topology = packer->topology;
    const Leaves *leaves = packer->leaves;
    const int32_t *first = leaves->first_at + topology->patches.items[patch].first_slot;
    for (int64_t i = 4L * first[0]; i < 4L * first[topology->patches.items[patch].slot_count]; i++) {
        int32_t other = leaves->all.items[leaves->at[i / 4]].corner[i % 4];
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

static int32_t add_block(Topology *topology, const FeatureBlock *block, int64_t size) {
    ARRAY_PUSH(topology->blocks, *block);
    ARRAY_PUSH(topology->block_sizes, (uint8_t)size);
    return (int32_t)topology->blocks.count;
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
        add_block(topology, &block, size);
    }
    packer->features.count = 0;
    return (int32_t)topology->blocks.count;
}

static int32_t wing_of(const Topology *topology, const Leaf *leaf, int which) {
    if (leaf->edge[which] == NONE) return leaf->corner[0];
    const int32_t *slot = topology->edges.items[leaf->edge[which]].slot;
    int32_t near = leaf->corner[leaf_far_corner(leaf->shape, LEAF_EDGE + which, leaf->corner[2] != leaf->corner[3])];
    return slot[2] != near ? slot[2] : slot[3] != NONE ? slot[3] : slot[0];
}

/* After the leaves with these numbers have been packed: gives them their places, traits and wings. */
static int32_t pack_wings(const Packer *packer, const int32_t *numbers) {
    Topology *topology = packer->topology;
    for (int64_t first = 0; first < packer->order.count; first += BATCH) {
        int64_t size = MIN(BATCH, packer->order.count - first);
        FeatureBlock wings;
        LeafTraits traits = {0};
        for (int lane = 0; lane < BATCH; lane++) {
            Leaf *leaf = &packer->leaves->all.items[numbers[packer->order.items[first + (lane < size ? lane : 0)]]];
            if (lane < size) leaf->place = (int32_t)topology->leaf_traits.count * BATCH + lane;
            traits.shape[lane] = leaf->shape;
            for (int k = 0; k < EDGES_IN_LEAF; k++) wings.corner[k][lane] = wing_of(topology, leaf, k);
            wings.corner[EDGES_IN_LEAF][lane] = leaf->corner[0];
        }
        ARRAY_PUSH(topology->leaf_traits, traits);
        add_block(topology, &wings, size);
    }
    return (int32_t)topology->blocks.count;
}

static int32_t pack_stars(const Packer *packer, const Patch *patch) {
    enum { LINK = 2 * MOST_SECTORS };
    Topology *topology = packer->topology;
    int32_t first = patch->first_block[FEATURE_VERTEX], count = patch->first_block[FEATURE_VERTEX + 1] - first;
    int32_t *links = memory_resize(NULL, (int64_t)count * BATCH * LINK, sizeof *links);
    int most_sectors = 1;
    for (int32_t i = 0; i < count * BATCH; i++) {
        int32_t slot = topology->blocks.items[first + i / BATCH].corner[0][i % BATCH];
        int sectors = leaves_find_link(packer->leaves, slot, links + i * LINK);
        most_sectors = MAX(most_sectors, sectors);
    }
    for (int32_t block = 0; block < count; block++)
        for (int at = 0; at < 2 * most_sectors; at += 4) {
            FeatureBlock part;
            for (int lane = 0; lane < BATCH; lane++)
                for (int k = 0; k < 4; k++) part.corner[k][lane] = links[(block * BATCH + lane) * LINK + at + k];
            add_block(topology, &part, topology->block_sizes.items[first + block]);
        }
    free(links);
    return (int32_t)topology->blocks.count;
}

static void pack_patch(Packer *packer, int32_t index, const ByPatch *faces) {
    Patch *patch = &packer->topology->patches.items[index];
    int32_t *first_block = patch->first_block;
    first_block[FEATURE_VERTEX] = (int32_t)packer->topology->blocks.count;
    list_vertices(packer, patch);
    first_block[FEATURE_VERTEX + 1] = first_block[FEATURE_EDGE + 1] = pack_blocks(packer, FEATURE_VERTEX);
    for (FeatureKind kind = FEATURE_TRIANGLE; kind <= FEATURE_LEAF; kind++) {
        list_faces(packer, index, kind, faces[kind]);
        first_block[kind + 1] = pack_blocks(packer, kind);
    }
    patch->first_traits = (int32_t)packer->topology->leaf_traits.count;
    first_block[FEATURE_WINGS + 1] = pack_wings(packer, faces[FEATURE_LEAF].items + faces[FEATURE_LEAF].first[index]);
    first_block[FEATURE_STAR + 1] = pack_stars(packer, patch);
    list_rim(packer, index);
    first_block[FEATURE_RIM + 1] = pack_blocks(packer, FEATURE_RIM);
}

void topology_make_blocks(Topology *topology, Leaves *leaves) {
    enum { USUAL_BLOCKS = 66 }; /* of a patch */
    const int64_t counts[] = {[FEATURE_TRIANGLE] = topology->mesh->triangles.count, [FEATURE_LEAF] = leaves->all.count};
    Packer packer = {topology, leaves, .last_rim = NEW(int32_t, topology->slot_count)};
    ByPatch faces[FEATURE_LEAF + 1];
    for (FeatureKind kind = FEATURE_TRIANGLE; kind <= FEATURE_LEAF; kind++)
        faces[kind] = faces_by_patch(&packer, kind, counts[kind]);
    ARRAY_RESERVE(topology->blocks, USUAL_BLOCKS * topology->patches.count);
    for (int32_t patch = 0; patch < topology->patches.count; patch++) pack_patch(&packer, patch, faces);
    for (FeatureKind kind = FEATURE_TRIANGLE; kind <= FEATURE_LEAF; kind++) {
        free(faces[kind].items);
        free(faces[kind].first);
    }
    void *blocks[] = {packer.features.items, packer.order.items, packer.places.items, packer.last_rim};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}
