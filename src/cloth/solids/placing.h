/* Where cloth is while it is not simulated: on its wearer's skin, or at rest. */
#pragma once

#include "body/binding.h"
#include "cloth/state/patches.h"
#include "cloth/wearer/staging.h"

/* Of one vertex of the mesh; `pose` is the wearer's, if there is one. */
Vec3 placed_point(const Cast *cast, const GarmentInstance *instance, const Pose *pose, int32_t vertex);

/* Puts patches of one instance there, moving as the skin does over the next step. */
void place_patches(OwnedPatches patches, const Staging *staging, double time, double step_seconds);
/* Fills in their sub-frames of the frame that ends: on the skin for an agent that is never simulated, else where the
 * vertices are now. */
void place_samples(OwnedPatches patches, const Staging *staging, double step_seconds);

/* Stops a free garment's patch, and takes it along rigidly as its first exact pin moves. With `as_modelled`, and such a
 * pin, it also gets its rest shape back. */
void place_with_pins(OwnedPatch *patch, Span time, bool as_modelled);

/* Layers need to know which side of worn cloth is its outside, however its mesh is wound. */
void model_turn_normals_outward(ClothModel *model, const Body *body, const Binding *binding);
