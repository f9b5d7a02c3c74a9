#include "cloth/tailor/shell.h"

#include "core/sets.h"
#include "core/sort.h"

/* A shell's open edges are shorter than this share of the root of its area; those of a garment laid flat are longer. */
static const double MOST_OPEN = 0.5;
static const double BACK_TO_BACK = -0.7; /* the cosine between paired faces, at most */
static const double LEAST_PAIRED_SHARE = 0.6, LEAST_SIDE_SHARE = 0.35, ISLAND_SHARE = 0.05;
/* Faces further apart than this many thicknesses are the two rims of a strap. */
static const double WIDEST_GAP = 3;
static const double HIGHEST_RIM = 1.5, WIDEST_RIM = 3.5; /* in thicknesses: of one face, and of all together */
enum { MOST_RIM_ROWS = 12 };

typedef struct {
    double area, open_length, volume; /* the volume's sign tells which way the faces point */
    Vec3 centre;
    double thickness;
    bool is_shell;
    double paired_area, kept_area, flat_area;
    int32_t kept_side;
} Piece;

typedef struct {
    Sheet *sheet;
    Fans fans;
    int32_t *part, piece_count;
    Piece *pieces;
    int32_t *partner; /* by triangle, or NONE; so are the next two */
    double *gap;
    bool *dropped;
} Shells;

static Piece *piece_of(const Shells *shells, int32_t t) {
    return &shells->pieces[shells->part[sheet_corner(shells->sheet, t, 0)]];
}

static Vec3 outward(const Shells *shells, int32_t t) {
    return vec_scale(vec_unit(sheet_normal(shells->sheet, t)), piece_of(shells, t)->volume < 0 ? -1 : 1);
}

static double side_length(const Sheet *sheet, int32_t t, int k) {
    return vec_distance(sheet->points.items[sheet_corner(sheet, t, k)],
                        sheet->points.items[sheet_corner(sheet, t, k + 1)]);
}

/* Returns whether any piece is closed, or nearly. */
static bool find_closed_pieces(const Shells *shells) {
    const Sheet *sheet = shells->sheet;
    for (int32_t t = 0; t < sheet->triangles.count; t++) piece_of(shells, t)->area += sheet_area(sheet, t);
    Ids open = sheet_open_sides(sheet);
    ARRAY_EACH (side, open)
        piece_of(shells, (int32_t)(*side / 3))->open_length +=
            side_length(sheet, (int32_t)(*side / 3), (int)(*side % 3));
    ARRAY_FREE(open);
    bool any = false;
    for (Piece *piece = shells->pieces; piece < shells->pieces + shells->piece_count; piece++)
        any |= piece->is_shell = piece->open_length < MOST_OPEN * sqrt(piece->area);
    return any;
}

static void measure_volumes(const Shells *shells) {
    const Sheet *sheet = shells->sheet;
    double *so_far = NEW(double, shells->piece_count);
    for (int32_t t = 0; t < sheet->triangles.count; t++) {
        Piece *piece = piece_of(shells, t);
        double area = so_far[piece - shells->pieces] += sheet_area(sheet, t);
        if (area > 0) piece->centre = vec_lerp(piece->centre, sheet_centre(sheet, t), sheet_area(sheet, t) / area);
    }
    for (int32_t t = 0; t < sheet->triangles.count; t++)
        piece_of(shells, t)->volume +=
            vec_dot(vec_sub(sheet_centre(sheet, t), piece_of(shells, t)->centre), sheet_normal(sheet, t));
    free(so_far);
}

static void pair_face(const Shells *shells, const Bvh *tree, int32_t t, double thickest, Indices *found) {
    const Sheet *sheet = shells->sheet;
    const Vec3 *points = sheet->points.items;
    Vec3 from = sheet_centre(sheet, t), normal = outward(shells, t), to = vec_along(from, normal, -thickest);
    found->count = 0;
    bvh_along(tree, from, to, 0, found);
    double nearest = INFINITY, share;
    ARRAY_EACH (other, *found) {
        const int32_t *corner = sheet->triangles.items[*other].corner;
        if (piece_of(shells, *other) != piece_of(shells, t) ||
            vec_dot(normal, outward(shells, *other)) > BACK_TO_BACK ||
            !segment_pierces_triangle(from, to, points[corner[0]], points[corner[1]], points[corner[2]], &share) ||
            share >= nearest)
            continue;
        nearest = share;
        shells->partner[t] = *other;
        shells->gap[t] = share * thickest;
    }
}

/* A piece's thickness is the median of its gaps, by area. */
static void measure_thickness(const Shells *shells) {
    int64_t count = shells->sheet->triangles.count;
    Keyed *order = NEW(Keyed, count);
    for (int32_t t = 0; t < count; t++) order[t] = (Keyed){sort_key_of(shells->gap[t]), t};
    sort_keyed(order, count);
    for (int64_t i = 0; i < count; i++) {
        int32_t t = (int32_t)order[i].value;
        Piece *piece = piece_of(shells, t);
        if (shells->partner[t] == NONE) continue;
        if (piece->paired_area < piece->area / 2) piece->thickness = shells->gap[t];
        if (shells->gap[t] > WIDEST_GAP * piece->thickness)
            shells->partner[t] = NONE;
        else
            piece->paired_area += sheet_area(shells->sheet, t);
    }
    for (Piece *piece = shells->pieces; piece < shells->pieces + shells->piece_count; piece++)
        piece->is_shell &= piece->paired_area > LEAST_PAIRED_SHARE * piece->area;
    free(order);
}

static void pair_faces(const Shells *shells, double thickest) {
    Bvh tree = sheet_tree(shells->sheet);
    Indices found = {0};
    for (int32_t t = 0; t < shells->sheet->triangles.count; t++) {
        shells->partner[t] = NONE;
        if (piece_of(shells, t)->is_shell) pair_face(shells, &tree, t, thickest, &found);
    }
    ARRAY_FREE(found);
    bvh_free(&tree);
    measure_thickness(shells);
}

/* Member 2t stands for face t's side, and 2t + 1 for the other. Links are taken surest first, and one that contradicts
 * those before it is left out. Returns the sets. */
static int32_t *sort_into_sides(const Shells *shells) {
    const Sheet *sheet = shells->sheet;
    ARRAY(Keyed) links = {0};
    for (int32_t t = 0; t < sheet->triangles.count; t++)
        for (int k = 0; k < 4 && piece_of(shells, t)->is_shell; k++) {
            bool opposite = k == 3;
            int32_t other = opposite ? shells->partner[t] : sheet_across(sheet, &shells->fans, t, k);
            if (other < (opposite ? 0 : t)) continue;
            double cosine = vec_dot(outward(shells, t), outward(shells, other));
            double doubt =
                opposite ? 1 + cosine + fabs(shells->gap[t] / piece_of(shells, t)->thickness - 1) : 1 - cosine;
            if (shells->partner[t] == NONE || shells->partner[other] == NONE) doubt += 1;
            ARRAY_PUSH(links, (Keyed){sort_key_of((float)doubt), (int64_t)t << 32 | (2 * other + opposite)});
        }
    sort_keyed(links.items, links.count);
    int32_t *sides = sets_create(2 * sheet->triangles.count);
    ARRAY_EACH (link, links) {
        int32_t own = 2 * (int32_t)(link->value >> 32), other = (int32_t)(link->value & INT32_MAX);
        if (set_root(sides, own) == set_root(sides, other ^ 1)) continue;
        sets_join(sides, own, other);
        sets_join(sides, own ^ 1, other ^ 1);
    }
    ARRAY_FREE(links);
    return sides;
}

static void drop_smaller_sides(const Shells *shells) {
    const Sheet *sheet = shells->sheet;
    int32_t *sides = sort_into_sides(shells);
    double *area = NEW(double, 2 * sheet->triangles.count);
    for (int32_t t = 0; t < sheet->triangles.count; t++) {
        Piece *piece = piece_of(shells, t);
        int32_t side = set_root(sides, 2 * t);
        area[side] += shells->partner[t] == NONE ? 0 : sheet_area(sheet, t);
        if (area[side] > piece->kept_area) piece->kept_area = area[side], piece->kept_side = side;
    }
    for (int32_t t = 0; t < sheet->triangles.count; t++) {
        Piece *piece = piece_of(shells, t);
        double share = piece->kept_area / piece->paired_area;
        piece->is_shell &= share > LEAST_SIDE_SHARE && share < 1 - LEAST_SIDE_SHARE;
        shells->dropped[t] = piece->is_shell && set_root(sides, 2 * t) != piece->kept_side;
    }
    free(area);
    free(sides);
}

/* Where a shell passes through itself, some faces are sorted wrongly. Each side is one connected whole, so islands of
 * the `dropped` faces, or else of the kept ones, go over to the side around them. */
static void absorb_islands(const Shells *shells, bool dropped) {
    const Sheet *sheet = shells->sheet;
    int32_t *islands = sets_create(sheet->triangles.count);
    for (int32_t t = 0; t < sheet->triangles.count; t++)
        for (int k = 0; k < 3; k++) {
            int32_t other = sheet_across(sheet, &shells->fans, t, k);
            if (other >= 0 && shells->dropped[other] == shells->dropped[t]) sets_join(islands, t, other);
        }
    double *area = NEW(double, sheet->triangles.count);
    for (int32_t t = 0; t < sheet->triangles.count; t++) area[set_root(islands, t)] += sheet_area(sheet, t);
    for (int32_t t = 0; t < sheet->triangles.count; t++) {
        const Piece *piece = piece_of(shells, t);
        if (piece->is_shell && shells->dropped[t] == dropped && area[set_root(islands, t)] < ISLAND_SHARE * piece->area)
            shells->dropped[t] = !dropped;
    }
    free(area);
    free(islands);
}

/* How far a face reaches in from the dropped side, if it is an unpaired one on the border that is no higher than the
 * shell is thick; else infinity. `depth` has the same for those dropped before it. */
static double depth_in_rim(const Shells *shells, const double *depth, int32_t t) {
    double least = INFINITY;
    if (shells->dropped[t] || shells->partner[t] != NONE || !piece_of(shells, t)->is_shell) return least;
    for (int k = 0; k < 3; k++) {
        int32_t other = sheet_across(shells->sheet, &shells->fans, t, k);
        double height = 2 * sheet_area(shells->sheet, t) / fmax(side_length(shells->sheet, t, k), 1e-12);
        if (other >= 0 && shells->dropped[other] && height <= HIGHEST_RIM * piece_of(shells, t)->thickness)
            least = fmin(least, depth[other] + height);
    }
    return least;
}

static void peel_rims(const Shells *shells) {
    double *depth = NEW(double, shells->sheet->triangles.count);
    for (int row = 0; row < MOST_RIM_ROWS; row++)
        for (int32_t t = 0; t < shells->sheet->triangles.count; t++) {
            double own = depth_in_rim(shells, depth, t);
            if (own > WIDEST_RIM * piece_of(shells, t)->thickness) continue;
            depth[t] = own;
            shells->dropped[t] = true;
        }
    free(depth);
}

static Vec3 middle_of(const Shells *shells, int32_t vertex) {
    Vec3 normal = {0};
    double gap = 0; /* the widest, since a ray can stop short at another layer */
    EACH_IN_FAN(t, &shells->fans, vertex) {
        if (shells->partner[*t] == NONE) continue;
        normal = vec_add(normal, outward(shells, *t));
        gap = fmax(gap, shells->gap[*t]);
    }
    return vec_along(shells->sheet->points.items[vertex], vec_unit(normal), -gap / 2);
}

/* In a new block. A cord would shrink to its axis, and so is no shell. */
static Vec3 *find_middles(const Shells *shells) {
    const Sheet *sheet = shells->sheet;
    Vec3 *middles = NEW(Vec3, sheet->points.count);
    for (int32_t v = 0; v < sheet->points.count; v++) middles[v] = middle_of(shells, v);
    for (int32_t t = 0; t < sheet->triangles.count; t++)
        if (!shells->dropped[t])
            piece_of(shells, t)->flat_area += vec_length(normal_of(middles, sheet->triangles.items[t])) / 2;
    for (Piece *piece = shells->pieces; piece < shells->pieces + shells->piece_count; piece++)
        piece->is_shell &= piece->flat_area > piece->kept_area / 2;
    return middles;
}

static double keep_middle_sheets(const Shells *shells, int32_t *twin) {
    Sheet *sheet = shells->sheet;
    Vec3 *middles = find_middles(shells);
    const Piece *largest = NULL;
    for (int32_t t = 0; t < sheet->triangles.count; t++) {
        const Piece *piece = piece_of(shells, t);
        shells->dropped[t] &= piece->is_shell;
        if (!piece->is_shell) continue;
        if (!largest || piece->area > largest->area) largest = piece;
        int32_t partner = shells->partner[t];
        for (int k = 0; k < 3; k++) {
            int32_t vertex = sheet_corner(sheet, t, k);
            sheet->points.items[vertex] = middles[vertex];
            if (shells->dropped[t] && partner != NONE && !shells->dropped[partner])
                twin[vertex] = sheet_corner(sheet, partner, 0);
        }
    }
    sheet_drop(sheet, shells->dropped);
    free(middles);
    return largest ? largest->thickness : 0;
}

static Shells shells_create(Sheet *sheet) {
    Shells shells = {.sheet = sheet};
    shells.part = sheet_parts(sheet, &shells.piece_count);
    shells.pieces = NEW(Piece, shells.piece_count);
    return shells;
}

static void shells_free(Shells *shells) {
    fans_free(&shells->fans);
    void *blocks[] = {shells->part, shells->pieces, shells->partner, shells->gap, shells->dropped};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

bool sheet_has_closed_piece(const Sheet *sheet) {
    Sheet view = *sheet;
    Shells shells = shells_create(&view);
    bool any = find_closed_pieces(&shells);
    shells_free(&shells);
    return any;
}

double sheet_flatten_shells(Sheet *sheet, double thickest, int32_t *twin) {
    Shells shells = shells_create(sheet);
    double thickness = 0;
    if (thickest > 0 && find_closed_pieces(&shells)) {
        shells.fans = fans_create(sheet->triangles, sheet->points.count);
        measure_volumes(&shells);
        shells.partner = NEW(int32_t, sheet->triangles.count);
        shells.gap = NEW(double, sheet->triangles.count);
        shells.dropped = NEW(bool, sheet->triangles.count);
        pair_faces(&shells, thickest);
        drop_smaller_sides(&shells);
        absorb_islands(&shells, false);
        absorb_islands(&shells, true);
        peel_rims(&shells);
        thickness = keep_middle_sheets(&shells, twin);
    }
    shells_free(&shells);
    return thickness;
}
