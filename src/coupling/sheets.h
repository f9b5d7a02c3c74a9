/* The cloth as particles meet it in one slice: pieces whose triangles move in straight lines. Times are shares of the
 * slice, 0 at its start and 1 at its end; beyond that the motion carries on. */
#pragma once

#include "core/bvh.h"
#include "coupling/face.h"

/* One patch of cloth. Its triangles are fetched when a particle first comes near. */
typedef struct {
    Box bounds;
    uint64_t groups;
    int64_t patch;
    int64_t first, count; /* in `faces`; `first` is negative until they are there */
} Piece;

typedef struct {
    ARRAY(Piece) pieces;
    Bvh tree; /* over the pieces */
    ClothFaces faces;
    ARRAY(Box) face_bounds, run_bounds; /* of each face, and of each run of consecutive faces */
    Indices near_pieces;
    void (*fetch)(const void *context, int64_t patch, ClothFaces *faces); /* appends a patch's triangles */
    const void *context;
} Sheets;

/* Drops all pieces, and keeps the memory. */
void sheets_clear(Sheets *sheets);
void sheets_free(Sheets *sheets);

/* A piece that `fetch` knows. */
void sheets_announce(Sheets *sheets, int64_t patch, Box bounds, uint64_t groups);
/* A piece with its triangles. */
void sheets_add(Sheets *sheets, Box bounds, uint64_t groups, const ClothFace *faces, int64_t count);
/* Call after adding pieces, and before any search. */
void sheets_index(Sheets *sheets);

/* Fetches the piece's triangles, unless they are there. This may move `faces`. */
void sheets_fetch(Sheets *sheets, Piece *piece);

/* What one particle may meet: the pieces in its groups that overlap its `horizon`. Its rank is sure to have those, and
 * may have others, which it must not see. */
typedef struct {
    Sheets *sheets;
    uint64_t groups;
    Box horizon;
} SheetView;

/* Replaces `faces` by those in view that, with their thickness, may enter `box` in this slice or the next. Their order
 * depends on the ranks. This may move the sheets' `faces`. */
void sheets_find(const SheetView *view, Box box, Indices *faces);

static inline Vec3 face_corner(const ClothFace *face, int corner, double time) {
    return time == 1 ? face->to[corner] : vec_lerp(face->from[corner], face->to[corner], time);
}

Vec3 face_point(const ClothFace *face, Vec3 weights, double time);
/* How far a point of the triangle can stand in for a wall against a particle of `mass`: 1 if it weighed as much in its
 * last step, or is pinned. */
double face_firmness(const ClothFace *face, Vec3 weights, double mass);
/* An order of triangles that does not depend on the ranks, to break ties. */
bool face_precedes(const ClothFace *a, const ClothFace *b);
