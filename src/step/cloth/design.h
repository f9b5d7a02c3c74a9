#pragma once

#include "step/cloth/state.h"

void designs_begin(Cloth *cloth);
/* Collective. It is made when first asked for. */
Design *design_for(Cloth *cloth, const GarmentUse *use);
void designs_free(Cloth *cloth);
