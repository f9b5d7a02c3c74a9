/* The ranks that a halo joins, directly or through others. They can settle a question without waiting for the rest. */
#pragma once

#include "partition/halo.h"

typedef struct {
    Indices members; /* ascending */
    int32_t own_place;
} Circle;

/* Collective. */
Circle circle_create(Ranks *ranks, const Halo *halo);
void circle_free(Circle *circle);

/* Whether the circle may stay, for all this rank knows, with a halo made from these wishes: it holds their owners, and
 * nobody else if there are none. A zeroed circle never does. */
bool circle_serves(const Circle *circle, const HaloWish *wishes, int64_t count);

/* Collective in the circle. The bits that any member has set. */
uint8_t circle_any(Ranks *ranks, const Circle *circle, uint8_t bits);
