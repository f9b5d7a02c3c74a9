/* Garments that play as stored in a retake; see scene/stored.h. They are stepped as cloth that is pinned all over and
 * goes straight from one stored frame or sub-frame to the next, so the rest meets them as it meets any cloth. They
 * ignore each other. In the pre-roll they are simulated, and its last frame brings them to the stored frame 0. */
#pragma once

#include "step/cloth/solver.h"

/* Pins them, and gives them the velocity that leads to the next sub-frame or frame. Each of those must end a slice. */
void stored_begin_slice(Cloth *cloth, Slice slice);
/* Once the frame is stepped: lets them be dressed out of sight with the rest of their outfit. */
void stored_release(Cloth *cloth);
/* Puts them exactly where they were stored. Where the guard has held them back, the cloth is checked for tangles. */
void stored_end_frame(Cloth *cloth, int64_t frame);

bool stored_is_playing(const Cloth *cloth, const GarmentInstance *instance);
