/* A line rises through the outline. Between each stroke on the left of the shape and the next to its right lies a
 * trapezoid, which grows for as long as the two stay neighbours. */
#include "collider/shapes/caps.h"

#include "core/sort.h"

typedef struct {
    int64_t right; /* a stroke */
    double bottom, top;
} Trapezoid;

typedef struct {
    const Shape *prism;
    Points *points;
    Triangles *triangles;
    Trapezoid *growing; /* by left stroke */
    Indices found;
    ARRAY(Keyed) crossed;
} Scan;

static void finish_trapezoid(const Scan *scan, int64_t left) {
    Trapezoid piece = scan->growing[left];
    if (piece.top == piece.bottom) return;
    Stroke a = scan->prism->strokes.items[left], b = scan->prism->strokes.items[piece.right];
    Vec3 front[4] = {{stroke_x_at(a, piece.bottom), piece.bottom, 0},
                     {stroke_x_at(b, piece.bottom), piece.bottom, 0},
                     {stroke_x_at(b, piece.top), piece.top, 0},
                     {stroke_x_at(a, piece.top), piece.top, 0}};
    Vec3 back[4];
    for (int i = 0; i < 4; i++) {
        front[i].z = scan->prism->bounds.high.z;
        back[i] = (Vec3){front[i].x, front[i].y, -front[i].z};
    }
    surface_add_quad(scan->points, scan->triangles, front[0], front[1], front[2], front[3]);
    surface_add_quad(scan->points, scan->triangles, back[3], back[2], back[1], back[0]);
}

static void scan_band(Scan *scan, double bottom, double top) {
    scan->found.count = scan->crossed.count = 0;
    bvh_overlaps(&scan->prism->tree, (Box){{-INFINITY, bottom, 0}, {INFINITY, bottom, 0}}, &scan->found);
    ARRAY_EACH (index, scan->found) {
        Stroke stroke = scan->prism->strokes.items[*index];
        if (MAX(stroke.from.y, stroke.to.y) > bottom)
            ARRAY_PUSH(scan->crossed, (Keyed){sort_key_of(stroke_x_at(stroke, (bottom + top) / 2)), *index});
    }
    sort_keyed(scan->crossed.items, scan->crossed.count);
    for (int64_t i = 0; i + 1 < scan->crossed.count; i += 2) {
        int64_t left = scan->crossed.items[i].value, right = scan->crossed.items[i + 1].value;
        Trapezoid *piece = &scan->growing[left];
        if (piece->right != right || piece->top != bottom) {
            finish_trapezoid(scan, left);
            *piece = (Trapezoid){right, bottom, top};
        }
        piece->top = top;
    }
}

void caps_add(const Shape *prism, Points *points, Triangles *triangles) {
    const Stroke *strokes = prism->strokes.items;
    int64_t count = prism->strokes.count;
    Scan scan = {prism, points, triangles, .growing = NEW(Trapezoid, count)};
    Keyed *heights = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) heights[i] = (Keyed){sort_key_of(strokes[i].from.y), i};
    sort_keyed(heights, count);
    for (int64_t i = 1; i < count; i++) {
        double bottom = strokes[heights[i - 1].value].from.y, top = strokes[heights[i].value].from.y;
        if (top > bottom) scan_band(&scan, bottom, top);
    }
    for (int64_t i = 0; i < count; i++) finish_trapezoid(&scan, i);
    free(heights);
    free(scan.growing);
    ARRAY_FREE(scan.found);
    ARRAY_FREE(scan.crossed);
}
