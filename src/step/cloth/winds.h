/* The air that the cloth feels in a frame. */
#pragma once

#include "step/cloth/solver.h"

/* Collective. Fills in cloth->winds for the patches that this rank has now. */
void winds_sample(Cloth *cloth, const ClothAir *air);
