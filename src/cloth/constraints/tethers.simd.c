#include "cloth/constraints/pins.h"
#include "cloth/state/batch_wide.h"

void WIDE_NAME(tethers_apply)(const MaterialSolve *solve, const Tether *tethers, const PinTarget *targets) {
    const int32_t *slots = solve->local->slots.items, count = solve->local->owned_count;
    const Wide seconds = wide_all(solve->step_seconds);
    for (int32_t row = 0; row < count; row += WIDE_LANES) {
        int32_t pinned[WIDE_LANES];
        float lengths[WIDE_LANES]; /* infinite with no tether */
        for (int lane = 0; lane < WIDE_LANES; lane++) {
            Tether tether = tethers[slots[MIN(row + lane, count - 1)]];
            pinned[lane] = MAX(tether.pinned, 0);
            lengths[lane] = tether.length;
        }
        VertexBatch *batch = &solve->batches[row / BATCH];
        WideRow target = wide_gather_spaced(&targets->to, pinned, sizeof *targets);
        Wide3 velocity = lanes_load(&batch->velocity, row % BATCH);
        Wide3 to_pin =
            wide3_along(wide_fixed_difference(target, wide_load_rows(solve->start + row)), velocity, -seconds);
        Wide length = wide_load(lengths) * solve->scale, squared = wide3_dot(to_pin, to_pin);
        WideMask taut = mask_and(wide_less(length * length, squared), wide_less(wide_zero(), length));
        taut = mask_and(mask_and(taut, wide_int_less(wide_int_all(0), wide_bits(target.w))), mask_first(count - row));
        if (!mask_any(taut)) continue;
        Wide3 slowed = wide3_along(velocity, to_pin, (1 - length / wide_sqrt(squared)) / seconds);
        lanes_store(&batch->velocity, row % BATCH, wide3_select(taut, slowed, velocity));
    }
}
