/* Finds the agents near a box during an interval of time. Only those that are filed near it are looked at; see
 * body/filing.h. */
#pragma once

#include "body/cast.h"

typedef struct Nearby Nearby;

Nearby *nearby_create(const Cast *cast);
void nearby_destroy(Nearby *nearby);

/* Takes the agents that are active at some time in the interval. Asking for the same one again costs nothing. */
void nearby_prepare(Nearby *nearby, double from, double to);

/* Replaces `agents` by those, in ascending order, whose crowd has one of the groups and whose skin, with its offset,
 * may enter the box. */
void nearby_find(Nearby *nearby, Box box, Groups groups, Indices *agents);
