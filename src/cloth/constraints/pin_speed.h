/* How fast the keyed pins of a free garment move it, in m/s, over one frame. */
#pragma once

#include "cloth/model/model.h"

/* The highest speed of a pin through air that moves at `wind`. */
double pins_speed_in(const ClothModel *model, Vec3 wind, Span frame);
/* The hardest jolt of any pin: its change of velocity since the frame before, or the speed at which its turning swings
 * the garment's rim. Steady travel is none. */
double pins_jolt(const ClothModel *model, Span frame);
/* The most speed that an exact pin has gained since the frame before. */
double pins_jump(const ClothModel *model, Span frame);
