/* The broad phase finds the pairs of features whose swept boxes come within the search range of each other.
 *
 * Boxes are integers, so the answer is exact. There are three levels (patches, blocks and leaves), and the last two are
 * tested a vector at a time. The leaves that pass, and then their features, are tried along some slanted axes. Leaves
 * that share a vertex always would pass, so they are cleared together where the cloth around it lies open. After the
 * first search of a step, only flagged rows are searched again: those that have strayed from the motion that was
 * searched. */
#pragma once

#include "cloth/collision/pairs.h"
#include "cloth/state/state.h"
#include "core/bvh.h"

/* A box that moves linearly: [start or end of the step][axis]. Motion that two of them share cancels. */
typedef struct {
    Quad low[2], high[2];
} MovingBox;

/* Bounds, along each axis, on how far some rows move. */
typedef struct {
    Quad low, high;
} Drift;

/* Below the patches, boxes are coarse: they are rounded to 16 bits that wrap. Along one axis, the high end is in the
 * upper half of this, and minus the low end in the lower. */
typedef uint32_t CoarseRange;

/* The moving boxes of up to BATCH blocks of one patch, a lane each. */
typedef struct {
    _Alignas(64) CoarseRange ranges[2][3][BATCH];
    int32_t first_block;
    uint16_t used, flagged, too_large; /* lanes, as in BlockBounds */
} BlockGroup;

/* Up to BATCH leaves of one patch, a lane each. */
typedef struct {
    int32_t corner[4][BATCH];
    LeafShape shape[BATCH];
    CoarseRange ranges[3][BATCH]; /* where they are during the step, seen from a frame that moves with the block */
} LeafBlock;

typedef struct {
    CoarseRange ranges[3], motion[3]; /* around all its leaves, and the motion of their frame */
    uint16_t used, flagged;           /* lanes: with a leaf, and with one that has a flagged row */
    /* Lanes whose star at each corner has room for twice the leaf's own straying; and those for which all four have, or
     * that have not strayed. */
    uint16_t open[4], calm;
    uint32_t signs; /* the bits of a sum of ranges that say "apart"; none if it is too large for that to be trusted */
    const FeatureBlock *wings;
} BlockBounds;

/* Boxes fit slanted cloth badly, so the pairs that they let through are tried along more axes. The parts of one add up
 * to three at most. */
enum { SLANTED_AXES = 16 };
static const int32_t SLANTED_AXIS[3][SLANTED_AXES] = {{1, 0, 0, 1, 1, 1, -1, 1, 1, 0, 0, 1, 1, 2, -1, 1},
                                                      {0, 1, 0, 1, 1, -1, 1, 1, -1, 1, 1, 0, 0, 0, 0, 2},
                                                      {0, 0, 1, 1, -1, 1, 1, 0, 0, 1, -1, 1, -1, 1, 2, 0}};
/* Where a row is along those during the step, in units of two coarse ones, which wrap. */
typedef struct {
    int16_t start[SLANTED_AXES], minus_end[SLANTED_AXES];
} SlantRow;

/* What is known of a vertex's star, in units of 2^STAR_SHIFT fixed ones; see broad_phase_open_stars. */
enum { STAR_SHIFT = 10 };
typedef struct {
    uint16_t strayed; /* how far at most the vertex's end has moved since the search of all rows */
    uint16_t room;    /* by how much its star was out of range then, or 0 if that is not known */
} StarRow;

/* Each pair of patches across a border is taken by one of its two owners. Their shares of such pairs add up to this. */
enum { WHOLE_SHARE = 1024 };

typedef struct {
    int32_t first_group, end_group, first_block, end_block;
    int32_t first_points, point_blocks; /* in `points` */
    /* Blocks with rows that have moved since they were fitted: bit i % 32 for the i-th of its points, and of its
     * leaves. */
    uint32_t stale_points, stale_leaves;
    Drift last, ahead;     /* of its rows, since they were `earlier` and in this step */
    MovingBox box;         /* around all that was searched in this step */
    MovingBox flagged_box; /* around its flagged blocks, unless all were fitted */
    Box bounds;            /* the same, at rest and in metres */
    Box observed;          /* of all searches of the slice */
    double work;           /* what its pairs have cost, in vertices */
    int32_t share;         /* how many in WHOLE_SHARE of a ghost's pairs with owned patches this rank takes */
    uint32_t marks;        /* of all its vertices together */
    bool too_large;        /* for its slants to be trusted */
    bool flagged;          /* one of its vertices is flagged */
    bool has_flagged_blocks;
} PatchBounds;

typedef struct {
    int32_t row[BATCH];
} PointRows;

/* A zeroed one is ready for broad_phase_reset. */
typedef struct {
    /* By row. */
    ARRAY(FixedRow) end;         /* the end of the move as last searched; w is all ones if the row is flagged, else 0 */
    ARRAY(uint8_t) flags;        /* the same flags, for loops that read nothing else */
    ARRAY(uint32_t) searched_in; /* the last search that flagged it */
    ARRAY(StarRow) stars;
    ARRAY(SlantRow) slants;
    bool flagged;    /* some owned row is flagged */
    uint32_t search; /* counted from the last one of all rows */

    ARRAY(PatchBounds) patches;
    bool needs_tree;         /* it has too many patches to try all pairs */
    Bvh patch_tree;          /* built by the slice's first search, and refitted by the others */
    ARRAY(PointRows) points; /* the blocks of vertices and then of the rim of each patch, close together */
    ARRAY(BlockGroup) groups;
    ARRAY(BlockBounds) blocks;
    ARRAY(LeafBlock) leaves;
    bool fitted_all;     /* in the last search */
    uint64_t layout_key; /* the same for layouts with the same rows and search ranges */
    int coarse_shift;    /* the bits of a position that coarse boxes leave out */
} BroadPhase;

void broad_phase_reset(BroadPhase *broad, const IslandLayout *layout);
void broad_phase_free(BroadPhase *broad);

/* At most 16, or slants would wrap later than positions do. */
static inline int slant_shift(const BroadPhase *broad) { return broad->coarse_shift + 1; }

/* Flags a row whose end has moved by some metres. */
static inline void broad_phase_note_stray(const BroadPhase *broad, int64_t row, float metres) {
    StarRow *star = &broad->stars.items[row];
    star->strayed = (uint16_t)MIN(star->strayed + metres * (FIXED_PER_METRE / (1 << STAR_SHIFT)) + 1.5f, UINT16_MAX);
    broad->flags.items[row] = 1;
    broad->searched_in.items[row] = broad->search;
}

static inline bool batch_is_flagged(const uint8_t *flags) {
    uint64_t halves[2];
    memcpy(halves, flags, sizeof halves);
    return halves[0] | halves[1];
}

/* Two moving boxes are apart if one face parts them both at the start and at the end. */
static inline bool moving_boxes_meet(const MovingBox *a, const MovingBox *b) {
    Quad apart =
        ((a->high[0] - b->low[0]) & (a->high[1] - b->low[1])) | ((b->high[0] - a->low[0]) & (b->high[1] - a->low[1]));
    return (int32_t)(apart[0] | apart[1] | apart[2]) >= 0;
}

/* Sets `end` from the move, and flags the owned rows that need a search: all, or those that have strayed beyond both
 * their slack and `least_stray`. Their rows of `end` must then reach their ghosts. */
SIMD_DECLARE(void, broad_phase_flag_rows, BroadPhase *broad, const IslandLayout *layout, const IslandState *state,
             bool all, float least_stray);
/* Flags the ghosts in their owners' reports of `end`, and no others. */
void broad_phase_flag_ghosts(BroadPhase *broad, const IslandLayout *layout, RowReports ends);

/* Fits the patches' boxes to `start` and `end`, and lists the pairs of patches that meet, of which at least one is
 * flagged, and that this rank takes. The lower id comes first, and a patch meets itself. The caller frees the list.
 * With `fit_all` and `earlier` start rows, which may be NULL, it also finds their drifts. */
BvhPairs broad_phase_pair_patches(BroadPhase *broad, const IslandLayout *layout, const IslandState *state, bool fit_all,
                                  const FixedRow *earlier);
/* Its part for one patch. */
SIMD_DECLARE(void, broad_phase_fit_patch, BroadPhase *broad, const IslandLayout *layout, const IslandState *state,
             int32_t patch, const FixedRow *earlier);

/* After that with `fit_all`, and for any patches: finds the room in the stars of a patch's vertices. That is how far
 * out of range all features of the leaves at a vertex are sure to stay, if they share no vertex. That only saves work,
 * in blocks that are fitted afterwards. */
SIMD_DECLARE(void, broad_phase_open_stars, BroadPhase *broad, const IslandLayout *layout, const IslandState *state,
             int32_t patch);

/* Before the searches below, for both patches of each pair: fits the blocks and slants that need it. */
SIMD_DECLARE(void, broad_phase_fit_blocks, BroadPhase *broad, const IslandLayout *layout, const IslandState *state,
             int32_t patch);

/* Some pairs of patches, all from the same two garments. */
enum { MOST_PATCH_PAIRS = 16 };
typedef struct {
    BvhPair items[MOST_PATCH_PAIRS];
    int64_t hits[MOST_PATCH_PAIRS]; /* a search adds the leaves of each whose boxes met some */
    int count;
    float margin; /* metres to search beyond the range */
} PatchPairs;

/* With the margin. */
float patch_pairs_range(const IslandLayout *layout, const PatchPairs *patches);

/* The pairs between two garments: of edges, of a vertex of the first with a triangle of the second, and the other way
 * round. Within one garment the last is empty. */
enum { LIST_EDGES, LIST_VERTICES, LIST_SWAPPED, PAIR_LISTS };

static inline PairKind kind_of_list(int which) { return which == LIST_EDGES ? PAIR_EDGE_EDGE : PAIR_VERTEX_TRIANGLE; }

/* Replaces `candidates` by the pairs of a feature of each patch that share no vertex, and of which at least one has a
 * flagged row. Each comes once, and with its rows in an order that the meshes fix. */
SIMD_DECLARE(void, broad_phase_find_pairs, Columns candidates[PAIR_LISTS], const BroadPhase *broad,
             const IslandLayout *layout, PatchPairs *patches);

/* The rows of an edge's ends, of the far corners of its triangles or else an end, and of a triangle. */
enum { PIERCING_FACE = 4, PIERCING_COLUMNS = PIERCING_FACE + 3 };

/* The same for an edge of either patch and a triangle of the other, which both have a flagged row. */
SIMD_DECLARE(void, broad_phase_find_piercings, Columns *candidates, const BroadPhase *broad, const IslandLayout *layout,
             BvhPair patches);
