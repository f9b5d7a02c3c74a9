#include "cloth/constraints/material.h"

/* With this many more bits, positions are to 4 nm, and wrap every 16 m. That suits edges of up to a metre. */
enum { FINER_BITS = 4 };

void material_prepare(MaterialSolve *solve, const ClothModel *model) {
    const LocalPartition *local = solve->local;
    solve->schedule =
        schedule_for(model->stretch.vibrations, model->bend.vibrations, solve->scale, solve->step_seconds);
    solve->finer_bits = model->coarsest * solve->scale < 1 ? FINER_BITS : 0;
    solve->pressure = (float)model->garment->pressure;
    solve->heaviest = model->heaviest * solve->scale * solve->scale;
    PassScratch *scratch = &solve->scratch;
    ARRAY_RENEW(scratch->stretch_at, local->bend_rows);
    ARRAY_RENEW(scratch->bend_at, local->bend_rows);
    ARRAY_RENEW(scratch->force, local->bend_rows);
    ARRAY_RENEW(scratch->stretch, local->first_stretch[PARTS]);
    ARRAY_RENEW(scratch->bend, local->first_bend[PARTS]);
    ARRAY_RENEW(scratch->edges, local->limits.count);
    ARRAY_RENEW(scratch->bend_load, local->bend_rows);
    ARRAY_RENEW(scratch->trials, local->first_ghost / BATCH);
    ARRAY_RENEW(scratch->iterations, solve->schedule.iterations);
    CLEAR(scratch->force.items, scratch->force.count);
    CLEAR(scratch->bend_load.items, scratch->bend_load.count);
    schedule_iterations(&solve->schedule, scratch->iterations.items);
}

void material_release(MaterialSolve *solve) {
    PassScratch *scratch = &solve->scratch;
    void *blocks[] = {scratch->stretch_at.items, scratch->bend_at.items, scratch->force.items,
                      scratch->stretch.items,    scratch->bend.items,    scratch->edges.items,
                      scratch->bend_load.items,  scratch->trials.items,  scratch->iterations.items};
    for (int i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
    *scratch = (PassScratch){0};
}
