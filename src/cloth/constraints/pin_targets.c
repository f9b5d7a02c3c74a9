#include "cloth/constraints/pin_targets.h"

static FixedRow row_at(Vec3 point, bool active) { return fixed_row(fixed_point(point), active); }

void pins_activate(PinTarget *targets, const ClothModel *model, double time) {
    for (int64_t i = 0; i < model->pinned.count; i++)
        targets[i].active = span_holds(model->garment->pins.items[model->pinned.items[i].pin].active, time);
}

void pins_aim_free(PinTarget *targets, const ClothModel *model, double from, double to) {
    for (int64_t i = 0; i < model->pinned.count;) {
        int32_t index = model->pinned.items[i].pin;
        const Pin *pin = &model->garment->pins.items[index];
        Affine first = pin_affine(pin, model->garment, from), last = pin_affine(pin, model->garment, to);
        for (; i < model->pinned.count && model->pinned.items[i].pin == index; i++) {
            targets[i].from = row_at(affine_point(&first, model->rest[model->pinned.items[i].slot]), targets[i].active);
            targets[i].to = row_at(affine_point(&last, model->rest[model->pinned.items[i].slot]), targets[i].active);
        }
    }
}

bool pins_need_start(const ClothModel *model) {
    ARRAY_EACH (pinned, model->pinned)
        if (!pinned_exactly(pinned)) return true;
    return false;
}

void pins_aim_worn(PinTarget *targets, const ClothModel *model, const Binding *binding, const Pose *first,
                   const Pose *last) {
    for (int64_t i = 0; i < model->pinned.count; i++) {
        int32_t vertex = model->topology->vertex_of_slot[model->pinned.items[i].slot];
        targets[i].to = row_at(binding_point(binding, last, vertex), targets[i].active);
        if (!pinned_exactly(&model->pinned.items[i]))
            targets[i].from = row_at(binding_point(binding, first, vertex), targets[i].active);
    }
}
