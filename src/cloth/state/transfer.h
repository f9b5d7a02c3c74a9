/* Moves a patch's vertices into an island's rows before a slice, and out again after it. */
#pragma once

#include "cloth/state/patches.h"
#include "cloth/state/state.h"

/* What acts on a patch from outside during the slice. */
typedef struct {
    Vec3 gravity;
    double loads_per_second; /* how often particles hand over their impulses */
    const Vec3 *winds;       /* the air's velocity at each vertex, or NULL for `wind` at all */
    Vec3 wind;
    Vec3 headwind; /* is taken off either */
} Surroundings;

/* `marks` are added to each vertex's own. */
void transfer_in(IslandState *state, const IslandLayout *layout, const IslandPatch *patch, const OwnedPatch *owned,
                 const Surroundings *around, uint32_t marks);
/* Sets the move rows to the straight way to the patch's `next`. */
void transfer_moves(IslandState *state, const IslandPatch *patch, const OwnedPatch *owned);
/* Fills in the patch's `next`. */
void transfer_out(OwnedPatch *owned, const IslandLayout *layout, const IslandState *state, const IslandPatch *patch,
                  float step_seconds);
/* Puts each owned vertex's backing into its move row. */
void transfer_note_backing(IslandState *state);
/* Fills in the patch's `swept`, once those rows have reached their ghosts. */
void transfer_sweep(OwnedPatch *owned, const IslandLayout *layout, const IslandState *state, const IslandPatch *patch);
