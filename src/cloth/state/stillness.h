/* Whether a patch of free cloth has come to rest, from its vertices before and after a frame. It keeps what it must
 * remember in the `stillness` of the later ones. */
#pragma once

#include "cloth/state/vertex.h"

typedef struct {
    const ClothVertex *before;
    ClothVertex *after;
    int32_t count;
    double seconds;
} PatchFrame;

/* No vertex has been faster than 0.5 mm/s. */
bool has_lain_still(PatchFrame patch);

/* Coarse folds that are pressed shut can tremble without end, and get nowhere. So places are noted now and then. This
 * returns whether the patch has stayed at them in every frame since, and is not about to leave. */
bool has_stayed_in_place(PatchFrame patch);
void note_places(PatchFrame patch);
