/* The phase in which stretch and bending move the cloth on through one pass, with its exchanges. */
#include "step/cloth/phases.h"

/* One garment in one pass. */
typedef struct {
    Exchange *exchange;
    Simd simd;
    MaterialSolve *solve;
    GarmentHalos *ghosts;
    int pass;
} GarmentPass;

static GarmentPass garment_pass(StepContext *context, GarmentStep *each, int pass) {
    return (GarmentPass){&context->exchange, context->layout.simd, &each->solve, each->ghosts, pass};
}

/* The rows whose ghosts the iterations from `first` on need, by the halo that brings them; NULL for none. */
static void *travelling_rows(GarmentPass now, int first, int which) {
    const PassScratch *scratch = &now.solve->scratch;
    bool deep = material_depth(now.solve) > 1;
    if (!now.ghosts) return NULL;
    if (first > 0) return which < 1 + deep ? scratch->offsets.after[(first + 1 + which) % 2].items : NULL;
    if (which == 0) return scratch->stretch_at.items;
    if (which == 1) return material_bend_loads(now.solve, now.pass) ? scratch->bend_at.items : NULL;
    return deep && now.pass == 0 ? scratch->load.items : NULL;
}

static void send_rows(GarmentPass now, int first) {
    for (int which = 0; which < TRAVELLING_ARRAYS; which++) {
        const void *rows = travelling_rows(now, first, which);
        if (rows) exchange_begin(now.exchange, &now.ghosts->lattice[which], rows);
    }
}

static void receive_rows(GarmentPass now, int first) {
    for (int which = 0; which < TRAVELLING_ARRAYS; which++) {
        void *rows = travelling_rows(now, first, which);
        if (rows) exchange_end(now.exchange, &now.ghosts->lattice[which], rows);
    }
}

static void begin_pass(GarmentPass now) {
    if (now.pass == 0) SIMD_PICK(now.simd, material_locate)(now.solve);
    send_rows(now, 0);
}

/* Takes the iterations that follow so many exchanges. Returns whether more are left. */
static bool iterate_after(GarmentPass now, int exchanges) {
    MaterialSolve *solve = now.solve;
    int first = exchanges * material_depth(solve), next = first + material_depth(solve);
    if (first >= solve->schedule.iterations) return false;
    receive_rows(now, first);
    if (!solve->schedule.passes_per_bend) SIMD_PICK(now.simd, material_follow_offsets)(solve, first);
    material_iterate(solve, now.simd, now.pass, first);
    bool more = next < solve->schedule.iterations;
    if (more)
        send_rows(now, next);
    else
        SIMD_PICK(now.simd, material_advance)(solve);
    return more;
}

static void integrate_whole(GarmentPass now) {
    begin_pass(now);
    for (int exchanges = 0; iterate_after(now, exchanges);) exchanges++;
}

/* Garments that are split over ranks go side by side, so that no rank waits for a neighbour that is busy with another.
 * Whole ones are done while the first ghosts travel. */
void phase_integrate(StepContext *context, int pass) {
    context_enter(context, PHASE_MATERIAL);
    ARRAY_EACH (each, context->material.garments)
        if (each->ghosts) begin_pass(garment_pass(context, each, pass));
    ARRAY_EACH (each, context->material.garments)
        if (!each->ghosts) integrate_whole(garment_pass(context, each, pass));
    for (int exchanges = 0, more = true; more; exchanges++) {
        more = false;
        ARRAY_EACH (each, context->material.garments)
            if (each->ghosts) more |= iterate_after(garment_pass(context, each, pass), exchanges);
    }
}
