#include "grains/pass_control.h"

/* The mean overlap of calm contacts, as a share of their distance, that asks for more passes once it has lasted. */
static const double MOST_OVERLAP = 0.008;
enum { STRAINED_FRAMES = 8, MOST_PASS_GROWTH = 5 };

static void add_overlaps(const Beads *beads, const Contacts *contacts, const PairList *list, Overlaps *sums) {
    float slow = (float)(model_speed(beads->model) / 4);
    for (int64_t i = 0; i < list->count; i++) {
        const PairBatch *batch = &batches_of(contacts, list)[i / BATCH];
        int32_t holder = bead_at_offset(batch->a[i % BATCH]), other = bead_at_offset(batch->b[i % BATCH]);
        if (batch->cached.eased[i % BATCH] != 0 || holder >= beads->owned) continue;
        BeadMotion u = *bead_motion(beads, holder), v = *bead_motion(beads, other);
        if (fabsf(u.x - v.x) + fabsf(u.y - v.y) + fabsf(u.z - v.z) > slow) continue;
        const BeadPlace *a = &beads->places[holder], *b = &beads->places[other];
        Vec3 apart = {(int32_t)(a->x - b->x), (int32_t)(a->y - b->y), (int32_t)(a->z - b->z)};
        sums->count++;
        sums->millionths += (int64_t)(1e6 * (1 - vec_length(apart) / (a->radius + b->radius)));
    }
}

Overlaps overlaps_of(const Beads *beads, const Contacts *contacts) {
    Overlaps sums = {0};
    ARRAY_EACH (region, contacts->regions) add_overlaps(beads, contacts, &region->pairs, &sums);
    add_overlaps(beads, contacts, &contacts->border, &sums);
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
