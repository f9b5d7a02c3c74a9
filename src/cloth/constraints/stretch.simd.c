/* The iterations of a pass. Each is one sweep along a tile, which measures the edges, finds their tensions, and moves
 * each site as soon as its force is whole. */
#if WIDE_LANES == 16
#include "cloth/constraints/sweep_by_sites_wide.h"
#else
#include "cloth/constraints/sweep_by_rows_wide.h"
#endif

/* In each group of `count` sites, the first so many that are `written` get the sum of those from `first_summed` on. */
WIDE_INLINE void join_groups(float *numbers, Indices groups, int count, int first_summed, int written) {
    for (const int32_t *place = groups.items, *end = place + groups.count; place < end; place += count) {
        float sum = numbers[place[first_summed]];
#pragma GCC unroll 4
        for (int k = first_summed + 1; k < count; k++) sum += numbers[place[k]];
#pragma GCC unroll 4
        for (int k = 0; k < written; k++) numbers[place[k]] = sum;
    }
}

/* One axis at a time, which fits the first cache. */
static __attribute__((noinline)) void join_sites(const LatticeTile *tile, Lanes3 *offsets) {
    float *axes[] = {offsets->x, offsets->y, offsets->z};
    for (int axis = 0; axis < 3; axis++) {
        join_groups(axes[axis], tile->adds, 2, 0, 1);
#pragma GCC unroll 3
        for (int count = 2; count <= MOST_JOINED; count++) join_groups(axes[axis], tile->joins[count], count, 0, count);
        join_groups(axes[axis], tile->copies, 2, 1, 1);
    }
    share_between_lanes(tile, offsets->x);
}

void WIDE_NAME(stretch_iterate)(const MaterialSolve *solve, const LatticeTile *tile, const Lanes3 *loads, int index) {
    Iteration iteration = solve->scratch.iterations.items[index];
    float lasting = 1 + iteration.momentum;
    /* The offsets before the first iteration are zero, and were never stored. */
    const Sweep sweep = {tile->flags,
                         solve->scratch.laws.items + tile->first_law,
                         loads,
                         solve->sites->origins.items,
                         solve->sites->offsets[(index + 1) % 2].items,
                         solve->sites->offsets[index == 1 ? 0 : index % 2].items,
                         solve->sites->offsets[index % 2].items,
                         blur_squared(solve),
                         wide_all(iteration.gain * units_per_acceleration(solve)),
                         wide_all(lasting),
                         wide_all(index == 1 ? 0 : 1 - lasting)};
    if (index == 0)
        sweep_tile(&sweep, tile->length, true);
    else
        sweep_tile(&sweep, tile->length, false);
    join_sites(tile, sweep.next);
}
