/* What beads do to the cloth's next step.
 *
 * Beads meet cloth as if it could not yield, which is only right if the cloth has already moved as the two would
 * together. So each bead that touches cloth, or is about to, lends it its mass and momentum for the next step, along
 * with the force that it passes on from gravity and from other beads. */
#pragma once

#include "coupling/contacts.h"

typedef ARRAY(ClothLoad) ClothLoads;

/* A bead in the span that has just ended. */
typedef struct {
    double mass;
    double friction;
    Vec3 gain;   /* of momentum */
    Vec3 weight; /* the impulse of gravity */
} BeadSpan;

/* Passes on to the cloth all of the `impulses` that it gave the bead which did not go into the bead's own momentum.
 * `lent` is the part of the bead's own mass that goes with them; `seconds` is the length of a cloth step. */
void loads_press(ClothLoads *loads, const Sheets *sheets, const BeadSpan *bead, const ClothContact *contacts,
                 const Vec3 *impulses, int count, double lent, double seconds);

/* Lends the bead's mass to the contacts of its `flight` through the next step, and kicks those that it would hit. */
void loads_foresee(ClothLoads *loads, const Sheets *sheets, const BeadSpan *bead, const ClothContacts *contacts,
                   const Flight *flight, double seconds);

/* Between a particle and a triangle. */
static inline double friction_on(const ClothFace *face, double friction) { return (face->friction + friction) / 2; }
