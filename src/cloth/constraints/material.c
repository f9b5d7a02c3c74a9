#include "cloth/constraints/material.h"

#include "cloth/constraints/strength.h"

/* With this many more bits, positions are to 4 nm, and wrap every 16 m. That suits edges of up to a metre. */
enum { FINER_BITS = 4 };

static void renew_row_scratch(PassScratch *scratch, const LocalPartition *local, bool resumes) {
    int64_t rows = local->lattice_rows + BATCH;
    ARRAY_RENEW(scratch->stretch_at, rows);
    ARRAY_RENEW(scratch->bend_at, rows);
    ARRAY_RENEW(scratch->load, rows);
    for (int k = 0; k < 2; k++) {
        ARRAY_RENEW(scratch->offsets.after[k], resumes ? rows : 0);
        ARRAY_RENEW(scratch->earlier_offsets.after[k], resumes ? rows : 0);
    }
}

static void renew_site_scratch(PassScratch *scratch, SiteScratch *sites, LatticeTiles tiles) {
    int64_t most = 0, all = 0;
    ARRAY_EACH (tile, tiles) {
        most = MAX(most, tile->length + CELL_REACH + SWEEP_LEAD);
        all += tile->length + CELL_REACH;
    }
    ARRAY_RENEW(scratch->laws, all);
    ARRAY_RENEW(scratch->shapes, all);
    ARRAY_RENEW(scratch->cell_laws, all + LATTICE_WIDTH);
    ARRAY_RENEW(scratch->bend_laws, 2 * all);
    ARRAY_RENEW(scratch->step_loads, all);
    ARRAY_RENEW(scratch->pass_loads, all);
    ARRAY_RENEW(sites->bent, most);
    ARRAY_RENEW(sites->angles, most);
    ARRAY_RENEW(sites->kept, most);
    ARRAY_RENEW(sites->turning, most);
    ARRAY_RENEW(sites->origins, most);
    ARRAY_RENEW(sites->shares, most);
    for (int k = 0; k < 2; k++) ARRAY_RENEW(sites->offsets[k], most);
}

/* Cloth at its limit looks the same under any more. */
static double bearable_pressure(const MaterialSolve *solve, const ClothModel *model) {
    return bearable_tension(model, solve->scale, (double)solve->step_seconds / MATERIAL_PASSES) /
           tension_per_pressure(model, solve->scale);
}

void material_prepare(MaterialSolve *solve, const ClothModel *model) {
    const LocalPartition *local = solve->local;
    solve->schedule =
        schedule_for(model->lattice.stretch, model->lattice.bend, solve->scale, solve->step_seconds, solve->worn);
    solve->finer_bits = model->coarsest * solve->scale < 1 ? FINER_BITS : 0;
    solve->spacing = (float)model->spacing * solve->scale;
    solve->pressure = (float)fmin(model->garment->pressure, bearable_pressure(solve, model));
    solve->heaviest = model->heaviest * solve->scale * solve->scale;
    PassScratch *scratch = &solve->scratch;
    renew_row_scratch(scratch, local, material_depth(solve) < solve->schedule.iterations);
    renew_site_scratch(scratch, solve->sites, local->tiles);
    ARRAY_RENEW(scratch->mean_velocity, solve->schedule.memory > 0 ? local->first_ghost / BATCH : 0);
    ARRAY_RENEW(scratch->iterations, solve->schedule.iterations);
    schedule_iterations(&solve->schedule, scratch->iterations.items);
}

/* A tile with no border stays in the sites from one call to the next, so no other may come between. */
static bool stays_in_sites(const MaterialSolve *solve) { return solve->local->depth == INT32_MAX; }

static bool bends_in(const MaterialSolve *solve, int pass) {
    return !solve->schedule.passes_per_bend || material_bend_loads(solve, pass);
}

/* After the origins have been taken. */
static void set_pass_loads(const MaterialSolve *solve, Simd simd, const LatticeTile *tile, int pass, int first) {
    const PassScratch *scratch = &solve->scratch;
    if (bends_in(solve, pass)) {
        SIMD_PICK(simd, sites_take)(solve->sites->bent.items, NULL, tile, scratch->bend_at.items);
        SIMD_PICK(simd, bend_measure)(solve, tile);
        SIMD_PICK(simd, bend_add_loads)(solve, tile, first == 0 && pass < MAX(solve->schedule.passes_per_bend, 1));
    } else if (solve->pressure > 0) {
        COPY(scratch->pass_loads.items + tile->first_law, scratch->step_loads.items + tile->first_law, tile->length);
    }
    if (solve->pressure > 0) SIMD_PICK(simd, pressure_add_loads)(solve, tile);
}

static void load_tile(const MaterialSolve *solve, Simd simd, const LatticeTile *tile, int pass, int first) {
    const PassScratch *scratch = &solve->scratch;
    bool begins = pass == 0 && first == 0;
    if (first == 0 || !stays_in_sites(solve)) SIMD_PICK(simd, sites_take)
    (solve->sites->origins.items, begins ? solve->sites->shares.items : NULL, tile, scratch->stretch_at.items);
    if (first == 0 && pass % solve->schedule.passes_per_check == 0)
        SIMD_PICK(simd, stretch_set_laws)(solve, tile, begins);
    if (begins) SIMD_PICK(simd, sites_take_loads)(solve, tile);
    if (first == 0 || !solve->schedule.passes_per_bend) set_pass_loads(solve, simd, tile, pass, first);
    for (int i = MAX(first - 2, 0); !stays_in_sites(solve) && i < first; i++) SIMD_PICK(simd, sites_take)
    (solve->sites->offsets[i % 2].items, NULL, tile, scratch->earlier_offsets.after[i % 2].items);
}

static void unload_tile(const MaterialSolve *solve, Simd simd, const LatticeTile *tile, int end) {
    bool last = end == solve->schedule.iterations;
    for (int i = MAX(end - (last || stays_in_sites(solve) ? 1 : 2), 0); i < end; i++) {
        Row *rows = last ? solve->move : solve->scratch.offsets.after[i % 2].items;
        SIMD_PICK(simd, sites_give)(rows, tile, solve->sites->offsets[i % 2].items);
    }
}

void material_iterate(MaterialSolve *solve, Simd simd, int pass, int first) {
    PassScratch *scratch = &solve->scratch;
    int end = MIN(first + material_depth(solve), solve->schedule.iterations);
    if (first > 0) {
        OffsetRows written = scratch->offsets;
        scratch->offsets = scratch->earlier_offsets;
        scratch->earlier_offsets = written;
    }
    const Lanes3 *loads =
        bends_in(solve, pass) || solve->pressure > 0 ? scratch->pass_loads.items : scratch->step_loads.items;
    ARRAY_EACH (tile, solve->local->tiles) {
        load_tile(solve, simd, tile, pass, first);
        for (int i = first; i < end; i++) SIMD_PICK(simd, stretch_iterate)(solve, tile, loads + tile->first_law, i);
        unload_tile(solve, simd, tile, end);
    }
}

void material_release(MaterialSolve *solve) {
    PassScratch *scratch = &solve->scratch;
    void *blocks[] = {scratch->stretch_at.items, scratch->bend_at.items,   scratch->step_loads.items,
                      scratch->pass_loads.items, scratch->load.items,      scratch->iterations.items,
                      scratch->laws.items,       scratch->cell_laws.items, scratch->bend_laws.items,
                      scratch->watched.items,    scratch->shapes.items,    scratch->mean_velocity.items};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
    for (int k = 0; k < 2; k++) {
        free(scratch->offsets.after[k].items);
        free(scratch->earlier_offsets.after[k].items);
    }
    *scratch = (PassScratch){0};
}
