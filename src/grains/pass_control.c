#include "grains/pass_control.h"

/* The mean overlap of calm contacts, as a share of their distance, that asks for more passes once it has lasted. */
static const double MOST_OVERLAP = 0.008;
enum { STRAINED_FRAMES = 8, MOST_PASS_GROWTH = 5 };

static void add_overlaps(const PackingScratch *packing, const PairList *list, Overlaps *sums) {
    SIMD_PICK(packing->simd, pass_add_overlaps)
    (&packing->pass, batches_of(&packing->contacts, list), batches_for(list->count), packing->beads.owned,
     (float)(model_speed(packing->beads.model) / 4), sums);
}

Overlaps overlaps_of(const PackingScratch *packing) {
    Overlaps sums = {0};
    ARRAY_EACH (region, packing->contacts.regions) add_overlaps(packing, &region->pairs, &sums);
    add_overlaps(packing, &packing->contacts.border, &sums);
    return sums;
}

void contact_cache_rescale(ContactCache *cache, float shorter) {
    if (shorter == 1) return;
    ARRAY_EACH (cached, cache->rows) {
        for (int axis = 0; axis < 3; axis++) {
            cached->spring[axis] *= shorter;
            cached->roll[axis] *= shorter;
        }
        cached->eased /= shorter;
    }
}

void pass_control_update(PassControl *control, const GrainModel *model, Overlaps overlaps) {
    double overlap = overlaps.count ? 1e-6 * (double)overlaps.millionths / (double)overlaps.count : 0;
    control->strained_frames = overlap > MOST_OVERLAP ? control->strained_frames + 1 : 0;
    if (control->strained_frames < STRAINED_FRAMES) return;
    double wanted = ceil(control->passes * MIN(sqrt(overlap / MOST_OVERLAP) + 0.01, 1.08));
    control->passes = (int32_t)MIN(wanted, MOST_PASS_GROWTH * model->passes);
}
