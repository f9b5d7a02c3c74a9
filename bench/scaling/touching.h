/* Shows that the agents of a scene really touch. */
#pragma once

#include "step/cloth.h"

/* Collective. Prints how many outfits are within contact range of another as the frame ends, and the longest chain. */
void print_touching(Cloth *cloth, int64_t frame);
