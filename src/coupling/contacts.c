#include "coupling/contacts.h"

#include "core/closest.h"

/* A flight is looked at this often at most. A particle too fast for that is stopped by coupling/barrier.h alone. */
enum { MOST_LOOKS = 12 };

/* Planes whose normals are closer than this cosine count as one. */
static const double ALIKE = 0.97;

/* A bead has a footprint where its radius is over this many of the triangles' edges. */
static const double BROAD = 1;

/* In radii. Cloth comes this far into a boulder only in a violent impact, or under a deep pile. */
static const double SUNKEN_DEPTH = 0.6;

/* The nearest point of one triangle. */
struct Nearest {
    const ClothFace *face;
    Vec3 weights, normal;
    double gap;
};

void contact_search_free(ContactSearch *search) {
    ARRAY_FREE(search->faces);
    ARRAY_FREE(search->nearest);
    ARRAY_FREE(search->points);
}

static int compare_nearest(const void *one, const void *other) {
    const Nearest *a = one, *b = other;
    if (a->gap != b->gap) return a->gap < b->gap ? -1 : 1;
    return face_precedes(b->face, a->face) - face_precedes(a->face, b->face);
}

/* A boulder's stand-in meets all cloth that can give way, but cannot get out of cloth that is near its centre. */
static bool is_left_to_stand_in(const Flight *flight, const Nearest *point, double time) {
    if (!is_boulder(flight->mass, flight->radius)) return false;
    if (time == flight->from && point->gap + point->face->thickness < -SUNKEN_DEPTH * flight->radius) return false;
    double backed = 0;
    for (int corner = 0; corner < 3; corner++)
        backed += corner_is_backed(point->face, corner, point->normal) ? vec_axis(point->weights, corner) : 0;
    return backed < 0.5;
}

/* Lists the triangles within the margin of a sphere, nearest first. Returns the distance to the nearest of all. */
static double list_nearest(ContactSearch *search, const ClothPatches *patches, const Flight *flight, Vec3 centre,
                           double time) {
    double least = INFINITY;
    search->nearest.count = 0;
    ARRAY_EACH (index, search->faces) {
        const ClothFace *face = &patches->faces.items[*index];
        TrianglePoint on = closest_on_triangle(centre, face_corner(face, 0, time), face_corner(face, 1, time),
                                               face_corner(face, 2, time));
        double distance = vec_distance(centre, on.point), gap = distance - flight->radius - face->thickness;
        least = MIN(least, distance);
        if (!(distance > 0 && gap < CLOTH_MARGIN)) continue;
        Nearest nearest = {face, on.weights, vec_scale(vec_sub(centre, on.point), 1 / distance), gap};
        if (!is_left_to_stand_in(flight, &nearest, time)) ARRAY_PUSH(search->nearest, nearest);
    }
    if (search->nearest.count > 1)
        qsort(search->nearest.items, (size_t)search->nearest.count, sizeof(Nearest), compare_nearest);
    return least;
}

static bool lies_on(const Nearest *point, const ClothFace *other) {
    for (int corner = 0; corner < 3; corner++) {
        int64_t vertex = point->face->vertex[corner];
        if (vec_axis(point->weights, corner) != 0 && vertex != other->vertex[0] && vertex != other->vertex[1] &&
            vertex != other->vertex[2])
            return false;
    }
    return true;
}

/* A point on the edge of a nearer triangle is not locally nearest. */
static bool is_locally_nearest(const ContactSearch *search, const Nearest *point) {
    for (const Nearest *nearer = search->nearest.items; nearer < point; nearer++)
        if (lies_on(point, nearer->face)) return false;
    return true;
}

/* One look along a flight. */
typedef struct {
    ContactSearch *search;
    const ClothPatches *patches;
    const Flight *flight;
    double share; /* of the flight */
    ClothContacts *contacts;
    bool struck; /* the flight has run into a plane */
} Look;

static void add_point(const Look *look, const Nearest *nearest, double share) {
    int32_t face = (int32_t)(nearest->face - look->patches->faces.items);
    ARRAY_PUSH(look->search->points, (ContactPoint){face, nearest->weights, nearest->normal, nearest->gap, share});
}

static double gap_at_start(const Look *look, const ContactPoint *point) {
    const ClothFace *face = &look->patches->faces.items[point->face];
    Vec3 start = face_point(face, point->weights, look->flight->from);
    return vec_dot(vec_sub(look->flight->position, start), point->normal) - look->flight->radius - face->thickness;
}

/* The mean of the search's points from `first` on, whose shares it scales to add up to 1. */
static ClothContact contact_of(const Look *look, int32_t first) {
    const Flight *flight = look->flight;
    ContactPoint *points = look->search->points.items + first;
    ClothContact contact = {first, .point_count = (int32_t)look->search->points.count - first};
    double total = 0;
    for (int32_t i = 0; i < contact.point_count; i++) total += points[i].share;
    for (ContactPoint *point = points; point < points + contact.point_count; point++) {
        const ClothFace *face = &look->patches->faces.items[point->face];
        Vec3 start = face_point(face, point->weights, flight->from);
        double share = point->share /= total;
        contact.friction += share * face->friction;
        contact.firmness += share * face_firmness(face, point->weights, share * flight->mass);
        contact.normal = vec_along(contact.normal, point->normal, share);
        contact.move = vec_along(contact.move, vec_sub(face_point(face, point->weights, flight->to), start), share);
        contact.gap += share * gap_at_start(look, point);
    }
    contact.normal = vec_unit(contact.normal);
    return contact;
}

/* `gap` is the contact's at this look. */
static void offer(Look *look, ClothContact contact, double gap) {
    ClothContacts *contacts = look->contacts;
    look->struck |= gap < 0 && contact_approach(&contact, look->flight->move) - contact.gap > CLOTH_MARGIN;
    /* A plane reaches further than its cloth, so one that the flight only passes, or leaves, must not hold it. */
    bool approached = contact.gap > gap && (gap < 0 || look->share == 1);
    bool wanted = (look->share == 0 || approached) && contacts->count < MOST_CLOTH_CONTACTS;
    for (int i = 0; i < contacts->count; i++)
        wanted &= vec_dot(contacts->items[i].normal, contact.normal) <= (contacts->broad ? 0.5 : ALIKE);
    if (wanted)
        contacts->items[contacts->count++] = contact;
    else
        look->search->points.count = contact.first_point;
}

static void offer_points(Look *look) {
    ARRAY_EACH (nearest, look->search->nearest) {
        if (!is_locally_nearest(look->search, nearest)) continue;
        add_point(look, nearest, 1);
        offer(look, contact_of(look, (int32_t)look->search->points.count - 1), nearest->gap);
    }
}

/* A footprint is all that lies within the margin of the nearest point, on one half of the bead. The nearer a point is
 * the more it bears, which presses the cloth into the bead's shape. */
static void offer_footprints(Look *look) {
    ContactSearch *search = look->search;
    while (search->nearest.count) {
        Nearest nearest = search->nearest.items[0];
        double cutoff = MAX(nearest.gap + CLOTH_MARGIN, 0);
        Vec3 axis = vec_all(0);
        ARRAY_EACH (point, search->nearest)
            if (vec_dot(point->normal, nearest.normal) > -0.3)
                axis = vec_along(axis, point->normal, MAX(cutoff - point->gap, 0));
        int32_t first = (int32_t)search->points.count, kept = 0;
        ARRAY_EACH (point, search->nearest) {
            if (point > search->nearest.items && vec_dot(point->normal, axis) <= 0)
                search->nearest.items[kept++] = *point;
            else if (point->gap < cutoff)
                add_point(look, point, cutoff - point->gap);
        }
        search->nearest.count = kept;
        ClothContact contact = contact_of(look, first);
        /* A bead first meets the nearest point. Once it lies on a footprint, it heeds all of that, but for the depth by
         * which the mean of flat cloth lies beyond the nearest. */
        double to_nearest = gap_at_start(look, &search->points.items[first]);
        contact.gap = look->share > 0 ? to_nearest : MAX(to_nearest, contact.gap - CLOTH_MARGIN / 3);
        offer(look, contact, look->share > 0 ? nearest.gap : contact.gap);
    }
}

/* Offers the planes of the points that were listed at `share` of the flight. Returns whether it has run into one. */
static bool offer_planes(ContactSearch *search, const ClothPatches *patches, const Flight *flight, double share,
                         ClothContacts *contacts) {
    Look look = {search, patches, flight, share, contacts, false};
    if (search->nearest.count && !contacts->count) {
        const Vec3 *corners = search->nearest.items[0].face->from;
        double edge = sqrt(vec_length(triangle_normal(corners[0], corners[1], corners[2])));
        contacts->broad = flight->radius > BROAD * edge;
    }
    (contacts->broad ? offer_footprints : offer_points)(&look);
    return look.struck;
}

/* The most that any corner moves during the flight: as such, and as the particle sees it. */
typedef struct {
    double own, relative, least_thickness;
} CornerMotion;

static CornerMotion corner_motion(const ContactSearch *search, const ClothPatches *patches, const Flight *flight) {
    CornerMotion motion = {.least_thickness = INFINITY};
    ARRAY_EACH (index, search->faces) {
        const ClothFace *face = &patches->faces.items[*index];
        motion.least_thickness = MIN(motion.least_thickness, face->thickness);
        for (int corner = 0; corner < 3; corner++) {
            Vec3 move = vec_scale(vec_sub(face->to[corner], face->from[corner]), flight->to - flight->from);
            Vec3 relative = vec_sub(move, flight->move);
            motion.own = MAX(motion.own, vec_dot(move, move));
            motion.relative = MAX(motion.relative, vec_dot(relative, relative));
        }
    }
    return (CornerMotion){sqrt(motion.own), sqrt(motion.relative), motion.least_thickness};
}

void contacts_find(ContactSearch *search, const PatchView *view, const Flight *flight, ClothContacts *contacts) {
    Box path = box_with((Box){flight->position, flight->position}, vec_add(flight->position, flight->move));
    double room = flight->radius + CLOTH_MARGIN;
    contacts->count = 0;
    contacts->broad = false;
    contacts->clearance = room;
    patches_find(view, box_grown(path, room), &search->faces);
    if (!search->faces.count) return;

    CornerMotion motion = corner_motion(search, view->patches, flight);
    double distance = list_nearest(search, view->patches, flight, flight->position, flight->from);
    contacts->clearance = MIN(room, distance - motion.own);
    if (offer_planes(search, view->patches, flight, 0, contacts) || motion.relative < CLOTH_MARGIN) return;

    /* Each look is as far on as the sphere can go without its centre reaching the cloth. */
    double depth = (flight->radius + motion.least_thickness) / 2, share = 0;
    for (int look = 0; look < MOST_LOOKS && share < 1; look++) {
        if (distance <= 0) return;
        share = MIN(1, share + MAX(distance - depth, distance / 2) / motion.relative);
        Vec3 centre = vec_along(flight->position, flight->move, share);
        double time = flight->from + (flight->to - flight->from) * share;
        distance = list_nearest(search, view->patches, flight, centre, time);
        if (offer_planes(search, view->patches, flight, share, contacts)) return;
    }
}
