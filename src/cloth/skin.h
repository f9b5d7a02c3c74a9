/* Cloth against the skin of agents. A vertex's planes depend on its own data and the step alone, never on the other
 * vertices of its run. */
#pragma once

#include "body/binding.h"
#include "cloth/touch.h"

/* One agent's skin through one step. Scratch, of about 32 bytes a skin point: keep a few, not one for each agent. */
typedef struct Skin Skin;

Skin *skin_create(const Cast *cast);
void skin_destroy(Skin *skin);

/* Poses the skin for a step; `step` counts from 0 in the frame. It costs half as much when the last call was for the
 * same agent and ended at `from`. */
void skin_move(Skin *skin, int64_t agent, double from, double to, int step);
/* The pose at the end of the step, for binding_point. */
const Pose *skin_pose(const Skin *skin);

/* What a worn vertex knows of its wearer's skin. Zero knows nothing, and is allowed. */
typedef uint64_t SkinMemory;

/* The memory that a vertex should start with: the skin that it was modelled around. */
SkinMemory skin_first_memory(const Body *body, const Binding *binding, int32_t vertex);

/* Offers planes to a run of the agent's own clothes, in every step. `memory` has one item for each vertex, padded as
 * the run's arrays are. Call it before anything else offers planes to the run. */
void skin_touch_worn(Skin *skin, const TouchRun *run, SkinMemory *memory);

/* Offers planes to any other cloth. For another agent's clothes, pass that agent's skin in the same step and the run's
 * memory after skin_touch_worn: this body then only presses them toward their wearer, so it cannot catch them. For a
 * free garment pass NULL for both. */
void skin_touch_other(Skin *skin, const TouchRun *run, const Skin *wearer, const SkinMemory *memory);
