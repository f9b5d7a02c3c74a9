#include "cloth/constraints/pins.h"

/* A pin of strength one half is a spring of this angular frequency, whatever the step. */
static const double HALF_STRENGTH_FREQUENCY = 60;
/* In m/s². Together, the pins that are not exact pull no harder than it takes to give their whole garment this. That
 * carries it through any motion, yet strains cloth less than its limit: where a leg demands more, they give way. */
static const double STRONGEST_PULL = 300;
/* In 1/s. A vertex that `max_distance` has had to let go comes back at this rate, so that it is not flung inward. */
static const double RETURN_RATE = 60;

static Vec3 way_to(const MaterialSolve *solve, int32_t row, FixedRow target) {
    return fixed_difference(target, solve->start[row]);
}

static void hold_exactly(const MaterialSolve *solve, int32_t row, const PinTarget *target) {
    VertexBatch *batch = &solve->batches[row / BATCH];
    batch->inverse_mass[row % BATCH] = 0;
    lanes_set(&batch->velocity, row % BATCH, vec_scale(way_to(solve, row, target->to), 1.0 / solve->step_seconds));
}

static SoftPin soft_pin(const MaterialSolve *solve, int32_t row, const PinTarget *target, double strength,
                        double max_distance, double longest_pull) {
    double spring = strength * HALF_STRENGTH_FREQUENCY * solve->step_seconds / MATERIAL_PASSES, slack = 1 - strength;
    double pull = spring * spring / (spring * spring + slack * slack);
    return (SoftPin){row,  way_to(solve, row, target->from), way_to(solve, row, target->to),
                     pull, max_distance * solve->scale,      longest_pull};
}

static double longest_pull(const MaterialSolve *solve, const ClothModel *model, const PinTarget *targets) {
    double pulling = 0, seconds = solve->step_seconds / MATERIAL_PASSES;
    for (int64_t i = 0; i < model->pinned.count; i++)
        pulling += targets[i].active && !pinned_exactly(&model->pinned.items[i]);
    return STRONGEST_PULL * seconds * seconds * model->topology->slot_count / fmax(pulling, 1);
}

void pins_begin(Simd simd, const MaterialSolve *solve, const ClothModel *model, const PinTarget *targets,
                SoftPins *soft) {
    soft->count = 0;
    bool plays_stored = solve->batches->free_inverse_mass[0] == 0;
    if (!model->pinned.count || plays_stored) return;
    for (int64_t i = 0; i < solve->local->first_ghost / BATCH; i++)
        COPY(solve->batches[i].inverse_mass, solve->batches[i].free_inverse_mass, BATCH);
    if (model->tethers) SIMD_PICK(simd, tethers_apply)(solve, model->tethers, targets);
    double longest = longest_pull(solve, model, targets);
    for (int64_t i = 0; i < model->pinned.count; i++) {
        const PinnedSlot *pinned = &model->pinned.items[i];
        int32_t row = solve->local->pinned_rows[i];
        if (row == NONE || !targets[i].active) continue;
        if (pinned_exactly(pinned))
            hold_exactly(solve, row, &targets[i]);
        else
            ARRAY_PUSH(*soft, soft_pin(solve, row, &targets[i], pinned->strength, pinned->max_distance, longest));
    }
}

static Vec3 way_at(const SoftPin *pin, int pass, Vec3 move) {
    return vec_sub(vec_lerp(pin->from, pin->to, (double)pass / MATERIAL_PASSES), move);
}

void pins_pull(const MaterialSolve *solve, const SoftPins *soft, int pass) {
    double lasting = fmax(1 - RETURN_RATE * solve->step_seconds / MATERIAL_PASSES, 0);
    ARRAY_EACH (pin, *soft) {
        Row *move = &solve->move[pin->row];
        Vec3 way = way_at(pin, pass + 1, row_vec(*move));
        double distance = vec_length(way), allowed = pin->max_distance;
        if (move->w == 0 || distance <= allowed) continue;
        if (pin->pull >= 1) {
            Vec3 before = lanes_get(&solve->batches[pin->row / BATCH].moved, pin->row % BATCH);
            allowed += lasting * fmax(vec_length(way_at(pin, pass, before)) - allowed, 0);
        }
        double pulled = clamp(pin->pull * (distance - allowed), 0, pin->longest_pull);
        *move = row_of(vec_along(row_vec(*move), way, pulled / distance), move->w);
    }
}
