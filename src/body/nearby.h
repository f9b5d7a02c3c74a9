/* Finds the agents near a box during an interval of time. Twice a second, each agent is filed under the cell of space
 * that it is in; otherwise only those near a box are looked at. */
#pragma once

#include "body/cast.h"

typedef struct Nearby Nearby;

Nearby *nearby_create(const Cast *cast);
void nearby_destroy(Nearby *nearby);

/* Takes the agents that are active at some time in the interval. Asking for the same one again costs nothing. */
void nearby_prepare(Nearby *nearby, double from, double to);

/* With these, several ranks can each find the cells of some agents. Without them, the first query finds all. */
typedef uint32_t NearbyCell;

/* Whether the cells that it was last given are of no use for the interval. */
bool nearby_wants_cells(const Nearby *nearby);
NearbyCell nearby_cell_of(const Nearby *nearby, int32_t agent);
/* One for each agent. */
void nearby_take_cells(Nearby *nearby, const NearbyCell *cells);

/* Replaces `agents` by those, in ascending order, whose crowd has one of the groups and whose skin, with its offset,
 * may enter the box. */
void nearby_find(Nearby *nearby, Box box, Groups groups, Indices *agents);
