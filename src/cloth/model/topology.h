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

/* The rim is the vertices of other patches that are one edge away. It only widens the patch's bounds. */
typedef enum { FEATURE_VERTEX, FEATURE_EDGE, FEATURE_TRIANGLE, FEATURE_RIM, FEATURE_KINDS } FeatureKind;

static inline int feature_corners(FeatureKind kind) { return kind == FEATURE_RIM ? 1 : (int)kind + 1; }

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
    int32_t first_border, border_count;
    int32_t first_point; /* in faces_at */
} Patch;

/* For each lane of one block, the lanes of another that it makes no pair with: those that share a vertex with it, and
 * within one block those that do not come later. The topology's first two are for blocks that share nothing, and for a
 * block against itself with no regard to vertices. */
typedef struct {
    uint16_t of[BATCH];
} ExcludedLanes;

enum { MOST_TABULATED_BLOCKS = 64 };

/* The blocks of one patch and kind that share a vertex with some block, a bit each. Their ExcludedLanes follow each
 * other. */
typedef struct {
    uint64_t blocks;
    int32_t first_excluded;
} AdjacentBlocks;

/* Toward a patch nearby, or itself: the AdjacentBlocks of a patch's first blocks, or NONE. */
typedef struct {
    int32_t patch, first_of_vertices, first_of_edges;
} PatchBorder;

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
    /* For each lane of a patch's blocks of vertices and then of its rim, the patch's blocks that have that vertex. Bit
     * i % 32 stands for the i-th of edges in the lower half, and of triangles in the upper. */
    ARRAY(uint64_t) faces_at;
    ARRAY(PatchBorder) borders;
    ARRAY(AdjacentBlocks) adjacent_blocks;
    ARRAY(ExcludedLanes) excluded_lanes;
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

/* Fills in the blocks of a topology that has its patches and edges. */
void topology_make_blocks(Topology *topology);
/* Then its borders. */
void topology_find_adjacent_blocks(Topology *topology);
/* For each of a patch's blocks of vertices, those of the other's triangles; or for its edges, those of the other's, if
 * that is no earlier patch. NULL for patches that lie apart, and for some around a vertex with very many edges. */
const AdjacentBlocks *topology_adjacent_blocks(const Topology *topology, int32_t patch, FeatureKind kind,
                                               int32_t other);
