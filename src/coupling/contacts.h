/* Where a particle touches cloth, or will on its way through a span of the slice. */
#pragma once

#include "coupling/sheets.h"

enum { MOST_CLOTH_CONTACTS = 6 };

/* Cloth this near counts as touched: a particle may be pushed that far in a span. */
#define CLOTH_MARGIN 2e-3

/* A sphere that goes straight from `position`, by `move`, between two times. */
typedef struct {
    Vec3 position, move;
    double radius;
    double from, to;
} Flight;

/* A tangent plane that moves with one point of a triangle. */
typedef struct {
    int32_t face;
    Vec3 weights;
    Vec3 normal; /* toward the particle */
    Vec3 move;   /* of that point during the flight */
    double gap;  /* at the flight's start, less radius and thickness */
} ClothContact;

typedef struct {
    ClothContact items[MOST_CLOTH_CONTACTS];
    int count;
    double clearance; /* no triangle comes this near the start of the flight while it lasts */
} ClothContacts;

typedef struct Nearest Nearest;

/* Memory that searches reuse. Zeroed is ready. */
typedef struct {
    Indices faces;
    ARRAY(Nearest) nearest;
} ContactSearch;

void contact_search_free(ContactSearch *search);

/* One contact for each point where the cloth is locally nearest, so that a sliding bead does not trip over the edges
 * of a smooth sheet. They and their order do not depend on the ranks. */
void contacts_find(ContactSearch *search, const SheetView *view, const Flight *flight, ClothContacts *contacts);

/* How much deeper than touching the flight would end; negative if it stays clear of the plane. */
static inline double contact_depth(const ClothContact *contact, const Flight *flight) {
    return vec_dot(vec_sub(contact->move, flight->move), contact->normal) - contact->gap;
}
