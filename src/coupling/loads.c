#include "coupling/loads.h"

/* The push of a pile comes a step late, which is stable only if the cloth weighs more than the pile does. Its mass is
 * not known, so the cloth gets as much as its push would speed up at this rate (m/s2): over a pile at rest on Earth. */
static const double PILE_ACCELERATION = 7;

static void spread(ClothLoads *loads, const Sheets *sheets, const ClothContact *contact, ClothLoad whole) {
    const ClothFace *face = &sheets->faces.items[contact->face];
    for (int corner = 0; corner < 3; corner++) {
        double weight = vec_axis(contact->weights, corner);
        if (weight <= 0 || face->mass[corner] == 0) continue;
        ARRAY_PUSH(*loads, (ClothLoad){face->vertex[corner], face->owner[corner], vec_scale(whole.impulse, weight),
                                       vec_scale(whole.kick, weight), whole.mass * weight});
    }
}

void loads_press(ClothLoads *loads, const Sheets *sheets, const BeadSpan *bead, const ClothContact *contacts,
                 const Vec3 *impulses, int count, double lent, double seconds) {
    double total = 0;
    for (int i = 0; i < count; i++) total += vec_length(impulses[i]);
    for (int i = 0; i < count; i++) {
        if (vec_length(impulses[i]) == 0) continue;
        double share = vec_length(impulses[i]) / total;
        ClothLoad load = {.impulse = vec_sub(vec_scale(bead->gain, share), impulses[i])};
        double from_others = vec_distance(load.impulse, vec_scale(bead->weight, share));
        load.mass = bead->mass * lent * share + from_others / (PILE_ACCELERATION * seconds);
        spread(loads, sheets, &contacts[i], load);
    }
}

/* The part of the bead's move, as the cloth sees it, that the contact would stop. */
static Vec3 stopped_move(const ClothContact *contact, const Flight *flight, double friction) {
    double depth = contact_depth(contact, flight) + MIN(contact->gap, 0);
    if (depth <= 0) return vec_all(0);
    Vec3 relative = vec_sub(flight->move, contact->move);
    Vec3 slide = vec_along(relative, contact->normal, -vec_dot(relative, contact->normal));
    return vec_along(vec_scale(vec_unit(slide), MIN(vec_length(slide), friction * depth)), contact->normal, -depth);
}

void loads_foresee(ClothLoads *loads, const Sheets *sheets, const BeadSpan *bead, const ClothContacts *contacts,
                   const Flight *flight, double seconds) {
    for (const ClothContact *contact = contacts->items; contact < contacts->items + contacts->count; contact++) {
        double mass = bead->mass / contacts->count;
        Vec3 stopped = stopped_move(contact, flight, friction_on(&sheets->faces.items[contact->face], bead->friction));
        spread(loads, sheets, contact, (ClothLoad){.kick = vec_scale(stopped, mass / seconds), .mass = mass});
    }
}
