#include "grains/passes.h"

/* So many beads and their contacts, about 8 MB, may be in use by a wavefront: a last-level cache is shared. */
enum { WAVEFRONT_BEADS = 40000 };

enum { MOST_STAGES = 32 };

static void look_ahead(PackingScratch *packing, PairList *list, int done) {
    if (done % packing->passes_per_look || !list->near_count) return;
    Lookahead lookahead = packing->lookahead;
    lookahead.margin *= 1 - (float)done / (float)packing->timing.passes;
    NearPairs near = near_pairs_of(&packing->contacts, list);
    SIMD_PICK(packing->simd, pass_sift)(&packing->pass, lookahead, &near, &packing->contacts.close);
    list->near_count = near.a.count;
    contacts_add_close(&packing->contacts, list, packing->simd, &packing->beads, done == 0);
}

static const int32_t *laws_of(const PackingScratch *packing, const PairList *list) {
    return packing->beads.model->plain ? NULL : packing->contacts.laws.items + list->first_batch * BATCH;
}

static void weigh_pairs(const PackingScratch *packing, const PairList *list) {
    if (!list->count || !passes_have_pair_impacts(packing)) return;
    SIMD_PICK(packing->simd, pass_weigh_pairs)
    (&packing->pass, batches_of(&packing->contacts, list), laws_of(packing, list), batches_for(list->count));
}

/* Impacts from different directions hinder each other less than their weights add up to. No energy is gained as long as
 * the weight is at least the largest eigenvalue of the axes, and the Frobenius norm is that. Clears the axes. */
static void discount_impacts(const Pass *pass, int32_t first, int32_t end) {
    const double rounding = 4;
    for (int32_t i = first; i < end; i++) {
        if (!pass->impacts[i]) continue;
        const int32_t *sums = pass->impact_axes[i].sums;
        Vec3 along = {sums[0], sums[1], sums[2]}, across = {sums[3], sums[4], sums[5]};
        double norm = sqrt(vec_dot(along, along) + 2 * vec_dot(across, across));
        pass->impacts[i] = (uint32_t)MIN(norm + rounding, (double)pass->impacts[i]);
        pass->impact_axes[i] = (ImpactAxes){0};
    }
}

static void weigh_region(PackingScratch *packing, Region *region, int done) {
    look_ahead(packing, &region->pairs, done);
    if (region->end_wall > region->first_wall) SIMD_PICK(packing->simd, pass_weigh_walls)
    (&packing->pass, packing->contacts.walls.items + region->first_wall, region->end_wall - region->first_wall, done);
    weigh_pairs(packing, &region->pairs);
    discount_impacts(&packing->pass, region->first, region->end);
}

static void push_pairs(const PackingScratch *packing, const PairList *list, Upcoming upcoming) {
    if (!list->count) return;
    SIMD_PICK(packing->simd, pass_push_pairs)
    (&packing->pass, batches_of(&packing->contacts, list), laws_of(packing, list), batches_for(list->count), upcoming);
}

static void push_region(PackingScratch *packing, Region *region, int done) {
    if (!packing->pass.impacts) look_ahead(packing, &region->pairs, done);
    bool is_last = region == &packing->contacts.regions.items[packing->contacts.regions.count - 1];
    push_pairs(packing, &region->pairs, is_last ? (Upcoming){0} : (Upcoming){region->reached, region[1].reached});
    if (region->end_wall == region->first_wall) return;
    SIMD_PICK(packing->simd, pass_push_walls)
    (&packing->pass, packing->contacts.walls.items + region->first_wall, region->end_wall - region->first_wall, done);
}

static void move_beads(const PackingScratch *packing, int32_t first, int32_t end) {
    SIMD_PICK(packing->simd, pass_move)(&packing->pass, packing->drives, first, end);
    if (packing->pass.impacts) CLEAR(packing->pass.impacts + first, end - first);
}

/* With impacts, weighing is a stage by itself, since a pair needs the sums of both its beads. */
static int stages_in_pass(const PackingScratch *packing) { return packing->pass.impacts ? 2 : 1; }

static void run_stage(PackingScratch *packing, Region *region, int stage) {
    int done = stage / stages_in_pass(packing);
    if (packing->pass.impacts && stage % 2 == 0) {
        weigh_region(packing, region, done);
        return;
    }
    push_region(packing, region, done);
    move_beads(packing, region->first, region->end);
}

/* The first stage takes one more region, and each other follows the one before it as far as it can. */
static void run_wavefront(PackingScratch *packing, int first_stage, int stages) {
    Region *regions = packing->contacts.regions.items;
    int64_t count = packing->contacts.regions.count, next[MOST_STAGES] = {0};
    while (next[0] < count) {
        run_stage(packing, &regions[next[0]++], first_stage);
        for (int k = 1; k < stages; k++)
            while (next[k] < next[k - 1] && regions[next[k]].reached <= regions[next[k - 1] - 1].end)
                run_stage(packing, &regions[next[k]++], first_stage + k);
    }
}

/* Each stage trails the one before by about as many beads as a region reaches. */
static int stages_that_fit(const PackingScratch *packing) {
    int64_t trail = 1;
    ARRAY_EACH (region, packing->contacts.regions) trail += region->reached - region->first;
    int64_t fit = WAVEFRONT_BEADS * packing->contacts.regions.count / trail;
    return (int)MIN(MAX(fit, 1), MOST_STAGES);
}

void passes_run_in_wavefronts(PackingScratch *packing) {
    int stages = packing->timing.passes * stages_in_pass(packing), fit = stages_that_fit(packing);
    int fronts = (stages + fit - 1) / fit;
    for (int i = 0, first = 0; i < fronts; i++) {
        int count = (stages - first) / (fronts - i);
        run_wavefront(packing, first, count);
        first += count;
    }
}

void passes_look_at_border(PackingScratch *packing, int done) { look_ahead(packing, &packing->contacts.border, done); }

void passes_weigh(PackingScratch *packing, int done) {
    const Beads *beads = &packing->beads;
    if (!packing->pass.impacts) return;
    CLEAR(packing->pass.impacts + beads->owned, beads->spare - beads->owned);
    weigh_pairs(packing, &packing->contacts.border);
    ARRAY_EACH (region, packing->contacts.regions) weigh_region(packing, region, done);
    discount_impacts(&packing->pass, beads->owned, beads->spare);
}

void passes_push_inner(PackingScratch *packing, int done) {
    ARRAY_EACH (region, packing->contacts.regions) push_region(packing, region, done);
}

void passes_push_border(PackingScratch *packing) { push_pairs(packing, &packing->contacts.border, (Upcoming){0}); }

void passes_move_owned(PackingScratch *packing) { move_beads(packing, 0, packing->beads.owned); }

void passes_move_ghosts(PackingScratch *packing) {
    SIMD_PICK(packing->simd, pass_follow)(&packing->pass, packing->beads.owned, packing->beads.set->grains.count);
}
