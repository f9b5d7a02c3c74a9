/* The bodies among the walls, for this folder alone. A crowd may be far larger than the part of it that one rank's
 * particles or air meet, so a body has a record only while questions are asked near it. */
#pragma once

#include "collider/inside.h"

BodyWalls *bodies_create(const Cast *cast);
void bodies_destroy(BodyWalls *bodies);

/* After the walls' window has moved. Adds the moments at which bodies come or go to its events, and returns whether any
 * changes in it. */
bool bodies_enter_window(Walls *walls);
/* Appends the walls of those that may come into the box, in ascending order. */
void bodies_find(Walls *walls, Box box, Indices *found);

/* Whether one, or any of these groups, moves, appears or leaves. */
bool body_changes(const Walls *walls, int64_t agent, Span span);
bool bodies_change(const Walls *walls, Groups groups, Span span);
