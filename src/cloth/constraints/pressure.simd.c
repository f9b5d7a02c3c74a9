/* Pressure within a garment. It is a load, found once in each pass. */
#include "cloth/constraints/lattice_wide.h"

/* Pressure stops growing with a triangle's area at this many times the area at its limit. */
static const float MOST_SWELLING = 1.3f;

/* On each corner of a triangle. The weights of its threads tell its area at rest, and which way it is wound. */
WIDE_INLINE Wide3 corner_force(const MaterialSolve *solve, const CellBatch *lanes, int at, const CellShape *shape,
                               int half) {
    Wide per_metre = wide_all(1 / units_per_metre(solve));
    Wide3 normal =
        wide3_cross(wide3_scale(shape->along[half], per_metre), wide3_scale(upright_side(shape, half), per_metre));
    Wide per_area =
        wide_fma(wide_load(lanes->axis[half][WARP][0] + at), wide_load(lanes->axis[half][WEFT][1] + at),
                 -(wide_load(lanes->axis[half][WARP][1] + at) * wide_load(lanes->axis[half][WEFT][0] + at)));
    Wide longest = (1 + wide_load(lanes->limit + at)) * solve->scale;
    Wide swelling = wide3_length(normal) / (MOST_SWELLING * longest * longest);
    Wide share = per_area / (wide_abs(per_area) * wide_max(wide_abs(per_area) * swelling, wide_all(1)) + TINY);
    return wide3_scale(normal, share * (solve->pressure / 6));
}

void WIDE_NAME(pressure_add_loads)(const MaterialSolve *solve, const LatticeTile *tile) {
    const SiteLaw *laws = solve->scratch.laws.items + tile->first_law;
    Lanes3 *loads = solve->scratch.pass_loads.items + tile->first_law;
    for (int32_t i = 0; i < tile->length; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            CellShape shape = cell_shape(solve, tile, i, at);
            Wide3 half[2];
            for (int k = 0; k < 2; k++) half[k] = corner_force(solve, &tile->cells[i], at, &shape, k);
            for (int corner = 0; corner < CELL_CORNERS; corner++) {
                int32_t site = corner_site(i, corner);
                WideMask on_diagonal =
                    corner == UPPER_RIGHT || corner == LOWER_LEFT ? shape.rising : mask_not(shape.rising);
                Wide3 force = wide3_select(on_diagonal, wide3_add(half[0], half[1]), half[corner >> 1]);
                lanes_store(loads + site, at,
                            wide3_along(lanes_load(loads + site, at), force, wide_load(laws[site].inverse_mass + at)));
            }
        }
}
