/* What the phases of cloth against solids share. */
#pragma once

#include "step/cloth/context.h"

static inline float longest_mend(const IslandGarment *garment, Step step) {
    return MENDING_SPEED * garment->scale * step.seconds;
}

/* Skin is smooth, so in short steps the faces meet it only in every other pass. */
static inline int skin_pass_stride(Step step) { return step.seconds < 1.0f / 200 ? 2 : 1; }

static inline Vec3 patch_origin(const StepContext *context, const IslandPatch *patch) {
    return fixed_vec(fixed_unwrap(context->state.start.items[patch->first_row], patch->anchor));
}

static inline const Binding *worn_binding(const StepContext *context, const IslandGarment *garment) {
    return cast_binding(context->world->cast, garment->agent, garment->model->garment);
}

static inline Skin *skin_in_step(StepContext *context, int64_t agent, Step step) {
    return posed_skin(&context->solids.skins, agent, step.from, step.to, step.index);
}

static inline bool is_there(const StepContext *context, int64_t agent, Step step) {
    return span_holds(cast_agent(context->world->cast, agent)->active, staging_active_time(step.staging, step.from));
}

/* The agents other than its wearer whose bodies the garment may meet in a box, until the next call. */
Indices other_bodies(StepContext *context, const IslandGarment *garment, Box box, Step step);

/* A query of an owned patch's triangles, with no bounds and no place for contacts yet. */
FaceQuery patch_faces(const StepContext *context, const IslandPatch *patch, const FaceCorner *corners);
