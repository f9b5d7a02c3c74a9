/* Which rank owns which patch. An outfit stays whole unless it is a large part of a rank's share. */
#pragma once

#include "partition/components.h"
#include "step/cloth/slice_job.h"

/* Whether the outfit is always on one rank. */
bool outfit_stays_whole(const Cloth *cloth, int64_t outfit);
/* Any rank may have a part of a split outfit, or a garment that is stitched to a free one. */
bool owners_are_known_to_all(const Cloth *cloth, const GarmentInstance *instance);
/* A new node for each outfit that this rank has a patch of, with their work. One that may be split is `on_border`. */
Nodes owned_outfits(const Cloth *cloth);

/* The first sharing, in the order of the output; it needs no message. */
void cloth_share_out(Cloth *cloth);
/* Collective. Trades small groups (step/cloth/groups.h), and has rank 0 map all patches again when that pays. Tells
 * the frame's first job what it has learnt of the groups. */
void cloth_balance(Cloth *cloth, SliceJob *job);
/* Collective. Sends each owned patch to the rank given for it. */
void cloth_migrate(Cloth *cloth, const int32_t *rank_of_owned);
