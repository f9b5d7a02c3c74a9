#include "grains/packing.h"

#include "core/wide.h"
#include "grains/orientation.h"

/* As orientation_turn, for turns up to SMALL_TURN_SQUARED. */
WIDE_INLINE WideRow turned_by(WideRow orientation, Wide3 turn, Wide squared) {
    Wide along = wide_fma(wide_fma(squared, wide_all(1.0F / 3840), wide_all(-1.0F / 48)), squared, wide_all(0.5F));
    Wide w = wide_fma(wide_fma(squared, wide_all(1.0F / 384), wide_all(-0.125F)), squared, wide_all(1));
    Wide3 axis = wide3_scale(turn, along), before = wide3_of(orientation);
    Wide3 after = wide3_along(wide3_along(wide3_cross(axis, before), before, w), axis, orientation.w);
    Wide last = wide_fma(w, orientation.w, -wide3_dot(axis, before));
    Wide scale = wide_fma(wide_fma(last, last, wide3_dot(after, after)), wide_all(-0.5F), wide_all(1.5F));
    return wide3_row(wide3_scale(after, scale), last * scale);
}

/* Each row that is read of a Grain goes on into the member that follows: the radius, or the orientation. */
_Static_assert(offsetof(Grain, radius) == offsetof(Grain, velocity) + 3 * sizeof(float), "a row ends in the radius");

WIDE_INLINE void turn_some(const Beads *beads, const int32_t *index, unsigned real, float seconds) {
    Grain *grains = beads->set->grains.items;
    char *spins = (char *)grains + offsetof(Grain, spin), *orientations = (char *)grains + offsetof(Grain, orientation);
    Wide radius = wide_gather_spaced((char *)grains + offsetof(Grain, velocity), index, sizeof(Grain)).w;
    Wide3 spin =
        wide3_scale(wide3_of(wide_gather_spaced(beads->motions + 1, index, 2 * sizeof(Row))), wide_all(1) / radius);
    Wide3 turn =
        wide3_scale(wide3_add(wide3_of(wide_gather_spaced(spins, index, sizeof(Grain))), spin), wide_all(seconds / 2));
    Wide squared = wide3_dot(turn, turn);
    WideRow before = wide_gather_spaced(orientations, index, sizeof(Grain)), after = turned_by(before, turn, squared);
    WideMask large = wide_less(wide_all(SMALL_TURN_SQUARED), squared);
    WideMask stays = mask_or(large, wide_less(squared, wide_all(LEAST_TURN_SQUARED)));
    after = wide3_row(wide3_select(stays, wide3_of(before), wide3_of(after)), wide_select(stays, before.w, after.w));
    wide_scatter_spaced(spins, index, sizeof(Grain), wide3_row(spin, after.x));
    wide_scatter_spaced(orientations, index, sizeof(Grain), after);
    Lanes3 turns;
    lanes_store(&turns, 0, turn);
    EACH_BIT (lane, mask_bits(large) & real)
        orientation_turn(grains[index[lane]].orientation, (float[]){turns.x[lane], turns.y[lane], turns.z[lane]});
}

void WIDE_NAME(beads_turn)(const Beads *beads, int32_t first, int32_t end, float seconds) {
    for (; first < end; first += WIDE_LANES) {
        int32_t index[WIDE_LANES];
        wide_int_store(index, wide_int_min(wide_int_lanes() + wide_int_all(first), wide_int_all(end - 1)));
        turn_some(beads, index, mask_bits(mask_first(end - first)), seconds);
    }
}
