/* Tabulates which features of two blocks share a vertex, so that the search for contacts need not find that out. */
#include "cloth/model/topology.h"

typedef struct {
    Topology *topology;
    uint64_t *blocks_at; /* by slot: the blocks in hand that have it; zero between uses */
    uint16_t *lanes_at;  /* the same for the lanes of one block */
    int32_t *listed_for; /* by patch: one more than the patch whose border it was last put on */
} Tabulator;

typedef struct {
    const FeatureBlock *items;
    int32_t count;
    int corners;
} Blocks;

static Blocks blocks_of(const Topology *topology, int32_t patch, FeatureKind kind) {
    const int32_t *first = topology->patches.items[patch].first_block;
    return (Blocks){topology->blocks.items + first[kind], first[kind + 1] - first[kind], feature_corners(kind)};
}

static const int32_t *slots_of(Blocks blocks, int32_t block) { return (const int32_t *)blocks.items[block].corner; }

/* For each of the other blocks, the own ones that share a vertex with it. */
static void find_adjacent(const Tabulator *work, Blocks own, Blocks others, uint64_t *adjacent) {
    for (int32_t block = 0; block < own.count; block++)
        for (int i = 0; i < own.corners * BATCH; i++) work->blocks_at[slots_of(own, block)[i]] |= UINT64_C(1) << block;
    for (int32_t block = 0; block < others.count; block++)
        for (int i = 0; i < others.corners * BATCH; i++) adjacent[block] |= work->blocks_at[slots_of(others, block)[i]];
    for (int32_t block = 0; block < own.count; block++)
        for (int i = 0; i < own.corners * BATCH; i++) work->blocks_at[slots_of(own, block)[i]] = 0;
}

static ExcludedLanes earlier_lanes(void) {
    ExcludedLanes excluded;
    for (int lane = 0; lane < BATCH; lane++) excluded.of[lane] = (uint16_t)((2U << lane) - 1);
    return excluded;
}

static void add_excluded_lanes(const Tabulator *work, Blocks own, int32_t block, Blocks others, int32_t other) {
    ExcludedLanes excluded = own.items + block == others.items + other ? earlier_lanes() : (ExcludedLanes){0};
    for (int i = 0; i < others.corners * BATCH; i++)
        work->lanes_at[slots_of(others, other)[i]] |= (uint16_t)(1U << i % BATCH);
    for (int i = 0; i < own.corners * BATCH; i++) excluded.of[i % BATCH] |= work->lanes_at[slots_of(own, block)[i]];
    for (int i = 0; i < others.corners * BATCH; i++) work->lanes_at[slots_of(others, other)[i]] = 0;
    ARRAY_PUSH(work->topology->excluded_lanes, excluded);
}

/* Returns the first of the new AdjacentBlocks, or NONE. */
static int32_t tabulate(const Tabulator *work, Blocks own, Blocks others) {
    Topology *topology = work->topology;
    if (own.count > MOST_TABULATED_BLOCKS || others.count > MOST_TABULATED_BLOCKS) return NONE;
    uint64_t adjacent[MOST_TABULATED_BLOCKS] = {0};
    find_adjacent(work, own, others, adjacent);
    for (int32_t block = 0; block < own.count; block++) {
        AdjacentBlocks found = {.first_excluded = (int32_t)topology->excluded_lanes.count};
        for (int32_t other = own.items == others.items ? block : 0; other < others.count; other++) {
            if (!(adjacent[other] >> block & 1)) continue;
            found.blocks |= UINT64_C(1) << other;
            add_excluded_lanes(work, own, block, others, other);
        }
        ARRAY_PUSH(topology->adjacent_blocks, found);
    }
    return (int32_t)topology->adjacent_blocks.count - own.count;
}

static void add_border(const Tabulator *work, int32_t patch, int32_t other) {
    Topology *topology = work->topology;
    if (work->listed_for[other] == patch + 1) return;
    work->listed_for[other] = patch + 1;
    PatchBorder border = {other, NONE, NONE};
    border.first_of_vertices =
        tabulate(work, blocks_of(topology, patch, FEATURE_VERTEX), blocks_of(topology, other, FEATURE_TRIANGLE));
    if (other >= patch)
        border.first_of_edges =
            tabulate(work, blocks_of(topology, patch, FEATURE_EDGE), blocks_of(topology, other, FEATURE_EDGE));
    ARRAY_PUSH(topology->borders, border);
}

/* A feature belongs to the patch of one of its corners, so a patch's own and rim vertices and their neighbours lead to
 * all the features that touch its own. */
static void add_borders(const Tabulator *work, int32_t patch) {
    const Topology *topology = work->topology;
    add_border(work, patch, patch);
    Blocks rim = blocks_of(topology, patch, FEATURE_RIM);
    for (int32_t i = 0; i < rim.count * BATCH; i++) {
        int32_t slot = rim.items[i / BATCH].corner[0][i % BATCH], first = topology->first_neighbour[slot];
        add_border(work, patch, topology->patch_of_slot[slot]);
        for (int32_t k = first; k < MIN(topology->first_neighbour[slot + 1], first + BATCH); k++)
            add_border(work, patch, topology->patch_of_slot[topology->neighbours[k]]);
    }
}

static void add_faces_at(const Tabulator *work, int32_t patch) {
    Topology *topology = work->topology;
    topology->patches.items[patch].first_point = (int32_t)topology->faces_at.count;
    for (FeatureKind kind = FEATURE_EDGE; kind <= FEATURE_TRIANGLE; kind++) {
        Blocks faces = blocks_of(topology, patch, kind);
        for (int32_t block = 0; block < faces.count; block++)
            for (int i = 0; i < faces.corners * BATCH; i++)
                work->blocks_at[slots_of(faces, block)[i]] |= UINT64_C(1)
                                                              << (block % 32 + (kind == FEATURE_EDGE ? 0 : 32));
    }
    for (int rim = 0; rim < 2; rim++) {
        Blocks points = blocks_of(topology, patch, rim ? FEATURE_RIM : FEATURE_VERTEX);
        for (int32_t i = 0; i < points.count * BATCH; i++) {
            uint64_t *blocks = &work->blocks_at[slots_of(points, i / BATCH)[i % BATCH]];
            ARRAY_PUSH(topology->faces_at, *blocks);
            *blocks = 0;
        }
    }
}

void topology_find_adjacent_blocks(Topology *topology) {
    Tabulator work = {topology, NEW(uint64_t, topology->slot_count), NEW(uint16_t, topology->slot_count),
                      NEW(int32_t, topology->patches.count)};
    ARRAY_PUSH(topology->excluded_lanes, (ExcludedLanes){0});
    ARRAY_PUSH(topology->excluded_lanes, earlier_lanes());
    for (int32_t patch = 0; patch < topology->patches.count; patch++) {
        int32_t first = (int32_t)topology->borders.count;
        add_faces_at(&work, patch);
        add_borders(&work, patch);
        topology->patches.items[patch].first_border = first;
        topology->patches.items[patch].border_count = (int32_t)topology->borders.count - first;
    }
    free(work.blocks_at);
    free(work.lanes_at);
    free(work.listed_for);
}

const AdjacentBlocks *topology_adjacent_blocks(const Topology *topology, int32_t patch, FeatureKind kind,
                                               int32_t other) {
    const Patch *own = &topology->patches.items[patch];
    for (int32_t i = own->first_border; i < own->first_border + own->border_count; i++) {
        const PatchBorder *border = &topology->borders.items[i];
        int32_t first = kind == FEATURE_EDGE ? border->first_of_edges : border->first_of_vertices;
        if (border->patch == other) return first == NONE ? NULL : topology->adjacent_blocks.items + first;
    }
    return NULL;
}
