/* Contacts of the cloth's faces and edges with solids. Planes keep vertices out (cloth/solids/query.h); these keep out
 * what could pass between the vertices, such as a knee, a finger or a blade.
 *
 * A contact is a moving plane for one point of a triangle. The rank that owns the triangle's patch finds and relaxes
 * it, and reports what it does to ghost corners. Contacts are relaxed together and summed in integers, so neither
 * their order nor the rank matters. */
#pragma once

#include "cloth/collision/columns.h"
#include "cloth/collision/sums.h"
#include "cloth/solids/query.h"

/* Faces keep this share of the clearance that vertices keep, so cloth on a smooth solid needs no face contacts. */
#define FACE_CLEARANCE 0.5f
/* The least weight that a contact's corners which are not pinned must have. With less, it would lever them far out. */
#define LEAST_YIELDING 0.3f

/* The point that has moved by `d` after a share `s` of the step must keep gap + normal . (d - s * motion) >= 0. A gap
 * that starts negative is closed over a few steps. */
enum {
    FACE_ROW,                      /* three columns: the corners */
    FACE_WEIGHT = FACE_ROW + 3,    /* three: of the corners */
    FACE_NORMAL = FACE_WEIGHT + 3, /* three */
    FACE_MOTION = FACE_NORMAL + 3, /* three */
    FACE_GAP = FACE_MOTION + 3,
    FACE_FRICTION,
    FACE_GRIP, /* the most metres by which friction holds the point back in a pass */
    FACE_COLUMNS
};

/* What the search for face contacts needs to know of a vertex, beside its position. Room is what a plane leaves once
 * the vertex has made its `move`. */
typedef struct {
    Row move;       /* as expected, but kept off solids; w is the least room that any plane leaves, at most NO_PLANE */
    Row base;       /* worn cloth: the normal of its base skin, or zero; w is the room that this leaves */
    float skin_gap; /* worn cloth: what it keeps from its wearer */
    float encloses; /* worn cloth: 1 if the garment goes all around its base skin, else 0 */
    float yields;   /* 0 while pinned, else 1 */
    float gap;      /* the least that any plane has at the start */
} FaceCorner;

/* A block of triangles at the start of a step, relative to its query's origin. */
typedef struct {
    Row low, high;
    Row move; /* about the mean of its corners' */
} FaceBounds;

/* One patch's triangles, as solids are asked about them. */
typedef struct {
    Vec3 origin;         /* near the patch, and the same on any rank */
    FixedRow origin_row; /* the same point */
    const FixedRow *start;
    const FaceCorner *corners; /* by row, as `start` is */
    const FeatureBlock *blocks;
    const uint16_t *used_lanes;
    int32_t block_count;
    Box bounds;                     /* for colliders, in the world: holds the triangles at both ends of their move */
    const FaceBounds *block_bounds; /* for skin */
    float pass_seconds;
    float thickness;
    Columns *contacts; /* gets what is found */
} FaceQuery;

/* `plane` and `surface` are as in SolidPlanes. */
void face_contacts_add(Columns *contacts, const int32_t *rows, Vec3 weights, Row plane, Row surface);
/* Gives the rows of all corners the state ROW_WANTED. */
void face_contacts_want_rows(const Columns *contacts, uint8_t *states);

/* Sets the query's bounds, from the vertices of its patch and their neighbours. */
SIMD_DECLARE(void, faces_bound_query, FaceQuery *query, const IslandLayout *layout, const IslandPatch *patch);
/* Fills in bounds for each of the query's blocks. */
SIMD_DECLARE(void, faces_bound_blocks, const FaceQuery *query, FaceBounds *bounds);

/* Adds one pass to the sums, for moves that have come a share of the way through the step. It closes the share `mended`
 * of each overlap that was there at the start. Returns whether any contact pushed. The table must be padded. */
SIMD_DECLARE(bool, faces_relax, RowSums sums, const Columns *contacts, const Row *move, float share, float mended);
/* After a collision substep that is a share of the step: makes the gaps count from its end. */
SIMD_DECLARE(void, faces_carry_on, const Columns *contacts, const Row *move, float share);
/* Moves the vertices of some batches of owned rows, given by their first, by their sums, and clears those. */
SIMD_DECLARE(void, faces_apply, Indices batches, Row *move, RowSums sums);
