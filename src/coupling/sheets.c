#include "coupling/sheets.h"

#include "core/closest.h"

/* A patch lives for one slice and is searched a few times, so boxes around runs of faces beat building a tree. */
enum { RUN = 12 };

void sheets_clear(Sheets *sheets) {
    sheets->pieces.count = sheets->faces.count = sheets->face_bounds.count = sheets->run_bounds.count = 0;
    bvh_free(&sheets->tree);
    sheets->tree = (Bvh){0};
}

void sheets_free(Sheets *sheets) {
    sheets_clear(sheets);
    ARRAY_FREE(sheets->pieces);
    ARRAY_FREE(sheets->faces);
    ARRAY_FREE(sheets->face_bounds);
    ARRAY_FREE(sheets->run_bounds);
    ARRAY_FREE(sheets->near_pieces);
}

void sheets_announce(Sheets *sheets, int64_t patch, Box bounds, uint64_t groups) {
    ARRAY_PUSH(sheets->pieces, (Piece){.bounds = bounds, .groups = groups, .patch = patch, .first = -1});
}

static Box bounds_of(const ClothFace *face) {
    Box box = {face->from[0], face->from[0]};
    for (int corner = 0; corner < 3; corner++)
        box = box_with(box_with(box, face->from[corner]), face_corner(face, corner, 2));
    return box_grown(box, face->thickness);
}

/* Gives the piece all faces that have no bounds yet, and pads them to a whole run. */
static void claim_faces(Sheets *sheets, Piece *piece) {
    piece->first = sheets->face_bounds.count;
    piece->count = sheets->faces.count - piece->first;
    int64_t runs = (sheets->faces.count + RUN - 1) / RUN;
    ARRAY_RESIZE(sheets->faces, runs * RUN);
    ARRAY_RESIZE(sheets->face_bounds, runs * RUN);
    ARRAY_RESIZE(sheets->run_bounds, runs);
    for (int64_t run = piece->first / RUN; run < runs; run++) {
        Box all = box_empty();
        for (int64_t i = run * RUN; i < (run + 1) * RUN; i++) {
            Box box = i < piece->first + piece->count ? bounds_of(&sheets->faces.items[i]) : box_empty();
            sheets->face_bounds.items[i] = box;
            all = box_union(all, box);
        }
        sheets->run_bounds.items[run] = all;
    }
}

void sheets_add(Sheets *sheets, Box bounds, uint64_t groups, const ClothFace *faces, int64_t count) {
    sheets_announce(sheets, -1, bounds, groups);
    ARRAY_RESERVE(sheets->faces, sheets->faces.count + count);
    COPY(sheets->faces.items + sheets->faces.count, faces, count);
    sheets->faces.count += count;
    claim_faces(sheets, &sheets->pieces.items[sheets->pieces.count - 1]);
}

void sheets_index(Sheets *sheets) {
    if (sheets->tree.item_count == sheets->pieces.count) return;
    Box *boxes = NEW(Box, sheets->pieces.count);
    for (int64_t i = 0; i < sheets->pieces.count; i++) boxes[i] = sheets->pieces.items[i].bounds;
    bvh_free(&sheets->tree);
    sheets->tree = bvh_build(boxes, (int32_t)sheets->pieces.count);
    free(boxes);
}

void sheets_fetch(Sheets *sheets, Piece *piece) {
    if (piece->first >= 0) return;
    sheets->fetch(sheets->context, piece->patch, &sheets->faces);
    claim_faces(sheets, piece);
}

static void find_in_piece(const Sheets *sheets, const Piece *piece, Box box, Indices *faces) {
    for (int64_t first = piece->first; first < piece->first + piece->count; first += RUN) {
        if (!box_overlaps(sheets->run_bounds.items[first / RUN], box)) continue;
        for (int64_t i = first; i < first + RUN; i++)
            if (box_overlaps(sheets->face_bounds.items[i], box)) ARRAY_PUSH(*faces, (int32_t)i);
    }
}

void sheets_find(const SheetView *view, Box box, Indices *faces) {
    Sheets *sheets = view->sheets;
    faces->count = sheets->near_pieces.count = 0;
    bvh_overlaps(&sheets->tree, box, &sheets->near_pieces);
    ARRAY_EACH (index, sheets->near_pieces) {
        Piece *piece = &sheets->pieces.items[*index];
        if (!(piece->groups & view->groups) || !box_overlaps(piece->bounds, view->horizon)) continue;
        sheets_fetch(sheets, piece);
        find_in_piece(sheets, piece, box, faces);
    }
}

Vec3 face_point(const ClothFace *face, Vec3 weights, double time) {
    return triangle_point(face_corner(face, 0, time), face_corner(face, 1, time), face_corner(face, 2, time), weights);
}

double face_firmness(const ClothFace *face, Vec3 weights, double mass) {
    double ratio = 0;
    for (int corner = 0; corner < 3; corner++) {
        double weight = vec_axis(weights, corner);
        if (face->mass[corner] > 0) ratio += weight * weight * mass / face->mass[corner];
    }
    return 1 / MAX(ratio, 1);
}

bool face_precedes(const ClothFace *a, const ClothFace *b) {
    for (int corner = 0; corner < 3; corner++)
        if (a->vertex[corner] != b->vertex[corner]) return a->vertex[corner] < b->vertex[corner];
    return false;
}
