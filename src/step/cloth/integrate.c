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
    if (!now.ghosts || (which == 1 && material_depth(now.solve) == 1)) return NULL;
    if (first > 0) return scratch->offsets.after[(first + 1 + which) % 2].items;
    if (which == 0) return scratch->stretch_at.items;
    return material_loads_change(now.solve, now.pass) ? scratch->load.items : NULL;
}

static void send_rows(GarmentPass now, int first, int which) {
    const void *rows = travelling_rows(now, first, which);
    if (rows) exchange_begin(now.exchange, &now.ghosts->lattice[which], rows);
}

static void receive_rows(GarmentPass now, int first) {
    for (int which = 0; which < 2; which++) {
        void *rows = travelling_rows(now, first, which);
        if (rows) exchange_end(now.exchange, &now.ghosts->lattice[which], rows);
    }
}

static void begin_pass(GarmentPass now) {
    const MaterialSolve *solve = now.solve;
    if (now.pass == 0) SIMD_PICK(now.simd, material_locate)(solve);
    if (now.ghosts && material_bend_loads(solve, now.pass))
        exchange_begin(now.exchange, &now.ghosts->bend, solve->scratch.bend_at.items);
    send_rows(now, 0, 0);
}

static void find_soft_loads(GarmentPass now) {
    const MaterialSolve *solve = now.solve;
    bool bends = material_bend_loads(solve, now.pass), begins = now.pass < solve->schedule.passes_per_bend;
    if (!solve->schedule.passes_per_bend || !material_loads_change(solve, now.pass)) return;
    if (bends) SIMD_PICK(now.simd, material_bend)(solve, PART_INNER, begins);
    if (bends && now.ghosts) exchange_end(now.exchange, &now.ghosts->bend, solve->scratch.bend_at.items);
    if (bends) SIMD_PICK(now.simd, material_bend)(solve, PART_BORDER, begins);
    SIMD_PICK(now.simd, material_sum_loads)(solve, bends);
    send_rows(now, 0, 1);
}

static void find_stiff_loads(GarmentPass now, int iteration) {
    SIMD_PICK(now.simd, material_follow_offsets)(now.solve, iteration);
    for (Part part = 0; part < PARTS; part++)
        SIMD_PICK(now.simd, material_bend)(now.solve, part, now.pass == 0 && iteration == 0);
    SIMD_PICK(now.simd, material_sum_loads)(now.solve, true);
}

/* Takes the iterations that follow so many exchanges. Returns whether more are left. */
static bool iterate_after(GarmentPass now, int exchanges) {
    MaterialSolve *solve = now.solve;
    int first = exchanges * material_depth(solve), next = first + material_depth(solve);
    if (first >= solve->schedule.iterations) return false;
    receive_rows(now, first);
    if (!solve->schedule.passes_per_bend) find_stiff_loads(now, first);
    material_iterate(solve, now.simd, now.pass, first);
    bool more = next < solve->schedule.iterations;
    for (int which = 0; more && which < 2; which++) send_rows(now, next, which);
    if (!more) SIMD_PICK(now.simd, material_advance)(solve);
    return more;
}

static void integrate_whole(GarmentPass now) {
    begin_pass(now);
    find_soft_loads(now);
    for (int exchanges = 0; iterate_after(now, exchanges);) exchanges++;
}

/* Garments that are split over ranks go side by side, so that no rank waits for a neighbour that is busy with another.
 * Whole ones are done while the first ghosts travel. */
void phase_integrate(StepContext *context, int pass) {
    context_enter(context, PHASE_MATERIAL);
    ARRAY_EACH (each, context->material.garments)
        if (each->ghosts) begin_pass(garment_pass(context, each, pass));
    ARRAY_EACH (each, context->material.garments)
        if (each->ghosts) find_soft_loads(garment_pass(context, each, pass));
    ARRAY_EACH (each, context->material.garments)
        if (!each->ghosts) integrate_whole(garment_pass(context, each, pass));
    for (int exchanges = 0, more = true; more; exchanges++) {
        more = false;
        ARRAY_EACH (each, context->material.garments)
            if (each->ghosts) more |= iterate_after(garment_pass(context, each, pass), exchanges);
    }
}
