/* Remembered sides, for when the guard is off. A vertex of a contact that ends a step on the wrong side remembers the
 * way back for a few steps, and contacts that would push it further in push it back instead. */
#pragma once

#include "cloth/island.h"

/* After the contacts of a run: offers new memories in the sums, whose ghost rows must then be reported home. */
void sides_offer(Island *island);
/* Ages the memories of owned vertices, and takes the offers. */
void sides_remember(Island *island, RowReports offers);
/* Turns round the near pairs that both features remember the other way. */
void sides_restore(Island *island, PairKind kind);
