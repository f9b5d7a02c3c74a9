/* Puts clothes that were modelled through each other into the order of their layers, in the bind pose.
 *
 * Where an inner garment passes through an outer one, all of it that lies outside there is drawn toward the skin, and
 * into it if need be, until the two are clear. That is only where it starts from: it keeps its rest shape, and swells
 * against the outer one. Nudges along the crossing alone would leave a shirt hanging out of a belt for good. */
#pragma once

#include "body/binding.h"
#include "cloth/model/model.h"
#include "core/bvh.h"

/* A zeroed one is empty. Garments go by their place in `wears`. */
typedef struct {
    /* By vertex of the simulated mesh, in the character's own space; NULL for a garment that has no part in a tuck. */
    Vec3 *shifts[MOST_WORN];
    double *least_heights[MOST_WORN]; /* over the skin, for an exact pin that must leave room under it; else 0 */
    BvhPairs crossed;                 /* the inner and the outer garment of each tuck */
} Tucks;

/* For so many of the agent's garments. */
Tucks tucks_create(const Cast *cast, int64_t agent, const ClothModel *const *worn, int count);
void tucks_free(Tucks *tucks);
