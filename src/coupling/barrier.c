#include "coupling/barrier.h"

#include "core/closest.h"
#include "core/crossing.h"

/* After SLIDES tries at sliding, a particle gives up its own motion and rides with the cloth. */
enum { SLIDES = 4, TRIES = 16, PROJECTIONS = 24 };

/* A stopped particle is put this far from the triangle, if there is room. */
static const double STANDOFF = 10 * CLOTH_SKIN;
static const double SEAM = 1e-8;

/* A triangle in the way, and its plane at the end of the flight. */
typedef struct {
    const ClothFace *face; /* valid until the next search */
    double share;          /* of what was left of the flight */
    Vec3 weights;
    Vec3 point, normal;
} Stop;

/* What is left of a flight. The way up to `position` is known to be clear. */
typedef struct {
    Vec3 position, goal;
    double from, to;
} Leg;

static bool crosses(const ClothFace *face, const Leg *leg, Stop *stop) {
    Move3 corners[3];
    for (int i = 0; i < 3; i++) corners[i] = (Move3){face_corner(face, i, leg->from), face_corner(face, i, leg->to)};
    TriangleCrossing crossing;
    if (!crossing_of_triangle((Move3){leg->position, leg->goal}, corners, CROSS_EITHER_WAY, SEAM, &crossing))
        return false;
    Vec3 front = vec_unit(triangle_normal(corners[0].to, corners[1].to, corners[2].to));
    *stop = (Stop){face, crossing.share, crossing.weights, face_point(face, crossing.weights, leg->to),
                   crossing.from_front ? front : vec_scale(front, -1)};
    return true;
}

static bool grazes(const ClothFace *face, const Leg *leg, Stop *stop) {
    TrianglePoint on = closest_on_triangle(leg->goal, face_corner(face, 0, leg->to), face_corner(face, 1, leg->to),
                                           face_corner(face, 2, leg->to));
    Vec3 away = vec_sub(leg->goal, on.point);
    *stop = (Stop){face, 1, on.weights, on.point, vec_unit(away)};
    return vec_length(away) < CLOTH_SKIN;
}

static bool first_stop(ContactSearch *search, const SheetView *view, const Leg *leg, Stop *first) {
    sheets_find(view, box_grown(box_with((Box){leg->position, leg->position}, leg->goal), CLOTH_SKIN), &search->faces);
    first->face = NULL;
    ARRAY_EACH (index, search->faces) {
        const ClothFace *face = &view->sheets->faces.items[*index];
        Stop stop;
        if (!crosses(face, leg, &stop) && !grazes(face, leg, &stop)) continue;
        if (!first->face || stop.share < first->share ||
            (stop.share == first->share && face_precedes(face, first->face)))
            *first = stop;
    }
    return first->face != NULL;
}

/* Moves a point in front of all the planes, or as nearly as they allow. */
static Vec3 in_front(Vec3 point, const Stop *stops, int count, double standoff) {
    for (int pass = 0; pass < PROJECTIONS; pass++) {
        bool moved = false;
        for (int i = 0; i < count; i++) {
            double height = vec_dot(vec_sub(point, stops[i].point), stops[i].normal);
            if (height >= standoff / 2) continue;
            point = vec_along(point, stops[i].normal, standoff - height);
            moved = true;
        }
        if (!moved) break;
    }
    return point;
}

static void lose_approach(const Stop *stop, Vec3 *velocity) {
    Vec3 surface = vec_sub(face_point(stop->face, stop->weights, 1), face_point(stop->face, stop->weights, 0));
    double approach = vec_dot(vec_sub(surface, *velocity), stop->normal);
    if (approach > 0) *velocity = vec_along(*velocity, stop->normal, approach);
}

/* Goes part of the way to a stop. Every piece of the path is thus one that was found clear. */
static void advance(Leg *leg, const Stop *stop) {
    double share = stop->share * 0.75;
    leg->position = vec_lerp(leg->position, leg->goal, share);
    leg->from += (leg->to - leg->from) * share;
}

bool barrier_sweep(ContactSearch *search, const SheetView *view, Flight *flight, Vec3 *velocity) {
    Leg leg = {flight->position, vec_add(flight->position, flight->move), flight->from, flight->to};
    Stop stops[TRIES];
    int count = 0;
    while (count < TRIES && first_stop(search, view, &leg, &stops[count])) {
        const Stop *stop = &stops[count++];
        lose_approach(stop, velocity);
        advance(&leg, stop);
        if (count > SLIDES)
            leg.goal = vec_add(leg.position, vec_sub(stop->point, face_point(stop->face, stop->weights, leg.from)));
        int recent = count > SLIDES ? MIN(count - SLIDES, 3) : count;
        leg.goal = in_front(leg.goal, stops + count - recent, recent, STANDOFF);
    }
    if (count) flight->move = vec_sub(leg.goal, flight->position);
    return count > 0;
}
