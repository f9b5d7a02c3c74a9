/* The tension that a garment can carry in passes of some length, and what air and pressure ask of it, in N/m.
 *
 * Cloth is elastic up to its limit, and then ropes. Those pull no harder than it takes to move a light vertex by a part
 * of an edge in a pass. Under more, edges creep apart. So strength grows with the square of the count of steps. */
#pragma once

#include "cloth/model/model.h"
#include "scene/air.h"

/* Of cloth that the air meets squarely. */
#define PRESSURE_DRAG 1.2f

double bearable_tension(const ClothModel *model, double scale, double pass_seconds);

/* For each pascal of the garment's `pressure`. */
double tension_per_pressure(const ClothModel *model, double scale);
/* At the pins of a free garment, from the air in one frame. */
double tension_from_air(const ClothModel *model, const AirSettings *air, Span frame);
