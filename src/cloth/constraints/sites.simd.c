/* Between a garment's rows and the sites of a tile. */
#include "cloth/constraints/lattice_wide.h"

void WIDE_NAME(sites_take)(Lanes3 *sites, SiteShares *fourths, const LatticeTile *tile, const void *rows) {
    for (int32_t i = 0, count = tile->length + CELL_REACH; i < count; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            WideRow row = wide_gather_at(rows, tile->rows[i].read + at);
            lanes_store(sites + i, at, wide3_of(row));
            if (fourths) wide_store(fourths[i].own + at, row.w);
        }
}

void WIDE_NAME(sites_take_loads)(const MaterialSolve *solve, const LatticeTile *tile) {
    SiteLaw *laws = solve->scratch.laws.items + tile->first_law;
    Lanes3 *loads = solve->scratch.step_loads.items + tile->first_law;
    const Row *rows = solve->scratch.load.items;
    for (int32_t i = 0, count = tile->length + CELL_REACH; i < count; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES) {
            WideRow row = wide_gather_at(rows, tile->rows[i].read + at);
            lanes_store(loads + i, at, wide3_select(lanes_leading(tile->flags + i, at), wide3_of(row), wide3_zero()));
            wide_store(laws[i].inverse_mass + at, row.w);
        }
}

void WIDE_NAME(sites_give)(Row *rows, const LatticeTile *tile, const Lanes3 *sites) {
    for (int32_t i = CELL_REACH, count = tile->length; i < count; i++)
        for (int at = 0; at < BATCH; at += WIDE_LANES)
            wide_scatter_spaced(rows, tile->rows[i].written + at, OFFSET_UNIT,
                                wide3_row(lanes_load(sites + i, at), wide_zero()));
}
