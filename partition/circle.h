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

/* Collective in the circle. Whether any member says yes. */
bool circle_any(Ranks *ranks, const Circle *circle, bool here);
