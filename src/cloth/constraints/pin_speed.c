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

/* One point stands for its pin. */
static bool is_first_of_pin(const ClothModel *model, const PinnedSlot *pinned) {
    return pinned == model->pinned.items || pinned[-1].pin != pinned->pin;
}

double pins_speed_in(const ClothModel *model, Vec3 wind, Span frame) {
    double fastest = 0;
    ARRAY_EACH (pinned, model->pinned) {
        if (!is_first_of_pin(model, pinned)) continue;
        Affine rate = rate_of(model, pinned, frame);
        fastest = fmax(fastest, vec_distance(wind, affine_point(&rate, model->rest[pinned->slot])));
    }
    return fastest;
}

double pins_jolt(const ClothModel *model, Span frame) {
    double hardest = 0, radius = sqrt(model->whole_area) / 2;
    ARRAY_EACH (pinned, model->pinned) {
        if (!is_first_of_pin(model, pinned)) continue;
        Affine now = rate_of(model, pinned, frame),
               before = rate_of(model, pinned, (Span){2 * frame.from - frame.to, frame.from});
        Vec3 point = model->rest[pinned->slot];
        double turning = fmax(vec_length(now.x), fmax(vec_length(now.y), vec_length(now.z)));
        hardest = fmax(hardest,
                       fmax(turning * radius, vec_distance(affine_point(&now, point), affine_point(&before, point))));
    }
    return hardest;
}
