/* The faces of the cloth against bodies. Each patch is searched for pairs of a face and a sample of skin, and the steps
 * until the next search make their contacts from those.
 *
 * A slice may end between two searches. The patch then keeps its pairs, or particles anywhere in the scene, which slice
 * the frames, would change the cloth. Each frame begins with a search, so checkpoints need none. */
#pragma once

#include "step/cloth/context.h"

/* Adds the contacts of all owned faces with bodies. */
void meet_skin_with_faces(StepContext *context, Step step);

/* Before a slice, and after its last step. The island's owned patches are those `chosen`. */
void skin_pairs_load(StepContext *context, OwnedPatches owned, Indices chosen);
void skin_pairs_unload(const StepContext *context, OwnedPatches owned, Indices chosen, Step last);
