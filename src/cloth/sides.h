/* Remembered sides, for when the guard is off. A vertex of a contact that ends a step on the wrong side remembers the
 * way back for a few steps, and contacts that would push it further in push it back instead. */
#pragma once

#include "cloth/island.h"

/* After the contacts of a run: ages the memories of owned vertices, and makes new ones. */
void sides_remember(Island *island);
/* Turns round the near pairs that both features remember the other way. */
void sides_restore(Island *island, PairKind kind);
