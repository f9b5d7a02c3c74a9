/* Brings each rank the patches of cloth that its particles could reach. All calls are collective. */
#pragma once

#include "coupling/sheets.h"
#include "step/cloth.h"

typedef struct {
    Box bounds;
    uint64_t groups;
} Region;

typedef ARRAY(Region) Regions;

/* Set `ranks` and `cloth`; the rest starts zeroed. */
typedef struct {
    Ranks *ranks;
    const Cloth *cloth;
    Sheets sheets;
    Region all;      /* around the cloth of all ranks */
    Bvh holders;     /* around the cloth of each other rank */
    ARRAY(Ids) sent; /* to each rank, in this slice: one bit a patch */
} Shipping;

void shipping_free(Shipping *shipping);

/* Starts a slice, with this rank's own patches as they moved in the cloth's last step. */
void shipping_start(Shipping *shipping);

/* Adds a particle's horizon to a wish list, by widening the last entry if that is near. Not collective. */
void shipping_wish(Regions *wishes, Box horizon, uint64_t groups);
/* Adds to the sheets the patches of other ranks that overlap a wish, unless they came earlier in the slice. */
void shipping_fetch(Shipping *shipping, const Regions *wishes);
