#include "cloth/pins.h"

/* A pin of strength one half is a spring of this angular frequency, whatever the step. */
static const double HALF_STRENGTH_FREQUENCY = 60;

static Vec3 way_to(const MaterialRun *run, int32_t row, Vec3 target) {
    return fixed_difference(fixed_row(fixed_point(target), 0), run->start[row]);
}

static void hold_exactly(const MaterialRun *run, int32_t row, const PinTarget *target) {
    VertexBatch *batch = &run->batches[row / BATCH];
    batch->inverse_mass[row % BATCH] = 0;
    lanes_set(&batch->velocity, row % BATCH, vec_scale(way_to(run, row, target->to), 1.0 / run->step_seconds));
}

static SoftPin soft_pin(const MaterialRun *run, int32_t row, const PinTarget *target, double strength,
                        double max_distance) {
    double spring = strength * HALF_STRENGTH_FREQUENCY * run->step_seconds / MATERIAL_PASSES, slack = 1 - strength;
    double pull = spring * spring / (spring * spring + slack * slack);
    return (SoftPin){row, way_to(run, row, target->from), way_to(run, row, target->to), pull,
                     max_distance * run->scale};
}

static void rein_in(const MaterialRun *run, const Fabric *fabric, const PinTarget *targets) {
    for (int32_t row = 0; row < run->piece->owned_count; row++) {
        Tether tether = fabric->tethers[run->piece->slots.items[row]];
        if (tether.pinned == NONE || tether.length == 0 || !targets[tether.pinned].active) continue;
        VertexBatch *batch = &run->batches[row / BATCH];
        Vec3 velocity = lanes_get(&batch->velocity, row % BATCH);
        Vec3 to_pin = vec_along(way_to(run, row, targets[tether.pinned].to), velocity, -run->step_seconds);
        double length = tether.length * run->scale, squared = vec_dot(to_pin, to_pin);
        if (squared <= length * length) continue;
        lanes_set(&batch->velocity, row % BATCH,
                  vec_along(velocity, to_pin, (1 - length / sqrt(squared)) / run->step_seconds));
    }
}

void pins_begin(const MaterialRun *run, const Fabric *fabric, const PinTarget *targets, SoftPins *soft) {
    soft->count = 0;
    if (!fabric->pinned.count) return;
    for (int64_t i = 0; i < run->piece->first_ghost / BATCH; i++)
        COPY(run->batches[i].inverse_mass, run->batches[i].free_inverse_mass, BATCH);
    if (fabric->tethers) rein_in(run, fabric, targets);
    for (int64_t i = 0; i < fabric->pinned.count; i++) {
        const PinnedSlot *pinned = &fabric->pinned.items[i];
        int32_t row = run->piece->pinned_rows[i];
        if (row == NONE || !targets[i].active) continue;
        if (pinned_exactly(fabric, pinned))
            hold_exactly(run, row, &targets[i]);
        else
            ARRAY_PUSH(*soft, soft_pin(run, row, &targets[i], pinned->strength,
                                       fabric->garment->pins.items[pinned->pin].max_distance));
    }
}

void pins_pull(const MaterialRun *run, const SoftPins *soft, int pass) {
    ARRAY_EACH (pin, *soft) {
        Row *move = &run->move[pin->row];
        Vec3 way = vec_sub(vec_lerp(pin->from, pin->to, (pass + 1.0) / MATERIAL_PASSES), row_vec(*move));
        double distance = vec_length(way);
        if (move->w > 0 && distance > pin->max_distance)
            *move = row_of(vec_along(row_vec(*move), way, pin->pull * (1 - pin->max_distance / distance)), move->w);
    }
}
