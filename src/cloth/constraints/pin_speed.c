#include "cloth/constraints/pin_speed.h"

/* How the pin's map of the rest shape changes in a second. */
static Affine rate_of(const ClothModel *model, const PinnedSlot *pinned, Span frame) {
    const Pin *pin = &model->garment->pins.items[pinned->pin];
    Affine first = pin_affine(pin, model->garment, frame.from), last = pin_affine(pin, model->garment, frame.to);
    double rate = 1 / (frame.to - frame.from);
    return (Affine){.x = vec_scale(vec_sub(last.x, first.x), rate),
                    .y = vec_scale(vec_sub(last.y, first.y), rate),
                    .z = vec_scale(vec_sub(last.z, first.z), rate),
                    .origin = vec_scale(vec_sub(last.origin, first.origin), rate)};
}

static Affine rate_before(const ClothModel *model, const PinnedSlot *pinned, Span frame) {
    return rate_of(model, pinned, (Span){2 * frame.from - frame.to, frame.from});
}

/* One point stands for its pin, if that holds all through the frame. */
static bool stands_for_pin(const ClothModel *model, const PinnedSlot *pinned, Span frame) {
    Span active = model->garment->pins.items[pinned->pin].active;
    return (pinned == model->pinned.items || pinned[-1].pin != pinned->pin) &&
           span_holds(active, fmax(frame.from, 0)) && span_holds(active, fmax(frame.to, 0));
}

double pins_speed_in(const ClothModel *model, Vec3 wind, Span frame) {
    double fastest = 0;
    ARRAY_EACH (pinned, model->pinned) {
        if (!stands_for_pin(model, pinned, frame)) continue;
        Affine rate = rate_of(model, pinned, frame);
        fastest = fmax(fastest, vec_distance(wind, affine_point(&rate, model->rest[pinned->slot])));
    }
    return fastest;
}

double pins_jolt(const ClothModel *model, Span frame) {
    double hardest = 0, radius = sqrt(model->whole_area) / 2;
    ARRAY_EACH (pinned, model->pinned) {
        if (!stands_for_pin(model, pinned, frame)) continue;
        Affine now = rate_of(model, pinned, frame), before = rate_before(model, pinned, frame);
        Vec3 point = model->rest[pinned->slot];
        double turning = fmax(vec_length(now.x), fmax(vec_length(now.y), vec_length(now.z)));
        hardest = fmax(hardest,
                       fmax(turning * radius, vec_distance(affine_point(&now, point), affine_point(&before, point))));
    }
    return hardest;
}

double pins_jump(const ClothModel *model, Span frame) {
    double fastest = 0;
    ARRAY_EACH (pinned, model->pinned) {
        if (!stands_for_pin(model, pinned, frame) || !pinned_exactly(pinned)) continue;
        Affine now = rate_of(model, pinned, frame), before = rate_before(model, pinned, frame);
        Vec3 point = model->rest[pinned->slot];
        fastest = fmax(fastest, vec_length(affine_point(&now, point)) - vec_length(affine_point(&before, point)));
    }
    return fastest;
}
