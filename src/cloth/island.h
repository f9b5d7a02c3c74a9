/* The cloth that one rank steps together: garments that may touch during a slice of time, as owned vertices and ghosts
 * of other ranks' vertices. It is scratch, filled for each slice.
 *
 * Every rule of the solver concerns one vertex or one pair, and every sum is of integers. So what happens to a
 * vertex never depends on what else is in the island, on the order of anything in it, or on which rank takes a pair.
 * Each pair of patches is taken by one rank, which reports what it does to ghosts to their owners. */
#pragma once

#include "cloth/columns.h"
#include "cloth/fixed.h"
#include "cloth/piece.h"
#include "core/bvh.h"
#include "core/rows.h"

static inline Vec3 lanes_get(const Lanes3 *lanes, int lane) {
    return (Vec3){lanes->x[lane], lanes->y[lane], lanes->z[lane]};
}

static inline void lanes_set(Lanes3 *lanes, int lane, Vec3 value) {
    lanes->x[lane] = (float)value.x;
    lanes->y[lane] = (float)value.y;
    lanes->z[lane] = (float)value.z;
}

/* See cloth/touch.h. */
typedef struct {
    Lanes3 normal, motion;
    float gap[BATCH], friction[BATCH];
} PlaneLanes;

typedef enum { STILL_PLANES, MOVING_PLANES } Planes;

/* Owned vertices. */
typedef struct {
    Lanes3 velocity;
    Lanes3 moved;              /* since the start of the step */
    Lanes3 acceleration;       /* the pull and the air's drag */
    float inverse_mass[BATCH]; /* 0 while pinned */
    Lanes3 push;               /* motion that only mends an overlap, and so gives no speed */
    Lanes3 pull, wind;         /* the acceleration from gravity and loads, and the air's velocity */
    float free_inverse_mass[BATCH];
    float area[BATCH];
    float sharers[BATCH]; /* how many contacts split the vertex's mass between them */
    PlaneLanes planes[2];
    _Alignas(64) int32_t first_row;
    uint16_t plane_lanes[2][2]; /* [still or moving][plane]: the lanes that have one */
} VertexBatch;

/* A box that moves linearly: [start or end of the step][axis]. Motion that two of them share cancels. */
typedef struct {
    Quad low[2], high[2];
} MovingBox;

/* Below the patches, boxes are coarse: they are rounded to 16 bits that wrap. Along one axis, the high end is in the
 * upper half of this, and minus the low end in the lower. */
typedef uint32_t CoarseSpan;

/* The moving boxes of up to BATCH blocks of one patch and kind, a lane each. */
typedef struct {
    _Alignas(64) CoarseSpan spans[2][3][BATCH];
    int32_t first_block;
    uint16_t used, flagged, too_large; /* lanes, as in BlockState */
} BlockGroup;

/* Where features are during the step, seen from a frame that moves with their block: [axis][lane]. */
typedef struct {
    CoarseSpan spans[3][BATCH];
} FeatureBoxes;

typedef struct {
    CoarseSpan spans[3], motion[3]; /* around all its features, and the motion of their frame */
    uint16_t used, flagged;         /* lanes: with a feature, and with one that has a flagged row */
    uint32_t signs; /* the bits of a sum of spans that say "apart"; none if it is too large for that to be trusted */
} BlockState;

typedef struct {
    const Fabric *fabric;
    const Piece *piece; /* NULL if it is all ghosts */
    int64_t id;
    int64_t agent; /* or NONE */
    Groups groups;
    float scale;
    int32_t first_row, first_ghost, end_row; /* each starts a batch */
    int32_t first_batch, first_patch;
} IslandGarment;

/* Two ranks' shares of the pairs between them add up to this. */
enum { WHOLE_SHARE = 1024 };

typedef struct {
    int64_t id;
    int32_t garment;
    int32_t first_block[FEATURE_KINDS + 1], first_group[FEATURE_KINDS + 1];
    int32_t first_row, row_count; /* of an owned patch; no rows for a ghost */
    FixedPoint anchor;            /* a point near it */
    MovingBox box;                /* around all that was searched in this step */
    Box bounds;                   /* the same, at rest and in metres */
    Box observed;                 /* of all searches */
    double work;
    int32_t share;  /* how many in WHOLE_SHARE of a ghost's pairs with owned patches this rank takes */
    bool too_large; /* for its box to be compared with coarse ones */
    bool has_ghost; /* among its rows */
    int stale;      /* the refits since its edges and triangles were fitted; one of all rows counts twice */
    bool flagged;   /* one of its vertices is flagged */
    uint32_t marks; /* of all its vertices together */
} IslandPatch;

/* What a vertex carries from step to step in the w of its start row. */
enum {
    MARK_TANGLED = 1,    /* it belongs to an edge and a triangle that cross, or may do so */
    MARK_SIDE_AGE = 0xfe /* steps left for which the upper three bytes give the way back to its own side */
};

typedef enum { PAIR_VERTEX_TRIANGLE, PAIR_EDGE_EDGE, PAIR_KINDS } PairKind;

/* How many of a pair's four vertices make its first feature. */
static inline int pair_first_corners(PairKind kind) { return (int)kind + 1; }

typedef struct {
    const SelfCollision *settings;
    Simd simd;
    bool agents_meet;           /* not during the pre-roll */
    bool flagged;               /* some owned row is flagged */
    bool masses_split;          /* some vertex may have sharers other than 1 */
    bool marked, ghosts_marked; /* some owned row, or some ghost, may have a mark in `start` */

    ARRAY(IslandGarment) garments;
    ARRAY(IslandPatch) patches; /* in ascending id */
    ARRAY(VertexBatch) batches;
    Bvh patch_tree; /* built by the first search, and refitted by the others */

    /* By row, in whole batches. */
    ARRAY(FixedRow) start; /* w: marks */
    ARRAY(Row) move;       /* from the start; w: inverse mass, times the sharers during contact passes */
    ARRAY(FixedRow) end;   /* the end of the move as last searched; w: flagged for the next search */
    ARRAY(FixedRow) sums;  /* what contacts add to the move; w: their weight */
    ARRAY(Row) rest;       /* w: friction */
    ARRAY(uint8_t) flags;  /* as in `end`, for loops that read nothing else */
    ARRAY(float) slack;    /* how far the move may stray from what was searched */
    Bytes in_contact;      /* ROW_WANTED once a border contact has read it since the first search */
    Indices slot, garment_of_row;

    /* By block. */
    ARRAY(FeatureBlock) blocks;
    ARRAY(BlockState) block_states;
    ARRAY(FeatureBoxes) feature_boxes;
    ARRAY(BlockGroup) groups;
    int coarse_shift; /* the bits of a position that coarse boxes leave out */

    Columns watched[PAIR_KINDS];         /* all pairs that come within the search range */
    Columns contacts[PARTS][PAIR_KINDS]; /* those of them that repel */
    Columns candidates, near, unsure;
} Island;

static inline VertexBatch *island_batch(const Island *island, const IslandGarment *garment, int32_t piece_row) {
    return &island->batches.items[garment->first_batch + piece_row / BATCH];
}

static inline const IslandGarment *island_garment_of(const Island *island, int32_t row) {
    return &island->garments.items[island->garment_of_row.items[row]];
}

static inline bool island_owns(const Island *island, int32_t row) {
    return row < island_garment_of(island, row)->first_ghost;
}

static inline FixedRow reported_row(const RowReport *report) {
    return (FixedRow){report->words[0], report->words[1], report->words[2], report->words[3]};
}

/* Adds other ranks' reports of their `sums` to this island's. */
void island_add_sums(Island *island, RowReports sums);
/* Sets `marked`. */
void island_note_marks(Island *island);
/* Gives the ghosts the marks in their owners' reports of `start`; the others have none. */
void island_set_marks(Island *island, RowReports starts);

/* Half of the search range between two vertices of this garment. */
float island_reach(const Island *island, const IslandGarment *garment);

/* Filling: island_clear; each garment's island_add_garment, then its ghost rows and patches; island_finish. */
void island_clear(Island *island);
void island_add_garment(Island *island, IslandGarment garment);
/* `row_of_slot` holds one more than the rows of the last garment's slots, 0 for those not there. Adds the rows that it
 * lacks. */
void island_add_patch(Island *island, int64_t id, int32_t patch, int32_t *row_of_slot);
/* Leaves the start rows, the anchors and the batches' velocity, pull, wind and mass to be set. */
void island_finish(Island *island);
void island_free(Island *island);
