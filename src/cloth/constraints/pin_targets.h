/* Where pins want their points during a step. Each call takes one target for each of ClothModel.pinned. */
#pragma once

#include "body/binding.h"
#include "cloth/model/model.h"
#include "cloth/state/fixed.h"

typedef struct {
    FixedRow from, to; /* at the start and at the end of the step; w repeats `active`, for kernels */
    bool active;
} PinTarget;

/* Before they are aimed. */
void pins_activate(PinTarget *targets, const ClothModel *model, double time);

/* A free garment's pins follow their keys. */
void pins_aim_free(PinTarget *targets, const ClothModel *model, double from, double to);

/* A worn garment's follow the skin. Only soft pins need the start of the step, and so the `first` pose. */
bool pins_need_start(const ClothModel *model);
void pins_aim_worn(PinTarget *targets, const ClothModel *model, const Binding *binding, const Pose *first,
                   const Pose *last);
