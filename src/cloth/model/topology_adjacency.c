/* Tabulates which leaves share a vertex, and which blocks of leaves have each vertex. */
#include "cloth/model/leaves.h"

/* Around a vertex with more leaves than this, the search finds out for itself. */
enum { CROWDED = 2 * MOST_SECTORS };

/* The table toward another block, which it adds if it must; NULL if there is no more room. */
static TouchingLanes *lanes_toward(Topology *topology, LeafTraits *own, int32_t other) {
    for (int i = 0; i < MOST_TOUCHING_BLOCKS; i++) {
        if (own->touching[i] == NONE) {
            own->touching[i] = other;
            ARRAY_PUSH(topology->touching_lanes, (TouchingLanes){0});
        }
        if (own->touching[i] == other) return &topology->touching_lanes.items[own->first_touching + i];
    }
    return NULL;
}

static void tabulate_block(Topology *topology, const Leaves *leaves, int32_t index, const FeatureBlock *block) {
    LeafTraits *own = &topology->leaf_traits.items[index];
    own->first_touching = (int32_t)topology->touching_lanes.count;
    for (int i = 0; i < MOST_TOUCHING_BLOCKS; i++) own->touching[i] = NONE;
    for (int i = 0; i < 4 * BATCH; i++) {
        const int32_t *first = leaves->first_at + block->corner[i / BATCH][i % BATCH];
        for (int32_t at = first[0]; at < first[1] && first[1] - first[0] <= CROWDED; at++) {
            int32_t place = leaves->all.items[leaves->at[at]].place;
            TouchingLanes *lanes = place / BATCH < index ? NULL : lanes_toward(topology, own, place / BATCH);
            if (lanes) lanes->of[i / BATCH][i % BATCH] |= (uint16_t)(1U << place % BATCH);
        }
    }
}

static void add_blocks_at(Topology *topology, const Leaves *leaves, const Patch *patch, FeatureKind kind) {
    int32_t count = patch->first_block[FEATURE_LEAF + 1] - patch->first_block[FEATURE_LEAF];
    for (int32_t block = patch->first_block[kind]; block < patch->first_block[kind + 1]; block++)
        for (int lane = 0; lane < BATCH; lane++) {
            const int32_t *first = leaves->first_at + topology->blocks.items[block].corner[0][lane];
            uint32_t blocks = first[1] - first[0] > CROWDED ? UINT32_MAX : 0;
            for (int32_t at = first[0]; at < first[1] && blocks != UINT32_MAX; at++) {
                int32_t own = leaves->all.items[leaves->at[at]].place / BATCH - patch->first_traits;
                if (own >= 0 && own < count) blocks |= 1U << own % 32;
            }
            ARRAY_PUSH(topology->leaf_blocks_at, blocks);
        }
}

void topology_find_touching_leaves(Topology *topology, const Leaves *leaves) {
    enum { USUAL_TOUCHING_BLOCKS = 5 };
    ARRAY_RESERVE(topology->touching_lanes, USUAL_TOUCHING_BLOCKS * topology->leaf_traits.count + 1);
    ARRAY_PUSH(topology->touching_lanes, (TouchingLanes){0});
    ARRAY_EACH (patch, topology->patches) {
        patch->first_point = (int32_t)topology->leaf_blocks_at.count;
        add_blocks_at(topology, leaves, patch, FEATURE_VERTEX);
        add_blocks_at(topology, leaves, patch, FEATURE_RIM);
        int32_t first = patch->first_block[FEATURE_LEAF];
        for (int32_t block = first; block < patch->first_block[FEATURE_LEAF + 1]; block++)
            tabulate_block(topology, leaves, patch->first_traits + block - first, &topology->blocks.items[block]);
    }
}
