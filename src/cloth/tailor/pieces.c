#include "cloth/tailor/pieces.h"

#include "core/sort.h"

static const double SMALL_SHARE = 0.05;
/* A piece rides only on one that is this many times its size, so that the strips of a fringe all stay cloth. */
static const double HOST_RATIO = 2;

typedef struct {
    const Sheet *sheet;
    const int32_t *part;
    const LoosePiece *pieces;
    double least_share; /* of a host for the piece at hand */
} HostSearch;

static double distance_to_host(const void *context, int32_t triangle, Vec3 point) {
    const HostSearch *search = context;
    bool is_host =
        search->pieces[search->part[sheet_corner(search->sheet, triangle, 0)]].area_share >= search->least_share;
    return is_host ? sheet_distance(search->sheet, triangle, point) : INFINITY;
}

static int32_t *number_pieces(const Sheet *sheet, VertexPairs sewn, int32_t *count) {
    if (!sewn.count) return sheet_parts(sheet, count);
    Sheet joined = sheet_copy(sheet);
    ARRAY_EACH (pair, sewn) ARRAY_PUSH(joined.triangles, (Triangle){{pair->a, pair->b, pair->b}});
    int32_t *part = sheet_parts(&joined, count);
    sheet_free(&joined);
    return part;
}

static LoosePiece *measure_pieces(const Sheet *sheet, const int32_t *part, int32_t count) {
    LoosePiece *pieces = NEW(LoosePiece, count);
    double total = 0;
    for (int32_t t = 0; t < sheet->triangles.count; t++) {
        double area = sheet_area(sheet, t);
        pieces[part[sheet_corner(sheet, t, 0)]].area_share += area;
        total += area;
    }
    for (int32_t p = 0; p < count; p++) pieces[p].area_share = total > 0 ? pieces[p].area_share / total : 0;
    for (int32_t v = 0; v < sheet->points.count; v++)
        if (part[v] != NONE && !pieces[part[v]].vertices++) pieces[part[v]].first_vertex = v;
    return pieces;
}

static bool *mark_riders(const Sheet *sheet, const int32_t *part, LoosePiece *pieces, double reach) {
    Bvh tree = {0};
    bool any = false;
    for (int32_t v = 0; v < sheet->points.count; v++) {
        LoosePiece *piece = part[v] == NONE ? NULL : &pieces[part[v]];
        if (!piece || piece->rides || piece->area_share >= SMALL_SHARE) continue;
        if (!tree.node_count) tree = sheet_tree(sheet);
        HostSearch search = {sheet, part, pieces, fmax(HOST_RATIO * piece->area_share, 1e-12)};
        any |= piece->rides =
            bvh_nearest(&tree, sheet->points.items[v], distance_to_host, &search, &(double){reach}) >= 0;
    }
    bvh_free(&tree);
    if (!any) return NULL;
    bool *rides = NEW(bool, sheet->points.count);
    for (int32_t v = 0; v < sheet->points.count; v++) rides[v] = part[v] != NONE && pieces[part[v]].rides;
    return rides;
}

bool *find_riders(const Sheet *sheet, VertexPairs sewn, double reach, Tailoring *tailoring) {
    int32_t count, *part = number_pieces(sheet, sewn, &count);
    LoosePiece *pieces = measure_pieces(sheet, part, count);
    bool *rides = count > 1 && reach > 0 ? mark_riders(sheet, part, pieces, reach) : NULL;
    Keyed *order = NEW(Keyed, count);
    for (int32_t p = 0; p < count; p++) order[p] = (Keyed){sort_key_of(-pieces[p].area_share), p};
    sort_keyed(order, count);
    for (int32_t p = 0; p < count; p++) ARRAY_PUSH(tailoring->pieces, pieces[order[p].value]);
    free(order);
    free(pieces);
    free(part);
    return rides;
}
