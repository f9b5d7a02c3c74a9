/* The geometry of a collider or a body in its own frame. Every kind of shape answers the same few questions. */
#pragma once

#include "collider/colliders.h"
#include "collider/image.h"
#include "core/bvh.h"
#include "core/crossing.h"

/* Faces count as this much wider than they are, so that rounding lets nothing slip between two of them. */
#define SEAM 1e-8

/* A point of a surface. */
typedef struct {
    Vec3 point;
    Vec3 outward; /* the unit normal of its face */
    Vec3 drift;   /* how far deformation carries it during the view */
    double distance;
    int32_t face;
} Spot;

typedef ARRAY(Spot) Spots;

/* A mesh's points, moving in straight lines from one moment to another. */
typedef struct {
    Vec3 *before, *after;
    Bvh tree; /* around each triangle's whole way */
} Flex;

typedef struct Shape Shape;

/* A shape during a short time. Points are asked about at its start or its end, and chords run from one to the other. */
typedef struct {
    const Shape *shape;
    Door door;
    const Flex *flex; /* NULL for a rigid shape */
    double flex_from, flex_to;
    bool at_end;
    Indices *scratch;
} View;

typedef struct {
    Vec3 from, to;
    CrossingSides sides; /* the front is the outside */
    double seam;         /* SEAM, or more for a chord so long that it rounds worse */
} Chord;

typedef struct {
    double share; /* of the chord; a search finds only what comes before the value that it is given */
    bool from_front;
    Spot spot; /* at the end of the view */
} Hit;

typedef struct {
    /* Appends the nearest spot of each face within reach, but for the door's. It may leave out faces on which the
     * distance has no local minimum. */
    void (*near)(const View *view, Vec3 point, double reach, Spots *spots);
    /* The nearest spot, door or not. Beyond the limit, only its distance means anything, and is at least the limit. */
    Spot (*nearest)(const View *view, Vec3 point, double limit);
    bool (*cast)(const View *view, const Chord *chord, Hit *hit);
    bool (*contains)(const View *view, Vec3 point);
    /* Appends triangles that are wound outward. */
    void (*surface)(const Shape *shape, Points *points, Triangles *triangles);
} ShapeMethods;

/* Exact signed distances to an outline, negative inside, at the centres of a grid of cells over its bounds. */
typedef struct {
    double *distances;
    Vec3 cell;
} Field;

struct Shape {
    const ShapeMethods *methods;
    Box bounds; /* empty for the endless plane */
    bool closed;
    double radius, half_length; /* capsule */
    Strokes strokes;            /* prism */
    Field field;
    Points points; /* mesh */
    Triangles triangles;
    bool has_holes; /* it counts as closed, but may not be */
    Bvh tree;       /* over strokes or triangles */
};

/* Planes face +y, capsules lie along y and prisms are extruded along z. All are centred. */
Shape shape_plane(void);
Shape shape_capsule(double radius, double length);
Shape shape_box(Vec3 size);
Shape shape_prism(const Image *image, Vec3 size);
/* If the mesh is closed, its copy is wound outward, however the mesh was. */
Shape shape_mesh(const Mesh *mesh, Vec3 stretch);
/* A body is wound outward already, and has an inside even if it has holes. */
Shape shape_body(const Vec3 *points, int32_t point_count, const Triangle *triangles, int32_t triangle_count);
void shape_free(Shape *shape);

/* Sizes a zeroed flex for a mesh. Once its points are filled in, flex_refit makes it usable. */
void flex_allocate(Flex *flex, const Shape *shape);
void flex_refit(Flex *flex, const Shape *shape);
void flex_free(Flex *flex);

/* One of a mesh's points at the view's start or end. */
static inline Vec3 view_point(const View *view, int32_t point, bool at_end) {
    if (!view->flex) return view->shape->points.items[point];
    return vec_lerp(view->flex->before[point], view->flex->after[point], at_end ? view->flex_to : view->flex_from);
}

/* For the shapes themselves. */

static inline Spot spot_at(Vec3 point, Vec3 outward, int32_t face, Vec3 seen_from) {
    return (Spot){.point = point, .outward = outward, .distance = vec_distance(point, seen_from), .face = face};
}

static inline void spots_offer(Spots *spots, const View *view, double reach, Spot spot) {
    if (spot.distance <= reach && !door_is_open_at(view->door, spot.outward)) ARRAY_PUSH(*spots, spot);
}

/* Whether a chord whose ends are at these heights over a plane crosses it from a side that counts, and before `hit`. */
static inline bool chord_crosses(const Chord *chord, double from, double to, const Hit *hit, double *share) {
    if ((from >= 0) == (to >= 0) || !(chord->sides & (from >= 0 ? CROSS_FROM_FRONT : CROSS_FROM_BACK))) return false;
    *share = from / (from - to);
    return *share < hit->share;
}

void surface_add_quad(Points *points, Triangles *triangles, Vec3 a, Vec3 b, Vec3 c, Vec3 d);
