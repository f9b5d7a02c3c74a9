/* What all garments made from one mesh share: its cut into patches, and its vertices, edges and triangles in the
 * order that the kernels want. It depends on the mesh alone, never on the ranks.
 *
 * Vertices that some triangle uses are renumbered as slots, patch by patch. The others are not simulated. */
#pragma once

#include "core/simd.h"
#include "core/tables.h"
#include "scene/common.h"
#include "scene/mesh.h"

enum { PATCH_VERTICES = 128 };
/* Items after the last of the neighbours, so that those of any slot can be read this many at a time. */
enum { SPARE_NEIGHBOURS = 8 };

/* What a patch has blocks of. */
typedef enum {
    FEATURE_VERTEX,
    FEATURE_EDGE, /* has none: kernels meet edges in leaves and triangles */
    FEATURE_TRIANGLE,
    FEATURE_LEAF,
    /* Lane for lane with the leaves: for each edge of one, the far corner of its triangle that leaf_far_corner does not
     * give, or one of its ends. */
    FEATURE_WINGS,
    /* Lane for lane with the vertices, in the same number of blocks for each block of those: the link of their stars.
     * That is two vertices for each sector, in order around: the spoke at which it begins, and its far corner. A
     * triangle's far corner is the next spoke, and that of the gap at a free edge is the centre. The first spoke fills
     * what is left. A star that is no single fan, or has too many sectors, has only its centre. */
    FEATURE_STAR,
    FEATURE_RIM, /* the vertices of other patches that share a leaf with one of its own; they widen its bounds */
    FEATURE_KINDS
} FeatureKind;

enum { MOST_SECTORS = 8 };

static inline int feature_corners(FeatureKind kind) { return kind == FEATURE_RIM ? 1 : (int)kind + 1; }

/* The search for contacts ends in leaves. A leaf is a quad of two triangles, or a lone triangle whose last corner comes
 * twice. It has up to six features, and each vertex, edge and triangle of the mesh is in one leaf only:
 * - one of its corners;
 * - the edge from corner 0 to 2, and two sides, each from some corner to the next;
 * - the triangles 0 1 2 and 0 2 3.
 * Features that find no room go to a spare leaf, with the corners of another and no triangles. */
enum { LEAF_VERTEX, LEAF_EDGE, EDGES_IN_LEAF = 3, LEAF_TRIANGLE = LEAF_EDGE + EDGES_IN_LEAF, LEAF_FEATURES = 6 };

/* Two bits for the first corner of each feature, and then one for each that the leaf has. */
typedef uint32_t LeafShape;

static inline LeafShape leaf_has(int feature) { return 1U << (2 * LEAF_TRIANGLE + feature); }
static inline bool leaf_is_face(LeafShape shape) { return shape & leaf_has(LEAF_TRIANGLE); }

static inline int leaf_corner_count(int feature) {
    return feature == LEAF_VERTEX ? 1 : feature < LEAF_TRIANGLE ? 2 : 3;
}

/* Which corner of the leaf is corner `k` of a feature. */
static inline unsigned leaf_corner(LeafShape shape, int feature, int k) {
    if (feature >= LEAF_TRIANGLE) return k ? (unsigned)(k + feature - LEAF_TRIANGLE) : 0;
    return feature == LEAF_EDGE ? 2 * (unsigned)k : ((shape >> 2 * feature) + (unsigned)k) % 4;
}

/* The corner opposite an edge, in a triangle of the leaf that has it. */
static inline unsigned leaf_far_corner(LeafShape shape, int feature, bool is_quad) {
    unsigned first = leaf_corner(shape, feature, 0);
    return feature == LEAF_EDGE || (first == 3 && !is_quad) ? 1 : first % 3 ? 0 : 2;
}

/* Up to BATCH features of one kind that lie close together; spare lanes repeat the first. An edge's last two corners
 * are the far corners of its triangles, or its own ends where it has fewer than two. */
typedef struct {
    int32_t corner[4][BATCH];
} FeatureBlock;

/* Vertices that a constraint ties: an edge's two ends, then the far corners of its triangles or NONE. */
typedef struct {
    int32_t slot[4];
    int32_t triangle[2]; /* in the mesh, or NONE */
} Edge;

/* Constraints in the order in which they are solved: first those on patch boundaries, then patch by patch.
 * Those of patch p are first[p] to first[p + 1]. */
typedef struct {
    Edge *items;
    int32_t *first;
    int32_t count;
} EdgeOrder;

typedef struct {
    int32_t first_slot, slot_count;
    int32_t first_block[FEATURE_KINDS + 1];
    int32_t first_traits; /* in leaf_traits */
    int32_t first_point;  /* in leaf_blocks_at */
} Patch;

/* For each corner and lane of one block of leaves, the lanes of another that have that vertex. The topology's first is
 * empty. */
typedef struct {
    uint16_t of[4][BATCH];
} TouchingLanes;

enum { MOST_TOUCHING_BLOCKS = BATCH - 1 };

/* Of one block of leaves. */
typedef struct {
    /* Blocks that share a vertex with it and do not come before it, as numbers in leaf_traits, or NONE. In crowded
     * places some are left out, as are lanes in their TouchingLanes, which follow each other. */
    int32_t touching[MOST_TOUCHING_BLOCKS], first_touching;
    LeafShape shape[BATCH];
} LeafTraits;

typedef struct {
    const Mesh *mesh;
    int32_t slot_count;
    int32_t *vertex_of_slot, *patch_of_slot;
    int32_t *slot_of_vertex;               /* NONE for an unused vertex */
    int32_t *first_neighbour, *neighbours; /* the slots one edge from each slot */
    int32_t (*stencil)[4]; /* four neighbours of each slot, roughly east, west, north and south, for its normal */
    EdgeOrder edges;
    EdgeOrder ropes; /* the edges, and the other diagonal of each quad: all that the stretch limit holds for */
    ARRAY(Patch) patches;
    ARRAY(FeatureBlock) blocks;
    ARRAY(uint8_t) block_sizes;
    /* For each lane of a patch's blocks of vertices and then of its rim, the patch's blocks of leaves that have that
     * vertex. Bit i % 32 stands for the i-th. */
    ARRAY(uint32_t) leaf_blocks_at;
    ARRAY(LeafTraits) leaf_traits;
    ARRAY(TouchingLanes) touching_lanes;
} Topology;

/* Gives each vertex of a graph, in compressed rows, one of `parts` numbers. */
typedef void GraphCutter(void *context, int32_t count, const int32_t *first_neighbour, const int32_t *neighbours,
                         int32_t parts, int32_t *part);

Topology topology_create(const Mesh *mesh, GraphCutter *cut, void *context);
Tables topology_tables(Topology *topology);
void topology_free(Topology *topology);

bool topology_adjacent(const Topology *topology, int32_t slot, int32_t other);
static inline Vec3 topology_point(const Topology *topology, int32_t slot) {
    return topology->mesh->points.items[topology->vertex_of_slot[slot]];
}

/* The polygon that each triangle was cut from, in a new array. */
int32_t *polygons_of_triangles(const Mesh *mesh);
/* The four corners in order, from one end of the side that two triangles share. False if they make no quad. */
bool quad_of_triangles(const Triangle halves[2], int32_t quad[4]);
