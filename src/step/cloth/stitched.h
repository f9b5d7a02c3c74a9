/* Which patches are stitched to which, so that both ends of a stitch are always stepped together. */
#pragma once

#include "step/cloth/solver.h"

/* The instance of the garment with this number that has the same wearer, or none; NULL if there is none. */
const GarmentInstance *stitched_instance(const Cloth *cloth, const GarmentInstance *instance, int32_t number);

typedef struct {
    int32_t owned;   /* a patch of this rank, by its place in cloth->owned */
    int64_t partner; /* the id of another patch */
} PatchLink;

typedef ARRAY(PatchLink) PatchLinks;

/* Each once. */
PatchLinks stitched_patches(const Cloth *cloth);

/* Stitches join free garments however far apart they are. */
static inline bool stitches_join_outfits(const Scene *scene) { return scene->has_stitches && scene->garments.count; }
